/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Contention on user-space locks, from futex waits. A row is a lock, a waiter, and the releaser:
 * the thread whose wake-up ended the wait. A wait's time in the run queue is added to it.
 */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/common/stats.h"
#include "analysis/locks/lock_finder.h"

enum wr_lock_class {
	/** Mutexes and the like, which a thread waits for only when another holds them. */
	WR_CONTENTION,
	WR_OTHER_FUTEX,
	/** Mostly threads with nothing to do. */
	WR_IDLENESS,
};

/** A wait that a releaser was in while others waited for its lock. */
struct wr_holdup {
	uint32_t state, syscall_name, named_chain;
	uint64_t total;
};

struct wr_lock_row {
	struct wr_lock_key {
		/** A number for wr_locks_lock(). */
		uint32_t lock;
		/** Threads of a process with the same name count as one. */
		struct wr_who waiter;
		uint32_t named_chain;
		struct wr_named_waker releaser;
	} key;
	struct wr_stats stats;
	wr_bounds bounds;
	/**
	 * For real contention: how much of the time the releaser itself waited for this same lock,
	 * how much for other things after that, and the largest of those.
	 */
	uint64_t releaser_queued, releaser_waited;
	struct wr_holdup holdup;
	/** The total and the class of its lock; set by wr_locks_sort(). */
	uint64_t lock_total;
	enum wr_lock_class class;
};

struct wr_locks {
	/**
	 * After wr_locks_sort(): each lock's rows together, largest first; real contention first.
	 */
	WR_VEC(struct wr_lock_row) rows;
	/** Some locks are known only by the function that waited for them. */
	bool lacks_addresses;

	struct wr_scope *scope;
	struct wr_lock_finder finder;
	struct wr_pool keys;
	/** From a row and what held its releaser up, to the time. */
	struct wr_pool holdup_keys;
	WR_VEC(uint64_t) holdup_totals;
	/** For the current recording: by thread. */
	WR_VEC(struct wr_locker) lockers;
	/** A ring of the threads that ended last, whose recent waits are still kept. */
	uint32_t last_ended[64];
	size_t ended;
};

void wr_locks_attach(struct wr_locks *locks, struct wr_scope *scope);
void wr_locks_collect(struct wr_locks *locks);
/** After the last recording. */
void wr_locks_sort(struct wr_locks *locks);
void wr_locks_free(struct wr_locks *locks);

static inline const struct wr_lock *wr_locks_lock(const struct wr_locks *locks, uint32_t lock)
{
	return wr_lock_finder_lock(&locks->finder, lock);
}

static inline enum wr_lock_class wr_lock_class_of(const struct wr_lock *lock)
{
	return lock->kind <= WR_LOCK_GIL     ? WR_CONTENTION
	       : lock->kind <= WR_LOCK_FUTEX ? WR_OTHER_FUTEX
					     : WR_IDLENESS;
}
