/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The figures that head every view: where the time of the shown threads went by state, and how much
 * of it is known exactly.
 */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/common/stats.h"

struct wr_summary {
	/** The spans that pass the filter, by state. */
	struct wr_state_sum {
		uint64_t total, count;
		wr_bounds bounds;
	} states[WR_STATE_COUNT];
	/** The waits among them, by wr_bound. As in `report`, a run-queue span counts by itself. */
	uint64_t waits_by_bound[3], time_by_bound[3];
	/** How many waits are upper bounds because nothing recorded their end. */
	uint64_t unended;
	/** How many sleeps include their time in the run queue, because no wake-up was recorded. */
	uint64_t with_queue_time;
	/** How many spans are sums of waits at unknown times (--off-cpu). */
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
