/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each thread's lifetime, split into the ten states. They add up to it, whatever the filter. */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/common/stats.h"
#include "analysis/common/throttling.h"

/** Where the time of a thread went, or that of several. */
struct wr_ledger {
	struct wr_who who;
	/** How many threads it sums, and when the first of them began. */
	uint64_t threads, start;
	uint64_t lifetime, states[WR_STATE_COUNT];
	wr_bounds bounds[WR_STATE_COUNT];
	/** The time in waits, by wr_bound. */
	uint64_t by_bound[3];
	uint64_t voluntary, involuntary, migrations;
	/** Of its time in the run queue and preempted: while its cgroup was throttled. */
	uint64_t throttled;
	/** A text; 0 if it is not known, or its threads have different ones. */
	uint32_t command_line;
	/** Some span of it passes the filters on states and waits. */
	bool is_picked;
};

struct wr_threads {
	/** Set this before the first recording. */
	enum wr_grouping grouping;

	/** Longest first, after wr_threads_sort(). */
	WR_VEC(struct wr_ledger) rows;
	/** What throttled those threads; likewise the longest first. */
	WR_VEC(struct wr_quota_total {
		/** A text that names the cgroup and its quota. */
		uint32_t quota;
		uint64_t time;
	}) quotas;

	struct wr_scope *scope;
	/** For the current recording, by thread id. */
	WR_VEC(struct wr_ledger) ledgers;
	struct wr_throttling throttling;
	struct wr_pool groups;
};

void wr_threads_attach(struct wr_threads *threads, struct wr_scope *scope);
void wr_threads_collect(struct wr_threads *threads);
/** After the last recording. */
void wr_threads_sort(struct wr_threads *threads);
void wr_threads_free(struct wr_threads *threads);

/** Add one ledger to another, whose name stays. */
void wr_ledger_add(struct wr_ledger *into, const struct wr_ledger *from);
