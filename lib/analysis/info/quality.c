/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/info/quality.h"

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_quality *quality = arg;
	struct wr_interval shown;

	if (!wr_wait_counts(&quality->counter, span,
			    wr_scope_shows_span(quality->scope, span, &shown)))
		return;
	quality->waits++;
	quality->waits_by_bound[span->bound]++;
	++*wr_vec_at(&quality->waits_by_chain, span->chain);
}

void wr_quality_attach(struct wr_quality *quality, struct wr_scope *scope)
{
	quality->scope = scope;
	wr_wait_counter_free(&quality->counter);
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ quality, WR_WANT_CHAINS, .span = add_span });
}

static bool has_nameless_frame(struct wr_frames frames)
{
	for (size_t i = 0; i < frames.count; i++)
		if (!frames.frames[i]->named)
			return true;
	return false;
}

void wr_quality_collect(struct wr_quality *quality)
{
	struct wr_stacks *stacks = quality->scope->stacks;

	quality->without_chain += *wr_vec_at(&quality->waits_by_chain, 0);
	for (uint32_t chain = 1; chain < quality->waits_by_chain.count; chain++) {
		const uint64_t waits = quality->waits_by_chain.data[chain];

		if (!waits)
			continue;
		quality->with_chain += waits;
		quality->with_nameless_frame +=
			has_nameless_frame(wr_stacks_frames(stacks, chain)) ? waits : 0;
		quality->by_end[wr_stacks_chain_end(stacks, chain)] += waits;
	}
	quality->waits_by_chain.count = 0;
}

void wr_quality_free(struct wr_quality *quality)
{
	wr_vec_free(&quality->waits_by_chain);
	wr_wait_counter_free(&quality->counter);
}
