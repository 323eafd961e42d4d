/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/dispatch.h"

#include "timeline/delays.h"
#include "timeline/delivery.h"
#include "timeline/glimpses.h"
#include "timeline/identity.h"
#include "timeline/lifetimes.h"
#include "timeline/pairing.h"
#include "timeline/retold.h"
#include "timeline/syscalls.h"
#include "timeline/unreadable.h"
#include "timeline/wakers.h"

/** The thread on the CPU, for an event that only recorded threads have. */
static inline struct wr_tracked_thread *own_thread(struct wr_timeline *timeline,
						   const struct wr_event *event)
{
	struct wr_tracked_thread *thread = wr_thread_on_cpu(timeline, event);

	return thread && !wr_is_followed(thread) ? wr_adopt_thread(timeline, thread, event)
						 : thread;
}

/** The same, for such an event that also shows its thread running. */
static struct wr_tracked_thread *running_thread(struct wr_timeline *timeline,
						const struct wr_event *event)
{
	struct wr_tracked_thread *thread = own_thread(timeline, event);

	if (wr_likely(wr_is_followed(thread)))
		wr_saw_running(timeline, thread, event->time, event->cpu);
	return thread;
}

/* Switches */

static void take_wait_chain(struct wr_timeline *timeline, const struct wr_event *event,
			    struct wr_tracked_thread *thread)
{
	struct wr_absence *absence = &thread->absence;

	if (absence->chain.chain)
		return;
	if (timeline->sinks.wants & WR_WANT_CHAINS)
		absence->chain = wr_chain_of(timeline, event, thread);
	// Nobody asks for chains, but the kernel's part tells I/O waits and preemption from others.
	else if (absence->state == WR_STATE_BLOCKED || absence->state == WR_STATE_WAITING)
		absence->chain.chain = wr_chain_of_words(timeline, event, event->sample->chain);
	wr_check_syscall_name(timeline, thread, event);
	wr_glimpse_syscall(timeline, thread, event);
}

static void give_turn(struct wr_timeline *timeline, const struct wr_event *event,
		      const struct wr_tracked_thread *thread)
{
	if (wr_cpu_give_turn(wr_cpu_at(&timeline->cpus, event->cpu), wr_info_of(thread),
			     event->time) &&
	    event->cpu >= 0)
		WR_TELL(timeline, turn, event->cpu, event->time, wr_info_of(thread));
}

static void set_successor(struct wr_absence *absence, const struct wr_tracked_thread *next)
{
	absence->successor = wr_info_of(next);
	absence->successor_comm = next ? next->info.comm : 0;
}

/** An event has come that only a recording of whole CPUs gets. */
static void learn_system_wide(struct wr_timeline *timeline)
{
	if (timeline->facts.system_wide)
		return;
	timeline->facts.system_wide = true;
	wr_update_facts(timeline);
}

static void switch_from(struct wr_timeline *timeline, const struct wr_event *event,
			struct wr_tracked_thread *prev, const struct wr_tracked_thread *next,
			bool has_chain)
{
	const enum wr_state state = event->context_switch.state;

	if (state == WR_STATE_UNKNOWN) {
		wr_saw_running(timeline, prev, event->time, event->cpu);
		wr_saw_exit(timeline, prev, event->time);
		return;
	}
	set_successor(wr_saw_switch_out(timeline, prev, event, state, WR_TOLD_BY_TRACEPOINT), next);
	if (has_chain)
		take_wait_chain(timeline, event, prev);
}

static void switch_to(struct wr_timeline *timeline, const struct wr_event *event,
		      struct wr_tracked_thread *next, bool has_chain)
{
	const uint64_t delay = event->context_switch.delay;

	if (delay && wr_saw_delay(timeline, next, event->time, WR_STATE_WAITING, delay) &&
	    has_chain)
		take_wait_chain(timeline, event, next);
	wr_saw_switch_in(timeline, next, event, WR_TOLD_BY_TRACEPOINT);
}

static struct wr_tracked_thread *on_switch(struct wr_timeline *timeline,
					   const struct wr_event *event)
{
	const struct wr_task_ref *incoming = &event->context_switch.next;
	// The kernels that put a delay here fire it in the incoming thread, with that one's chain.
	const bool in_next =
		timeline->contents->switch_delays && event->global_tid == incoming->global_tid;

	if (wr_unlikely(!event->subject.global_tid && !in_next))
		learn_system_wide(timeline);

	struct wr_tracked_thread *current = own_thread(timeline, event);
	struct wr_tracked_thread *prev = wr_thread_mentioned(timeline, &event->subject);
	struct wr_tracked_thread *next = wr_thread_mentioned(timeline, incoming);

	if (!in_next)
		give_turn(timeline, event, prev);
	if (wr_is_followed(prev) && (!in_next || timeline->facts.has_switch_outs))
		switch_from(timeline, event, prev, next, !in_next);
	give_turn(timeline, event, next);
	if (wr_is_followed(next))
		switch_to(timeline, event, next, in_next);
	return current;
}

static struct wr_tracked_thread *on_switch_out(struct wr_timeline *timeline,
					       const struct wr_event *event)
{
	struct wr_tracked_thread *thread = own_thread(timeline, event);

	if (!wr_is_followed(thread))
		return thread;
	wr_saw_switch_out(timeline, thread, event, WR_STATE_WAITING,
			  event->switch_out.from_counter ? WR_TOLD_BY_COUNTER
							 : WR_TOLD_BY_TRACEPOINT);
	take_wait_chain(timeline, event, thread);
	return thread;
}

static void notice_out(struct wr_timeline *timeline, const struct wr_event *event,
		       struct wr_tracked_thread *thread)
{
	const struct wr_switch_notice *notice = &event->notice;
	struct wr_absence *absence = wr_saw_switch_out(
		timeline, thread, event, notice->preempted ? WR_STATE_PREEMPTED : WR_STATE_WAITING,
		WR_TOLD_BY_NOTICE);

	if (wr_unlikely(thread->unreadable_time))
		wr_take_unreadable_chain(timeline, thread, event->time);
	if (notice->has_peer && !absence->successor)
		set_successor(absence, wr_thread_table_get(&timeline->threads, notice->peer_pid,
							   notice->peer_tid));
}

static struct wr_tracked_thread *on_switch_notice(struct wr_timeline *timeline,
						  const struct wr_event *event)
{
	if (wr_unlikely(event->notice.has_peer))
		learn_system_wide(timeline);

	struct wr_tracked_thread *thread = own_thread(timeline, event);

	// A notice has no id for a task outside the recorder's namespace, or for a dead one. Where
	// sched_switch names those, it is believed.
	if (!event->notice.out && (thread || !timeline->contents->switch_fields))
		give_turn(timeline, event, thread);
	if (!wr_is_followed(thread))
		return thread;
	if (event->notice.out)
		notice_out(timeline, event, thread);
	else
		wr_saw_switch_in(timeline, thread, event, WR_TOLD_BY_NOTICE);
	return thread;
}

/* The ends of waits */

/**
 * The thread that a wake-up or a delay is about, if it is followed. Such an event goes to that
 * thread's recording too, whoever is on the CPU.
 */
static inline struct wr_tracked_thread *woken_thread(struct wr_timeline *timeline,
						     const struct wr_event *event,
						     struct wr_tracked_thread *current)
{
	struct wr_tracked_thread *subject = wr_thread_mentioned(timeline, &event->subject);

	if (wr_is_followed(current))
		wr_saw_running(timeline, current, event->time, event->cpu);
	// The thread on the CPU is not recorded, so the event is here for its subject's sake.
	else if (subject && wr_is_alive(subject->phase) &&
		 (!current || (!current->info.recorded && current->phase != WR_DEAD)))
		subject->info.recorded = true;
	return wr_is_followed(subject) ? subject : NULL;
}

static struct wr_tracked_thread *on_wakeup(struct wr_timeline *timeline,
					   const struct wr_event *event)
{
	struct wr_tracked_thread *current = wr_thread_on_cpu(timeline, event);

	// A new thread is woken by its parent, just after the FORK that gave its other number.
	if (event->kind == WR_EVENT_WAKEUP_NEW && timeline->facts.pid_namespace && current &&
	    current->last_child && current->last_child->global_tid < 0)
		wr_identify_thread(timeline, current->last_child, event->subject.global_tid);

	struct wr_tracked_thread *woken = woken_thread(timeline, event, current);

	if (woken)
		wr_saw_wakeup(timeline, woken, event, current);
	return current;
}

static struct wr_tracked_thread *on_delay(struct wr_timeline *timeline,
					  const struct wr_event *event)
{
	struct wr_tracked_thread *current = wr_thread_on_cpu(timeline, event);
	struct wr_tracked_thread *woken = woken_thread(timeline, event, current);
	struct wr_absence *absence = woken ? wr_saw_delay(timeline, woken, event->time,
							  event->wait.state, event->wait.length)
					   : NULL;

	if (!absence)
		return current;
	if (!absence->wakeup.time) {
		absence->wakeup = wr_wakeup_of(timeline, event, current);
	} else if (timeline->contents->delays_filtered && !absence->wakeup.waker.chain) {
		// `record --min-wait` gives the wakers' chains only to the delays that pass its
		// filter.
		const struct wr_wakeup told = wr_wakeup_of(timeline, event, current);

		if (told.waker.kind && told.waker.thread == absence->wakeup.waker.thread) {
			absence->wakeup.waker = told.waker;
			absence->wakeup.cookie = told.cookie;
		}
	}
	return current;
}

static struct wr_tracked_thread *on_whole_wait(struct wr_timeline *timeline,
					       const struct wr_event *event)
{
	struct wr_tracked_thread *thread = own_thread(timeline, event);

	// The source learns only from such an event that the recording has no true switches.
	wr_update_facts(timeline);
	wr_thread_mentioned(timeline, &event->subject);
	if (wr_is_followed(thread) &&
	    wr_saw_delay(timeline, thread, event->time, event->wait.state, event->wait.length)) {
		thread->absence.cpu = event->cpu;
		take_wait_chain(timeline, event, thread);
	}
	return thread;
}

static struct wr_tracked_thread *on_absence(struct wr_timeline *timeline,
					    const struct wr_event *event)
{
	struct wr_tracked_thread *thread =
		wr_thread_table_get(&timeline->threads, event->pid, event->tid);
	const uint64_t length = event->wait.length;

	// Switches tell of the same waits, and of more.
	if (!thread || timeline->facts.has_switch_outs || length > INT64_MAX)
		return thread;

	const uint32_t chain = wr_chain_of_words(timeline, event, event->wait.chain);

	thread->info.recorded |= thread->phase != WR_DEAD;
	if (event->kind == WR_EVENT_SUMMED_ABSENCES) {
		const struct wr_span sum = {
			.thread = &thread->info,
			.end = length,
			.state = WR_STATE_WAITING,
			.ended_by = WR_ENDED_BY_SWITCH_IN,
			.comm = thread->info.comm,
			.chain = chain,
			.cpu = -1,
			.summed = true,
		};

		WR_TELL(timeline, span, &sum);
	} else if (wr_is_followed(thread) &&
		   wr_saw_delay(timeline, thread, event->time, WR_STATE_WAITING, length)) {
		thread->absence.chain.chain = chain;
		thread->absence.delay_ends_at_switch_in = true;
		wr_saw_running(timeline, thread, event->time, event->cpu);
	}
	return thread;
}

/* What a running thread does */

static struct wr_tracked_thread *on_syscall_entry(struct wr_timeline *timeline,
						  const struct wr_event *event)
{
	struct wr_tracked_thread *thread = running_thread(timeline, event);

	if (wr_likely(wr_is_followed(thread)))
		wr_saw_syscall_entry(timeline, thread, event);
	return thread;
}

static struct wr_tracked_thread *on_syscall_return(struct wr_timeline *timeline,
						   const struct wr_event *event)
{
	struct wr_tracked_thread *thread = running_thread(timeline, event);

	if (wr_likely(wr_is_followed(thread)))
		wr_saw_syscall_return(timeline, thread, event);
	return thread;
}

static struct wr_tracked_thread *on_path(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_tracked_thread *thread = running_thread(timeline, event);

	if (wr_is_followed(thread))
		wr_saw_syscall_path(timeline, thread, event->path);
	return thread;
}

static struct wr_tracked_thread *on_major_fault(struct wr_timeline *timeline,
						const struct wr_event *event)
{
	struct wr_tracked_thread *thread = running_thread(timeline, event);

	if (wr_is_followed(thread))
		wr_deliver_fault(timeline, thread, event->fault_address);
	return thread;
}

static struct wr_tracked_thread *on_deferred_chain(struct wr_timeline *timeline,
						   const struct wr_event *event)
{
	struct wr_tracked_thread *thread = running_thread(timeline, event);

	if (!wr_is_followed(thread))
		return thread;
	thread->deferred.chain = wr_chain_of_words(timeline, event, event->deferred.chain);
	thread->deferred.cookie = event->deferred.cookie;
	wr_deliver_held(timeline, thread);
	return thread;
}

static struct wr_tracked_thread *on_exit_of_thread(struct wr_timeline *timeline,
						   const struct wr_event *event)
{
	struct wr_tracked_thread *thread = running_thread(timeline, event);

	if (wr_is_followed(thread))
		wr_saw_exit(timeline, thread, event->time);
	return thread;
}

/* What happens while a thread is on the CPU */

/** For any event that shows no more than that. It may come in the midst of a switch. */
static struct wr_tracked_thread *on_activity(struct wr_timeline *timeline,
					     const struct wr_event *event)
{
	struct wr_tracked_thread *thread = wr_thread_on_cpu(timeline, event);

	if (wr_is_followed(thread))
		wr_saw_running_or_leaving(timeline, thread, event->time, event->cpu);
	return thread;
}

static struct wr_tracked_thread *on_mmap(struct wr_timeline *timeline, const struct wr_event *event)
{
	return event->is_backdated ? NULL : on_activity(timeline, event);
}

static struct wr_tracked_thread *on_unreadable(struct wr_timeline *timeline,
					       const struct wr_event *event)
{
	struct wr_tracked_thread *thread = on_activity(timeline, event);

	if (wr_is_followed(thread) && timeline->sinks.wants & WR_WANT_CHAINS)
		wr_saw_unreadable(timeline, thread, event);
	return thread;
}

static struct wr_tracked_thread *on_cpu_sample(struct wr_timeline *timeline,
					       const struct wr_event *event)
{
	struct wr_tracked_thread *thread = own_thread(timeline, event);

	if (!wr_is_followed(thread))
		return thread;
	wr_saw_running_or_leaving(timeline, thread, event->time, event->cpu);
	if (timeline->sinks.want_ticks)
		wr_deliver_tick(timeline, thread, event);
	return thread;
}

static struct wr_tracked_thread *on_migrate(struct wr_timeline *timeline,
					    const struct wr_event *event)
{
	on_activity(timeline, event);
	return wr_thread_mentioned(timeline, &event->subject);
}

static struct wr_tracked_thread *on_interrupt_entry(struct wr_timeline *timeline,
						    const struct wr_event *event)
{
	const struct wr_text text = event->interrupt.name;
	const uint32_t name = wr_intern(&timeline->names, text.bytes, text.size);
	struct wr_tracked_thread *thread = on_activity(timeline, event);

	wr_cpu_enter_interrupt(wr_cpu_at(&timeline->cpus, event->cpu), event, name,
			       wr_info_of(thread));
	return thread;
}

static struct wr_tracked_thread *on_interrupt_exit(struct wr_timeline *timeline,
						   const struct wr_event *event)
{
	struct wr_interrupt interrupt;

	if (wr_cpu_exit_interrupt(wr_cpu_at(&timeline->cpus, event->cpu), event, &interrupt))
		WR_TELL(timeline, interrupt, &interrupt);
	return on_activity(timeline, event);
}

/* Missing events */

static struct wr_tracked_thread *on_hole(struct wr_timeline *timeline, const struct wr_event *event)
{
	if (event->hole.suspected) {
		timeline->doubt_since = wr_min(timeline->doubt_since, event->time);
		return NULL;
	}
	// Our own recorder turns the events on and off once, and says when.
	if (event->hole.paused && timeline->has_edges)
		return NULL;
	timeline->pauses += event->hole.paused;
	timeline->facts.holes++;
	wr_holes_add(&timeline->holes, (struct wr_hole){ event->time, event->hole.end },
		     event->cpu);
	// An interrupt's exit may be among the missing.
	if (event->cpu >= 0)
		wr_cpu_at(&timeline->cpus, event->cpu)->nesting = 0;
	return NULL;
}

static struct wr_tracked_thread *on_throttle(struct wr_timeline *timeline,
					     const struct wr_event *event)
{
	const bool begins = event->kind == WR_EVENT_THROTTLE;
	const uint64_t counter = wr_pair(event->throttle.counter, (uint32_t)event->cpu);
	// A counter may be throttled again before it is heard to have resumed.
	const bool is_news = begins != (wr_map_get(&timeline->throttled, counter) != 0);

	timeline->facts.throttles += begins;
	if (!event->throttle.makes_hole || !is_news)
		return NULL;
	wr_map_set(&timeline->throttled, counter, begins);
	timeline->facts.holes += begins;
	timeline->facts.throttle_holes += begins;
	(begins ? wr_holes_open : wr_holes_close)(&timeline->holes, event->time);
	return NULL;
}

/** A recorder may have looked it up at any time, so it does not show that the thread runs. */
static struct wr_tracked_thread *on_fact(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_tracked_thread *thread = wr_thread_table_find(&timeline->threads, event->tid);

	return wr_is_followed(thread) ? thread : NULL;
}

wr_event_handler *const wr_event_handlers[WR_EVENT_KIND_COUNT] = {
	[WR_EVENT_MMAP] = on_mmap,
	[WR_EVENT_COMM] = wr_saw_comm,
	[WR_EVENT_FORK] = wr_saw_fork,
	[WR_EVENT_EXIT] = on_exit_of_thread,
	[WR_EVENT_DEFERRED_CHAIN] = on_deferred_chain,
	[WR_EVENT_HOLE] = on_hole,
	[WR_EVENT_THROTTLE] = on_throttle,
	[WR_EVENT_UNTHROTTLE] = on_throttle,
	[WR_EVENT_POINTEE] = on_fact,
	[WR_EVENT_DESCRIPTOR] = on_fact,
	[WR_EVENT_ARGUMENTS] = wr_saw_arguments,
	[WR_EVENT_ACTIVITY] = on_activity,
	[WR_EVENT_UNREADABLE] = on_unreadable,
	[WR_EVENT_CPU_SAMPLE] = on_cpu_sample,
	[WR_EVENT_SWITCH] = on_switch,
	[WR_EVENT_SWITCH_OUT] = on_switch_out,
	[WR_EVENT_SWITCH_NOTICE] = on_switch_notice,
	[WR_EVENT_WAKING] = on_wakeup,
	[WR_EVENT_WAKEUP] = on_wakeup,
	[WR_EVENT_WAKEUP_NEW] = on_wakeup,
	[WR_EVENT_DELAY] = on_delay,
	[WR_EVENT_WHOLE_WAIT] = on_whole_wait,
	[WR_EVENT_WHOLE_ABSENCE] = on_absence,
	[WR_EVENT_SUMMED_ABSENCES] = on_absence,
	[WR_EVENT_MIGRATE] = on_migrate,
	[WR_EVENT_SYSCALL_ENTER] = on_syscall_entry,
	[WR_EVENT_SYSCALL_EXIT] = on_syscall_return,
	[WR_EVENT_INTERRUPT_ENTER] = on_interrupt_entry,
	[WR_EVENT_INTERRUPT_EXIT] = on_interrupt_exit,
	[WR_EVENT_SOCKET_STATE] = on_activity,
	[WR_EVENT_MAJOR_FAULT] = on_major_fault,
	[WR_EVENT_PATH] = on_path,
	[WR_EVENT_RETOLD] = wr_saw_retold,
};
