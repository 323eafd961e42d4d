/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/futex.h"

enum {
	OP_MASK = 0x7f,
	OP_PRIVATE = 0x80,
	OP_WAIT = 0,
	OP_LOCK_PI = 6,
	OP_WAIT_BITSET = 9,
	OP_WAIT_REQUEUE_PI = 11,
	OP_LOCK_PI2 = 13,
	/** What the word of nearly every mutex holds when there are waiters. */
	CONTENDED = 2,
};

const char *wr_lock_kind_name(enum wr_lock_kind kind)
{
	static const char *const names[] = { "",        "mutex", "rwlock",  "semaphore", "condvar",
					     "barrier", "futex", "condvar", "join" };

	return names[kind];
}

static enum wr_lock_kind kind_of_wait(const struct wr_timeline *timeline,
				      const struct wr_syscall *syscall, uint64_t operation,
				      bool is_private)
{
	const struct wr_thread *other = wr_timeline_find(timeline, (int32_t)syscall->args[2]);

	// The kernel clears a thread's id, and wakes whoever waits on it, as a shared futex.
	if (!is_private && other && other != syscall->thread &&
	    other->process == syscall->thread->process)
		return WR_LOCK_JOIN;
	return operation == OP_WAIT && (uint32_t)syscall->args[2] == CONTENDED ? WR_LOCK_MUTEX
									       : WR_LOCK_FUTEX;
}

bool wr_futex_of_call(const struct wr_timeline *timeline, const struct wr_syscall *syscall,
		      struct wr_futex *ret)
{
	const char *name = wr_timeline_text(timeline, syscall->resumes);

	if (!wr_starts_with(name, "futex"))
		return false;
	*ret = (struct wr_futex){ .kind = WR_LOCK_FUTEX };
	if (wr_equal(name, "futex_wait") && syscall->has_args)
		*ret = (struct wr_futex){ syscall->args[0], syscall->args[3] & OP_PRIVATE,
					  WR_LOCK_FUTEX };
	if (!wr_equal(name, "futex") && !wr_equal(name, "futex_time64"))
		return wr_starts_with(name, "futex_wait");
	if (!syscall->has_args)
		return true;

	const uint64_t operation = syscall->args[1] & OP_MASK;

	ret->address = syscall->args[0];
	ret->is_private = syscall->args[1] & OP_PRIVATE;
	if (operation == OP_WAIT || operation == OP_WAIT_BITSET)
		ret->kind = kind_of_wait(timeline, syscall, operation, ret->is_private);
	else if (operation == OP_LOCK_PI || operation == OP_LOCK_PI2)
		ret->kind = WR_LOCK_MUTEX;
	else if (operation == OP_WAIT_REQUEUE_PI)
		ret->kind = WR_LOCK_CONDVAR;
	else
		return false;
	return true;
}

static enum wr_lock_kind kind_of_function(const char *function)
{
	static const struct {
		const char *part;
		enum wr_lock_kind kind;
	} parts[] = {
		// clang-format off
		{ "pthread_mutex_", WR_LOCK_MUTEX }, { "lll_lock_wait", WR_LOCK_MUTEX },
		{ "mtx_lock", WR_LOCK_MUTEX }, { "mtx_timedlock", WR_LOCK_MUTEX },
		{ "mutex::lock", WR_LOCK_MUTEX }, { "Mutex::lock", WR_LOCK_MUTEX },
		{ "Mutex>::lock", WR_LOCK_MUTEX }, { "Mutex::Lock", WR_LOCK_MUTEX },
		{ "g_mutex_lock", WR_LOCK_MUTEX }, { "runtime.lock2", WR_LOCK_MUTEX },
		{ "pthread_rwlock_", WR_LOCK_RWLOCK }, { "RwLock", WR_LOCK_RWLOCK },
		{ "pthread_cond_", WR_LOCK_CONDVAR }, { "cnd_wait", WR_LOCK_CONDVAR },
		{ "cnd_timedwait", WR_LOCK_CONDVAR }, { "condition_variable", WR_LOCK_CONDVAR },
		{ "Condvar", WR_LOCK_CONDVAR }, { "g_cond_wait", WR_LOCK_CONDVAR },
		{ "sem_wait", WR_LOCK_SEMAPHORE }, { "sem_timedwait", WR_LOCK_SEMAPHORE },
		{ "sem_clockwait", WR_LOCK_SEMAPHORE }, { "PyThread_acquire_lock", WR_LOCK_SEMAPHORE },
		{ "counting_semaphore", WR_LOCK_SEMAPHORE },
		{ "pthread_barrier_", WR_LOCK_BARRIER }, { "barrier_wait", WR_LOCK_BARRIER },
		{ "std::barrier", WR_LOCK_BARRIER },
		{ "pthread_join", WR_LOCK_JOIN }, { "pthread_clockjoin", WR_LOCK_JOIN },
		{ "pthread_timedjoin", WR_LOCK_JOIN }, { "thrd_join", WR_LOCK_JOIN },
		{ "thread::join", WR_LOCK_JOIN },
		// clang-format on
	};

	for (size_t i = 0; i < WR_COUNT(parts); i++)
		if (strstr(function, parts[i].part))
			return parts[i].kind;
	return WR_LOCK_NONE;
}

static bool takes_gil(const char *function)
{
	return wr_starts_with(function, "take_gil") || wr_equal(function, "PyEval_RestoreThread") ||
	       wr_equal(function, "PyEval_AcquireThread");
}

enum wr_lock_kind wr_lock_kind_of_frames(struct wr_frames frames)
{
	// A lock's functions are near the syscall. Those further out are just running under a lock.
	enum {
		MOST_FRAMES = 6
	};
	enum wr_lock_kind kind = WR_LOCK_NONE;

	for (size_t i = frames.count, seen = 0; i-- && seen < MOST_FRAMES;) {
		const struct wr_frame *frame = frames.frames[i];

		if (frame->kernel)
			continue;
		seen += !frame->inlined;
		if (kind == WR_LOCK_CONDVAR && takes_gil(frame->function))
			return WR_LOCK_GIL;
		kind = kind ? kind : kind_of_function(frame->function);
	}
	return kind;
}

enum wr_lock_kind wr_lock_kind_of(enum wr_lock_kind by_call, enum wr_lock_kind by_frames)
{
	// A condition variable's wait ends by taking its mutex, from within the same function.
	if (by_call == WR_LOCK_MUTEX && (by_frames == WR_LOCK_CONDVAR || by_frames == WR_LOCK_GIL))
		return WR_LOCK_MUTEX;
	return by_frames ? by_frames : by_call ? by_call : WR_LOCK_FUTEX;
}

uint64_t wr_lock_extent(enum wr_lock_kind kind)
{
	switch (kind) {
	case WR_LOCK_CONDVAR:
	case WR_LOCK_GIL:
		return 48;
	case WR_LOCK_RWLOCK:
	case WR_LOCK_BARRIER:
		return 16;
	case WR_LOCK_SEMAPHORE:
		return 8;
	default:
		return 4;
	}
}
