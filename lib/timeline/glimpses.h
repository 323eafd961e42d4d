/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A syscall that no event tells of can still be glimpsed when it sleeps: the kernel chain of the
 * switch-out names it, and the user registers hold its arguments.
 */
#pragma once

#include "timeline/state/state.h"

/** The thread has left the CPU with this event. */
void wr_glimpse_syscall(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			const struct wr_event *event);
/** The thread's absence is over. Call it before the spans are made. */
void wr_review_glimpse(const struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		       bool runs_again);
/** All spans have been made that the absence's glimpse, if it has one, is known to cover. */
void wr_end_glimpse(struct wr_timeline *timeline, struct wr_tracked_thread *thread);
