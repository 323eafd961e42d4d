/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A thread that was asleep when the recording began has no switch-out in it, and so no state, chain
 * or syscall. The snapshot of /proc has those. It is believed only if the events show that nothing
 * happened to the thread between the start and the moment that /proc was read.
 */
#pragma once

#include "timeline/state/state.h"

/** The recording begins: give each thread what the snapshot says of it. */
void wr_snapshot_hand_out(struct wr_timeline *timeline);
/** Complete the absence of a thread that has a snapshot. Its wait lasted until `end`. */
void wr_snapshot_fill_absence(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			      uint64_t end);
/** Whether the thread's snapshot shows it running, and nothing else has shown it until `time`. */
bool wr_snapshot_shows_running(const struct wr_timeline *timeline,
			       const struct wr_tracked_thread *thread, uint64_t time);
