/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Settings are what a user asks of a view: which threads and times, how to name frames, and how
 * to sum. All zeroes asks for the defaults. A view reads only those that its `takes` names.
 */
#pragma once

#include "analysis/common/scope.h"

/** How much growth is too much for `diff`. With both parts, it has to be over both. */
struct wr_limit {
	bool has_percent, has_amount;
	double percent;
	/** In nanoseconds, or in waits. */
	uint64_t amount;
};

enum wr_side {
	WR_BEFORE,
	WR_AFTER,
	WR_SIDES
};

/** A recording that was given to `diff` as one of a side's repeated runs. */
struct wr_given_run {
	enum wr_side side;
	const char *path;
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
	struct wr_limit time_limit, count_limit;
	/** If there are any, they are all of the inputs, in the same order. */
	WR_VEC(struct wr_given_run) runs;
};
