/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Folded stacks, for flamegraph.pl and its kin: frames joined by ";", a space, and nanoseconds. */
#pragma once

#include <stdio.h>

#include "analysis/diff/diff.h"
#include "analysis/report/report.h"

/** The thread is the first frame, and the state, in brackets, the last. */
void write_folded(FILE *out, struct wr_name_table *names, const struct wr_report *report);
/** With two numbers on each line: before and after. */
void write_folded_diff(FILE *out, struct wr_name_table *names, const struct wr_diff *diff);
