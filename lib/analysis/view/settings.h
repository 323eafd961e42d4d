/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Settings are what a user asks of a view: which threads and times, how to name frames, and how
 * to sum. All zeroes asks for the defaults. A view reads only those that its `takes` names.
 */
#pragma once

#include "analysis/common/scope.h"

/** How much growth is too much for `diff`. With both limits, it has to be over both. */
struct wr_gate {
	bool has_percent, has_time;
	double percent;
	uint64_t time;
};

struct wr_settings {
	struct wr_filter filter;
	struct wr_stacks_options symbols;
	/** Messages give times in nanoseconds. */
	bool exact_times;

	/** Each view has a default of its own, which holds unless `grouping_given`. */
	enum wr_grouping grouping;
	bool grouping_given;
	bool wakers, wall;
	bool histogram, asleep;
	bool each, subsystems;
	/** How many of the longest to list; 0 lists all. */
	uint64_t slowest;
	struct wr_gate gate;
};
