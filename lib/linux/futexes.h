/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The futex syscall, on which user-space locks are built. A thread sleeps on the address of a
 * 32-bit word for as long as the word holds the value that it expects, until another thread wakes
 * that address.
 *
 *     futex(address, operation | flags, value, ...)
 *
 * The name of this file is plural so that it does not hide the system's <linux/futex.h>.
 */
#pragma once

#include "base/util.h"

/** The places of futex()'s arguments. */
enum {
	WR_FUTEX_ARG_ADDRESS,
	WR_FUTEX_ARG_OPERATION,
	WR_FUTEX_ARG_VALUE,
	/** futex_wait() has the address first too, but its flags here. */
	WR_FUTEX_WAIT_ARG_FLAGS,
	/** For a futex() that waits: the address of its time limit, or 0. */
	WR_FUTEX_ARG_TIME_LIMIT = WR_FUTEX_WAIT_ARG_FLAGS,
};

/** What the words of common locks hold while there are waiters. */
enum {
	/** glibc's and Rust's mutexes; but also musl's condition variables and joins. */
	WR_FUTEX_CONTENDED = 2,
	/** The word of a thread to be joined holds its id, or else a state that is at most this. */
	WR_FUTEX_LARGEST_STATE = 3,
};
/** musl's plain mutex: the bit for waiters, and EBUSY in place of an owner. */
#define WR_FUTEX_MUSL_CONTENDED UINT32_C(0x80000010)

enum wr_futex_operation {
	WR_FUTEX_WAIT,
	WR_FUTEX_WAKE,
	WR_FUTEX_FD,
	WR_FUTEX_REQUEUE,
	WR_FUTEX_CMP_REQUEUE,
	WR_FUTEX_WAKE_OP,
	WR_FUTEX_LOCK_PI,
	WR_FUTEX_UNLOCK_PI,
	WR_FUTEX_TRYLOCK_PI,
	WR_FUTEX_WAIT_BITSET,
	WR_FUTEX_WAKE_BITSET,
	WR_FUTEX_WAIT_REQUEUE_PI,
	WR_FUTEX_CMP_REQUEUE_PI,
	WR_FUTEX_LOCK_PI2,
};

/** The bits of the operation argument. */
enum {
	WR_FUTEX_OPERATION_MASK = 0x7f,
	/** Only threads of one process use the futex. futex_wait() has the same bit. */
	WR_FUTEX_PRIVATE = 0x80,
	WR_FUTEX_CLOCK_REALTIME = 0x100,
};

/** What an operation does to the thread that asks for it, or to others. */
enum wr_futex_effect {
	WR_FUTEX_DOES_NEITHER,
	/** It sleeps if the word holds the value argument. */
	WR_FUTEX_WAITS_ON_VALUE,
	/** It sleeps until it owns a priority-inheriting mutex. */
	WR_FUTEX_WAITS_FOR_MUTEX,
	/** It sleeps on a condition variable, and then for such a mutex. */
	WR_FUTEX_WAITS_FOR_CONDITION,
	WR_FUTEX_WAKES,
};

/* `operation` is the whole argument, with its flags. */

enum wr_futex_effect wr_futex_effect_of(uint64_t operation);
/** How many of futex()'s six arguments the operation reads. */
size_t wr_futex_argument_count(uint64_t operation);

/**
 * The id of the thread that a futex() may be joining, or 0 if it cannot be a join.
 *
 * A joiner sleeps on a word that holds the other thread's id. When that thread exits, the kernel
 * clears the word and wakes it as a shared futex, so a private wait is never a join. Any small
 * number looks like an id: the caller must check that it names another thread of the same process.
 */
int32_t wr_futex_joined_tid(uint64_t operation, uint64_t value);

/**
 * A robust or priority-inheriting mutex, and any of musl's, has a bit for waiters in its word, and
 * its owner's id below that. Gives the id, or 0 if the value is not of this form.
 */
int32_t wr_futex_owner_in(uint32_t value);
