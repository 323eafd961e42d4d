/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes each thread round its phases, and gathers the evidence about its absences. */
#include "timeline/internal.h"

/** How long after sched_switch the outgoing task can still be seen, allowing for emulators. */
#define LONGEST_SWITCH (250 * WR_US)
#define LONGEST_SWITCH_IF_ENDS_ARE_RECORDED (2 * WR_MS)
/** How long before its switch-out a task can be woken from that very sleep. */
#define EARLIEST_WAKEUP (500 * WR_US)

void wr_open_episode(struct wr_life *life, enum wr_state state)
{
	const bool ran = life->phase == WR_ON_CPU;

	if (!ran)
		life->run_start = UINT64_MAX;
	life->episode = (struct wr_episode){
		.start = ran ? wr_max(life->last_seen, life->cursor) : life->cursor,
		.state = state,
		.cpu = -1,
		.comm = life->thread.comm,
	};
	life->phase = WR_OFF_CPU;
}

void wr_cut_at_gaps(struct wr_timeline *timeline, struct wr_life *life, uint64_t time)
{
	const uint64_t gap_end = wr_min(wr_gaps_end_on(timeline, life->cpu), time);
	struct wr_gap gap;

	if (gap_end <= life->last_seen)
		return;
	wr_close_run(timeline, life, life->last_seen);
	wr_calls_cut(timeline, life, life->last_seen, gap_end);
	// The hole itself stays open: a measured wait may turn out to have begun in it.
	if (wr_gaps_within(timeline, life->last_seen, gap_end, &gap))
		wr_close_unknown(timeline, life, gap.start);
	life->phase = WR_UNSEEN;
}

static void enter_cpu(struct wr_timeline *timeline, struct wr_life *life, uint64_t since,
		      uint64_t time, int32_t cpu)
{
	if (cpu != life->cpu && cpu >= 0) {
		if (life->cpu >= 0)
			WR_TELL(timeline, migration, &life->thread, time, life->cpu, cpu);
		life->cpu = cpu;
	}
	life->phase = WR_ON_CPU;
	life->run_start = since;
	life->last_seen = time;
	life->in_source = 0;
	life->early_wakeup.time = 0;
	life->measured.ran_since = true;
}

/** A thread that turns up without a switch-in has been there since we last could have missed it. */
static uint64_t running_since(struct wr_timeline *timeline, const struct wr_life *life,
			      uint64_t time, int32_t cpu)
{
	struct wr_gap gap;

	if (!timeline->facts.has_switch_ins || time > timeline->doubt_since)
		return time;

	const uint64_t since =
		wr_gaps_within(timeline, life->cursor, time, &gap) ? gap.end : life->cursor;

	// Some machines leave out the switches from the idle task.
	return cpu >= 0 && wr_cpu_at(timeline, cpu)->task_since > since ? time : since;
}

static void see_running_anew(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
			     int32_t cpu)
{
	uint64_t since = time;

	if (life->phase == WR_ON_CPU) // elsewhere: both of its switches are missing
		wr_close_run(timeline, life, life->last_seen);
	else if (life->phase == WR_OFF_CPU)
		wr_close_episode(timeline, life, time, cpu, WR_SAW_ACTIVITY);
	else
		since = running_since(timeline, life, time, cpu);
	enter_cpu(timeline, life, since, time, cpu);
}

void wr_saw_running(struct wr_timeline *timeline, struct wr_life *life, uint64_t time, int32_t cpu)
{
	wr_mind_gaps(timeline, life, time);
	if (wr_likely(life->phase == WR_ON_CPU && (cpu == life->cpu || cpu < 0 || life->cpu < 0))) {
		life->last_seen = time;
		life->measured.ran_since = true;
		if (wr_unlikely(life->cpu < 0))
			life->cpu = cpu;
	} else if (wr_is_followed(life)) {
		see_running_anew(timeline, life, time, cpu);
	}
}

void wr_saw_running_or_leaving(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
			       int32_t cpu)
{
	const struct wr_episode *episode = &life->episode;
	const uint64_t longest = timeline->facts.has_switch_ins
					 ? LONGEST_SWITCH_IF_ENDS_ARE_RECORDED
					 : LONGEST_SWITCH;

	if (life->phase != WR_OFF_CPU || !episode->source || cpu != episode->cpu ||
	    time - episode->start > longest)
		wr_saw_running(timeline, life, time, cpu);
}

void wr_saw_switch_in(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
		      int32_t cpu, enum wr_switch_source source)
{
	wr_mind_gaps(timeline, life, time);
	if (life->phase == WR_ON_CPU) {
		// The same switch told again; or the task got an event in before its record.
		if ((cpu == life->cpu || cpu < 0) && source > life->in_source &&
		    (life->in_source || time - life->last_seen <= LONGEST_SWITCH)) {
			life->in_source = source;
			life->last_seen = time;
			return;
		}
		wr_close_run(timeline, life, life->last_seen);
	} else {
		if (life->phase == WR_UNSEEN)
			wr_open_episode(life, WR_STATE_WAITING);
		wr_close_episode(timeline, life, time, cpu, WR_SAW_SWITCH_IN);
	}
	enter_cpu(timeline, life, time, time, cpu);
	life->in_source = source;
}

static bool is_same_switch(const struct wr_timeline *timeline, const struct wr_life *life,
			   const struct wr_event *event, enum wr_switch_source source)
{
	const struct wr_episode *episode = &life->episode;
	struct wr_gap gap;

	if (life->phase != WR_OFF_CPU || !episode->source || source <= episode->source ||
	    (event->cpu != episode->cpu && event->cpu >= 0 && episode->cpu >= 0))
		return false;
	return event->time - episode->start <= LONGEST_SWITCH ||
	       !wr_gaps_within(timeline, episode->start, event->time, &gap);
}

struct wr_episode *wr_saw_switch_out(struct wr_timeline *timeline, struct wr_life *life,
				     const struct wr_event *event, enum wr_state state,
				     enum wr_switch_source source)
{
	struct wr_episode *episode = &life->episode;

	if (!is_same_switch(timeline, life, event, source)) {
		wr_saw_running(timeline, life, event->time, event->cpu);
		wr_open_episode(life, state);
		episode->start = event->time;
		episode->cpu = event->cpu;
		if (life->early_wakeup.time + EARLIEST_WAKEUP < event->time ||
		    state == WR_STATE_PREEMPTED)
			life->early_wakeup.time = 0;
	} else if (episode->state == WR_STATE_WAITING) {
		episode->state = state;
	}
	episode->source = source;
	return episode;
}

/** The copies of one wake-up are written back to back, so the task cannot have run in between. */
static bool is_repeat(struct wr_life *life, const struct wr_event *event)
{
	const uint32_t bit = 1U << (event->kind - WR_EVENT_WAKING);
	const bool repeat = life->episode.wakeup_kinds & bit;

	life->episode.wakeup_kinds |= bit;
	return repeat;
}

/** Where records are missing, the task may well have run and slept again. */
static bool is_surely_copy(const struct wr_timeline *timeline, const struct wr_episode *episode,
			   uint64_t time)
{
	struct wr_gap gap;

	return time - episode->wakeup.time <= WR_LONGEST_COPYING &&
	       !timeline->description->target.some_cpus &&
	       !wr_gaps_within(timeline, episode->wakeup.time, time, &gap);
}

void wr_saw_wakeup(struct wr_timeline *timeline, struct wr_life *life, const struct wr_event *event,
		   const struct wr_life *current)
{
	struct wr_episode *episode = &life->episode;
	const uint64_t time = event->time;

	wr_mind_gaps(timeline, life, time);
	if (life->phase == WR_ON_CPU) {
		if (event->kind == WR_EVENT_WAKING && life != current)
			life->early_wakeup = wr_wakeup_of(timeline, event, current);
		return;
	}
	if (life->phase == WR_UNSEEN)
		wr_open_episode(life, WR_STATE_WAITING);
	// A task that was preempted on its way to sleep is woken without having slept.
	if (episode->state == WR_STATE_PREEMPTED)
		return;
	if (is_repeat(life, event))
		timeline->facts.repeats_removed += is_surely_copy(timeline, episode, time);
	else if (!episode->wakeup.time)
		episode->wakeup = wr_wakeup_of(timeline, event, current);
}

void wr_settle(struct wr_timeline *timeline, struct wr_life *life, uint64_t time)
{
	if (wr_unlikely(life->listed))
		wr_listed_take_run(timeline, life, time);
	wr_mind_gaps(timeline, life, time);
	if (life->phase == WR_UNSEEN && timeline->facts.has_switch_ins && time > life->cursor)
		wr_open_episode(life, WR_STATE_WAITING);
	if (life->phase == WR_OFF_CPU)
		wr_close_episode(timeline, life, time, -1, WR_SAW_NOTHING);
	else if (life->phase == WR_ON_CPU)
		wr_close_run(timeline, life, time > timeline->doubt_since ? life->last_seen : time);
	wr_close_unknown(timeline, life, time);
}
