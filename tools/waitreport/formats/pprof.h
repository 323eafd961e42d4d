/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A report as pprof's gzipped profile.proto, with the sample types of Go's block profiles. */
#pragma once

#include <stdio.h>

#include "analysis/report/report.h"

/** `length` is the time that was recorded. The warnings become the profile's comments. */
void write_pprof(FILE *out, struct wr_name_table *names, const struct wr_report *report,
		 uint64_t length, const struct wr_pool *warnings);
