/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The gate decides which rows of a diff are regressions. It judges the wait time and the number of
 * waits apart, each by its own limit. Growth fails if it is over the limit, is the program's own
 * doing, and stands clear of the spread of the runs. docs/diff.md gives the rule in full.
 */
#pragma once

#include "analysis/diff/diff.h"

/** Fill in the judgements of a finished diff's rows, and of their sum. True if any has failed. */
bool wr_gate_judge(struct wr_diff *diff, const struct wr_settings *settings);

/** Such as "noise"; NULL where there is no limit. */
const char *wr_verdict_name(enum wr_verdict verdict);

/** Whether either measure of a row has this verdict. */
static inline bool wr_has_verdict(const struct wr_diff_row *row, enum wr_verdict verdict)
{
	return row->judgements[WR_TIME].verdict == verdict ||
	       row->judgements[WR_WAITS].verdict == verdict;
}
