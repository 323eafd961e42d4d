/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/identity.h"

#include "timeline/lifetimes.h"

void wr_identify_thread(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			int32_t global_tid)
{
	struct wr_tracked_thread *stand_in =
		wr_thread_table_find_global(&timeline->threads, global_tid);

	// Until now, events that mentioned this thread were taken to mean one from outside.
	if (stand_in && stand_in != thread && !stand_in->has_pid)
		wr_end_thread(timeline, stand_in, timeline->facts.end);
	wr_thread_table_bind(&timeline->threads, thread, global_tid);
}

static inline struct wr_tracked_thread *by_global_tid(struct wr_timeline *timeline,
						      int32_t global_tid)
{
	struct wr_thread_table *threads = &timeline->threads;

	if (wr_likely(!timeline->facts.pid_namespace) || global_tid <= 0)
		return wr_thread_table_get(threads, -1, global_tid);

	struct wr_tracked_thread *thread = wr_thread_table_find_global(threads, global_tid);

	return thread ? thread : wr_thread_table_add_outsider(threads, global_tid);
}

/** Whether it takes a PID namespace to explain that an event's two ids for its task differ. */
static bool shows_namespace(const struct wr_timeline *timeline, const struct wr_event *event)
{
	if (event->tid)
		return event->tid > 0;

	// A task outside the namespace has the tid 0. But so has a reaped one on old kernels,
	// such as 4.4, where later ones give -1.
	const struct wr_tracked_thread *same =
		wr_thread_table_find(&timeline->threads, event->global_tid);

	return !timeline->has_equal_ids && !(same && same->info.exited);
}

struct wr_tracked_thread *wr_thread_on_cpu(struct wr_timeline *timeline,
					   const struct wr_event *event)
{
	const int32_t global_tid = event->global_tid;

	if (wr_likely(event->tid == global_tid))
		timeline->has_equal_ids |= global_tid > 0;
	else if (global_tid > 0 && shows_namespace(timeline, event))
		timeline->facts.pid_namespace = true;
	// Such a task is outside the namespace, or has been reaped.
	if (wr_unlikely(event->tid <= 0))
		return by_global_tid(timeline, global_tid);

	struct wr_tracked_thread *thread =
		wr_thread_table_get(&timeline->threads, event->pid, event->tid);

	if (wr_unlikely(timeline->facts.pid_namespace && global_tid > 0 &&
			thread->global_tid != global_tid))
		wr_identify_thread(timeline, thread, global_tid);
	return thread;
}

static void take_name(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		      struct wr_text comm)
{
	const size_t size = strnlen(comm.bytes, comm.size);
	const uint32_t before = thread->info.comm;

	// A recorder may know a longer name than the kernel keeps, as on Android. That one stays.
	if (!size || wr_pool_size(&timeline->names, before) >= sizeof(thread->traced_comm))
		return;
	thread->info.comm = wr_intern(&timeline->names, comm.bytes, size);
	// If the recorder's child is called something else now, its exec has been lost.
	if (thread->phase == WR_UNBORN && thread->info.comm != before)
		wr_thread_start_at(thread, timeline->facts.end);
}

struct wr_tracked_thread *wr_thread_mentioned(struct wr_timeline *timeline,
					      const struct wr_task_ref *ref)
{
	struct wr_tracked_thread *thread = by_global_tid(timeline, ref->global_tid);
	const bool whole = ref->comm.size == sizeof(thread->traced_comm);

	if (!thread || (whole && !memcmp(thread->traced_comm, ref->comm.bytes, ref->comm.size)))
		return thread;
	if (whole)
		memcpy(thread->traced_comm, ref->comm.bytes, ref->comm.size);
	if (thread->phase != WR_DEAD)
		take_name(timeline, thread, ref->comm);
	return thread;
}
