/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/lifetimes.h"

#include "base/words.h"
#include "timeline/delivery.h"
#include "timeline/pairing.h"
#include "timeline/syscalls.h"

enum {
	LONGEST_COMM = 15,
	/** A damaged recording may make a thread its own ancestor. */
	DEEPEST_FAMILY = 64,
};

static void retire(struct wr_timeline *timeline, struct wr_tracked_thread *thread)
{
	wr_take_step(&thread->phase, WR_STEP_END);
	thread->info.end = thread->cursor;
	wr_process_of(&timeline->threads, thread)->live_threads--;
	wr_vec_free(&thread->held);
}

/** Take back a thread that has given no spans. */
static void discard(struct wr_timeline *timeline, struct wr_tracked_thread *thread)
{
	thread->info.recorded = false;
	retire(timeline, thread);
}

void wr_end_thread(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time)
{
	if (!wr_is_followed(thread)) {
		if (thread->phase != WR_DEAD)
			discard(timeline, thread);
		return;
	}
	wr_settle(timeline, thread, time);
	wr_cut_syscall(timeline, thread, time, time);
	wr_deliver_held(timeline, thread);
	retire(timeline, thread);
	WR_TELL(timeline, thread_end, &thread->info);
}

static const char *comm_of(const struct wr_timeline *timeline, const struct wr_thread *thread)
{
	return thread ? wr_pool_text(&timeline->names, thread->comm) : "";
}

enum role {
	BYSTANDER,
	/** The recorder's child, which has yet to start the command. */
	UNBORN_COMMAND,
	/** The recording is a later piece, or a dump of the latest events. */
	RUNNING_COMMAND,
};

/** What a thread that is there at the start has to do with the recorded command. */
static enum role role_of(const struct wr_timeline *timeline, const struct wr_thread *thread)
{
	const struct wr_target *target = &timeline->description->target;
	const struct wr_snapshot *snapshot = timeline->description->snapshot;
	const char *comm = comm_of(timeline, thread);
	const bool unborn = target->unborn_name && wr_equal(comm, target->unborn_name);

	if (snapshot && thread->tid != snapshot->command_pid)
		return BYSTANDER;
	if (snapshot || unborn)
		return unborn ? UNBORN_COMMAND : RUNNING_COMMAND;
	if (!target->command.count || !target->recorder_name || target->attached ||
	    thread->pid != thread->tid ||
	    (timeline->facts.system_wide &&
	     !wr_starts_with(comm_of(timeline, thread->parent), target->recorder_name)))
		return BYSTANDER;
	if (strncmp(comm, wr_basename(target->command.words[0]), LONGEST_COMM) == 0)
		return RUNNING_COMMAND;
	return wr_starts_with(comm, target->recorder_name) ? UNBORN_COMMAND : BYSTANDER;
}

/** Threads are listed in the order of their ids, which need not be that of their descent. */
static void mark_descendants(struct wr_timeline *timeline, const struct wr_thread *command)
{
	wr_vec_each(each, &timeline->threads.all) {
		const struct wr_thread *ancestor = &(*each)->info;

		for (int depth = 0; ancestor && depth < DEEPEST_FAMILY;
		     depth++, ancestor = ancestor->parent)
			(*each)->info.in_command |= ancestor->process == command->process;
	}
}

void wr_start_threads(struct wr_timeline *timeline)
{
	struct wr_timeline_facts *facts = &timeline->facts;
	const struct wr_thread *command = NULL, *first = NULL;

	wr_vec_each(each, &timeline->threads.all) {
		struct wr_tracked_thread *thread = *each;

		if (thread->phase == WR_DEAD)
			continue;
		wr_thread_start_at(thread, facts->start);

		const enum role role = role_of(timeline, &thread->info);

		if (role == BYSTANDER && !first && thread->info.recorded)
			first = &thread->info;
		if (role == UNBORN_COMMAND)
			wr_take_step(&thread->phase, WR_STEP_HOLD_BACK);
		// Should another recorder be running too, ours is the newer one.
		if (role == UNBORN_COMMAND || (role == RUNNING_COMMAND && !command))
			command = &thread->info;
	}
	facts->has_command = command;
	facts->main_thread = command ? command : facts->system_wide ? NULL : first;
	if (command)
		mark_descendants(timeline, command);
}

/** A recorded thread that starts with this event. Its tid may have been another's before. */
static struct wr_tracked_thread *start_new(struct wr_timeline *timeline,
					   const struct wr_event *event)
{
	struct wr_tracked_thread *thread =
		wr_thread_table_add(&timeline->threads, event->pid, event->tid);

	wr_thread_start_at(thread, event->time);
	thread->info.recorded = true;
	return thread;
}

static void descend(struct wr_tracked_thread *child, const struct wr_tracked_thread *parent)
{
	child->info.parent = &parent->info;
	child->info.in_command = parent->info.in_command;
	child->info.comm = parent->info.comm;
	child->info.arguments = parent->info.arguments;
}

/**
 * An exec ends all other threads of its process, and gives the caller the main thread's tid. The
 * caller's old tid gets no EXIT, so it is the one that is still there.
 */
static struct wr_tracked_thread *take_over(struct wr_timeline *timeline,
					   const struct wr_tracked_thread *leader,
					   const struct wr_event *event)
{
	struct wr_process *process = wr_process_of(&timeline->threads, leader);
	struct wr_tracked_thread *caller = NULL;

	wr_vec_each(each, &process->threads)
		if ((*each)->phase != WR_DEAD &&
		    (!caller || (*each)->last_seen > caller->last_seen))
			caller = *each;
	process->threads.count = 0;
	if (!caller)
		wr_thread_table_forget_pid(&timeline->threads, event->pid);

	struct wr_tracked_thread *heir = start_new(timeline, event);

	if (!caller)
		return heir;
	descend(heir, caller);
	heir->info.forked = true;
	wr_saw_running(timeline, caller, event->time, event->cpu);
	wr_pass_syscall_on(caller, heir);
	wr_end_thread(timeline, caller, event->time);
	return heir;
}

static uint32_t name_of_words(struct wr_timeline *timeline, const char *const *words, size_t count)
{
	WR_AUTO_FREE char *line = count ? wr_shell_words(words, count) : NULL;

	return line ? wr_intern_text(&timeline->names, line) : 0;
}

static uint32_t command_line(struct wr_timeline *timeline)
{
	const struct wr_command_line *command = &timeline->description->target.command;

	return name_of_words(timeline, command->words, command->count);
}

struct wr_tracked_thread *wr_saw_arguments(struct wr_timeline *timeline,
					   const struct wr_event *event)
{
	struct wr_tracked_thread *thread = wr_thread_table_find(&timeline->threads, event->tid);

	if (!thread)
		return NULL;

	WR_AUTO_FREE char *bytes = wr_alloc(event->arguments.size + 1, 1);
	WR_AUTO_FREE const char **words = wr_alloc(event->arguments.size + 1, sizeof(*words));
	size_t count = 0;

	memcpy(bytes, event->arguments.bytes, event->arguments.size);
	for (size_t at = 0; at < event->arguments.size; at += strlen(bytes + at) + 1)
		words[count++] = bytes + at;

	const uint32_t name = name_of_words(timeline, words, count);

	wr_vec_each(each, &wr_process_of(&timeline->threads, thread)->threads)
		if ((*each)->phase != WR_DEAD)
			(*each)->info.arguments = name;
	return thread;
}

struct wr_tracked_thread *wr_saw_comm(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_tracked_thread *thread =
		wr_thread_table_get(&timeline->threads, event->pid, event->tid);

	if (!thread || (thread->phase == WR_DEAD && !event->time))
		return NULL;
	if (thread->phase == WR_DEAD)
		thread = event->comm.exec ? take_over(timeline, thread, event)
					  : start_new(timeline, event);

	// Old kernels do not mark an exec, but nothing else renames the recorder's child.
	const bool execs = event->time && (event->comm.exec || thread->phase == WR_UNBORN);

	const bool is_command = thread->phase == WR_UNBORN;

	thread->info.recorded = true;
	if (execs && is_command)
		wr_thread_start_at(thread, event->time);
	// A thread can be renamed by another, but it makes its exec itself.
	if (execs) {
		wr_saw_running(timeline, thread, event->time, event->cpu);
		wr_process_of(&timeline->threads, thread)->bits = 0;
		thread->info.arguments = is_command ? command_line(timeline) : 0;
	}
	thread->syscall.after_exec |= execs;
	thread->syscall.after_renaming |= event->time != 0;
	thread->info.comm = wr_intern_text(&timeline->names, event->comm.name);
	memset(thread->traced_comm, 0, sizeof(thread->traced_comm));
	if (!thread->absence.comm)
		thread->absence.comm = thread->info.comm;
	return thread;
}

static struct wr_tracked_thread *parent_in(struct wr_timeline *timeline,
					   const struct wr_event *event)
{
	const struct wr_parentage *task = &event->task;

	return task->parent_tid == event->tid
		       ? NULL
		       : wr_thread_table_get(&timeline->threads, task->parent_pid,
					     task->parent_tid);
}

static void link_processes(struct wr_timeline *timeline, const struct wr_tracked_thread *child,
			   const struct wr_tracked_thread *parent)
{
	if (child->info.process != parent->info.process)
		wr_process_of(&timeline->threads, child)->parent = parent->info.process;
}

/** The thread of a FORK that only says who was there already. */
static struct wr_tracked_thread *add_existing(struct wr_timeline *timeline,
					      const struct wr_event *event)
{
	const struct wr_tracked_thread *parent = parent_in(timeline, event);
	struct wr_tracked_thread *thread =
		wr_thread_table_get(&timeline->threads, event->pid, event->tid);

	if (parent && !timeline->begun) {
		thread->info.parent = &parent->info;
		link_processes(timeline, thread, parent);
	}
	return thread;
}

/** A tid is being given to a new thread, so whichever thread had it is over. */
static void free_tid(struct wr_timeline *timeline, int32_t tid)
{
	struct wr_tracked_thread *old = wr_thread_table_find(&timeline->threads, tid);

	if (!old)
		return;
	// The recorder may have listed the new thread as there already; else an EXIT was lost.
	if (old->phase == WR_UNSEEN && old->cursor == old->info.start && !old->info.forked)
		discard(timeline, old);
	else
		wr_end_thread(timeline, old, wr_max(old->last_seen, old->cursor));
}

struct wr_tracked_thread *wr_saw_fork(struct wr_timeline *timeline, const struct wr_event *event)
{
	if (event->tid <= 0)
		return NULL;
	if (event->task.synthesized || !event->time) {
		add_existing(timeline, event);
		return NULL;
	}

	struct wr_tracked_thread *parent = parent_in(timeline, event);

	free_tid(timeline, event->tid);
	if (event->pid == event->tid)
		wr_thread_table_forget_pid(&timeline->threads, event->pid);

	struct wr_tracked_thread *child = start_new(timeline, event);

	child->info.forked = true;
	child->syscall.phase = WR_SYSCALL_NEWBORN;
	if (parent) {
		if (wr_is_followed(parent))
			wr_saw_running(timeline, parent, event->time, event->cpu);
		descend(child, parent);
		link_processes(timeline, child, parent);
		parent->last_child = child;
	}
	wr_open_absence(child, WR_STATE_UNKNOWN);
	return child;
}

void wr_saw_before_start(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_tracked_thread *thread = wr_thread_table_find(&timeline->threads, event->tid);

	if (event->kind == WR_EVENT_COMM) {
		struct wr_event untimed = *event;

		untimed.time = 0;
		wr_saw_comm(timeline, &untimed);
	} else if (event->kind == WR_EVENT_EXIT && thread && thread->phase != WR_DEAD) {
		discard(timeline, thread);
	} else if (event->kind == WR_EVENT_FORK && event->tid > 0 && !thread) {
		thread = add_existing(timeline, event);
		thread->info.recorded = true;
		thread->info.comm = thread->info.parent ? thread->info.parent->comm : 0;
		thread->info.arguments = thread->info.parent ? thread->info.parent->arguments : 0;
	} else if (event->kind == WR_EVENT_ARGUMENTS) {
		wr_saw_arguments(timeline, event);
	}
}

void wr_saw_exit(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time)
{
	struct wr_thread_table *threads = &timeline->threads;

	thread->info.exited = true;
	wr_end_thread(timeline, thread, time);

	struct wr_process *process = wr_process_of(threads, thread);

	threads->last_exit = process->last_exit = thread;
	if (!process->live_threads && process->parent)
		threads->processes.data[process->parent - 1].last_child_exit = thread;
}

struct wr_tracked_thread *wr_adopt_thread(struct wr_timeline *timeline,
					  struct wr_tracked_thread *thread,
					  const struct wr_event *event)
{
	// A thread switches and wakes others after its EXIT, but it makes no syscalls.
	if (thread->phase == WR_DEAD)
		return event->tid > 0 && event->kind == WR_EVENT_SYSCALL_ENTER
			       ? start_new(timeline, event)
			       : thread;
	thread->info.recorded = true;
	// Where it is the command's exec that turns its events on, that exec must have been lost.
	if (thread->phase == WR_UNBORN && !timeline->facts.system_wide && !timeline->has_edges &&
	    !timeline->description->target.attached)
		wr_thread_start_at(thread, event->time);
	return thread;
}
