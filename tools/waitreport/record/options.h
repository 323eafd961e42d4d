/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line of `waitreport record`. Options that it does not know are handed on to perf. */
#pragma once

#include <stdio.h>

#include "record/request.h"

struct record_options {
	/** Its command and its output point into the words that were parsed. */
	struct wr_recorder_request request;
	bool quiet, help;
};

/**
 * Fill zeroed options from the words after "record", and from the environment. An error here is
 * wrong usage. Free the request either way.
 */
struct wr_error *record_options_parse(struct record_options *options, char *const *words);
void record_options_print_help(FILE *out);
