/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/locks/kinds.h"

#include "base/name_list.h"
#include "linux/futexes.h"

enum {
	/** A lock's functions are near the syscall. Those further out are just running under a
	 * lock. */
	MOST_FRAMES = 6,
	MOST_FRAMES_TO_PARKER = 16,
};

enum wr_lock_kind wr_lock_kind_of_futex(const uint64_t *args, bool joins)
{
	const uint32_t operation = (uint32_t)args[WR_FUTEX_ARG_OPERATION];
	const uint32_t value = (uint32_t)args[WR_FUTEX_ARG_VALUE];
	const bool is_plain_wait = (operation & WR_FUTEX_OPERATION_MASK) == WR_FUTEX_WAIT;

	switch (wr_futex_effect_of(operation)) {
	case WR_FUTEX_WAITS_ON_VALUE:
		// In another PID namespace, the id that glibc waits on is not one that we know.
		if (joins || (operation == (WR_FUTEX_WAIT_BITSET | WR_FUTEX_CLOCK_REALTIME) &&
			      wr_futex_joined_tid(operation, value) > WR_FUTEX_LARGEST_STATE))
			return WR_LOCK_JOIN;
		return is_plain_wait && (value == WR_FUTEX_CONTENDED || wr_futex_owner_in(value))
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

bool wr_futex_call_is_musls(const uint64_t *args)
{
	const uint64_t operation = args[WR_FUTEX_ARG_OPERATION] & WR_FUTEX_OPERATION_MASK;
	const uint32_t value = (uint32_t)args[WR_FUTEX_ARG_VALUE];

	// The second is how a condition variable's waiter passes a broadcast on.
	return (operation == WR_FUTEX_WAIT && value == WR_FUTEX_MUSL_CONTENDED) ||
	       (operation == WR_FUTEX_REQUEUE && !value);
}

/** Whether a function's name has one of some parts, which have '|' between them. */
static bool has_part(const char *function, const char *parts)
{
	const size_t size = strlen(function);

	for (size_t length; *parts; parts += length + (parts[length] == '|')) {
		length = strcspn(parts, "|");
		if (memmem(function, size, parts, length))
			return true;
	}
	return false;
}

static void note_primitive(const char *function, struct wr_lock_clues *clues)
{
	static const struct {
		const char *parts;
		enum wr_lock_kind kind;
		bool has_two_words, is_idle;
	} primitives[] = {
		{ "pthread_mutex_|lll_lock_wait|mtx_lock|mtx_timedlock|mutex::lock|Mutex::lock|"
		  "Mutex>::lock|Mutex::Lock|g_mutex_lock|runtime.lock2",
		  WR_LOCK_MUTEX },
		{ "pthread_rwlock_", WR_LOCK_RWLOCK, .has_two_words = true },
		{ "RwLock", WR_LOCK_RWLOCK },
		{ "pthread_cond_|cnd_wait|cnd_timedwait|condition_variable", WR_LOCK_CONDVAR,
		  .has_two_words = true },
		{ "Condvar|g_cond_wait", WR_LOCK_CONDVAR },
		{ "sem_wait|sem_timedwait|sem_clockwait|PyThread_acquire_lock|counting_semaphore",
		  WR_LOCK_SEMAPHORE },
		{ "pthread_barrier_|barrier_wait|std::barrier", WR_LOCK_BARRIER,
		  .has_two_words = true },
		{ "pthread_join|pthread_clockjoin|pthread_timedjoin|thrd_join|thread::join",
		  WR_LOCK_JOIN },
		{ "thread::park|thread::functions::park|Thread::park|Thread>::park|::mpmc::|::mpsc::|__atomic_futex_unsigned|"
		  "runtime.notesleep|runtime.notetsleep",
		  WR_LOCK_FUTEX, .is_idle = true },
	};

	for (size_t i = 0; i < WR_COUNT(primitives) && !clues->kind; i++) {
		if (!has_part(function, primitives[i].parts))
			continue;
		clues->kind = primitives[i].kind;
		clues->has_two_words = primitives[i].has_two_words;
		clues->is_idle = primitives[i].is_idle;
	}
}

/** A waiter that is parked looks like an idle thread to the kernel, unless it is seen to take
 * turns. */
static void note_parker(const char *function, struct wr_lock_clues *clues)
{
	static const struct {
		const char *parts;
		enum wr_lock_kind kind;
		bool is_common;
	} parkers[] = {
		// HotSpot, java.util.concurrent, and Rust's parking_lot.
		{ "ObjectMonitor::enter|ObjectMonitor::Enter|ObjectMonitor::Reenter|ObjectMonitor::reenter|"
		  "ReentrantLock.lock|ReentrantLock.tryLock|RawMutex::lock_slow|RawMutex>::lock_slow",
		  WR_LOCK_MUTEX, true },
		{ "RawRwLock::lock_|RawRwLock>::lock_|ReentrantReadWriteLock$ReadLock.lock|ReentrantReadWriteLock$WriteLock.lock|StampedLock.acquire",
		  WR_LOCK_RWLOCK, true },
		// PostgreSQL.
		{ "LWLockAcquire|LWLockWaitForVar", WR_LOCK_SEMAPHORE },
		{ "ProcSleep", WR_LOCK_LATCH },
		// Python since 3.13, whose events and queues are made of its locks.
		{ "ThreadHandle_join", WR_LOCK_JOIN },
		{ "_PyMutex_Lock", WR_LOCK_NONE },
	};

	clues->never_parks |= wr_starts_with(function, "PyThread_acquire_lock");
	for (size_t i = 0; i < WR_COUNT(parkers) && !clues->parker; i++) {
		if (!has_part(function, parkers[i].parts))
			continue;
		clues->parker = function;
		clues->parked_for = parkers[i].kind;
		clues->is_common_parker = parkers[i].is_common;
	}
}

static bool is_runtimes_rest(const char *function)
{
	return has_part(
		function,
		"ThreadPoolExecutor.getTask|ForkJoinPool.awaitWork|TimerThread.mainLoop|ReferenceQueue.remove|waitForReferencePendingList|"
		"runtime.stopm|runtime.stoplockedm|runtime.sysmon|runtime.templateThread|runtime.notetsleepg");
}

/** The interpreter itself has no other timed wait on a condition variable. */
static bool takes_gil(const struct wr_frame *frame, const char *callee)
{
	const char *binary = frame->binary ? wr_basename(frame->binary) : "";

	return wr_name_in(frame->function, "take_gil* PyEval_RestoreThread PyEval_AcquireThread") ||
	       (!frame->named && wr_name_in(binary, "python* libpython*") &&
		has_part(callee, "pthread_cond_timedwait"));
}

static bool is_musls(const struct wr_frame *frame)
{
	return wr_name_in(frame->function, "__timedwait_cp __timedwait") ||
	       (frame->binary &&
		has_part(frame->binary, "ld-musl-|libc.musl-|musl/libc.so|musl/lib/libc.so"));
}

struct wr_lock_clues wr_lock_clues_of(struct wr_frames frames)
{
	struct wr_lock_clues clues = { 0 };
	const char *callee = "";

	for (size_t i = frames.count, seen = 0; i-- && seen < MOST_FRAMES_TO_PARKER;) {
		const struct wr_frame *frame = frames.frames[i];

		if (frame->kernel)
			continue;
		clues.in_musl |= is_musls(frame);
		if (seen < MOST_FRAMES) {
			if (clues.kind == WR_LOCK_CONDVAR && takes_gil(frame, callee))
				return (struct wr_lock_clues){ WR_LOCK_GIL, .has_two_words = true };
			note_primitive(frame->function, &clues);
		}
		note_parker(frame->function, &clues);
		clues.is_runtimes_rest |= !clues.parked_for && is_runtimes_rest(frame->function);
		seen += !frame->inlined;
		callee = frame->function;
	}
	return clues;
}

enum wr_lock_kind wr_lock_kind_of(enum wr_lock_kind by_syscall, enum wr_lock_kind by_frames)
{
	// A condition variable's wait ends by taking its mutex, from within the same function.
	if (by_syscall == WR_LOCK_MUTEX &&
	    (by_frames == WR_LOCK_CONDVAR || by_frames == WR_LOCK_GIL))
		return WR_LOCK_MUTEX;
	return by_frames ? by_frames : by_syscall ? by_syscall : WR_LOCK_FUTEX;
}

enum wr_lock_class wr_lock_class_of(enum wr_lock_kind kind)
{
	switch (kind) {
	case WR_LOCK_MUTEX:
	case WR_LOCK_RWLOCK:
	case WR_LOCK_GIL:
	case WR_LOCK_FILE:
	case WR_LOCK_LATCH:
		return WR_CONTENTION;
	case WR_LOCK_SEMAPHORE:
	case WR_LOCK_BARRIER:
	case WR_LOCK_FUTEX:
		return WR_OTHER_FUTEX;
	default:
		return WR_IDLENESS;
	}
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
