/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where lives begin and end: fork, exec, exit, and the edges of the recording. */
#include "timeline/internal.h"

enum {
	LONGEST_COMM = 15
};

void wr_life_start(struct wr_life *life, uint64_t time)
{
	life->phase = WR_UNSEEN;
	life->thread.start = life->cursor = life->last_seen = life->call_horizon = time;
}

static void retire(struct wr_timeline *timeline, struct wr_life *life)
{
	life->phase = WR_DEAD;
	life->thread.end = life->cursor;
	wr_process_of(timeline, life)->live_threads--;
	wr_vec_free(&life->held);
}

/** Take back a life that has given no spans. */
static void discard(struct wr_timeline *timeline, struct wr_life *life)
{
	life->thread.recorded = false;
	retire(timeline, life);
}

void wr_life_end(struct wr_timeline *timeline, struct wr_life *life, uint64_t time)
{
	if (!wr_is_followed(life)) {
		if (life->phase != WR_DEAD)
			discard(timeline, life);
		return;
	}
	wr_settle(timeline, life, time);
	wr_calls_cut(timeline, life, time, time);
	wr_post_flush(timeline, life);
	retire(timeline, life);
	WR_TELL(timeline, thread_end, &life->thread);
}

static const char *comm_of(const struct wr_timeline *timeline, const struct wr_thread *thread)
{
	return thread ? wr_pool_text(&timeline->names, thread->comm) : "";
}

/**
 * perf's child is called perf-exec until it starts the command; old versions leave it their own
 * name. In a later piece or an --overwrite dump, it has the command's name already.
 */
static bool is_command(const struct wr_timeline *timeline, const struct wr_life *life, bool *unborn)
{
	const struct wr_target *target = &timeline->description->target;
	const char *comm = comm_of(timeline, &life->thread);
	const struct wr_snapshot *sidecar = timeline->description->snapshot;

	*unborn = target->unborn_name && wr_equal(comm, target->unborn_name);
	if (sidecar)
		return life->thread.tid == sidecar->command_pid;
	if (*unborn)
		return true;
	if (!target->command.count || !target->recorder_name || target->attached ||
	    life->thread.pid != life->thread.tid ||
	    (timeline->facts.system_wide &&
	     !wr_starts_with(comm_of(timeline, life->thread.parent), target->recorder_name)))
		return false;

	const char *workload = wr_basename(target->command.words[0]);

	if (strncmp(comm, workload, LONGEST_COMM) == 0)
		return true;
	return *unborn = wr_starts_with(comm, target->recorder_name);
}

/** Threads are listed in the order of their ids, which need not be that of their descent. */
static void mark_descendants(struct wr_timeline *timeline, const struct wr_life *command)
{
	enum {
		DEEPEST_FAMILY = 64
	};

	wr_vec_each(life, &timeline->lives) {
		const struct wr_thread *thread = &(*life)->thread;

		for (int depth = 0; thread && depth < DEEPEST_FAMILY;
		     depth++, thread = thread->parent)
			(*life)->thread.in_command |= thread->process == command->thread.process;
	}
}

void wr_lives_begin(struct wr_timeline *timeline)
{
	struct wr_timeline_facts *facts = &timeline->facts;
	struct wr_life *command = NULL, *first = NULL;

	wr_vec_each(each, &timeline->lives) {
		struct wr_life *life = *each;
		bool unborn;

		if (life->phase == WR_DEAD)
			continue;
		wr_life_start(life, facts->start);
		if (!is_command(timeline, life, &unborn)) {
			first = first || !life->thread.recorded ? first : life;
			continue;
		}
		if (unborn)
			life->phase = WR_UNBORN;
		// Should another perf be running, ours is the newer one. `waitreport record`
		// attaches perf to a child of that name.
		if (!command || unborn)
			command = life;
	}
	facts->has_command = command;
	if (command)
		mark_descendants(timeline, command);
	if (command || (first && !facts->system_wide))
		facts->main_thread = command ? &command->thread : &first->thread;
}

/** A new life for an id that has been used before. It knows no earlier time. */
static struct wr_life *start_again(struct wr_timeline *timeline, int32_t pid, int32_t tid,
				   uint64_t time)
{
	struct wr_life *life = wr_task_create(timeline, pid, tid);

	wr_life_start(life, time);
	life->thread.recorded = true;
	return life;
}

static void descend(struct wr_life *child, struct wr_life *parent)
{
	child->thread.parent = &parent->thread;
	child->thread.in_command = parent->thread.in_command;
	child->thread.comm = parent->thread.comm;
}

/** An exec ends all other threads, and gives its own the leader's id. The old id gets no EXIT. */
static struct wr_life *take_over(struct wr_timeline *timeline, struct wr_life *leader,
				 const struct wr_event *event)
{
	struct wr_process *process = wr_process_of(timeline, leader);
	struct wr_life *caller = NULL;

	wr_vec_each(life, &process->threads)
		if ((*life)->phase != WR_DEAD &&
		    (!caller || (*life)->last_seen > caller->last_seen))
			caller = *life;
	process->threads.count = 0;
	if (!caller)
		wr_task_forget_process(timeline, event->pid);

	struct wr_life *life = start_again(timeline, event->pid, event->tid, event->time);

	if (!caller)
		return life;
	descend(life, caller);
	life->thread.forked = true;
	wr_saw_running(timeline, caller, event->time, event->cpu);
	// The execve returns in the new life.
	life->call_phase = caller->call_phase;
	life->syscall = caller->syscall;
	life->syscall.thread = &life->thread;
	life->call_has_exit = caller->call_has_exit;
	caller->call_phase = WR_CALL_OUTSIDE;
	wr_life_end(timeline, caller, event->time);
	return life;
}

struct wr_life *wr_lives_comm(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_life *life = wr_task_get(timeline, event->pid, event->tid);

	if (!life || (life->phase == WR_DEAD && !event->time))
		return NULL;
	if (life->phase == WR_DEAD)
		life = event->comm.exec
			       ? take_over(timeline, life, event)
			       : start_again(timeline, event->pid, event->tid, event->time);

	const bool execs = event->time && (event->comm.exec || life->phase == WR_UNBORN);

	life->thread.recorded = true;
	if (execs && life->phase == WR_UNBORN)
		wr_life_start(life, event->time);
	// A thread can be renamed by another, but it makes its exec itself.
	if (execs) {
		wr_saw_running(timeline, life, event->time, event->cpu);
		wr_process_of(timeline, life)->bits = 0;
	}
	life->thread.comm = wr_intern_text(&timeline->names, event->comm.name);
	memset(life->traced_comm, 0, sizeof(life->traced_comm));
	if (!life->episode.comm)
		life->episode.comm = life->thread.comm;
	return life;
}

static void link_processes(struct wr_timeline *timeline, const struct wr_life *child,
			   const struct wr_life *parent)
{
	if (child->thread.process != parent->thread.process)
		wr_process_of(timeline, child)->parent = parent->thread.process;
}

struct wr_life *wr_lives_fork(struct wr_timeline *timeline, const struct wr_event *event)
{
	if (event->tid <= 0)
		return NULL;

	struct wr_life *parent =
		event->task.parent_tid == event->tid
			? NULL
			: wr_task_get(timeline, event->task.parent_pid, event->task.parent_tid);
	struct wr_life *life = wr_task_find(timeline, event->tid);

	if (event->task.synthesized) {
		life = wr_task_get(timeline, event->pid, event->tid);
		if (parent && !timeline->begun) {
			life->thread.parent = &parent->thread;
			link_processes(timeline, life, parent);
		}
		return NULL;
	}
	// perf may have listed the thread as there already; else its predecessor's EXIT was lost.
	if (life && life->phase == WR_UNSEEN && life->cursor == life->thread.start &&
	    !life->thread.forked)
		discard(timeline, life);
	else if (life)
		wr_life_end(timeline, life, wr_max(life->last_seen, life->cursor));
	if (event->pid == event->tid)
		wr_task_forget_process(timeline, event->pid);
	life = start_again(timeline, event->pid, event->tid, event->time);
	life->thread.forked = true;
	life->call_phase = WR_CALL_NEWBORN;
	if (parent) {
		if (wr_is_followed(parent))
			wr_saw_running(timeline, parent, event->time, event->cpu);
		descend(life, parent);
		link_processes(timeline, life, parent);
		parent->last_child = life;
	}
	wr_open_episode(life, WR_STATE_UNKNOWN);
	return life;
}

void wr_lives_before(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_life *life = wr_task_find(timeline, event->tid);
	struct wr_event untimed = *event;

	untimed.time = 0;
	if (event->kind == WR_EVENT_COMM) {
		wr_lives_comm(timeline, &untimed);
	} else if (event->kind == WR_EVENT_EXIT && life && life->phase != WR_DEAD) {
		discard(timeline, life);
	} else if (event->kind == WR_EVENT_FORK && event->tid > 0 && !life) {
		untimed.task.synthesized = true;
		wr_lives_fork(timeline, &untimed);
		life = wr_task_find(timeline, event->tid);
		life->thread.recorded = true;
		life->thread.comm = life->thread.parent ? life->thread.parent->comm : 0;
	}
}

void wr_lives_exit(struct wr_timeline *timeline, struct wr_life *life, uint64_t time)
{
	life->thread.exited = true;
	wr_life_end(timeline, life, time);

	struct wr_process *process = wr_process_of(timeline, life);

	timeline->last_exit = process->last_exit = life;
	if (!process->live_threads && process->parent)
		timeline->processes.data[process->parent - 1].last_child_exit = life;
}

struct wr_life *wr_lives_adopt(struct wr_timeline *timeline, struct wr_life *life,
			       const struct wr_event *event)
{
	// A task switches and wakes others after its EXIT, but it makes no syscalls.
	if (life->phase == WR_DEAD && event->tid > 0 && event->kind == WR_EVENT_SYSCALL_ENTER)
		return start_again(timeline, event->pid, event->tid, event->time);
	if (life->phase == WR_DEAD)
		return life;
	life->thread.recorded = true;
	// Its own events are turned on by its exec, so that was lost; unless perf was told when.
	if (life->phase == WR_UNBORN && !timeline->facts.system_wide && !timeline->has_edges &&
	    !timeline->description->target.attached)
		wr_life_start(life, event->time);
	return life;
}
