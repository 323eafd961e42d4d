/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A lock, as results know it. */
#pragma once

#include "base/util.h"

enum wr_lock_kind {
	/** The waits turned out not to be for a lock. */
	WR_LOCK_NONE,
	WR_LOCK_MUTEX,
	WR_LOCK_RWLOCK,
	WR_LOCK_SEMAPHORE,
	/** Python's global lock, which is made of a condition variable but is contended for. */
	WR_LOCK_GIL,
	WR_LOCK_BARRIER,
	WR_LOCK_FUTEX,
	WR_LOCK_CONDVAR,
	WR_LOCK_JOIN,
	WR_LOCK_FILE,
	/** A poll, which the holder of a lock in shared memory ends with a signal or a byte. */
	WR_LOCK_LATCH,
};

enum wr_lock_class {
	/** A thread waits for it only while another holds it. */
	WR_CONTENTION,
	/** Nothing shows that it has a holder, and nothing rules that out. */
	WR_OTHER_FUTEX,
	/** Mostly threads with nothing to do. */
	WR_IDLENESS,
};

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
