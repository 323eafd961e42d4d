/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the recordings have for the filter to match, gathered over all of them, so that a mistyped
 * filter gets a warning instead of an empty result that looks like good news.
 *
 * Some filters name things: --pid, --tid, --comm, --focus, --ignore and --time. Each of their items
 * has to be in some recording, and together they have to leave something. The others ask a question
 * about those things: --state, --min-wait and --max-wait. To these, "none" is a true answer.
 */
#pragma once

#include "analysis/common/scope.h"

/** All zeroes is an empty one. */
struct wr_matches {
	/** How many recordings have been collected. */
	size_t recordings;
	/** The threads' names, and the functions in the chains. */
	struct wr_pool comms, functions;
	/** Each thread under each of its names, as `struct wr_who` with a number of `comms`. */
	struct wr_pool threads;
	/** A bit for each state that a span had. */
	uint32_t states;
	/** From the earliest start to the latest end, and whether --time overlapped a recording. */
	struct wr_interval extent;
	bool window_overlaps;
	/** Something passed all the filters that name things. */
	bool any_left;

	/** These are about the current recording. */
	struct wr_scope *scope;
	bool by_last_name;
	/** By thread: the name that it was last seen with, and whether it then passed. */
	WR_VEC(struct wr_thread_match {
		uint32_t comm;
		bool seen;
		bool passes;
		/** Some of its time passed --time and --focus. */
		bool has_time;
	}) seen_threads;
	/** By chain: whether a wait or a syscall had it. */
	WR_VEC(bool) seen_chains;
};

/**
 * `by_last_name` is for a view that knows each thread only by the name that it had last, and
 * `with_ticks` for one that shows the chains of running threads.
 */
void wr_matches_attach(struct wr_matches *matches, struct wr_scope *scope, bool by_last_name,
		       bool with_ticks);
void wr_matches_collect(struct wr_matches *matches);
void wr_matches_free(struct wr_matches *matches);
