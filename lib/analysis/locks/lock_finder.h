/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which lock a wait is for. Each wait gets a lock's number at once, but what that lock is, and
 * whether it has a holder, is settled only when the whole recording has been seen. The parts are in
 * finder/:
 *
 *     words       a futex word or a System V semaphore, by its address
 *     kinds       what a wait's arguments and functions say
 *     verdicts    what only all waits say: joins, musl, the GIL
 *     turns       whether a semaphore is used as a lock
 *     latches     polls that the holder of a lock ends
 *     file_locks  flock() and fcntl(), waited for or tried again
 *     owners      who has the locks that are still waited for at the end
 *     deadlocks   cycles among those
 *     table       the locks found so far
 *
 * All zeroes is a finder that knows no locks yet.
 */
#pragma once

#include "analysis/locks/finder/deadlocks.h"
#include "analysis/locks/finder/file_locks.h"
#include "analysis/locks/finder/latches.h"
#include "analysis/locks/finder/turns.h"
#include "analysis/locks/finder/words.h"

/** It must not move once it is attached. */
struct wr_lock_finder {
	/** May be set. */
	struct wr_holder_listener listener;
	/** After wr_lock_finder_close(): the deadlocks of which the filter shows a thread. */
	WR_VEC(struct wr_deadlock_member) deadlocked;
	/** Likewise, how many other threads wait to the end for a lock whose owner is not known. */
	uint32_t suspects;

	struct wr_wait_targets *targets;
	struct wr_lock_table table;
	/** By chain: the classes of the syscall that it shows, with a bit to say that it was read.
	 */
	WR_VEC(uint64_t) classes;
	struct wr_lock_words words;
	struct wr_lock_turns turns;
	struct wr_latches latches;
	struct wr_file_locks files;
	struct wr_lock_owners owners;
};

/** After `targets` is attached, and before any sink is added that calls wr_lock_of(). */
void wr_lock_finder_attach(struct wr_lock_finder *finder, struct wr_scope *scope,
			   struct wr_wait_targets *targets);
/** Once the recording has been read, and the targets are closed. */
void wr_lock_finder_close(struct wr_lock_finder *finder);
/** It can then be attached to another recording. */
void wr_lock_finder_free(struct wr_lock_finder *finder);

/**
 * The lock that a span waits for, as a number for wr_lock_finder_lock(); 0 if there is none. Call
 * it once for each wait, whatever the filter says.
 */
uint32_t wr_lock_of(struct wr_lock_finder *finder, const struct wr_span *span);
/** While reading: whether a lock may turn out to have a holder. */
bool wr_lock_may_have_holder(const struct wr_lock_finder *finder, uint32_t lock);
/** While reading: whether two locks look like parts of one. `other` may be 0. */
bool wr_locks_look_alike(const struct wr_lock_finder *finder, uint32_t lock, uint32_t other);

/** A lock in words, such as "mutex cache_lock", as a text; 0 if it turned out to be none. */
uint32_t wr_lock_text(struct wr_lock_finder *finder, struct wr_name_table *names, uint32_t lock);

/** Final after wr_lock_finder_close(). Several numbers may then have equal locks. */
static inline const struct wr_lock *wr_lock_finder_lock(const struct wr_lock_finder *finder,
							uint32_t lock)
{
	return &wr_found_lock(&finder->table, lock)->lock;
}

/** After wr_lock_finder_close(): who owns the lock that a thread waits for to the end, or NULL. */
static inline const struct wr_thread *wr_lock_finder_owner(const struct wr_lock_finder *finder,
							   uint32_t thread)
{
	return finder->owners.waits.data[thread].owner;
}
