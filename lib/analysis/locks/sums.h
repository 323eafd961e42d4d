/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Waits for locks, summed by lock, waiter and releaser. The same table serves three times: with a
 * recording's own numbers, with those of the name table, and with the coarser keys of the text. All
 * zeroes is an empty one.
 */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/common/stats.h"
#include "analysis/locks/lock.h"

/** It is compared as bytes, so it has no padding. */
struct wr_lock_key {
	uint32_t lock;
	/** Threads of a process with the same name count as one. */
	struct wr_who waiter;
	uint32_t chain;
	struct wr_named_waker releaser;
	/** Who has the lock at the end, for a wait that lasts that long; else all zeroes. */
	struct wr_who owner;
};

/** A wait that a releaser was in while others waited for its lock. */
struct wr_holdup {
	uint32_t state, syscall_name, chain;
};

struct wr_lock_row {
	struct wr_lock_key key;
	struct wr_stats stats;
	wr_bounds bounds;
	/**
	 * For real contention: how much of the time the releaser itself waited for this same lock,
	 * how much for other things after that, and the largest of those.
	 */
	uint64_t releaser_queued, releaser_waited, holdup_total;
	struct wr_holdup holdup;
	/** The total and the class of its lock; set by wr_lock_sums_sort(). */
	uint64_t lock_total;
	enum wr_lock_class class;
};

struct wr_lock_sums {
	WR_VEC(struct wr_lock_row) rows;
	struct wr_pool keys;
	/** From a row and what held its releaser up, to the time. */
	struct wr_pool holdup_keys;
	WR_VEC(uint64_t) holdup_totals;
};

/** The index of a key's row, which is added if it is new. */
uint32_t wr_lock_sums_row(struct wr_lock_sums *sums, const struct wr_lock_key *key);
void wr_lock_sums_add_holdup(struct wr_lock_sums *sums, uint32_t row, struct wr_holdup holdup,
			     uint64_t time);

/** How to turn one table's numbers into another's. */
struct wr_lock_translation {
	/** Changes a key; false to leave its row out. `keeps_holdups` starts as true. */
	bool (*key)(void *arg, struct wr_lock_key *key, bool *keeps_holdups);
	void (*holdup)(void *arg, struct wr_holdup *holdup);
	void *arg;
	/** Is told which row, by its index, has gone into which. May be NULL. */
	void (*moved)(void *arg, uint32_t from, uint32_t into);
};

/** Add all of a table that has not been sorted to another. */
void wr_lock_sums_merge(struct wr_lock_sums *into, const struct wr_lock_sums *from,
			struct wr_lock_translation translation);
/**
 * Put each lock's rows together, largest first, and real contention first. Nothing can be added
 * afterwards. `locks` has the `struct wr_lock` for each number.
 */
void wr_lock_sums_sort(struct wr_lock_sums *sums, const struct wr_pool *locks);
void wr_lock_sums_free(struct wr_lock_sums *sums);
