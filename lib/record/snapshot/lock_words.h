/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The owner of a lock, from the memory around its futex word. Any memory may be there, so a layout
 * counts only if all of its fields make sense.
 */
#pragma once

#include "base/util.h"

enum {
	WR_WORDS_BEFORE_FUTEX = 1,
	WR_WORDS_AROUND_FUTEX = 6,
};

/**
 * `args` are those of a futex() that a thread is in, and `words` start just before its word. Gives
 * the id of the thread that it waits for, as that thread's own PID namespace has it; or 0.
 */
int32_t wr_owner_in_words(const uint64_t *args, const uint32_t words[WR_WORDS_AROUND_FUTEX]);
