/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every thread and process of a recording, and which of them an id stands for now. */
#pragma once

#include "base/map.h"
#include "model/facts.h"
#include "timeline/state/thread.h"

struct wr_process {
	WR_VEC(struct wr_tracked_thread *) threads;
	const struct wr_tracked_thread *leader;
	uint32_t live_threads;
	/** Its thread that exited last; and that of the child process that ended last. */
	const struct wr_tracked_thread *last_exit, *last_child_exit;
	uint32_t parent;
	/** 0 until it is asked; then 32 or 64. */
	uint8_t bits;
};

enum {
	WR_RECENT_THREADS = 1024
};

/** Set `facts`, and zero the rest. */
struct wr_thread_table {
	struct wr_timeline_facts *facts;
	/** Each by its id, less one. */
	WR_VEC(struct wr_tracked_thread *) all;
	WR_VEC(struct wr_process) processes;
	/** Threads by their tids in the recorder's namespace and outside it; processes by pid. */
	struct wr_map by_tid, by_global_tid, by_pid;
	/** A cache in front of `by_tid`, by the low bits. It holds only threads with known pids. */
	struct wr_tracked_thread *recent[WR_RECENT_THREADS];
	/** The thread that exited last. */
	const struct wr_tracked_thread *last_exit;
};

void wr_thread_table_free(struct wr_thread_table *table);

/** Add a thread, which `tid` stands for from now on. `pid` is -1 if it is not known. */
struct wr_tracked_thread *wr_thread_table_add(struct wr_thread_table *table, int32_t pid,
					      int32_t tid);
/** Add a thread that has no id in the recorder's namespace. */
struct wr_tracked_thread *wr_thread_table_add_outsider(struct wr_thread_table *table,
						       int32_t global_tid);
/** Let `global_tid` stand for this thread from now on. */
void wr_thread_table_bind(struct wr_thread_table *table, struct wr_tracked_thread *thread,
			  int32_t global_tid);
/** The next thread with this pid starts a new process. */
void wr_thread_table_forget_pid(struct wr_thread_table *table, int32_t pid);

/** The thread that an id stands for, or NULL. */
struct wr_tracked_thread *wr_thread_table_find(const struct wr_thread_table *table, int32_t tid);
struct wr_tracked_thread *wr_thread_table_find_global(const struct wr_thread_table *table,
						      int32_t global_tid);

/** The slow half of wr_thread_table_get(). */
struct wr_tracked_thread *wr_thread_table_look_up(struct wr_thread_table *table, int32_t pid,
						  int32_t tid);

/** The thread that `tid` stands for, added if there is none. NULL for the idle task and no id. */
static inline struct wr_tracked_thread *wr_thread_table_get(struct wr_thread_table *table,
							    int32_t pid, int32_t tid)
{
	struct wr_tracked_thread *thread = table->recent[(uint32_t)tid % WR_RECENT_THREADS];

	return wr_likely(thread && thread->info.tid == tid)
		       ? thread
		       : wr_thread_table_look_up(table, pid, tid);
}

/** Valid until a thread is added. */
static inline struct wr_process *wr_process_of(const struct wr_thread_table *table,
					       const struct wr_tracked_thread *thread)
{
	return &table->processes.data[thread->info.process - 1];
}
