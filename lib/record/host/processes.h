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
/**
 * The start of its command line, as one of its threads shows it, with a NUL after each word. The
 * caller frees it. NULL if it has none, as during an exec.
 */
char *wr_process_arguments(const struct wr_system *system, int32_t pid, int32_t tid, size_t *size);
/** Add the descendants of the processes in the list, apart from this process and its own. */
void wr_add_descendants(const struct wr_system *system, wr_id_list *pids);
/** An error with the remedy, unless this is a live process that we may record. */
struct wr_error *wr_process_check(const struct wr_system *system, int32_t pid, bool privileged);
