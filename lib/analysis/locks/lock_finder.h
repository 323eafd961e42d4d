/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which user-space lock a wait is for. A lock is known by its address and named by its symbol;
 * where the address was not recorded, by the function that waited. All zeroes is a finder that
 * knows no locks yet.
 */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/locks/lock_kinds.h"

/** A lock. It is compared as bytes, so it has no padding. */
struct wr_lock {
	/** The futex word's address, or in shared memory its offset; 0 if it was not recorded. */
	uint64_t address;
	/** For a lock in shared memory, the same in every process; else 0. */
	uint64_t shared_object;
	/** -1 for a lock in shared memory. */
	int32_t pid;
	/** A wr_lock_kind. */
	uint32_t kind;
	/** A text: its symbol, else its address, else in brackets where it is waited for. */
	uint32_t name;
	/** For a lock in shared memory, the recording that numbered the object; else 0. */
	uint32_t recording;
};

/** A thread in a cycle of locks that lasts to the end of the recording. */
struct wr_deadlock_member {
	/** From 1 up; the members of one cycle share it, and are listed together. */
	uint32_t deadlock;
	/** The thread, and the one that owns the lock that it waits for. */
	struct wr_who who, owner;
	uint32_t named_chain, lock_text;
	uint64_t waited;
};

struct wr_lock_finder {
	/** May be set: told of each release of a lock with waiters that no waiter's span shows. */
	void (*on_release)(void *arg, uint32_t lock, const struct wr_thread *releaser,
			   uint64_t time);
	void *arg;
	/** After wr_lock_finder_close(). */
	WR_VEC(struct wr_deadlock_member) deadlocked;

	struct wr_pool locks;
	/** For the current recording: the different waits seen so far, and the lock of each. */
	struct wr_pool wait_keys;
	WR_VEC(uint32_t) locks_by_key;
	uint32_t recordings;
};

/** Before any sink is added that calls wr_lock_of(). */
void wr_lock_finder_attach(struct wr_lock_finder *finder, struct wr_scope *scope);
/** Once the recording has been read. */
void wr_lock_finder_close(struct wr_lock_finder *finder, struct wr_scope *scope);
/** A lock in words, such as "mutex cache_lock", as a text; 0 if that adds nothing to its syscall.
 */
uint32_t wr_lock_text(struct wr_lock_finder *finder, struct wr_name_table *names, uint32_t lock);
/** The lock that a span waits for, as a number for wr_lock_finder_lock(); 0 if there is none. */
uint32_t wr_lock_of(struct wr_lock_finder *finder, struct wr_scope *scope,
		    const struct wr_span *span);
/** After each recording. The locks that were found stay. */
void wr_lock_finder_reset(struct wr_lock_finder *finder);
void wr_lock_finder_free(struct wr_lock_finder *finder);

/** Whether a thread waits for this lock only while another holds it. */
static inline bool wr_lock_has_holder(const struct wr_lock *lock)
{
	return lock->kind == WR_LOCK_MUTEX || lock->kind == WR_LOCK_RWLOCK ||
	       lock->kind == WR_LOCK_GIL;
}

static inline const struct wr_lock *wr_lock_finder_lock(const struct wr_lock_finder *finder,
							uint32_t lock)
{
	return wr_pool_bytes(&finder->locks, lock);
}
