/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A lock, as results know it. */
#pragma once

#include "linux/locks/kinds.h"

/** It is compared as bytes, so it has no padding. */
struct wr_lock {
	/** The futex word's address, or in shared memory its offset; 0 if it has no one address. */
	uint64_t address;
	/** For a lock in shared memory, the same in every process; else 0. */
	uint64_t shared_object;
	/** -1 for a lock that processes share. */
	int32_t pid;
	/** A wr_lock_kind and a wr_lock_class. */
	uint8_t kind, class;
	/** It may be one of many that a program has, one in each object, so its name says little.
	 */
	uint16_t is_one_of_many;
	/** A text: its symbol or path, else its address, else in brackets where it is waited for.
	 */
	uint32_t name;
	/** For a lock in shared memory, the recording that numbered the object; else 0. */
	uint32_t recording;
};

/** The word in reports: the GIL is a "condvar" there. */
static inline const char *wr_lock_kind_name(enum wr_lock_kind kind)
{
	static const char *const names[] = { "",        "mutex",   "rwlock", "semaphore",
					     "condvar", "barrier", "futex",  "condvar",
					     "join",    "file",    "latch" };

	return names[kind];
}

/** Whether a thread waits for this lock only while another holds it. */
static inline bool wr_lock_has_holder(const struct wr_lock *lock)
{
	return lock->class == WR_CONTENTION;
}
