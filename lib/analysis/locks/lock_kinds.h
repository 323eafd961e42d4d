/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What kind of lock a futex wait is for. The kernel knows only words to sleep on, so the kind is
 * judged from two sides: the syscall's arguments, and the functions that made it.
 */
#pragma once

#include "model/frame.h"
#include "model/span.h"

enum wr_lock_kind {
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
};

/** The word in reports: the GIL is a "condvar" there. */
const char *wr_lock_kind_name(enum wr_lock_kind kind);

/** The arguments of a syscall that waits on a futex. */
struct wr_futex_wait {
	/** 0 if there are several. */
	uint64_t address;
	bool is_private;
	/** What the operation and the expected value suggest by themselves. */
	enum wr_lock_kind kind;
};

/** Read the syscall that a span is in, which must not be NULL. False if that is no futex wait. */
bool wr_futex_wait_of(const struct wr_span *span, struct wr_futex_wait *ret);
/** By the innermost function that tells; WR_LOCK_NONE if none does. */
enum wr_lock_kind wr_lock_kind_of_frames(struct wr_frames frames);
/** The verdict from both sides. Either may be WR_LOCK_NONE. */
enum wr_lock_kind wr_lock_kind_of(enum wr_lock_kind by_syscall, enum wr_lock_kind by_frames);
/** How many bytes from the start of such a lock its futex words can be. */
uint64_t wr_lock_extent(enum wr_lock_kind kind);
