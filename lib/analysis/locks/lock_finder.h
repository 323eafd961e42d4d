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

struct wr_lock_finder {
	struct wr_pool locks;
	/** For the current recording: the different waits seen so far, and the lock of each. */
	struct wr_pool wait_keys;
	WR_VEC(uint32_t) locks_by_key;
	uint32_t recordings;
};

/** The lock that a span waits for, as a number for wr_lock_finder_lock(); 0 if there is none. */
uint32_t wr_lock_of(struct wr_lock_finder *finder, struct wr_scope *scope,
		    const struct wr_span *span);
/** After each recording. The locks that were found stay. */
void wr_lock_finder_reset(struct wr_lock_finder *finder);
void wr_lock_finder_free(struct wr_lock_finder *finder);

static inline const struct wr_lock *wr_lock_finder_lock(const struct wr_lock_finder *finder,
							uint32_t lock)
{
	return wr_pool_bytes(&finder->locks, lock);
}
