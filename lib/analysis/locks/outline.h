/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The rows as text shows them. A cause must not be split over many lines, so the locks that one
 * function takes, one in each object, count as one; and so do the threads of a pool, and chains
 * that read the same in short. All zeroes is an empty outline.
 */
#pragma once

#include "analysis/common/pools.h"
#include "analysis/common/short_chains.h"
#include "analysis/locks/sums.h"

/** What an entry of the outline stands for. */
struct wr_lock_entry {
	uint32_t locks;
	/** The name and the total of the largest. */
	uint32_t largest;
	uint64_t largest_total;
};

struct wr_lock_outline {
	/** Sorted. In place of named chains they have texts, and in place of locks entries. */
	struct wr_lock_sums sums;
	/** By entry: a `struct wr_lock`, which for a sum of several is named by their call site. */
	struct wr_pool locks;
	WR_VEC(struct wr_lock_entry) entries;
	struct wr_short_chains chains;
};

/** `sums` is not sorted yet, and `locks` has the `struct wr_lock` for each of its numbers. */
void wr_lock_outline_make(struct wr_lock_outline *outline, const struct wr_lock_sums *sums,
			  const struct wr_pool *locks, const struct wr_pools *pools,
			  struct wr_name_table *names);
void wr_lock_outline_free(struct wr_lock_outline *outline);
