/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a futex wait is for, told from its arguments and from the functions that made it. */
#pragma once

#include "analysis/common/scope.h"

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

/** The arguments of a call that waits on a futex. */
struct wr_futex_wait {
	/** 0 if there are several. */
	uint64_t address;
	bool is_private;
	/** What the operation and the expected value suggest by themselves. */
	enum wr_lock_kind kind;
};

/** False if the call is something else, or is a futex call that does not wait. */
bool wr_futex_wait_of(struct wr_scope *scope, const struct wr_span *span,
		      struct wr_futex_wait *ret);
/** By the innermost function that tells; WR_LOCK_NONE if none does. */
enum wr_lock_kind wr_lock_kind_of_frames(struct wr_frames frames);
/** Both together. `by_call` may be WR_LOCK_NONE. */
enum wr_lock_kind wr_lock_kind_of(enum wr_lock_kind by_call, enum wr_lock_kind by_frames);
/** How far into such an object its futex words can be. */
uint64_t wr_lock_extent(enum wr_lock_kind kind);
