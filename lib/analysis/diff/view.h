/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The diff view: how the wait time of each call chain changed from one recording to another. */
#pragma once

#include "analysis/diff/diff.h"
#include "analysis/view/reading.h"

/** The view's state. */
struct wr_comparison {
	struct wr_diff diff;
	struct wr_overview overviews[WR_SIDES];
	/** A chain, or the sum of all, grew by more than the gate allows. */
	bool regressed;

	/** The recording that is being read, and its waits. */
	enum wr_side side;
	struct wr_report report;
	bool has_chains[WR_SIDES];
};
