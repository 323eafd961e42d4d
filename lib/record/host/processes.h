/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Questions about a running process or thread that /proc answers. */
#pragma once

#include "record/host/system.h"

/** A few fields of a thread's stat file. */
struct wr_proc_stat {
	/** The letter that ps shows; 0 if the thread is gone. */
	char state;
	/** The CPU time that it has used, in clock ticks. */
	uint64_t cpu_ticks;
	/** How many threads its process has. */
	uint64_t threads;
	int32_t parent;
	/** It has begun to exit, which may be long before it is a zombie. */
	bool is_exiting;
};

struct wr_proc_stat wr_proc_stat_of(const struct wr_system *system, int32_t pid, int32_t tid);
/** Whether any of its threads has yet to exit. */
bool wr_process_is_alive(const struct wr_system *system, int32_t pid);
/** Whether its main thread is in anything but an ordinary sleep. */
bool wr_process_is_busy(const struct wr_system *system, int32_t pid);
/** An error with the remedy, unless this is a live process that we may record. */
struct wr_error *wr_process_check(const struct wr_system *system, int32_t pid, bool privileged);
