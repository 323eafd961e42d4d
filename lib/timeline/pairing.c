/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/pairing.h"

#include "timeline/snapshot.h"
#include "timeline/spans.h"
#include "timeline/syscalls.h"
#include "timeline/wakers.h"

/** How long after sched_switch the outgoing thread can still be seen, allowing for emulators. */
#define LONGEST_SWITCH (250 * WR_US)
/** Where a switch-in would show a true return to the CPU, there is room to allow for more. */
#define LONGEST_SWITCH_IF_ENDS_ARE_RECORDED (2 * WR_MS)
/** How long before its switch-out a thread can be woken from that very sleep. */
#define EARLIEST_WAKEUP (500 * WR_US)

void wr_open_absence(struct wr_tracked_thread *thread, enum wr_state state)
{
	const bool ran = thread->phase == WR_ON_CPU;

	wr_take_step(&thread->phase, WR_STEP_LEAVE_CPU);
	if (!ran)
		thread->run_start = WR_NO_RUN;
	thread->absence = (struct wr_absence){
		.start = ran ? wr_max(thread->last_seen, thread->cursor) : thread->cursor,
		.state = state,
		.cpu = -1,
		.comm = thread->info.comm,
	};
}

void wr_cut_run_at_hole(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			uint64_t time)
{
	const uint64_t hole_end = wr_min(wr_holes_end_on(&timeline->holes, thread->cpu), time);
	struct wr_hole hole;

	if (hole_end <= thread->last_seen)
		return;
	wr_close_run(timeline, thread, thread->last_seen);
	wr_cut_syscall(timeline, thread, thread->last_seen, hole_end);
	// The hole itself gets no span yet: a measured wait may turn out to have begun in it.
	if (wr_holes_within(&timeline->holes, thread->last_seen, hole_end, &hole))
		wr_close_unknown(timeline, thread, hole.start);
	wr_take_step(&thread->phase, WR_STEP_LOSE_SIGHT);
}

/** Begin a stay on `cpu`, which has lasted from `since` to `time`. */
static void enter_cpu(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		      uint64_t since, uint64_t time, int32_t cpu)
{
	if (cpu != thread->cpu && cpu >= 0) {
		if (thread->cpu >= 0)
			WR_TELL(timeline, migration, &thread->info, time, thread->cpu, cpu);
		thread->cpu = cpu;
	}
	wr_take_step(&thread->phase, WR_STEP_ENTER_CPU);
	thread->run_start = since;
	thread->last_seen = time;
	thread->in_teller = WR_TOLD_BY_NONE;
	thread->early_wakeup.time = 0;
	thread->last_delay.ran_since = true;
}

/**
 * Since when a thread that turns up without a switch-in has been running. If switch-ins are
 * recorded, that is since the last time at which its own could have been missed.
 */
static uint64_t running_since(struct wr_timeline *timeline, const struct wr_tracked_thread *thread,
			      uint64_t time, int32_t cpu)
{
	struct wr_hole hole;

	if (!timeline->facts.has_switch_ins || time > timeline->doubt_since)
		return time;

	const uint64_t since = wr_holes_within(&timeline->holes, thread->cursor, time, &hole)
				       ? hole.end
				       : thread->cursor;

	// Some machines leave out the switches from the idle task, so ask the CPU too.
	return cpu >= 0 && wr_cpu_at(&timeline->cpus, cpu)->thread_since > since ? time : since;
}

/** The thread is running, and was not known to be on this CPU. */
static void see_running_anew(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			     uint64_t time, int32_t cpu)
{
	uint64_t since = time;

	// If it was on another CPU, both of its switches are missing.
	if (thread->phase == WR_ON_CPU)
		wr_close_run(timeline, thread, thread->last_seen);
	else if (thread->phase == WR_OFF_CPU)
		wr_close_absence(timeline, thread, time, cpu, WR_SAW_ACTIVITY);
	else
		since = running_since(timeline, thread, time, cpu);
	enter_cpu(timeline, thread, since, time, cpu);
}

void wr_saw_running(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time,
		    int32_t cpu)
{
	wr_mind_holes(timeline, thread, time);
	if (wr_likely(thread->phase == WR_ON_CPU &&
		      (cpu == thread->cpu || cpu < 0 || thread->cpu < 0))) {
		thread->last_seen = time;
		thread->last_delay.ran_since = true;
		if (wr_unlikely(thread->cpu < 0))
			thread->cpu = cpu;
	} else if (wr_is_followed(thread)) {
		see_running_anew(timeline, thread, time, cpu);
	}
}

void wr_saw_running_or_leaving(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			       uint64_t time, int32_t cpu)
{
	const struct wr_absence *absence = &thread->absence;
	const uint64_t longest = timeline->facts.has_switch_ins
					 ? LONGEST_SWITCH_IF_ENDS_ARE_RECORDED
					 : LONGEST_SWITCH;
	const bool is_leaving = thread->phase == WR_OFF_CPU && absence->teller &&
				cpu == absence->cpu && time - absence->start <= longest;

	if (!is_leaving)
		wr_saw_running(timeline, thread, time, cpu);
}

/** Whether a switch-in is that of the stay which the thread is already known to be in. */
static bool is_same_switch_in(const struct wr_tracked_thread *thread, const struct wr_event *event,
			      enum wr_teller teller)
{
	// An earlier event has told of it; or the thread got an event in before the first that
	// does.
	return (event->cpu == thread->cpu || event->cpu < 0) && teller > thread->in_teller &&
	       (thread->in_teller || event->time - thread->last_seen <= LONGEST_SWITCH);
}

void wr_saw_switch_in(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		      const struct wr_event *event, enum wr_teller teller)
{
	const uint64_t time = event->time;

	wr_mind_holes(timeline, thread, time);
	if (thread->phase == WR_ON_CPU && is_same_switch_in(thread, event, teller)) {
		thread->in_teller = teller;
		thread->last_seen = time;
		return;
	}
	if (thread->phase == WR_UNSEEN)
		wr_open_absence(thread, WR_STATE_WAITING);
	if (thread->phase == WR_OFF_CPU)
		wr_close_absence(timeline, thread, time, event->cpu, WR_SAW_SWITCH_IN);
	else
		wr_close_run(timeline, thread, thread->last_seen);
	enter_cpu(timeline, thread, time, time, event->cpu);
	thread->in_teller = teller;
}

/** Whether an earlier event has told of this switch-out. */
static bool is_same_switch_out(const struct wr_timeline *timeline,
			       const struct wr_tracked_thread *thread, const struct wr_event *event,
			       enum wr_teller teller)
{
	const struct wr_absence *absence = &thread->absence;

	if (thread->phase != WR_OFF_CPU || !absence->teller || teller <= absence->teller ||
	    (event->cpu != absence->cpu && event->cpu >= 0 && absence->cpu >= 0))
		return false;
	return event->time - absence->start <= LONGEST_SWITCH ||
	       !wr_holes_any(&timeline->holes, absence->start, event->time);
}

struct wr_absence *wr_saw_switch_out(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
				     const struct wr_event *event, enum wr_state state,
				     enum wr_teller teller)
{
	struct wr_absence *absence = &thread->absence;

	if (!is_same_switch_out(timeline, thread, event, teller)) {
		wr_saw_running(timeline, thread, event->time, event->cpu);
		wr_open_absence(thread, state);
		absence->start = event->time;
		absence->cpu = event->cpu;
		if (thread->early_wakeup.time + EARLIEST_WAKEUP < event->time ||
		    state == WR_STATE_PREEMPTED)
			thread->early_wakeup.time = 0;
	} else if (absence->state == WR_STATE_WAITING) {
		absence->state = state;
	}
	absence->teller = teller;
	return absence;
}

/** One absence has one wake-up, so a second event of the same kind tells nothing new. */
static bool is_told_again(struct wr_absence *absence, enum wr_event_kind kind)
{
	const uint32_t bit = 1U << (kind - WR_EVENT_WAKING);
	const bool again = absence->wakeup_kinds & bit;

	absence->wakeup_kinds |= bit;
	return again;
}

/** Whether such an event is a copy. Where events are missing, it may be a later wait's. */
static bool is_surely_copy(const struct wr_timeline *timeline, const struct wr_absence *absence,
			   uint64_t time)
{
	return time - absence->wakeup.time <= WR_LONGEST_COPYING &&
	       !timeline->description->target.some_cpus &&
	       !wr_holes_any(&timeline->holes, absence->wakeup.time, time);
}

void wr_saw_wakeup(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		   const struct wr_event *event, const struct wr_tracked_thread *current)
{
	struct wr_absence *absence = &thread->absence;

	wr_mind_holes(timeline, thread, event->time);
	if (thread->phase == WR_ON_CPU) {
		if (event->kind == WR_EVENT_WAKING && thread != current)
			thread->early_wakeup = wr_wakeup_of(timeline, event, current);
		return;
	}
	if (thread->phase == WR_UNSEEN)
		wr_open_absence(thread, WR_STATE_WAITING);
	// A thread that was preempted on its way to sleep is woken without having slept.
	if (absence->state == WR_STATE_PREEMPTED)
		return;
	if (is_told_again(absence, event->kind))
		timeline->facts.repeats_removed += is_surely_copy(timeline, absence, event->time);
	else if (!absence->wakeup.time)
		absence->wakeup = wr_wakeup_of(timeline, event, current);
}

void wr_settle(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time)
{
	if (wr_snapshot_shows_running(timeline, thread, time))
		wr_saw_running(timeline, thread, thread->snapshot->time, -1);
	wr_mind_holes(timeline, thread, time);
	// Had it got a CPU, its switch-in would have been recorded.
	if (thread->phase == WR_UNSEEN && timeline->facts.has_switch_ins && time > thread->cursor)
		wr_open_absence(thread, WR_STATE_WAITING);
	if (thread->phase == WR_OFF_CPU)
		wr_close_absence(timeline, thread, time, -1, WR_SAW_NOTHING);
	else if (thread->phase == WR_ON_CPU)
		wr_close_run(timeline, thread,
			     time > timeline->doubt_since ? thread->last_seen : time);
	wr_close_unknown(timeline, thread, time);
}
