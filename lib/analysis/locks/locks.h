/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Contention on locks. A row is a lock, a waiter, and the releaser: the thread whose wake-up ended
 * the wait. A wait's time in the run queue is added to it.
 */
#pragma once

#include "analysis/common/journal.h"
#include "analysis/locks/lock_finder.h"
#include "analysis/locks/outline.h"

struct wr_locks {
	/**
	 * May be set before the first recording. The values of a wait's entry are whether it
	 * counts, its wr_bounds, and how long its thread did other things between its tries.
	 */
	struct wr_journal *journal;
	/** Sorted by wr_locks_finish(). */
	struct wr_lock_sums sums;
	/** The `struct wr_lock` for each number in those. */
	struct wr_pool locks;
	/** Made by wr_locks_finish(). */
	struct wr_lock_outline outline;
	WR_VEC(struct wr_deadlock_member) deadlocked;
	/** Some locks are known only by the function that waited for them. */
	bool lacks_addresses;
	/** Some waits are those of Go's scheduler. */
	bool has_goroutines;
	/** Some process has an event loop with coroutines. */
	bool has_coroutines;
	/** The time in sleeps of which nothing tells what they were for. */
	uint64_t unexplained;
	/** In the latest recording: the threads that wait to the end for an unknown owner. */
	uint32_t suspects;
	struct wr_pools pools;

	/* The rest is for the current recording. */
	struct wr_scope *scope;
	struct wr_wait_targets targets;
	struct wr_lock_finder finder;
	/** With the recording's own names and chains, and the finder's locks. */
	struct wr_lock_sums raw;
	/** The journal's item for the first of those rows. */
	uint32_t first_item;
	/** By thread. */
	WR_VEC(struct wr_locker) lockers;
	/** A ring of the threads that ended last, whose recent waits are still kept. */
	uint32_t last_ended[64];
	size_t ended;
};

void wr_locks_attach(struct wr_locks *locks, struct wr_scope *scope);
void wr_locks_collect(struct wr_locks *locks);
/** After the last recording. */
void wr_locks_finish(struct wr_locks *locks, struct wr_name_table *names);
void wr_locks_free(struct wr_locks *locks);
