/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Deadlocks: threads that wait, without a time limit and to the end, for each other's locks. */
#pragma once

#include "analysis/locks/finder/owners.h"

struct wr_deadlock_member {
	/** From 1 up; the members of one cycle share it, and are listed together. */
	uint32_t deadlock;
	/**
	 * The thread, and the one that owns the lock that it waits for. Where only the standstill
	 * of a whole process shows the deadlock, the owner is "an unknown thread" and has no ids.
	 */
	struct wr_who who, owner;
	uint32_t named_chain, lock_text;
	uint64_t waited;
	/** It waits for `owner` to exit. */
	bool joins;
};

struct wr_stuck_thread {
	uint32_t deadlock, thread;
};

struct wr_deadlocks {
	/** The members of each follow each other, in the order in which they wait for each other.
	 */
	WR_VEC(struct wr_stuck_thread) members;
	/** How many other threads may be in one: they wait as members do, for unknown owners. */
	uint32_t suspects;
};

/** `owners` must be settled. Free the result's `members`. */
struct wr_deadlocks wr_deadlocks_find(const struct wr_lock_owners *owners,
				      const struct wr_lock_table *table);
