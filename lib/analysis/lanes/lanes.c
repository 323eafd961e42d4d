/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/lanes/lanes.h"

enum {
	MOST_SPANS = 3200000,
	MOST_TICKS = 1000000,
	MOST_KINDS = 60000,
	BOUND_COUNT = WR_BOUND_AT_LEAST + 1,
};

static uint32_t merged_kind(struct wr_lanes *lanes, uint32_t state, uint32_t bound)
{
	const struct wr_lane_kind kind = { .state = state, .bound = bound, .is_merged = true };

	return wr_intern(&lanes->kinds, &kind, sizeof(kind));
}

/** Neighbours that are being merged. */
struct blend {
	struct wr_entry first;
	uint64_t entries;
	struct {
		uint64_t time, spans;
	} shares[WR_STATE_COUNT][BOUND_COUNT];
};

static void add_to_blend(const struct wr_lanes *lanes, struct blend *blend,
			 const struct wr_entry *entry)
{
	const struct wr_lane_kind *kind = wr_pool_bytes(&lanes->kinds, entry->item);

	if (!blend->entries++)
		blend->first = *entry;
	blend->shares[kind->state][kind->bound].time += entry->end - entry->start;
	blend->shares[kind->state][kind->bound].spans += wr_max(entry->values[1], 1);
}

static void end_blend(struct wr_lanes *lanes, struct blend *blend, struct wr_journal_track *into)
{
	uint64_t start = blend->first.start;

	if (!blend->entries)
		return;
	if (blend->entries == 1)
		wr_track_add(into, &blend->first);
	for (uint32_t state = 0; blend->entries > 1 && state < WR_STATE_COUNT; state++) {
		for (uint32_t bound = 0; bound < BOUND_COUNT; bound++) {
			const uint64_t time = blend->shares[state][bound].time,
				       spans = blend->shares[state][bound].spans;

			if (spans)
				wr_track_add(into,
					     &(struct wr_entry){ start,
								 start + time,
								 merged_kind(lanes, state, bound),
								 { 0, spans } });
			start += time;
		}
	}
	*blend = (struct blend){ 0 };
}

static void coarsen_track(struct wr_lanes *lanes, struct wr_journal_track *track)
{
	struct wr_track_reader reader = { track };
	struct wr_journal_track coarse = { 0 };
	struct blend blend = { 0 };

	for (struct wr_entry entry; wr_track_next(&reader, &entry);) {
		const bool is_long = entry.end - entry.start >= lanes->resolution;

		if (is_long || (entry.end - blend.first.start) / 2 > lanes->resolution)
			end_blend(lanes, &blend, &coarse);
		if (is_long)
			wr_track_add(&coarse, &entry);
		else
			add_to_blend(lanes, &blend, &entry);
	}
	end_blend(lanes, &blend, &coarse);
	lanes->spans.count -= track->count - coarse.count;
	wr_track_free(track);
	*track = coarse;
}

bool wr_lanes_coarsen(struct wr_lanes *lanes, uint64_t most)
{
	while (lanes->spans.count > most && lanes->resolution <= UINT64_MAX / 2) {
		lanes->resolution = wr_max(2 * lanes->resolution, 16 * WR_US);
		wr_vec_each(track, &lanes->spans.tracks)
			coarsen_track(lanes, track);
	}
	return lanes->spans.count <= most;
}

/** 0 if it is new, and there is no room for it. */
static uint32_t number_in(struct wr_pool *pool, const void *bytes, size_t size)
{
	return wr_pool_count(pool) < MOST_KINDS ? wr_intern(pool, bytes, size)
						: wr_pool_find(pool, bytes, size);
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_lanes *lanes = arg;
	struct wr_scope *scope = lanes->scope;
	struct wr_interval shown;

	if (!wr_scope_shows_span(scope, span, &shown) || wr_scope_hides_idle(scope, span))
		return;
	if (span->summed) {
		lanes->timeless += shown.end - shown.start;
		return;
	}

	const struct wr_wait named = wr_wait_of(scope, span, shown);
	const struct wr_lane_kind key = { named.who.comm, named.state,        named.bound,
					  named.ended_by, named.syscall_name, named.named_chain };
	const uint32_t kind = number_in(&lanes->kinds, &key, sizeof(key));
	const uint32_t waker =
		named.waker.kind ? number_in(&lanes->wakers, &named.waker, sizeof(named.waker)) : 0;

	lanes->blurred += !kind || (named.waker.kind && !waker);
	wr_journal_add(&lanes->spans, span->thread->id,
		       (struct wr_entry){ shown.start,
					  shown.end,
					  kind ? kind : merged_kind(lanes, key.state, key.bound),
					  { waker } });
	// A lane can always be merged into a few entries, and there are far fewer lanes than this.
	if (lanes->spans.count > MOST_SPANS)
		wr_lanes_coarsen(lanes, MOST_SPANS / 2);
}

static void add_tick(void *arg, const struct wr_tick *tick)
{
	struct wr_lanes *lanes = arg;
	struct wr_scope *scope = lanes->scope;

	if (!wr_scope_shows_thread(scope, tick->thread, tick->comm) ||
	    !wr_scope_shows_moment(scope, tick->time))
		return;

	const struct wr_lane_kind key = { wr_scope_text(scope, tick->comm), WR_STATE_RUNNING,
					  .named_chain = wr_scope_named_chain(scope, tick->chain) };
	const uint32_t kind = number_in(&lanes->kinds, &key, sizeof(key));

	wr_journal_add(&lanes->ticks, tick->thread->id,
		       (struct wr_entry){ tick->time,
					  tick->time,
					  kind ? kind : merged_kind(lanes, key.state, key.bound),
					  { tick->weight } });
}

void wr_lanes_attach(struct wr_lanes *lanes, struct wr_scope *scope, bool has_ticks)
{
	lanes->scope = scope;
	lanes->roster.origin = &scope->facts->start;
	lanes->spans.roster = lanes->ticks.roster = &lanes->roster;
	lanes->spans.most = UINT64_MAX;
	lanes->ticks.most = MOST_TICKS;
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ lanes, WR_WANT_CHAINS | WR_WANT_WAKER_CHAINS,
					       .span = add_span,
					       .tick = has_ticks ? add_tick : NULL });
}

static void describe(struct wr_lanes *lanes, const struct wr_thread *thread, struct wr_lane *lane)
{
	struct wr_scope *scope = lanes->scope;
	struct wr_interval life = { thread->start, wr_max(thread->start, thread->end) };

	lane->who = wr_scope_who(scope, thread, 0);
	if (wr_scope_clip(scope, &life))
		lane->life = (struct wr_interval){ life.start - scope->facts->start,
						   life.end - scope->facts->start };
}

void wr_lanes_collect(struct wr_lanes *lanes)
{
	struct wr_scope *scope = lanes->scope;

	for (uint32_t id = 0; id <= scope->facts->threads; id++) {
		const struct wr_thread *thread =
			id ? wr_timeline_thread(scope->timeline, id) : NULL;

		if (!*wr_vec_at(&lanes->roster.lanes, id) &&
		    !(thread && thread->recorded &&
		      wr_scope_shows_thread(scope, thread, thread->comm)))
			continue;

		const uint32_t number = wr_roster_lane(&lanes->roster, id);
		struct wr_lane *lane = wr_vec_at(&lanes->list, number);

		*lane = (struct wr_lane){ { 0, -1, -1 }, (uint32_t)lanes->origins.count };
		if (number == WR_MOST_LANES - 1)
			lane->who.comm = wr_name_table_add_text(scope->names, "[other threads]");
		else if (thread)
			describe(lanes, thread, lane);
	}
	lanes->roster.lanes.count = 0;
	wr_vec_push(&lanes->origins, scope->facts->start);
}

void wr_lanes_free(struct wr_lanes *lanes)
{
	wr_vec_free(&lanes->roster.lanes);
	wr_vec_free(&lanes->list);
	wr_vec_free(&lanes->origins);
	wr_journal_free(&lanes->spans);
	wr_journal_free(&lanes->ticks);
	wr_pool_free(&lanes->kinds);
	wr_pool_free(&lanes->wakers);
}
