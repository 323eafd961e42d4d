/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Who and what kept the chosen threads from their CPUs. Those threads are the victims. A thief is a
 * task that had a victim's CPU while the victim was runnable, or an interrupt that hit it while it
 * ran. While a victim's cgroup is throttled, the thief is its quota, whoever has the CPU. The
 * analysis also counts migrations, and keeps histograms of times on and off the CPU.
 */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/common/stats.h"
#include "analysis/common/throttling.h"
#include "analysis/cpu/turns.h"

enum wr_thief_kind {
	WR_THIEF_IRQ = WR_INTERRUPT_IRQ,
	WR_THIEF_SOFTIRQ = WR_INTERRUPT_SOFTIRQ,
	WR_THIEF_VECTOR = WR_INTERRUPT_VECTOR,
	WR_THIEF_TASK,
	WR_THIEF_QUOTA,
};

struct wr_thief {
	/** What tells rows apart. It is compared as bytes, so it has no padding. */
	struct wr_thief_key {
		/** A wr_thief_kind and a wr_victim_state. */
		uint16_t kind, victim_state;
		/** For an interrupt, `tid` is its number and `pid` is -1. A quota has neither. */
		struct wr_who who;
	} key;
	/**
	 * All of its turns or interrupts; and, of those, the turns that it had on a CPU to which a
	 * preempted thread had been moved. Neither has percentiles.
	 */
	struct wr_stats stats, moved;
	wr_bounds bounds;
};

enum wr_histogram_kind {
	WR_ON_CPU_TIMES,
	/** From a switch-out to the next switch-in. */
	WR_OFF_CPU_TIMES,
	/** After a wake-up or a preemption. */
	WR_RUN_QUEUE_TIMES,
	WR_HISTOGRAM_COUNT,
};

struct wr_histogram {
	/** Bucket n holds times from 2^n ns to below twice that; the first holds 0 too. */
	struct wr_bucket {
		uint64_t count, total;
	} buckets[64];
	/** Times that are only bounds, and so belong in no bucket. */
	uint64_t left_out;
};

struct wr_migration_count {
	int32_t from, to;
	uint64_t count;
};

struct wr_cpu_use {
	/** Set these before the first recording. `asleep` adds who ran while the threads slept. */
	enum wr_grouping grouping;
	bool asleep;

	/** After wr_cpu_use_sort(): by victim state, and then the largest first. */
	WR_VEC(struct wr_thief) thieves;
	/** After wr_cpu_use_sort(), the most frequent comes first. */
	WR_VEC(struct wr_migration_count) migrations;
	struct wr_histogram histograms[WR_HISTOGRAM_COUNT];
	/** The time for which the threads were runnable while their CPU was idle. */
	uint64_t idle_time;
	/** Some recording was per task, so only the first task to preempt a thread is known. */
	bool first_only;

	struct wr_scope *scope;
	struct wr_pool keys;
	struct wr_map migration_numbers;
	/** For the current recording: by CPU, and by thread id. */
	WR_VEC(struct wr_turns) cpus;
	WR_VEC(struct wr_victim) victims;
	size_t turns_until_drop;
	struct wr_throttling throttling;
	/** Charges that must wait until it is known what was throttled; and the earliest start. */
	WR_VEC(struct wr_charge) postponed;
	uint64_t postponed_since;
};

void wr_cpu_use_attach(struct wr_cpu_use *use, struct wr_scope *scope);
void wr_cpu_use_collect(struct wr_cpu_use *use);
/** After the last recording. */
void wr_cpu_use_sort(struct wr_cpu_use *use);
void wr_cpu_use_free(struct wr_cpu_use *use);
