/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of the kernel that a thread waits in, told from the names in its kernel call chain. */
#pragma once

#include "model/frame.h"

enum wr_subsystem {
	/** There are no kernel frames with names. */
	WR_SUBSYSTEM_UNKNOWN,
	WR_SUBSYSTEM_FILE_SYSTEM,
	WR_SUBSYSTEM_BLOCK,
	WR_SUBSYSTEM_NETWORK,
	WR_SUBSYSTEM_PIPE,
	WR_SUBSYSTEM_FUTEX,
	WR_SUBSYSTEM_TIMER,
	WR_SUBSYSTEM_MEMORY,
	WR_SUBSYSTEM_CHILD,
	WR_SUBSYSTEM_TERMINAL,
	/** poll, select, epoll and other waits for whatever happens first. */
	WR_SUBSYSTEM_POLL,
	WR_SUBSYSTEM_SIGNAL,
	/** Runnable, and waiting for a CPU. */
	WR_SUBSYSTEM_SCHEDULER,
	WR_SUBSYSTEM_OTHER,
	WR_SUBSYSTEM_COUNT,
};

/** Such as "file system" or "unknown". */
const char *wr_subsystem_name(enum wr_subsystem subsystem);
/** By the innermost function that belongs to one. */
enum wr_subsystem wr_subsystem_of_frames(struct wr_frames kernel_frames);
/** For a syscall that waits in one subsystem whatever its arguments; else unknown. */
enum wr_subsystem wr_subsystem_of_syscall(const char *syscall);
