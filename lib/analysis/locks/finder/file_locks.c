/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/finder/file_locks.h"

#include <inttypes.h>

#include "linux/file_locking.h"

enum {
	/** A thread that makes more syscalls between a try and a sleep has turned to other things.
	 */
	MOST_CALLS_BETWEEN = 32,
	LOCKERS_KEPT = 4,
};

struct wr_locked_file {
	uint32_t lock;
	/** Some thread has waited for it, or has tried again after a sleep. */
	bool is_wanted;
	/** The threads that locked or unlocked it last, and when; the latest first. */
	struct locker {
		const struct wr_thread *thread;
		uint64_t time;
	} lockers[LOCKERS_KEPT];
};

struct wr_trier {
	/** The lock that it is trying to get; 0 if there is none. */
	uint32_t lock;
	enum {
		HAS_FAILED,
		HAS_SLEPT,
		/** One try may take several syscalls, of which the first succeed. */
		IS_TRYING_AGAIN,
	} step;
	/** Syscalls since it last failed or slept. */
	uint32_t calls;
	uint64_t failed_at;
	/** Who kept it from the lock at its last try, and until when. */
	struct locker holder;
	/** The listener has yet to be told of that. */
	bool is_untold;
};

static struct wr_locked_file *add_file(struct wr_file_locks *locks, int32_t pid, uint32_t name)
{
	const uint32_t lock =
		wr_lock_table_add(locks->table, (struct wr_lock_identity){ { .pid = pid,
									     .kind = WR_LOCK_FILE,
									     .class = WR_CONTENTION,
									     .is_one_of_many = true,
									     .name = name } });

	if (!wr_map_get(&locks->by_lock, lock)) {
		wr_vec_add(&locks->files)->lock = lock;
		wr_map_set(&locks->by_lock, lock, (uint32_t)locks->files.count);
	}
	return &locks->files.data[wr_map_get(&locks->by_lock, lock) - 1];
}

static struct wr_locked_file *file_of(struct wr_file_locks *locks, const struct wr_syscall *syscall)
{
	const int32_t fd = (int32_t)syscall->args[0];
	const uint32_t target = wr_wait_target_of_fd(locks->targets, syscall->thread, fd);
	// Without a path, a file is known only to its own process.
	const uint64_t key = target ? target : wr_pair(syscall->thread->process, (uint32_t)fd);

	if (!wr_map_get(&locks->by_target, key)) {
		WR_AUTO_FREE char *number = wr_format("fd %" PRId32, fd);
		const struct wr_locked_file *file =
			target ? add_file(locks, -1, wr_wait_target(locks->targets, target).text)
			       : add_file(locks, syscall->thread->pid,
					  wr_name_table_add_text(locks->table->scope->names,
								 number));

		wr_map_set(&locks->by_target, key, wr_map_get(&locks->by_lock, file->lock));
	}
	return &locks->files.data[wr_map_get(&locks->by_target, key) - 1];
}

static void tell_release(const struct wr_file_locks *locks, struct wr_trier *trier)
{
	const struct wr_holder_listener *listener = locks->listener;

	if (trier->is_untold && listener->on_release)
		listener->on_release(listener->arg, trier->lock, trier->holder.thread,
				     trier->holder.time);
	trier->is_untold = false;
}

static void end_tries(struct wr_file_locks *locks, const struct wr_thread *thread)
{
	const struct wr_holder_listener *listener = locks->listener;
	struct wr_trier *trier = wr_vec_at(&locks->triers, thread->id);

	tell_release(locks, trier);
	if (trier->lock && listener->on_tries_end)
		listener->on_tries_end(listener->arg, thread, trier->holder.thread,
				       trier->holder.time);
	*trier = (struct wr_trier){ 0 };
}

uint32_t wr_file_lock_awaited(struct wr_file_locks *locks, const struct wr_span *span)
{
	const struct wr_syscall *syscall = span->syscall;
	const bool has_args = syscall && syscall->has_args;

	if (has_args && !wr_syscall_locks_file(syscall->classes, syscall->args))
		return 0;
	end_tries(locks, span->thread);

	struct wr_locked_file *file =
		has_args ? file_of(locks, syscall)
			 : add_file(locks, span->thread->pid,
				    wr_lock_name_by_caller(locks->table->scope, span->chain));

	file->is_wanted = true;
	return file->lock;
}

static struct wr_trier *trier_of(const struct wr_file_locks *locks, const struct wr_thread *thread)
{
	return thread->id < locks->triers.count && locks->triers.data[thread->id].lock
		       ? &locks->triers.data[thread->id]
		       : NULL;
}

uint32_t wr_file_lock_tried(struct wr_file_locks *locks, const struct wr_span *span,
			    uint32_t classes)
{
	struct wr_trier *trier = trier_of(locks, span->thread);

	if (wr_likely(!trier))
		return 0;
	if (trier->step != HAS_FAILED ||
	    !(classes & WR_SYSCALL_SLEEPS ||
	      (classes & WR_SYSCALL_POLLS && span->waker.kind == WR_WAKER_TIMER))) {
		end_tries(locks, span->thread);
		return 0;
	}
	trier->step = HAS_SLEPT;
	trier->calls = 0;
	return trier->lock;
}

static void remove_locker(struct wr_locked_file *file, const struct wr_thread *thread)
{
	size_t kept = 0;

	for (size_t i = 0; i < LOCKERS_KEPT; i++)
		if (file->lockers[i].thread != thread)
			file->lockers[kept++] = file->lockers[i];
	if (kept < LOCKERS_KEPT)
		file->lockers[kept] = (struct locker){ 0 };
}

static void add_locker(struct wr_locked_file *file, const struct wr_syscall *syscall)
{
	remove_locker(file, syscall->thread);
	memmove(file->lockers + 1, file->lockers, sizeof(file->lockers) - sizeof(*file->lockers));
	file->lockers[0] = (struct locker){ syscall->thread, syscall->end };
}

/** Who kept a thread from the lock since it failed, and until when. */
static struct locker find_holder(const struct wr_locked_file *file, const struct wr_syscall *retry,
				 uint64_t failed_at)
{
	for (size_t i = 0; i < LOCKERS_KEPT && file->lockers[i].thread; i++) {
		const struct locker *locker = &file->lockers[i];
		const struct wr_thread *thread = locker->thread;

		if (thread == retry->thread || (thread->exited && thread->end < failed_at))
			continue;
		if (locker->time > failed_at)
			return *locker;
		// It has the lock still, or it has closed the file.
		return (struct locker){ thread, thread->exited ? thread->end : retry->start };
	}
	return (struct locker){ 0 };
}

static void try_again(struct wr_file_locks *locks, struct wr_trier *trier,
		      struct wr_locked_file *file, const struct wr_syscall *syscall)
{
	const struct locker holder = find_holder(file, syscall, trier->failed_at);

	file->is_wanted = true;
	trier->step = IS_TRYING_AGAIN;
	if (!holder.thread)
		return;
	// One who keeps the lock through several tries has released it only once.
	if (holder.thread != trier->holder.thread)
		tell_release(locks, trier);
	trier->holder = holder;
	trier->is_untold = true;
}

void wr_file_locks_add_syscall(struct wr_file_locks *locks, const struct wr_syscall *syscall)
{
	struct wr_trier *trier = trier_of(locks, syscall->thread);

	if (wr_unlikely(trier) && ++trier->calls > MOST_CALLS_BETWEEN)
		end_tries(locks, syscall->thread);
	if (wr_likely(!wr_syscall_locks_file(syscall->classes, syscall->args)) ||
	    !syscall->has_args || !syscall->has_result)
		return;

	struct wr_locked_file *file = file_of(locks, syscall);

	trier = wr_vec_at(&locks->triers, syscall->thread->id);
	if (trier->lock == file->lock && trier->step == HAS_SLEPT)
		try_again(locks, trier, file, syscall);
	if (wr_result_is_locked_out(syscall->result)) {
		if (trier->lock != file->lock)
			end_tries(locks, syscall->thread);
		trier->lock = file->lock;
		trier->step = HAS_FAILED;
		trier->calls = 0;
		trier->failed_at = syscall->end;
		remove_locker(file, syscall->thread);
	} else if (!syscall->result && !(trier->lock == file->lock && trier->step == HAS_FAILED)) {
		// What a thread does between a failure and its sleep is to give back what it had
		// got.
		add_locker(file, syscall);
	}
}

void wr_file_locks_settle(struct wr_file_locks *locks)
{
	for (uint32_t id = 1; id < locks->triers.count; id++)
		end_tries(locks, wr_timeline_thread(locks->table->scope->timeline, id));
	wr_vec_each(file, &locks->files)
		if (!file->is_wanted)
			wr_found_lock(locks->table, file->lock)->lock =
				(struct wr_lock){ .kind = WR_LOCK_NONE, .class = WR_IDLENESS };
}

void wr_file_locks_free(struct wr_file_locks *locks)
{
	wr_map_free(&locks->by_lock);
	wr_map_free(&locks->by_target);
	wr_vec_free(&locks->files);
	wr_vec_free(&locks->triers);
}
