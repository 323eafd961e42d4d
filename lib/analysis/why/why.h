/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The critical path of one thread, as path.h finds it, summed into parts. A part is all the
 * stretches that end at the same thread, state and chain, and are reached by the same route.
 */
#pragma once

#include "analysis/report/report.h"
#include "analysis/waits/waits.h"
#include "analysis/why/history.h"
#include "analysis/why/route.h"

/** What tells parts apart. It is compared as bytes, so it has no padding. */
struct wr_path_part_key {
	struct wr_who who;
	/** A wr_state and a wr_bound. */
	uint16_t state, bound;
	/** Texts: the syscall; and what a wait is for, such as "pipe" or "mutex cache_lock". */
	uint32_t syscall_name, object;
	uint32_t named_chain;
	/** What ended a wait that the path could not go on from. It has no named chain. */
	struct wr_named_waker waker;
	/** A number in `routes`. */
	uint32_t route;
};

struct wr_path_part {
	struct wr_path_part_key key;
	/**
	 * The lengths of its stretches; for running time with a chain, the shares of its samples.
	 * It has no percentiles.
	 */
	struct wr_stats stats;
};

struct wr_why {
	/**
	 * If set, this gets each stretch of the path, in the order of time, during
	 * wr_why_collect(). Running stretches have no named chain.
	 */
	void (*take)(void *arg, const struct wr_path_part_key *key, struct wr_interval when);
	void *arg;

	/** Largest first, after wr_why_sort(). */
	WR_VEC(struct wr_path_part) parts;
	struct wr_routes routes;
	/** The thread of the latest recording, and how many others matched the filter as well. */
	struct wr_who who;
	uint32_t other_matches;
	/**
	 * The thread's lifetime within the window; and how much of that the filter leaves, which
	 * the parts add up to.
	 */
	uint64_t length, total;
	/**
	 * Whether the window leaves out some of the thread's lifetime, and whether the recording
	 * does.
	 */
	bool is_clipped, is_partial;

	struct wr_history history;
	struct wr_pool keys;
};

void wr_why_attach(struct wr_why *why, struct wr_scope *scope);
/**
 * Find the path of the thread that the filter picks, or else of the command's main thread. False if
 * there is no such thread.
 */
bool wr_why_collect(struct wr_why *why);
/**
 * Whether that thread would be the `sleep` of `perf record -a sleep 10`, which only keeps the time.
 */
bool wr_why_picks_timekeeper(const struct wr_scope *scope);
/** After the last recording. */
void wr_why_sort(struct wr_why *why);
/** Add the parts, without routes and wakers, to a report by thread or by name, and sort that. */
void wr_why_report(const struct wr_why *why, struct wr_report *report);
void wr_why_free(struct wr_why *why);

/** A stretch of the path as a span of its thread. */
struct wr_wait wr_path_part_span(const struct wr_path_part_key *key, struct wr_interval when);
