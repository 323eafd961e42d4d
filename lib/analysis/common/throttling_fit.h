/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Fits a quota's counters to the waits of the threads under it, to find which parts it throttled.
 *
 * A cgroup that has used up its quota is kept off each CPU until the period ends. Those
 * *boundaries* lie on a regular grid, whose phase the kernel does not tell. So a throttled wait is
 * one that lasts until a boundary at which the counters rose, and only its part before that
 * boundary is throttled:
 *
 *     periods   |                   |                   |
 *     thread    ####..####tttttttttt..####..####tttttttt####
 *
 *     # running    t throttled    . behind another task
 *
 * The phase is the one that explains the most of what was counted.
 */
#pragma once

#include "model/snapshot.h"

/** A wait for a CPU. */
struct wr_queue_wait {
	uint64_t start, end;
	uint32_t thread;
	int16_t cpu;
	bool was_preempted;
	/** The recording ended during it. */
	bool is_cut;
};

/** The part of such a wait that a quota throttled. */
struct wr_throttled_part {
	uint64_t start, end;
	uint32_t thread;
	/** Which one, by the caller's numbers. */
	uint32_t quota;
};

typedef WR_VEC(struct wr_queue_wait) wr_queue_waits;
typedef WR_VEC(struct wr_throttled_part) wr_throttled_parts;

/**
 * Add the throttled parts of `waits` to `parts`, with 0 as their quota. `kernel` is a WR_KERNEL
 * number, or 0. The result is how much of the counted time they account for; like that, it counts
 * each CPU once, however many threads waited for it.
 */
uint64_t wr_fit_quota(const struct wr_snapshot_quota *quota, const wr_queue_waits *waits,
		      uint32_t kernel, wr_throttled_parts *parts);
