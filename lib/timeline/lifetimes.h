/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where threads begin and end: at a fork, an exec or an exit, or at an edge of the recording. */
#pragma once

#include "timeline/state/state.h"

/** The first timed event has come: the threads that were there all along start now. */
void wr_start_threads(struct wr_timeline *timeline);
/** Take in an event from before the start, which tells only who is there and by what name. */
void wr_saw_before_start(struct wr_timeline *timeline, const struct wr_event *event);
/** Each gives the thread that the event is about, or NULL. */
struct wr_tracked_thread *wr_saw_arguments(struct wr_timeline *timeline,
					   const struct wr_event *event);
struct wr_tracked_thread *wr_saw_comm(struct wr_timeline *timeline, const struct wr_event *event);
struct wr_tracked_thread *wr_saw_fork(struct wr_timeline *timeline, const struct wr_event *event);
void wr_saw_exit(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time);
/**
 * A thread that is not followed has an event that only recorded threads have. Gives the thread to
 * use for it, which is a new one if the tid has been given out again.
 */
struct wr_tracked_thread *wr_adopt_thread(struct wr_timeline *timeline,
					  struct wr_tracked_thread *thread,
					  const struct wr_event *event);
/** Give out all that is left of a thread, up to `time`. It may have ended already. */
void wr_end_thread(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time);
