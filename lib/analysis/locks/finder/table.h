/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The locks that one recording has shown so far, each with the evidence on which its kind and its
 * class are settled at the end. Set `scope` and zero the rest.
 */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/locks/lock.h"

struct wr_found_lock {
	struct wr_lock lock;
	/** The process and the thread that first waited for it, and the chain of that wait. */
	uint32_t process, first_waiter, chain;
	/** If it may be one waiter's own parking spot: a number for the code that parks there. */
	uint32_t place;
	/** The name that it then goes by; 0 for that of the chain's caller. */
	uint32_t parker;
	/** As `is_common_parker` among the clues. */
	bool has_common_parker;
	/** The value that its first wait expected, and whether another expected another. */
	uint32_t value;
	bool has_other_values;
	bool has_other_waiters, is_private;
	/** Nothing but the value 2 says that it is a mutex. */
	bool is_mutex_by_value;
	/** How many waits there were, and how many timed out after about as long as the GIL's do.
	 */
	uint32_t waits, gil_timeouts;
	uint64_t time;
	/** The latest wait that a thread ended: by whom, and when. */
	const struct wr_thread *last_waker;
	uint64_t last_woken;
};

/** What tells a lock from all others. It is compared as bytes, so it has no padding. */
struct wr_lock_identity {
	struct wr_lock lock;
	/** For a parking spot without an address, whose it is and where; else 0. */
	uint32_t thread, chain;
};

struct wr_lock_table {
	struct wr_scope *scope;
	struct wr_pool identities;
	/** By the lock's number less one. */
	WR_VEC(struct wr_found_lock) found;
};

/** The number of a lock, which is added if it is new. */
uint32_t wr_lock_table_add(struct wr_lock_table *table, struct wr_lock_identity identity);
void wr_lock_table_free(struct wr_lock_table *table);

/** Valid until a lock is added. */
static inline struct wr_found_lock *wr_found_lock(const struct wr_lock_table *table, uint32_t lock)
{
	return &table->found.data[lock - 1];
}

/** A name for a lock that goes by the function that waits for it, such as "[in take]"; a text. */
uint32_t wr_lock_name_in(struct wr_name_table *names, const char *function);
/** The same for the program's innermost function in a chain; "[unknown]" if it has none. */
uint32_t wr_lock_name_by_caller(struct wr_scope *scope, uint32_t chain);
/**
 * Settle that a lock is one waiter's parking spot for a lock that the kernel does not see. The
 * spots of all waiters there get the same description, but keep their numbers: each may have waited
 * for another lock, so one's waker says nothing about the holder that kept another waiting.
 */
void wr_lock_is_parking_spot(struct wr_lock_table *table, uint32_t lock, enum wr_lock_kind kind);
