/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/summary.h"

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_summary *summary = arg;
	const bool is_wait = wr_is_wait(span->state);
	struct wr_interval shown;

	summary->waits_in_recording += is_wait;
	if (!wr_scope_shows_span(summary->scope, span, &shown))
		return;

	struct wr_state_sum *sum = &summary->states[span->state];
	bool *seen = wr_vec_at(&summary->thread_seen, span->thread->id);

	summary->threads += !*seen;
	*seen = true;
	sum->total += shown.end - shown.start;
	sum->count++;
	sum->bounds |= wr_bounds_of(span->bound);
	if (!is_wait)
		return;
	summary->waits_by_bound[span->bound]++;
	summary->time_by_bound[span->bound] += shown.end - shown.start;
	summary->unended += span->ended_by == WR_ENDED_BY_NEXT_EVENT;
	summary->with_queue_time +=
		wr_is_asleep(span->state) && span->ended_by == WR_ENDED_BY_SWITCH_IN;
	summary->summed += span->summed;
}

void wr_summary_attach(struct wr_summary *summary, struct wr_scope *scope)
{
	summary->scope = scope;
	summary->thread_seen.count = 0;
	summary->waits_in_recording = 0;
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ summary, wr_scope_wants(scope), .span = add_span,
					       .takes_any_order = true });
}

void wr_summary_free(struct wr_summary *summary)
{
	wr_vec_free(&summary->thread_seen);
}
