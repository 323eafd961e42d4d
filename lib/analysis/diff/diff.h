/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The wait time of two recordings, side by side for each call chain.
 *
 * Chains are matched by their functions' names alone. Threads and states are no part of the match:
 * the first are numbered anew in each run, and the second depend on which events were recorded.
 * So a wait's time in the run queue is added to it, and the two count as one. All zeroes is empty.
 */
#pragma once

#include "analysis/report/report.h"
#include "analysis/view/settings.h"

enum wr_side {
	WR_BEFORE,
	WR_AFTER,
	WR_SIDES
};

struct wr_diff_row {
	/**
	 * The chain, in function names without compiler suffixes. Waits without a chain have a
	 * remark that gives their syscall.
	 */
	uint32_t named_chain;
	struct wr_diff_sum {
		uint64_t total, count;
		wr_bounds bounds;
	} sides[WR_SIDES];
	/** Set by wr_diff_finish(). */
	bool regression;
	/**
	 * From the largest report row in it: the thread's name, the syscall, the state, and as
	 * `example` the named chain, whose frames still have their binaries.
	 */
	uint32_t comm, syscall_name;
	enum wr_state state;
	uint32_t example;
	uint64_t example_total;
};

struct wr_diff {
	/** The largest change, up or down, first; after wr_diff_finish(). */
	WR_VEC(struct wr_diff_row) rows;
	/** Their sum. */
	struct wr_diff_row all;

	/** How long WR_BEFORE's recording is. */
	uint64_t length;
	struct wr_map rows_by_named_chain;
	/** For each frame, the one that is its bare name. */
	WR_VEC(uint32_t) names;
};

/**
 * Add the report of one side, which was made with `counts_waits`. `length` is the time that it
 * covers.
 */
void wr_diff_add(struct wr_diff *diff, struct wr_name_table *names, enum wr_side side,
		 const struct wr_report *report, uint64_t length);
/** Sort the rows and mark the regressions. True if there is one, in a row or in the sum. */
bool wr_diff_finish(struct wr_diff *diff, const struct wr_gate *gate);
void wr_diff_free(struct wr_diff *diff);

/** Add a row's figures to a sum. */
void wr_diff_absorb(struct wr_diff_row *sum, const struct wr_diff_row *row);

static inline bool wr_diff_grew(const struct wr_diff_row *row)
{
	return row->sides[WR_AFTER].total > row->sides[WR_BEFORE].total;
}

/** The change, without its sign. */
static inline uint64_t wr_diff_size(const struct wr_diff_row *row)
{
	const uint64_t before = row->sides[WR_BEFORE].total, after = row->sides[WR_AFTER].total;

	return wr_max(before, after) - wr_min(before, after);
}

static inline bool wr_diff_is_bounded(const struct wr_diff_row *row)
{
	return (row->sides[WR_BEFORE].bounds | row->sides[WR_AFTER].bounds) &
	       ~wr_bounds_of(WR_BOUND_EXACT);
}
