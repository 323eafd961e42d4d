/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The diff view: how the waits of each call chain changed from one recording to another, or from
 * one set of runs to another.
 */
#pragma once

#include "analysis/diff/diff.h"
#include "analysis/view/reading.h"

/** The view's state. */
struct wr_comparison {
	struct wr_diff diff;
	/** Each is summed over the side's runs. */
	struct wr_overview overviews[WR_SIDES];
	/** A chain, or the sum of all, grew by more than the gate allows. */
	bool regressed;

	/** How many recordings have been read, and the waits of the current one. */
	size_t collected;
	struct wr_report report;
	/** Whether any recording has call chains, and the name of the first that has none. */
	bool has_chains;
	char *without_chains;
};
