/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The lock behind a wait on a futex word, or on a System V semaphore. It is known by its address
 * and named by its symbol; where the address was not recorded, by the function that waited. All
 * zeroes is one that has seen no waits.
 */
#pragma once

#include "analysis/locks/finder/kinds.h"
#include "analysis/locks/finder/table.h"

struct wr_lock_words {
	/** The different waits seen so far, and the lock of each. */
	struct wr_pool wait_keys;
	WR_VEC(uint32_t) locks_by_key;
	/** The innermost code positions of chains. */
	struct wr_pool places;
	/** By process: 1 if it is known to use musl. */
	struct wr_map on_musl;
	/** How many recordings came before this one. */
	uint32_t recording;
	/** Some locks are known only by the function that waited for them. */
	bool lacks_addresses;
};

/** `futex` is all zeroes if the span has no syscall. */
uint32_t wr_lock_of_futex(struct wr_lock_words *words, struct wr_lock_table *table,
			  const struct wr_span *span, const struct wr_futex_wait *futex);
uint32_t wr_lock_of_semop(struct wr_lock_words *words, struct wr_lock_table *table,
			  const struct wr_span *span);
/** Leaves it fit for the next recording. */
void wr_lock_words_free(struct wr_lock_words *words);
