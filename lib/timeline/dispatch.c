/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each kind of event says about which thread. */
#include "timeline/internal.h"

/** How long before its switch record a tracepoint without a format may be that same switch. */
#define LONGEST_BEFORE_RECORD (2 * WR_MS)

struct wr_chain_ref wr_chain_of(struct wr_timeline *timeline, const struct wr_event *event,
				const struct wr_life *life)
{
	struct wr_chain_ref ref = { 0 };

	ref.chain =
		wr_stacks_chain(timeline->stacks, event->pid > 0 ? event->pid : life->thread.pid,
				event->sample, &ref.cookie);
	return ref;
}

/** The kernel part alone is enough to tell I/O waits and preemption from others. */
static void take_wait_chain(struct wr_timeline *timeline, const struct wr_event *event,
			    const struct wr_life *life, struct wr_episode *episode)
{
	if (episode->chain.chain)
		return;
	if (timeline->wants & WR_WANT_CHAINS)
		episode->chain = wr_chain_of(timeline, event, life);
	else if (episode->state == WR_STATE_BLOCKED || episode->state == WR_STATE_WAITING)
		episode->chain.chain = wr_stacks_chain_of_words(timeline->stacks, event->pid,
								event->sample->chain);
}

static void note_task(struct wr_timeline *timeline, const struct wr_event *event,
		      const struct wr_life *life)
{
	struct wr_cpu *cpu = wr_cpu_at(timeline, event->cpu);

	if (cpu->seen && cpu->task == life)
		return;
	cpu->task_since = cpu->seen ? event->time : 0;
	cpu->task = life;
	cpu->seen = true;
	cpu->nesting = 0;
	if (event->cpu >= 0)
		WR_TELL(timeline, turn, event->cpu, event->time, life ? &life->thread : NULL);
}

/** The task of an event that only recorded tasks have. */
static struct wr_life *own_task(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_life *life = wr_task_current(timeline, event);

	return life && !wr_is_followed(life) ? wr_lives_adopt(timeline, life, event) : life;
}

static void learn_system_wide(struct wr_timeline *timeline)
{
	if (timeline->facts.system_wide)
		return;
	timeline->facts.system_wide = true;
	wr_update_facts(timeline);
}

static void leave(struct wr_timeline *timeline, const struct wr_event *event, struct wr_life *prev,
		  const struct wr_life *next, bool has_chain)
{
	if (event->context_switch.state == WR_STATE_UNKNOWN) {
		wr_saw_running(timeline, prev, event->time, event->cpu);
		wr_lives_exit(timeline, prev, event->time);
		return;
	}

	struct wr_episode *episode = wr_saw_switch_out(
		timeline, prev, event, event->context_switch.state, WR_FROM_TRACEPOINT);

	episode->successor = next ? &next->thread : NULL;
	episode->successor_comm = next ? next->thread.comm : 0;
	if (has_chain)
		take_wait_chain(timeline, event, prev, episode);
}

static struct wr_life *on_switch(struct wr_timeline *timeline, const struct wr_event *event)
{
	const int32_t next_tid = event->context_switch.next.global_tid;
	// The kernels that put a delay here fire it in the incoming task, with that task's chain.
	const bool in_next = timeline->contents->switch_delays && event->global_tid == next_tid;

	if (wr_unlikely(!event->subject.global_tid && !in_next))
		learn_system_wide(timeline);

	struct wr_life *current = own_task(timeline, event);
	struct wr_life *prev = wr_task_named(timeline, &event->subject);
	struct wr_life *next = wr_task_named(timeline, &event->context_switch.next);

	if (!in_next)
		note_task(timeline, event, prev);
	if (wr_is_followed(prev) && (!in_next || timeline->facts.has_switch_outs))
		leave(timeline, event, prev, next, !in_next);
	note_task(timeline, event, next);
	if (!wr_is_followed(next))
		return current;
	if (event->context_switch.delay) {
		struct wr_episode *episode = wr_saw_delay(
			timeline, next, event->time, WR_STATE_WAITING, event->context_switch.delay);

		if (episode && in_next)
			take_wait_chain(timeline, event, next, episode);
	}
	wr_saw_switch_in(timeline, next, event->time, event->cpu, WR_FROM_TRACEPOINT);
	return current;
}

static void on_switch_out(struct wr_timeline *timeline, const struct wr_event *event,
			  struct wr_life *life)
{
	const enum wr_switch_source source =
		!event->switch_out.from_counter ? WR_FROM_TRACEPOINT : WR_FROM_COUNTER;

	take_wait_chain(timeline, event, life,
			wr_saw_switch_out(timeline, life, event, WR_STATE_WAITING, source));
}

static void record_out(struct wr_timeline *timeline, const struct wr_event *event,
		       struct wr_life *life)
{
	const enum wr_state state = event->notice.preempted ? WR_STATE_PREEMPTED : WR_STATE_WAITING;
	struct wr_episode *episode =
		wr_saw_switch_out(timeline, life, event, state, WR_FROM_RECORD);

	if (wr_unlikely(life->unreadable.chain) && !episode->chain.chain &&
	    event->time - life->unreadable_time <= LONGEST_BEFORE_RECORD &&
	    wr_timeline_clues(timeline, life->unreadable.chain).switches)
		episode->chain = life->unreadable;
	life->unreadable.chain = 0;
	if (event->notice.has_peer && !episode->successor) {
		const struct wr_life *next =
			wr_task_get(timeline, event->notice.peer_pid, event->notice.peer_tid);

		episode->successor = next ? &next->thread : NULL;
		episode->successor_comm = next ? next->thread.comm : 0;
	}
}

static struct wr_life *on_switch_record(struct wr_timeline *timeline, const struct wr_event *event)
{
	if (wr_unlikely(event->notice.has_peer))
		learn_system_wide(timeline);

	struct wr_life *life = own_task(timeline, event);

	// Outside the recorder's namespace, and after its death, a task has no id here.
	if (!event->notice.out && (life || !timeline->contents->switch_fields))
		note_task(timeline, event, life);
	if (!wr_is_followed(life))
		return life;
	if (event->notice.out)
		record_out(timeline, event, life);
	else
		wr_saw_switch_in(timeline, life, event->time, event->cpu, WR_FROM_RECORD);
	return life;
}

/** `record --min-wait` leaves the wakers' chains to the delays that pass its filter. */
static void take_waker_chain(struct wr_timeline *timeline, const struct wr_event *event,
			     struct wr_wakeup *wakeup, const struct wr_life *current)
{
	const struct wr_wakeup told = wr_wakeup_of(timeline, event, current);

	if (told.waker.kind && told.waker.thread == wakeup->waker.thread) {
		wakeup->waker = told.waker;
		wakeup->cookie = told.cookie;
	}
}

static void on_delay(struct wr_timeline *timeline, const struct wr_event *event,
		     struct wr_life *subject, const struct wr_life *current)
{
	struct wr_episode *episode =
		wr_saw_delay(timeline, subject, event->time, event->wait.state, event->wait.length);

	if (episode && !episode->wakeup.time)
		episode->wakeup = wr_wakeup_of(timeline, event, current);
	else if (episode && timeline->contents->delays_filtered && !episode->wakeup.waker.chain)
		take_waker_chain(timeline, event, &episode->wakeup, current);
}

/** These are sent to the woken task's recording too, whoever is on the CPU. */
static struct wr_life *on_wakeup(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_life *current = wr_task_current(timeline, event);

	if (event->kind == WR_EVENT_WAKEUP_NEW && timeline->facts.pid_namespace && current &&
	    current->last_child && current->last_child->global_tid < 0)
		wr_task_bind(timeline, current->last_child, event->subject.global_tid);

	struct wr_life *subject = wr_task_named(timeline, &event->subject);

	if (wr_is_followed(current))
		wr_saw_running(timeline, current, event->time, event->cpu);
	else if (subject && subject->phase < WR_UNBORN && (!current || !current->thread.recorded) &&
		 (!current || current->phase != WR_DEAD))
		subject->thread.recorded = true; // Else there would be no such record.
	if (!wr_is_followed(subject))
		return current;
	if (event->kind == WR_EVENT_DELAY)
		on_delay(timeline, event, subject, current);
	else
		wr_saw_wakeup(timeline, subject, event, current);
	return current;
}

static void on_summed_wait(struct wr_timeline *timeline, const struct wr_event *event,
			   const struct wr_life *life, uint32_t chain)
{
	const struct wr_span span = {
		.thread = &life->thread,
		.end = event->wait.length,
		.state = WR_STATE_WAITING,
		.ended_by = WR_ENDED_BY_SWITCH_IN,
		.comm = life->thread.comm,
		.chain = chain,
		.cpu = -1,
		.summed = true,
	};

	WR_TELL(timeline, span, &span);
}

static struct wr_life *on_off_cpu(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_life *life = wr_task_get(timeline, event->pid, event->tid);

	// Switches tell of the same waits, and of more.
	if (!life || timeline->facts.has_switch_outs || event->wait.length > INT64_MAX)
		return life;

	const uint32_t chain =
		wr_stacks_chain_of_words(timeline->stacks, event->pid, event->wait.chain);

	life->thread.recorded |= life->phase != WR_DEAD;
	if (event->kind == WR_EVENT_SUMMED_ABSENCES) {
		on_summed_wait(timeline, event, life, chain);
	} else if (wr_is_followed(life)) {
		struct wr_episode *episode = wr_saw_delay(timeline, life, event->time,
							  WR_STATE_WAITING, event->wait.length);

		if (episode) {
			episode->chain.chain = chain;
			episode->delay_ends_at_switch_in = true;
			wr_saw_running(timeline, life, event->time, event->cpu);
		}
	}
	return life;
}

static struct wr_life *on_injected(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_life *life = own_task(timeline, event);

	wr_update_facts(timeline);
	wr_task_named(timeline, &event->subject);
	if (!wr_is_followed(life))
		return life;

	struct wr_episode *episode =
		wr_saw_delay(timeline, life, event->time, event->wait.state, event->wait.length);

	if (episode) {
		episode->cpu = event->cpu;
		take_wait_chain(timeline, event, life, episode);
	}
	return life;
}

static void on_tick(struct wr_timeline *timeline, const struct wr_event *event,
		    struct wr_life *life)
{
	const uint64_t words[] = { event->mode == WR_MODE_KERNEL ? WR_CONTEXT_KERNEL
								 : WR_CONTEXT_USER,
				   event->sample->ip };
	struct wr_chain_ref chain = wr_chain_of(timeline, event, life);

	if (!chain.chain && event->sample->ip)
		chain.chain =
			wr_stacks_chain_of_words(timeline->stacks, event->pid,
						 (struct wr_words){ (const uint8_t *)words, 2 });
	wr_post_tick(timeline, life, event, chain);
}

/** Events that may be another task's copy, or come in the midst of a switch. */
static struct wr_life *on_passing(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_life *life = event->kind == WR_EVENT_CPU_SAMPLE
				       ? own_task(timeline, event)
				       : wr_task_current(timeline, event);

	if (event->kind == WR_EVENT_INTERRUPT_ENTER)
		wr_interrupt_enter(timeline, event, life);
	else if (event->kind == WR_EVENT_INTERRUPT_EXIT)
		wr_interrupt_exit(timeline, event);
	if (wr_is_followed(life)) {
		wr_saw_running_or_leaving(timeline, life, event->time, event->cpu);
		if (event->kind == WR_EVENT_CPU_SAMPLE && timeline->wants_ticks) {
			on_tick(timeline, event, life);
		} else if (event->kind == WR_EVENT_UNREADABLE && timeline->wants & WR_WANT_CHAINS) {
			life->unreadable = wr_chain_of(timeline, event, life);
			life->unreadable_time = event->time;
		}
	}
	return event->kind == WR_EVENT_MIGRATE ? wr_task_named(timeline, &event->subject) : life;
}

/** Events that show their task running. */
static struct wr_life *on_own(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_life *life = own_task(timeline, event);

	if (wr_unlikely(!wr_is_followed(life)))
		return life;
	if (event->kind == WR_EVENT_SWITCH_OUT) {
		on_switch_out(timeline, event, life);
		return life;
	}
	wr_saw_running(timeline, life, event->time, event->cpu);
	if (event->kind == WR_EVENT_SYSCALL_ENTER)
		wr_calls_enter(timeline, life, event);
	else if (event->kind == WR_EVENT_SYSCALL_EXIT)
		wr_calls_exit(timeline, life, event);
	else if (event->kind == WR_EVENT_EXIT)
		wr_lives_exit(timeline, life, event->time);
	else if (event->kind == WR_EVENT_PATH && life->call_phase == WR_CALL_INSIDE &&
		 !life->syscall.path && timeline->wants_calls)
		life->syscall.path =
			wr_intern(&timeline->names, event->path.bytes, event->path.size);
	else if (event->kind == WR_EVENT_DEFERRED_CHAIN)
		wr_post_deferred(timeline, life,
				 (struct wr_chain_ref){
					 wr_stacks_chain_of_words(timeline->stacks, event->pid,
								  event->deferred.chain),
					 event->deferred.cookie });
	return life;
}

static void on_hole(struct wr_timeline *timeline, const struct wr_event *event)
{
	timeline->facts.holes += !event->hole.suspected;
	if (event->hole.suspected)
		timeline->doubt_since = wr_min(timeline->doubt_since, event->time);
	else
		wr_gaps_add(timeline, (struct wr_gap){ event->time, event->hole.end }, event->cpu);
}

/** A counter may be throttled again before it is heard to have resumed. */
static void on_throttle(struct wr_timeline *timeline, const struct wr_event *event)
{
	const bool begins = event->kind == WR_EVENT_THROTTLE;
	const uint64_t counter = wr_pair(event->throttle.counter, (uint32_t)event->cpu);

	timeline->facts.throttles += begins;
	if (!event->throttle.makes_hole ||
	    begins == (wr_map_get(&timeline->throttled, counter) != 0))
		return;
	wr_map_set(&timeline->throttled, counter, begins);
	timeline->facts.holes += begins;
	timeline->facts.throttle_holes += begins;
	(begins ? wr_gaps_open : wr_gaps_close)(timeline, event->time);
}

struct wr_life *wr_dispatch(struct wr_timeline *timeline, const struct wr_event *event)
{
	switch (event->kind) {
	case WR_EVENT_SWITCH:
		return on_switch(timeline, event);
	case WR_EVENT_SWITCH_NOTICE:
		return on_switch_record(timeline, event);
	case WR_EVENT_WAKING:
	case WR_EVENT_WAKEUP:
	case WR_EVENT_WAKEUP_NEW:
	case WR_EVENT_DELAY:
		return on_wakeup(timeline, event);
	case WR_EVENT_WHOLE_WAIT:
		return on_injected(timeline, event);
	case WR_EVENT_WHOLE_ABSENCE:
	case WR_EVENT_SUMMED_ABSENCES:
		return on_off_cpu(timeline, event);
	case WR_EVENT_SWITCH_OUT:
	case WR_EVENT_SYSCALL_ENTER:
	case WR_EVENT_SYSCALL_EXIT:
	case WR_EVENT_PATH:
	case WR_EVENT_DEFERRED_CHAIN:
	case WR_EVENT_EXIT:
		return on_own(timeline, event);
	case WR_EVENT_MMAP:
		// simpleperf stamps the mappings that it lists itself with times.
		return event->time && !event->is_backdated ? on_passing(timeline, event) : NULL;
	case WR_EVENT_ACTIVITY:
	case WR_EVENT_UNREADABLE:
	case WR_EVENT_CPU_SAMPLE:
	case WR_EVENT_MIGRATE:
	case WR_EVENT_INTERRUPT_ENTER:
	case WR_EVENT_INTERRUPT_EXIT:
	case WR_EVENT_SOCKET_STATE:
		return on_passing(timeline, event);
	case WR_EVENT_COMM:
		return wr_lives_comm(timeline, event);
	case WR_EVENT_FORK:
		return wr_lives_fork(timeline, event);
	case WR_EVENT_HOLE:
		on_hole(timeline, event);
		break;
	case WR_EVENT_THROTTLE:
	case WR_EVENT_UNTHROTTLE:
		on_throttle(timeline, event);
		break;
	default:
		break;
	}
	return NULL;
}
