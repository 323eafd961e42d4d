/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line of `waitreport record`, parsed. What it does not know is for perf. */
#pragma once

#include <stdio.h>

#include "record/plan.h"

struct request {
	struct wish wish;
	WR_VEC(int32_t) pids;
	/** It ends in a NULL, and is part of argv. */
	char *const *command;
	size_t command_words;
	const char *output;
	/** 0 for no limit. */
	uint64_t duration;
	/** How much of a sleeping thread's stack to copy: what perf takes with each sample. */
	size_t stack_size;
	bool dry_run, no_probe, quiet, help;

	word_list for_perf;
	/** Among those are -m; -r; -v; --overwrite. */
	bool sets_buffers, sets_priority, verbose, overwrites;
};

/** `words` follow "record". An error here is wrong usage. Free the request either way. */
struct wr_error *request_parse(struct request *request, char *const *words);
void request_free(struct request *request);
void request_print_help(FILE *out);
/** Its process ids with commas between, to be freed. */
char *request_pid_list(const struct request *request);
