/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the time of the shown threads went, and how sure that is: what heads every view. */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/common/stats.h"

struct wr_summary {
	/** Of the spans that pass the filter. */
	struct wr_state_sum {
		uint64_t total, count;
		wr_bounds bounds;
	} states[WR_STATE_COUNT];
	/** The waits among them, by wr_bound. As in `report`, a run-queue span counts by itself. */
	uint64_t waits_by_bound[3], time_by_bound[3];
	/** Upper bounds for want of any record of the wait's end. */
	uint64_t unended;
	/** Sleeps that include their time in the run queue. */
	uint64_t with_queue_time;
	uint64_t summed;
	uint64_t threads;
	/** Waits of any thread in the latest recording, whatever the filter. */
	uint64_t waits_in_recording;

	struct wr_scope *scope;
	WR_VEC(bool) thread_seen;
};

void wr_summary_attach(struct wr_summary *summary, struct wr_scope *scope);
void wr_summary_free(struct wr_summary *summary);

static inline uint64_t wr_summary_waits(const struct wr_summary *summary)
{
	return summary->waits_by_bound[0] + summary->waits_by_bound[1] + summary->waits_by_bound[2];
}
