/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Turns the evidence about a stay on the CPU, and about the absence after it, into spans. Each
 * function makes spans from the thread's cursor on, and moves the cursor. None changes its phase.
 */
#pragma once

#include "timeline/state/state.h"

/** What showed that an absence was over. */
enum wr_evidence {
	WR_SAW_SWITCH_IN,
	/** The thread did something, so it had got a CPU by then. */
	WR_SAW_ACTIVITY,
	/** The recording, or the thread, has ended. */
	WR_SAW_NOTHING,
};

/** Nothing is known of the thread until `until`. */
void wr_close_unknown(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		      uint64_t until);
/** Its stay on the CPU ended at `until`. */
void wr_close_run(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t until);
/** Its absence was over by `time`, when it was on `cpu`. This closes the stay before it too. */
void wr_close_absence(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time,
		      int32_t cpu, enum wr_evidence evidence);
