/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/state/threads.h"

void wr_thread_table_free(struct wr_thread_table *table)
{
	wr_vec_each(thread, &table->all) {
		wr_vec_free(&(*thread)->held);
		free(*thread);
	}
	wr_vec_each(process, &table->processes)
		wr_vec_free(&process->threads);
	wr_vec_free(&table->all);
	wr_vec_free(&table->processes);
	wr_map_free(&table->by_tid);
	wr_map_free(&table->by_global_tid);
	wr_map_free(&table->by_pid);
}

static inline struct wr_tracked_thread *find_in(const struct wr_thread_table *table,
						const struct wr_map *map, int32_t tid)
{
	const uint32_t id = wr_map_get(map, (uint32_t)tid);

	return id ? table->all.data[id - 1] : NULL;
}

struct wr_tracked_thread *wr_thread_table_find(const struct wr_thread_table *table, int32_t tid)
{
	return find_in(table, &table->by_tid, tid);
}

struct wr_tracked_thread *wr_thread_table_find_global(const struct wr_thread_table *table,
						      int32_t global_tid)
{
	return find_in(table, &table->by_global_tid, global_tid);
}

void wr_thread_table_forget_pid(struct wr_thread_table *table, int32_t pid)
{
	wr_map_set(&table->by_pid, (uint32_t)pid, 0);
}

/** A thread whose pid is not known counts as a process of its own until it is. */
static void join_process(struct wr_thread_table *table, struct wr_tracked_thread *thread,
			 int32_t pid)
{
	uint32_t id = pid > 0 ? wr_map_get(&table->by_pid, (uint32_t)pid) : 0;

	if (!id) {
		wr_vec_add(&table->processes);
		id = (uint32_t)table->processes.count;
		if (pid > 0)
			wr_map_set(&table->by_pid, (uint32_t)pid, id);
	}
	thread->info.process = id;
	thread->info.pid = pid > 0 ? pid : thread->info.tid;
	thread->has_pid = pid > 0;

	struct wr_process *process = wr_process_of(table, thread);

	wr_vec_push(&process->threads, thread);
	process->live_threads++;
	// Its FORK would tell the same, but may have been lost or overwritten.
	if (process->leader)
		thread->info.in_command |= process->leader->info.in_command;
	if (!process->leader || thread->info.tid == pid)
		process->leader = thread;
}

static struct wr_tracked_thread *create(struct wr_thread_table *table, int32_t pid, int32_t tid)
{
	wr_vec_reserve(&table->all, table->all.count + 1);

	struct wr_tracked_thread *thread = wr_new(struct wr_tracked_thread);

	wr_vec_push(&table->all, thread);
	thread->info.id = table->facts->threads = (uint32_t)table->all.count;
	thread->info.tid = tid;
	thread->info.recorded = table->facts->system_wide;
	thread->cpu = thread->global_tid = -1;
	wr_thread_start_at(thread, table->facts->start);
	join_process(table, thread, pid);
	return thread;
}

struct wr_tracked_thread *wr_thread_table_add(struct wr_thread_table *table, int32_t pid,
					      int32_t tid)
{
	struct wr_tracked_thread *thread = create(table, pid, tid);

	wr_map_set(&table->by_tid, (uint32_t)tid, thread->info.id);
	table->recent[(uint32_t)tid % WR_RECENT_THREADS] = NULL;
	return thread;
}

void wr_thread_table_bind(struct wr_thread_table *table, struct wr_tracked_thread *thread,
			  int32_t global_tid)
{
	thread->global_tid = global_tid;
	wr_map_set(&table->by_global_tid, (uint32_t)global_tid, thread->info.id);
}

struct wr_tracked_thread *wr_thread_table_add_outsider(struct wr_thread_table *table,
						       int32_t global_tid)
{
	struct wr_tracked_thread *thread = create(table, -1, global_tid);

	wr_thread_table_bind(table, thread, global_tid);
	return thread;
}

struct wr_tracked_thread *wr_thread_table_look_up(struct wr_thread_table *table, int32_t pid,
						  int32_t tid)
{
	if (tid <= 0)
		return NULL;

	struct wr_tracked_thread *thread = wr_thread_table_find(table, tid);

	if (wr_unlikely(!thread))
		return wr_thread_table_add(table, pid, tid);
	if (wr_unlikely(!thread->has_pid && pid > 0 && thread->phase != WR_DEAD))
		join_process(table, thread, pid);
	if (thread->has_pid)
		table->recent[(uint32_t)tid % WR_RECENT_THREADS] = thread;
	return thread;
}
