/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Takes a thread round its phases as events show it leaving and getting CPUs, and gathers the
 * evidence about each absence. The thread must be one that is followed, unless a comment says not.
 */
#pragma once

#include "timeline/state/state.h"

/** The longest time between two copies of one event, allowing for emulators. */
#define WR_LONGEST_COPYING (5 * WR_MS)

/** The thread is on a CPU now. It need not be followed. `cpu` is -1 if it is not known. */
void wr_saw_running(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time,
		    int32_t cpu);
/** The same, from an event that can also fire in the midst of the thread's switch-out. */
void wr_saw_running_or_leaving(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			       uint64_t time, int32_t cpu);
void wr_saw_switch_in(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		      const struct wr_event *event, enum wr_teller teller);
/** Gives the absence, for the caller to add what else it knows. */
struct wr_absence *wr_saw_switch_out(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
				     const struct wr_event *event, enum wr_state state,
				     enum wr_teller teller);
/** `thread` is woken, in an event that fired while `current` was on the CPU. */
void wr_saw_wakeup(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		   const struct wr_event *event, const struct wr_tracked_thread *current);
/** The thread is off the CPU, but its switch-out was not recorded. */
void wr_open_absence(struct wr_tracked_thread *thread, enum wr_state state);

/** The slow half of wr_mind_holes(). */
void wr_cut_run_at_hole(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			uint64_t time);

/** Stop believing that the thread is on its CPU if that has had a hole since it was seen there. */
static inline void wr_mind_holes(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
				 uint64_t time)
{
	if (wr_holes_maybe_since(&timeline->holes, thread->last_seen) && thread->phase == WR_ON_CPU)
		wr_cut_run_at_hole(timeline, thread, time);
}

/** The thread is about to end: make spans of all that is known of it up to `time`. */
void wr_settle(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time);
