/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the analyses of syscalls share: how much of a syscall was waiting, whether the filter shows
 * it, and whose time it is a share of.
 *
 * A thread's spans come before the syscall that they are within. So give every span to
 * wr_syscall_waits_add(), and every syscall to wr_syscall_waits_take(), which hands over what has
 * gathered.
 */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/common/stats.h"

/** A syscall as the filter shows it. */
struct wr_syscall_time {
	/** The part of it that is in the window. */
	uint64_t start, end;
	/** Its time off the CPU, and the part of that which is known to be waiting for a CPU. */
	uint64_t waited, queued;
	wr_bounds wait_bounds;
	/** Whether the recording can tell `waited`; and whether the rest is sure to be running. */
	bool has_wait, has_run;
	/**
	 * `begins`: it begins in the window, so its error and its bytes count there. `counts`: so
	 * does the syscall itself, which it does not if it goes on with one that a hole has cut.
	 */
	bool begins, counts;
	/** What ended its longest sleep. */
	struct wr_waker waker;
};

/** Threads that are summed as one. */
struct wr_syscall_group {
	struct wr_who who;
	/** The sum of their lifetimes, within the window. */
	uint64_t time;
};

struct wr_syscall_waits {
	/** Set these before the first recording. Unless `grouped`, all threads are one group. */
	bool grouped;
	enum wr_grouping grouping;
	/** Do not cut syscalls to the window, but show the whole of those that begin in it. */
	bool whole;
	/** wr_syscall_waits_take() is given glimpsed syscalls too. */
	bool takes_glimpses;

	/** By number, from 1. Their times are complete after wr_syscall_waits_collect(). */
	WR_VEC(struct wr_syscall_group) groups;
	/**
	 * The time of threads that slept from before the recording to its end, in unknown syscalls.
	 */
	uint64_t unseen;

	struct wr_scope *scope;
	struct wr_pool names;
	/** For the current recording: by thread; and the pairs of a group and a thread in it. */
	WR_VEC(struct wr_waiter) waiters;
	WR_VEC(uint64_t) members;
	struct wr_map known_members;
};

/** Returns the wr_wants that the caller's sink must ask the timeline for. */
unsigned int wr_syscall_waits_attach(struct wr_syscall_waits *waits, struct wr_scope *scope);
void wr_syscall_waits_add(struct wr_syscall_waits *waits, const struct wr_span *span);
/** False if the filter hides the syscall. */
bool wr_syscall_waits_take(struct wr_syscall_waits *waits, const struct wr_syscall *syscall,
			   struct wr_syscall_time *ret);
/** The number of the group that a syscall counts for. */
uint32_t wr_syscall_waits_group(struct wr_syscall_waits *waits, const struct wr_syscall *syscall);
void wr_syscall_waits_collect(struct wr_syscall_waits *waits);
void wr_syscall_waits_free(struct wr_syscall_waits *waits);

/** Whether a long has 32 bits in a syscall, because of its task or its kernel. */
static inline bool wr_syscall_is_narrow(const struct wr_contents *contents,
					const struct wr_syscall *syscall)
{
	return syscall->is_32bit || contents->kernel_is_32bit;
}

enum wr_outcome {
	/** It never returned, or its return was not recorded. */
	WR_NO_RESULT,
	WR_SUCCEEDED,
	WR_FAILED,
	/** A signal cut it short. The program sees EINTR or nothing, and we cannot tell which. */
	WR_INTERRUPTED,
};

enum wr_outcome wr_syscall_outcome(const struct wr_syscall *syscall);

/** The sums of several syscalls. All zeroes is an empty sum. */
struct wr_syscall_sums {
	/** Of their lengths. */
	struct wr_stats stats;
	uint64_t errors, interrupted, waited, queued;
	wr_bounds bounds, wait_bounds;
	/** Whether any has a known waiting time; whether any lacks that, or its running time. */
	bool has_wait, lacks_wait, lacks_run;
};

/** Add a syscall. `percentiles` must be the same each time; if it is true, free `stats` later. */
void wr_syscall_sums_add(struct wr_syscall_sums *sums, const struct wr_syscall *syscall,
			 enum wr_outcome outcome, const struct wr_syscall_time *time,
			 bool percentiles);
void wr_syscall_sums_merge(struct wr_syscall_sums *into, const struct wr_syscall_sums *from);

static inline wr_bounds wr_syscall_sums_wait_bounds(const struct wr_syscall_sums *sums)
{
	return sums->wait_bounds | (sums->lacks_wait ? wr_bounds_of(WR_BOUND_AT_LEAST) : 0);
}
