/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/lock_kinds.h"

#include "linux/futexes.h"
#include "linux/syscall_classes.h"

enum {
	/** What the word of nearly every mutex holds when there are waiters. */
	CONTENDED = 2,
};

const char *wr_lock_kind_name(enum wr_lock_kind kind)
{
	static const char *const names[] = { "",        "mutex", "rwlock",  "semaphore", "condvar",
					     "barrier", "futex", "condvar", "join" };

	return names[kind];
}

/** What a futex() waits for, going by its arguments alone; WR_LOCK_NONE if it does not wait. */
static enum wr_lock_kind kind_of_arguments(const uint64_t *args, bool joins)
{
	const uint64_t operation = args[WR_FUTEX_ARG_OPERATION];
	const bool is_plain_wait = (operation & WR_FUTEX_OPERATION_MASK) == WR_FUTEX_WAIT;

	switch (wr_futex_effect_of(operation)) {
	case WR_FUTEX_WAITS_ON_VALUE:
		if (joins)
			return WR_LOCK_JOIN;
		return is_plain_wait && (uint32_t)args[WR_FUTEX_ARG_VALUE] == CONTENDED
			       ? WR_LOCK_MUTEX
			       : WR_LOCK_FUTEX;
	case WR_FUTEX_WAITS_FOR_MUTEX:
		return WR_LOCK_MUTEX;
	case WR_FUTEX_WAITS_FOR_CONDITION:
		return WR_LOCK_CONDVAR;
	default:
		return WR_LOCK_NONE;
	}
}

bool wr_futex_wait_of(const struct wr_span *span, struct wr_futex_wait *ret)
{
	const struct wr_syscall *syscall = span->syscall;
	const wr_syscall_classes classes = syscall->classes;
	const uint64_t *args = syscall->args;

	if (!(classes & WR_SYSCALL_MAY_WAIT_ON_FUTEX))
		return false;
	*ret = (struct wr_futex_wait){ .kind = WR_LOCK_FUTEX };
	if (!syscall->has_args || classes & WR_SYSCALL_FUTEX_WAITV)
		return true;
	ret->address = args[WR_FUTEX_ARG_ADDRESS];
	if (classes & WR_SYSCALL_FUTEX_WAIT) {
		ret->is_private = args[WR_FUTEX_WAIT_ARG_FLAGS] & WR_FUTEX_PRIVATE;
		return true;
	}
	ret->is_private = args[WR_FUTEX_ARG_OPERATION] & WR_FUTEX_PRIVATE;
	ret->kind = kind_of_arguments(args, span->joined != NULL);
	return ret->kind != WR_LOCK_NONE;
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

enum wr_lock_kind wr_lock_kind_of(enum wr_lock_kind by_syscall, enum wr_lock_kind by_frames)
{
	// A condition variable's wait ends by taking its mutex, from within the same function.
	if (by_syscall == WR_LOCK_MUTEX &&
	    (by_frames == WR_LOCK_CONDVAR || by_frames == WR_LOCK_GIL))
		return WR_LOCK_MUTEX;
	return by_frames ? by_frames : by_syscall ? by_syscall : WR_LOCK_FUTEX;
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
