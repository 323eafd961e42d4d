/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which syscalls behave alike, and what their results mean.
 *
 * A syscall has several names across architectures and kernel versions (select, _newselect,
 * pselect6_time64), so other code asks for a class and never compares names. Looking a name up
 * scans a table: do it once for each name, and keep the answer.
 */
#pragma once

#include "base/util.h"

enum wr_syscall_class {
	/** It sleeps for a time, and returns 0 once that is over. */
	WR_SYSCALL_SLEEPS = 1 << 0,
	/** It waits for any of several descriptors, and returns 0 if its time limit came first. */
	WR_SYSCALL_POLLS = 1 << 1,
	WR_SYSCALL_WAITS_FOR_CHILD = 1 << 2,
	/** A positive result is the pid of the child that it waited for. */
	WR_SYSCALL_RETURNS_CHILD = 1 << 3,
	/** It ends the thread, and so never returns. */
	WR_SYSCALL_EXITS = 1 << 4,
	/** It starts another program, and may return under that program's syscall number. */
	WR_SYSCALL_EXECS = 1 << 5,
	/** It resumes the syscall that returned WR_ERESTART_RESTARTBLOCK. */
	WR_SYSCALL_RESTARTS = 1 << 6,
	/** It ends a signal handler, and its result is that of whatever the signal interrupted. */
	WR_SYSCALL_RETURNS_FROM_SIGNAL = 1 << 7,
	WR_SYSCALL_RETURNS_ADDRESS = 1 << 8,
	/** futex() itself, whose operation argument says what it does: see futexes.h. */
	WR_SYSCALL_FUTEX = 1 << 9,
	/** futex_wait() and futex_waitv(), which can only wait. */
	WR_SYSCALL_FUTEX_WAIT = 1 << 10,
	WR_SYSCALL_FUTEX_WAITV = 1 << 11,
	/** It returns a count of events, which is 0 if its time limit came first. */
	WR_SYSCALL_COLLECTS_EVENTS = 1 << 14,
	/** It moves data through a descriptor, and returns how much. */
	WR_SYSCALL_MOVES_DATA = 1 << 15,
	/** Like those, it fails in the same way if its time is up as if it was told not to wait. */
	WR_SYSCALL_GIVES_UP = 1 << 16,
	/** It waits for a connection or a signal, and so for something to do. */
	WR_SYSCALL_WAITS_FOR_WORK = 1 << 20,
	/** It hands something over, and waits only if the other side is not ready for it. */
	WR_SYSCALL_WAITS_FOR_ROOM = 1 << 21,
	/** It ends all threads of the process. */
	WR_SYSCALL_EXITS_ALL = 1 << 22,
	/** flock() and fcntl(), which may lock a file: see file_locking.h. */
	WR_SYSCALL_FLOCK = 1 << 26,
	WR_SYSCALL_FCNTL = 1 << 27,
	/** It operates on a System V semaphore set, whose id is its first argument. */
	WR_SYSCALL_SEMOP = 1 << 28,
	WR_SYSCALL_SENDS_SIGNAL = 1 << 29,
	/** write() itself, whose third argument is a size. */
	WR_SYSCALL_WRITE = 1 << 30,

	WR_SYSCALL_MAY_WAIT_ON_FUTEX =
		WR_SYSCALL_FUTEX | WR_SYSCALL_FUTEX_WAIT | WR_SYSCALL_FUTEX_WAITV,
};

/** A bit for each wr_syscall_class that a syscall is in. */
typedef uint32_t wr_syscall_classes;

wr_syscall_classes wr_syscall_classes_of(const char *syscall_name);
/** Whether a syscall is in any of some classes. It scans only their rows. */
bool wr_syscall_is_in(const char *syscall_name, wr_syscall_classes classes);

/** Error numbers of the recorded kernel. A syscall returns them negated. */
enum {
	WR_EINTR = 4,
	WR_EBADF = 9,
	WR_EAGAIN = 11,
	WR_EACCES = 13,
	WR_ETIME = 62,
	WR_ETIMEDOUT = 110,
	WR_EALREADY = 114,
	WR_EINPROGRESS = 115,
	/* The kernel keeps the following to itself, but tracepoints show them. */
	WR_ERESTARTSYS = 512,
	WR_ERESTARTNOINTR = 513,
	WR_ERESTARTNOHAND = 514,
	WR_ERESTART_RESTARTBLOCK = 516,
	/** A result further below zero than this is a value, such as an address. */
	WR_LARGEST_ERRNO = 4095,
};

/** Whether a result says that the syscall ended because its time was up. */
static inline bool wr_syscall_timed_out(wr_syscall_classes classes, int64_t result)
{
	return result == -WR_ETIMEDOUT || result == -WR_ETIME ||
	       (result == 0 &&
		classes & (WR_SYSCALL_SLEEPS | WR_SYSCALL_POLLS | WR_SYSCALL_COLLECTS_EVENTS));
}

/**
 * Whether a result says either that its time was up, or that it was not to wait at all. Only its
 * sleep can tell which. A futex's EAGAIN is neither: the word had another value.
 */
static inline bool wr_syscall_gave_up(wr_syscall_classes classes, int64_t result)
{
	return classes & (WR_SYSCALL_MOVES_DATA | WR_SYSCALL_GIVES_UP) &&
	       (result == -WR_EAGAIN || result == -WR_EINPROGRESS || result == -WR_EALREADY);
}

static inline bool wr_result_is_error(int64_t result)
{
	return result < 0 && result >= -WR_LARGEST_ERRNO;
}

/** Whether a signal cut the syscall short. The kernel then restarts it, or returns EINTR. */
static inline bool wr_result_is_interruption(int64_t result)
{
	return result == -WR_ERESTARTSYS || result == -WR_ERESTARTNOINTR ||
	       result == -WR_ERESTARTNOHAND || result == -WR_ERESTART_RESTARTBLOCK;
}
