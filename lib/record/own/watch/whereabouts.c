/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/watch/whereabouts.h"

#include "model/span.h"

void wr_whereabouts_free(struct wr_whereabouts *whereabouts)
{
	wr_vec_each(thread, &whereabouts->all)
		wr_snapshot_thread_free(&thread->seen);
	wr_vec_free(&whereabouts->all);
	wr_vec_free(&whereabouts->spare);
	wr_map_free(&whereabouts->by_tid);
}

static struct wr_whereabout *find(const struct wr_whereabouts *whereabouts, int32_t tid)
{
	const uint32_t place = wr_map_get(&whereabouts->by_tid, (uint32_t)tid);

	return place ? &whereabouts->all.data[place - 1] : NULL;
}

static struct wr_whereabout *get(struct wr_whereabouts *whereabouts, int32_t pid, int32_t tid)
{
	struct wr_whereabout *thread = find(whereabouts, tid);
	const __auto_type spare = &whereabouts->spare;

	if (wr_likely(thread) || tid <= 0)
		return thread;

	const size_t place = spare->count ? spare->data[--spare->count] : whereabouts->all.count;

	thread = wr_vec_at(&whereabouts->all, place);
	*thread = (struct wr_whereabout){ { pid, tid, .state = WR_STATE_RUNNING },
					  .asked_fd = -1,
					  .serial = ++whereabouts->last_serial };
	wr_map_set(&whereabouts->by_tid, (uint32_t)tid, (uint32_t)place + 1);
	return thread;
}

static void forget(struct wr_whereabouts *whereabouts, int32_t tid)
{
	struct wr_whereabout *thread = find(whereabouts, tid);

	if (!thread)
		return;
	wr_snapshot_thread_free(&thread->seen);
	*thread = (struct wr_whereabout){ 0 };
	wr_map_set(&whereabouts->by_tid, (uint32_t)tid, 0);
	wr_vec_push(&whereabouts->spare, (uint32_t)(thread - whereabouts->all.data));
}

void wr_whereabouts_seed(struct wr_whereabouts *whereabouts, const struct wr_snapshot *snapshot)
{
	wr_vec_each(seen, &snapshot->threads) {
		struct wr_task task = { seen->pid, seen->tid, .number = -1 };
		struct wr_whereabout *thread = find(whereabouts, seen->tid)
						       ? NULL
						       : get(whereabouts, seen->pid, seen->tid);

		if (!thread)
			continue;
		wr_snapshot_thread_copy(seen, &thread->seen);
		if (seen->in_syscall)
			wr_task_enter(whereabouts->tasks, &task, NULL, seen->syscall, seen->args);
		thread->syscall = task.syscall;
	}
}

static void change(struct wr_whereabouts *whereabouts, struct wr_whereabout *thread,
		   enum wr_state state, uint64_t time)
{
	if (!thread || (state == WR_STATE_RUNNING && thread->seen.state == state))
		return;
	if (wr_is_wait(thread->seen.state) && whereabouts->on_wait_end)
		whereabouts->on_wait_end(whereabouts->arg, thread, time);
	thread->seen.state = state;
	thread->seen.time = time;
}

/** `task` is NULL if only the switch itself is known. */
static void leave(struct wr_whereabouts *whereabouts, struct wr_whereabout *thread,
		  const struct wr_task *task, const struct wr_sample *flat)
{
	struct wr_snapshot_thread *seen = &thread->seen;

	thread->syscall = task ? task->syscall : NULL;
	seen->syscall =
		task && task->has_args ? wr_task_syscall_number(whereabouts->tasks, task) : -1;
	seen->in_syscall = thread->syscall && seen->syscall >= 0;
	if (seen->in_syscall)
		memcpy(seen->args, task->args, sizeof(seen->args));
	seen->kernel.count = 0;
	seen->sp = seen->pc = 0;
	seen->has_polled &= task && task->has_pointee;
	seen->unwound = flat->unwound;
	wr_vec_reserve(&seen->addresses, flat->chain.count + 1);
	seen->addresses.count = flat->chain.count;
	if (flat->chain.count)
		memcpy(seen->addresses.data, flat->chain.bytes,
		       flat->chain.count * sizeof(uint64_t));
}

static void take_switch(struct wr_whereabouts *whereabouts, const struct wr_event *event,
			const struct wr_task *task, const struct wr_sample *flat)
{
	struct wr_whereabout *thread = task ? get(whereabouts, event->pid, event->tid) : NULL;

	whereabouts->in_pid_namespace |=
		event->tid >= 0 && event->global_tid >= 0 && event->global_tid != event->tid;
	if (!thread) {
		forget(whereabouts, event->tid < 0 ? event->global_tid : event->tid);
		return;
	}
	change(whereabouts, thread, task->state, event->time);
	leave(whereabouts, thread, task, flat);
}

static void take_notice(struct wr_whereabouts *whereabouts, const struct wr_event *event)
{
	const struct wr_contents *contents = &whereabouts->tasks->description->contents;

	if (!event->notice.out) {
		change(whereabouts, get(whereabouts, event->pid, event->tid), WR_STATE_RUNNING,
		       event->time);
	} else if (!contents->switches && !contents->context_switch_counter) {
		struct wr_whereabout *thread = get(whereabouts, event->pid, event->tid);

		change(whereabouts, thread,
		       event->notice.preempted ? WR_STATE_PREEMPTED : WR_STATE_WAITING,
		       event->time);
		if (thread)
			leave(whereabouts, thread, NULL, &wr_no_sample);
	}
}

static void take_return(struct wr_whereabouts *whereabouts, const struct wr_event *event,
			const struct wr_task *task)
{
	const enum wr_direction direction =
		task && task->interrupted ? task->interrupted->operation.direction : WR_EITHER_WAY;
	struct wr_whereabout *thread = direction && event->syscall.result > 0
					       ? get(whereabouts, event->pid, event->tid)
					       : NULL;

	if (thread && direction == WR_OUTWARD)
		thread->asked_fd = (int32_t)task->args[0];
	else if (thread && thread->asked_fd == (int32_t)task->args[0])
		thread->asked_fd = -1;
}

static void take_pointee(struct wr_whereabouts *whereabouts, const struct wr_event *event)
{
	struct wr_whereabout *thread =
		event->pointee.address ? NULL : get(whereabouts, event->pid, event->tid);

	if (!thread)
		return;
	thread->seen.has_polled = true;
	thread->seen.polled.count = 0;
	for (size_t i = 0; i < event->pointee.fd_count; i++)
		wr_vec_push(&thread->seen.polled, event->pointee.fds[i]);
}

void wr_whereabouts_take(struct wr_whereabouts *whereabouts, const struct wr_event *event,
			 const struct wr_task *task, const struct wr_sample *flat)
{
	struct wr_whereabout *woken;

	switch (event->kind) {
	case WR_EVENT_SWITCH:
	case WR_EVENT_SWITCH_OUT:
		take_switch(whereabouts, event, task, flat);
		break;
	case WR_EVENT_SWITCH_NOTICE:
		take_notice(whereabouts, event);
		break;
	case WR_EVENT_WAKING:
	case WR_EVENT_WAKEUP:
		woken = whereabouts->in_pid_namespace
				? NULL
				: find(whereabouts, event->subject.global_tid);
		if (woken && wr_is_asleep(woken->seen.state))
			change(whereabouts, woken, WR_STATE_RUNQUEUE, event->time);
		break;
	case WR_EVENT_SYSCALL_EXIT:
		take_return(whereabouts, event, task);
		break;
	case WR_EVENT_POINTEE:
		take_pointee(whereabouts, event);
		break;
	case WR_EVENT_EXIT:
		forget(whereabouts, event->tid);
		break;
	case WR_EVENT_HOLE:
		// Any of them may have moved unseen.
		wr_vec_each(thread, &whereabouts->all)
			thread->seen.state = WR_STATE_UNKNOWN;
		break;
	default:
		break;
	}
}
