/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kinds that one wait does not show, but all of a lock's waits do, or those of its neighbours. */
#pragma once

#include "analysis/locks/finder/words.h"

/** Take in a wait on a futex word or a semaphore. `value` is the one that it expected. */
void wr_lock_note_wait(struct wr_found_lock *found, const struct wr_span *span, uint32_t value);
/** Once the recording has been read: find joins, musl's condition variables, and the GIL. */
void wr_lock_settle_kinds(struct wr_lock_table *table, const struct wr_lock_words *words);
