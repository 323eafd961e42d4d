/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The threads that wait for a lock until the end, and who owns each of those locks. Taking a free
 * lock leaves no trace, so an owner is known only
 *
 *  - if the recorder has read it in the lock or in /proc/locks;
 *  - if it had to wait for the mutex itself, since its unlocking would then have been a syscall;
 *  - or if it is the thread that is being joined.
 *
 * All zeroes has seen nothing.
 */
#pragma once

#include "analysis/locks/finder/kinds.h"
#include "analysis/locks/finder/table.h"

/** A thread's latest sleep. */
struct wr_last_wait {
	/** 0 if it was for no lock, or if the thread has gone on since. */
	uint32_t lock;
	uint32_t chain, comm;
	uint64_t start, end, address;
	/** It has no time limit; the end of the recording or a signal was seen to cut it off. */
	bool is_endless, is_cut_off;
	const struct wr_thread *owner;
	/** The latest time at which that was known to be the owner. */
	uint64_t owned_at;
	const struct wr_thread *waker;
};

struct wr_lock_owners {
	/** By thread id. After wr_lock_owners_settle(), only those that last to the end have a
	 * lock. */
	WR_VEC(struct wr_last_wait) waits;
	/** From a mutex to the thread that last came out of a wait for it, and has not unlocked it.
	 */
	struct wr_map takers;
};

/** Give it every span that is asleep. `futex` is all zeroes for any other wait. */
void wr_lock_owners_add_wait(struct wr_lock_owners *owners, const struct wr_span *span,
			     uint32_t lock, const struct wr_futex_wait *futex);
/** Give it every syscall. */
void wr_lock_owners_add_syscall(struct wr_lock_owners *owners, const struct wr_syscall *syscall);
/** Once the kinds of the locks are settled. */
void wr_lock_owners_settle(struct wr_lock_owners *owners, const struct wr_lock_table *table);
void wr_lock_owners_free(struct wr_lock_owners *owners);
