/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which thread an id stands for. Records number tasks in the recorder's PID namespace, and
 * tracepoint fields outside any; a sample that has both ties the two together.
 */
#include "timeline/internal.h"

static WR_ALWAYS_INLINE struct wr_life *life_by(const struct wr_timeline *timeline,
						const struct wr_map *map, int32_t tid)
{
	const uint32_t id = wr_map_get(map, (uint32_t)tid);

	return id ? timeline->lives.data[id - 1] : NULL;
}

struct wr_life *wr_task_find(const struct wr_timeline *timeline, int32_t tid)
{
	return life_by(timeline, &timeline->by_tid, tid);
}

void wr_task_forget_process(struct wr_timeline *timeline, int32_t pid)
{
	wr_map_set(&timeline->by_pid, (uint32_t)pid, 0);
}

/** A task whose pid is not known counts as a process of its own until it is. */
static void join_process(struct wr_timeline *timeline, struct wr_life *life, int32_t pid)
{
	uint32_t id = pid > 0 ? wr_map_get(&timeline->by_pid, (uint32_t)pid) : 0;

	if (!id) {
		wr_vec_add(&timeline->processes);
		id = (uint32_t)timeline->processes.count;
		if (pid > 0)
			wr_map_set(&timeline->by_pid, (uint32_t)pid, id);
	}
	life->thread.process = id;
	life->thread.pid = pid > 0 ? pid : life->thread.tid;
	life->has_pid = pid > 0;

	struct wr_process *process = wr_process_of(timeline, life);

	wr_vec_push(&process->threads, life);
	process->live_threads++;
	// Its FORK, which would tell the same, may have been lost or overwritten.
	if (process->leader)
		life->thread.in_command |= process->leader->thread.in_command;
	if (!process->leader || life->thread.tid == pid)
		process->leader = life;
}

static struct wr_life *add_life(struct wr_timeline *timeline, int32_t pid, int32_t tid)
{
	wr_vec_reserve(&timeline->lives, timeline->lives.count + 1);

	struct wr_life *life = wr_new(struct wr_life);

	wr_vec_push(&timeline->lives, life);
	life->thread.id = timeline->facts.threads = (uint32_t)timeline->lives.count;
	life->thread.tid = tid;
	life->thread.recorded = timeline->facts.system_wide;
	life->cpu = life->global_tid = -1;
	wr_life_start(life, timeline->facts.start);
	join_process(timeline, life, pid);
	return life;
}

struct wr_life *wr_task_create(struct wr_timeline *timeline, int32_t pid, int32_t tid)
{
	struct wr_life *life = add_life(timeline, pid, tid);

	wr_map_set(&timeline->by_tid, (uint32_t)tid, life->thread.id);
	timeline->recent[(uint32_t)tid % WR_RECENT_TASKS] = NULL;
	return life;
}

struct wr_life *wr_task_look_up(struct wr_timeline *timeline, int32_t pid, int32_t tid)
{
	if (tid <= 0)
		return NULL;

	struct wr_life *life = wr_task_find(timeline, tid);

	if (wr_unlikely(!life))
		return wr_task_create(timeline, pid, tid);
	if (wr_unlikely(!life->has_pid && pid > 0 && life->phase != WR_DEAD))
		join_process(timeline, life, pid);
	if (life->has_pid)
		timeline->recent[(uint32_t)tid % WR_RECENT_TASKS] = life;
	return life;
}

void wr_task_bind(struct wr_timeline *timeline, struct wr_life *life, int32_t global_tid)
{
	struct wr_life *stand_in = life_by(timeline, &timeline->by_global_tid, global_tid);

	// Until now, tracepoints that named this thread were taken to mean one from outside.
	if (stand_in && stand_in != life && !stand_in->has_pid && stand_in->phase != WR_DEAD)
		wr_life_end(timeline, stand_in, timeline->facts.end);
	life->global_tid = global_tid;
	wr_map_set(&timeline->by_global_tid, (uint32_t)global_tid, life->thread.id);
}

static inline struct wr_life *by_global_tid(struct wr_timeline *timeline, int32_t global_tid)
{
	if (wr_likely(!timeline->facts.pid_namespace) || global_tid <= 0)
		return wr_task_get(timeline, -1, global_tid);

	struct wr_life *life = life_by(timeline, &timeline->by_global_tid, global_tid);

	if (!life) {
		life = add_life(timeline, -1, global_tid);
		wr_task_bind(timeline, life, global_tid);
	}
	return life;
}

struct wr_life *wr_task_current(struct wr_timeline *timeline, const struct wr_event *event)
{
	const int32_t global_tid = event->global_tid;

	if (wr_unlikely(global_tid > 0 && event->tid >= 0 && event->tid != global_tid))
		timeline->facts.pid_namespace = true;
	// A task outside the namespace is 0 in records, and one that has been reaped is -1.
	if (wr_unlikely(event->tid <= 0))
		return by_global_tid(timeline, global_tid);

	struct wr_life *life = wr_task_get(timeline, event->pid, event->tid);

	if (wr_unlikely(timeline->facts.pid_namespace && global_tid > 0 &&
			life->global_tid != global_tid))
		wr_task_bind(timeline, life, global_tid);
	return life;
}

/** Android's COMM records have names longer than the kernel keeps. Those are left alone. */
static void take_name(struct wr_timeline *timeline, struct wr_life *life, struct wr_text comm)
{
	const size_t size = strnlen(comm.bytes, comm.size);
	const uint32_t before = life->thread.comm;

	if (!size || wr_pool_size(&timeline->names, before) >= sizeof(life->traced_comm))
		return;
	life->thread.comm = wr_intern(&timeline->names, comm.bytes, size);
	// Its exec has been lost, if it is called something else now.
	if (life->phase == WR_UNBORN && life->thread.comm != before)
		wr_life_start(life, timeline->facts.end);
}

struct wr_life *wr_task_named(struct wr_timeline *timeline, const struct wr_task_ref *ref)
{
	struct wr_life *life = by_global_tid(timeline, ref->global_tid);
	const bool whole = ref->comm.size == sizeof(life->traced_comm);

	if (!life || (whole && !memcmp(life->traced_comm, ref->comm.bytes, ref->comm.size)))
		return life;
	if (whole)
		memcpy(life->traced_comm, ref->comm.bytes, ref->comm.size);
	if (life->phase != WR_DEAD)
		take_name(timeline, life, ref->comm);
	return life;
}
