/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A semaphore or a bare futex may be a lock, or a place to wait for work. Who ends the waits tells
 * which: threads take turns at a lock, so those that wake others there also wait there, while a
 * producer only wakes and a worker only waits. All zeroes has seen no waits.
 */
#pragma once

#include "analysis/locks/finder/table.h"

struct wr_lock_turns {
	/** What each thread did at each lock; and from the two, its place there plus one. */
	WR_VEC(struct wr_lock_part) parts;
	struct wr_map places;
};

/** Whether a lock's class is still open, and its waits are to be added. */
bool wr_lock_may_have_turns(const struct wr_found_lock *found);
void wr_lock_turns_add(struct wr_lock_turns *turns, uint32_t lock, const struct wr_span *span);
/** Make contention of the locks at which threads took turns. */
void wr_lock_turns_settle(struct wr_lock_turns *turns, struct wr_lock_table *table);
void wr_lock_turns_free(struct wr_lock_turns *turns);
