/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The waits of two sides, before and after, next to each other for each call chain. A side is one
 * recording, or several runs of the same work. A chain that a run lacks counts as 0 in that run.
 *
 * Chains are matched by their functions' names alone. Threads and states are no part of the match:
 * the first are numbered anew in each run, and the second depend on which events were recorded.
 * So a wait's time in the run queue is added to it, and the two count as one.
 */
#pragma once

#include "analysis/diff/spread.h"
#include "analysis/report/report.h"
#include "analysis/view/settings.h"

/** The two things that are compared: how long the waits took, and how many there were. */
enum wr_measure {
	WR_TIME,
	WR_WAITS,
	WR_MEASURES
};

/** What one run has of one chain. */
struct wr_diff_run {
	uint64_t amounts[WR_MEASURES];
	/** The part of them that is in the run queue or preempted. */
	uint64_t for_cpu[WR_MEASURES];
	/** The part of the remaining time that is only an upper bound. */
	uint64_t at_most;
};

/** What the gate makes of one measure of a row. */
enum wr_verdict {
	WR_VERDICT_NO_LIMIT,
	WR_VERDICT_PASS,
	/** These three are over the limit, but excused: by waits for a CPU, by upper bounds that
	 * only the side after has, or by the spread of the runs. */
	WR_VERDICT_CPU,
	WR_VERDICT_BOUND,
	WR_VERDICT_NOISE,
	WR_VERDICT_FAIL,
};

struct wr_diff_row {
	/**
	 * The chain, in function names without compiler suffixes. Waits without a chain have a
	 * remark that gives their syscall.
	 */
	uint32_t named_chain;
	/** One for each run, those before first. */
	struct wr_diff_run *runs;
	struct wr_diff_side {
		/** Set by wr_diff_finish(). */
		struct wr_spread spreads[WR_MEASURES];
		wr_bounds bounds;
	} sides[WR_SIDES];
	/** Set by wr_gate_judge(): the verdict, and the two medians that it rests on. */
	struct wr_judgement {
		enum wr_verdict verdict;
		uint64_t medians[WR_SIDES];
	} judgements[WR_MEASURES];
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
	/** How many runs each side has. */
	size_t runs[WR_SIDES];
	/** The largest change in time, up or down, first; after wr_diff_finish(). */
	WR_VEC(struct wr_diff_row) rows;
	/** Their sum in each run. Its medians need not be the sums of theirs. */
	struct wr_diff_row all;
	/** The median length of the runs before; after wr_diff_finish(). */
	uint64_t length;

	size_t added[WR_SIDES];
	uint64_t *lengths;
	/** Room for one value of each run, for whoever works on a row. */
	uint64_t *values;
	struct wr_map rows_by_named_chain;
	/** For each frame, the one that is its bare name. */
	WR_VEC(uint32_t) names;
};

/** Each side has at least one run. */
void wr_diff_init(struct wr_diff *diff, size_t runs_before, size_t runs_after);
/**
 * Add the report of a side's next run, which was made with `counts_waits`. `length` is the time
 * that it covers.
 */
void wr_diff_add(struct wr_diff *diff, struct wr_name_table *names, enum wr_side side,
		 const struct wr_report *report, uint64_t length);
/** After the last run: work out the spreads, and sort the rows. */
void wr_diff_finish(struct wr_diff *diff);
/** It may also be all zeroes. */
void wr_diff_free(struct wr_diff *diff);

static inline size_t wr_diff_run_count(const struct wr_diff *diff)
{
	return diff->runs[WR_BEFORE] + diff->runs[WR_AFTER];
}

/** Where a side starts among a row's runs. */
static inline size_t wr_diff_first_run(const struct wr_diff *diff, enum wr_side side)
{
	return side == WR_BEFORE ? 0 : diff->runs[WR_BEFORE];
}

/** A side's wait time, as the median of its runs. */
static inline uint64_t wr_diff_time(const struct wr_diff_row *row, enum wr_side side)
{
	return row->sides[side].spreads[WR_TIME].median;
}
