/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscalls that lock files. Both have a descriptor first, and a command second. */
#pragma once

#include "linux/syscall_classes.h"

enum {
	WR_SYSCALL_MAY_LOCK_FILE = WR_SYSCALL_FLOCK | WR_SYSCALL_FCNTL
};

/** fcntl()'s commands that lock or unlock. Which of the two is in a struct, which is not recorded.
 */
enum {
	WR_F_SETLK = 6,
	WR_F_SETLKW = 7,
	WR_F_SETLK64 = 13,
	WR_F_SETLKW64 = 14,
	WR_F_OFD_SETLK = 37,
	WR_F_OFD_SETLKW = 38,
};

/** Whether a syscall takes or releases a lock on a file. */
static inline bool wr_syscall_locks_file(wr_syscall_classes classes, const uint64_t *args)
{
	const uint32_t command = (uint32_t)args[1];

	return classes & WR_SYSCALL_FLOCK ||
	       (classes & WR_SYSCALL_FCNTL &&
		(command == WR_F_SETLK || command == WR_F_SETLKW || command == WR_F_SETLK64 ||
		 command == WR_F_SETLKW64 || command == WR_F_OFD_SETLK ||
		 command == WR_F_OFD_SETLKW));
}

/** Whether the result of one says that another has the lock. */
static inline bool wr_result_is_locked_out(int64_t result)
{
	return result == -WR_EAGAIN || result == -WR_EACCES;
}
