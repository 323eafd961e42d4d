/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions of timeline.h with which sinks ask about the present. None takes an event in. */
#include "timeline/state/state.h"
#include "timeline/timeline.h"

/** A measured length can put a wait's end a little before the event that tells of it. */
#define HORIZON_SLACK (50 * WR_MS)

const struct wr_timeline_facts *wr_timeline_facts(const struct wr_timeline *timeline)
{
	return &timeline->facts;
}

const struct wr_thread *wr_timeline_thread(const struct wr_timeline *timeline, uint32_t id)
{
	return &timeline->threads.all.data[id - 1]->info;
}

const struct wr_thread *wr_timeline_find(const struct wr_timeline *timeline, int32_t tid)
{
	return wr_info_of(wr_thread_table_find(&timeline->threads, tid));
}

const struct wr_thread *wr_timeline_leader(const struct wr_timeline *timeline,
					   const struct wr_thread *thread)
{
	return &wr_process_of(&timeline->threads, wr_tracked(thread))->leader->info;
}

const struct wr_syscall *wr_timeline_syscall(const struct wr_thread *thread)
{
	return wr_current_syscall(wr_tracked(thread));
}

uint64_t wr_timeline_reached(const struct wr_thread *thread)
{
	wr_vec_each(held, &wr_tracked(thread)->held)
		if (held->kind == WR_HELD_SPAN)
			return held->span.start;
	return wr_tracked(thread)->cursor;
}

bool wr_timeline_is_asleep(const struct wr_thread *thread)
{
	const enum wr_phase phase = wr_tracked(thread)->phase;
	const struct wr_absence *absence = &wr_tracked(thread)->absence;

	// Only the chain can tell whether a switch of no known kind was a preemption.
	return phase == WR_UNSEEN ||
	       (phase == WR_OFF_CPU && absence->state != WR_STATE_PREEMPTED &&
		(absence->state != WR_STATE_WAITING || !absence->chain.chain));
}

uint64_t wr_timeline_horizon(const struct wr_timeline *timeline)
{
	uint64_t horizon = timeline->facts.end;
	struct wr_hole hole;

	wr_vec_each(each, &timeline->threads.all) {
		const struct wr_tracked_thread *thread = *each;
		const struct wr_absence *absence = &thread->absence;

		if (!wr_is_followed(thread))
			continue;
		if (thread->held.count)
			horizon = wr_min(horizon, wr_timeline_reached(&thread->info));
		// A wait that has been woken has ended, but is given out only when its thread runs.
		if (thread->phase == WR_OFF_CPU && (absence->wakeup.time || absence->delay_time))
			horizon =
				wr_min(horizon, wr_max(absence->wakeup.time, absence->delay_time));
		// So is one that a hole has cut short.
		if (thread->phase != WR_ON_CPU &&
		    wr_holes_within(&timeline->holes, thread->cursor + 1, horizon, &hole) &&
		    (thread->phase == WR_OFF_CPU || hole.start > thread->cursor + 1))
			horizon = hole.start;
	}
	return wr_minus(horizon, HORIZON_SLACK);
}

const char *wr_timeline_text(const struct wr_timeline *timeline, uint32_t name)
{
	return wr_pool_text(&timeline->names, name);
}

uint32_t wr_timeline_syscall_name(struct wr_timeline *timeline, uint32_t syscall_name,
				  enum wr_state state, uint32_t chain)
{
	if (!syscall_name && wr_is_wait(state))
		syscall_name = wr_clues_of(timeline, chain).syscall_name;
	return !syscall_name && state == WR_STATE_PREEMPTED ? timeline->preemption_name
							    : syscall_name;
}

enum wr_subsystem wr_timeline_subsystem(struct wr_timeline *timeline, uint32_t syscall_name,
					enum wr_state state, uint32_t chain)
{
	if (!wr_is_wait(state))
		return WR_SUBSYSTEM_UNKNOWN;
	if (wr_is_runnable(state))
		return WR_SUBSYSTEM_SCHEDULER;
	if (state == WR_STATE_STOPPED)
		return WR_SUBSYSTEM_SIGNAL;

	const enum wr_subsystem by_chain = wr_clues_of(timeline, chain).subsystem;

	if (state == WR_STATE_IOWAIT && by_chain != WR_SUBSYSTEM_NETWORK)
		return WR_SUBSYSTEM_BLOCK;
	return by_chain ? by_chain
			: wr_subsystem_of_syscall(wr_timeline_text(timeline, syscall_name));
}

struct wr_fault_clue wr_timeline_fault(struct wr_timeline *timeline, uint32_t chain)
{
	return wr_clues_of(timeline, chain).fault;
}
