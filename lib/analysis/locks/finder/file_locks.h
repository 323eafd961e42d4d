/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Locks on files. A thread waits for one in flock() or fcntl(); or it tries without waiting,
 * sleeps, and tries again. Nobody wakes such a sleeper, so the holder is inferred: it is the other
 * thread that last locked or unlocked the file. All zeroes has seen nothing.
 */
#pragma once

#include "analysis/files/wait_targets.h"
#include "analysis/locks/finder/table.h"

/** Who is told of holders. Either function may be NULL. */
struct wr_holder_listener {
	/** `releaser` kept a lock from its waiters until `time`, which no waiter's span shows. */
	void (*on_release)(void *arg, uint32_t lock, const struct wr_thread *releaser,
			   uint64_t time);
	/** A thread's row of tries is over. `holder` let go last, at `time`; NULL if not known. */
	void (*on_tries_end)(void *arg, const struct wr_thread *thread,
			     const struct wr_thread *holder, uint64_t time);
	void *arg;
};

struct wr_file_locks {
	struct wr_lock_table *table;
	struct wr_wait_targets *targets;
	const struct wr_holder_listener *listener;
	/** From a lock to its place in `files`, plus one; and likewise from a file's target. */
	struct wr_map by_lock, by_target;
	WR_VEC(struct wr_locked_file) files;
	/** By thread id. */
	WR_VEC(struct wr_trier) triers;
};

/** For a span that is asleep in flock() or fcntl(). */
uint32_t wr_file_lock_awaited(struct wr_file_locks *locks, const struct wr_span *span);
/** For every other span that is asleep: the lock that its thread has just failed to get, or 0. */
uint32_t wr_file_lock_tried(struct wr_file_locks *locks, const struct wr_span *span,
			    uint32_t classes);
/** Give it every syscall. */
void wr_file_locks_add_syscall(struct wr_file_locks *locks, const struct wr_syscall *syscall);
/** Once the recording has been read. A lock that nobody waited for or tried again becomes
 * WR_LOCK_NONE. */
void wr_file_locks_settle(struct wr_file_locks *locks);
void wr_file_locks_free(struct wr_file_locks *locks);
