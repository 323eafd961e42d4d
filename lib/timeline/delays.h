/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A delay is a wait's length as the kernel measured it, told when the wait ends. This decides which
 * absence each belongs to, and which are repeats: some kernels send one copy for each CPU.
 *
 * The scheduler's clock is read a moment before each event is stamped, so an event's time less its
 * delay is near the switch-out but not on it. The difference is the skew.
 */
#pragma once

#include "timeline/state/state.h"

/** A wait of `length` has ended at `time`. Gives its absence, or NULL if it was counted before. */
struct wr_absence *wr_saw_delay(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
				uint64_t time, enum wr_state state, uint64_t length);
