/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/threads/threads.h"

static bool picks_thread(struct wr_scope *scope, const struct wr_span *span)
{
	if (!wr_scope_shows_state(scope, span->state))
		return false;
	if (!wr_is_wait(span->state))
		return !wr_filter_picks_waits(scope->filter);
	return wr_scope_shows_length(scope, wr_span_length(span)) &&
	       wr_scope_shows_chain(scope, span->chain);
}

/** A wait whose length was measured tells of a switch, even if that was not recorded. */
static bool begins_with_switch(const struct wr_span *span)
{
	return span->switched_out || (wr_is_asleep(span->state) && span->bound == WR_BOUND_EXACT);
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_threads *threads = arg;
	struct wr_scope *scope = threads->scope;
	struct wr_interval shown = { wr_max(span->start, span->thread->start), span->end };

	if (span->summed || shown.start > shown.end || !wr_scope_clip(scope, &shown))
		return;

	struct wr_ledger *ledger = wr_vec_at(&threads->ledgers, span->thread->id);
	const uint64_t length = shown.end - shown.start;

	if (!ledger->threads)
		*ledger = (struct wr_ledger){ .threads = 1,
					      .start = shown.start,
					      .migrations = ledger->migrations };
	ledger->lifetime += length;
	ledger->states[span->state] += length;
	ledger->bounds[span->state] |=
		wr_bounds_of(wr_scope_bound(scope, span->state, span->bound));
	if (wr_is_wait(span->state))
		ledger->by_bound[span->bound] += length;
	if (begins_with_switch(span) && shown.start == span->start)
		++*(span->state == WR_STATE_PREEMPTED ? &ledger->involuntary : &ledger->voluntary);
	ledger->is_picked = ledger->is_picked || picks_thread(scope, span);
}

static void add_migration(void *arg, const struct wr_thread *thread, uint64_t time,
			  int32_t from_cpu, int32_t to_cpu)
{
	struct wr_threads *threads = arg;

	wr_vec_at(&threads->ledgers, thread->id)->migrations +=
		wr_scope_shows_moment(threads->scope, time);
}

/**
 * A thread that ends as it starts has no spans, and is listed all the same. So is one whose last
 * moment is the window's first, if it turned up on another CPU then.
 */
static void end_thread(void *arg, const struct wr_thread *thread)
{
	struct wr_threads *threads = arg;
	const struct wr_ledger *ledger = wr_vec_at(&threads->ledgers, thread->id);

	if (thread->start == thread->end || (ledger->migrations && !ledger->threads))
		add_span(arg,
			 &(struct wr_span){ thread, thread->end, thread->end, WR_STATE_UNKNOWN });
}

void wr_threads_attach(struct wr_threads *threads, struct wr_scope *scope)
{
	threads->scope = scope;
	wr_throttling_free(&threads->throttling);
	wr_throttling_attach(&threads->throttling, scope);
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ threads, wr_scope_wants(scope), .span = add_span,
					       .thread_end = end_thread,
					       .migration = add_migration });
}

void wr_ledger_add(struct wr_ledger *into, const struct wr_ledger *from)
{
	into->start = into->threads ? wr_min(into->start, from->start) : from->start;
	into->command_line =
		!into->threads || into->command_line == from->command_line ? from->command_line : 0;
	into->threads += from->threads;
	into->lifetime += from->lifetime;
	for (size_t i = 0; i < WR_STATE_COUNT; i++) {
		into->states[i] += from->states[i];
		into->bounds[i] |= from->bounds[i];
	}
	for (size_t i = 0; i < WR_COUNT(into->by_bound); i++)
		into->by_bound[i] += from->by_bound[i];
	into->voluntary += from->voluntary;
	into->involuntary += from->involuntary;
	into->migrations += from->migrations;
	into->throttled += from->throttled;
}

static struct wr_quota_total *total_of(struct wr_threads *threads, uint32_t quota)
{
	wr_vec_each(total, &threads->quotas)
		if (total->quota == quota)
			return total;
	wr_vec_push(&threads->quotas, (struct wr_quota_total){ quota });
	return wr_vec_last(&threads->quotas);
}

static void add_throttling(struct wr_threads *threads, const struct wr_thread *thread)
{
	const struct wr_throttling *throttling = &threads->throttling;
	const struct wr_throttled_range range =
		wr_throttled_parts_in(throttling, thread, thread->start, UINT64_MAX);

	wr_vec_each(part, &range) {
		struct wr_interval shown = { wr_max(part->start, thread->start), part->end };

		if (!wr_scope_clip(threads->scope, &shown))
			continue;
		threads->ledgers.data[thread->id].throttled += shown.end - shown.start;
		total_of(threads, wr_quota_text(throttling, part->quota))->time +=
			shown.end - shown.start;
	}
}

void wr_threads_collect(struct wr_threads *threads)
{
	struct wr_scope *scope = threads->scope;

	wr_throttling_close(&threads->throttling);
	for (uint32_t id = 1; id < threads->ledgers.count; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);

		if (!threads->ledgers.data[id].is_picked ||
		    !wr_scope_shows_thread(scope, thread, thread->comm))
			continue;

		const struct wr_who who =
			wr_scope_group(scope, thread, thread->comm, threads->grouping);
		// Two threads that had the same tid stay two rows.
		const size_t index = threads->grouping == WR_BY_THREAD
					     ? threads->rows.count
					     : wr_intern(&threads->groups, &who, sizeof(who)) - 1;
		struct wr_ledger *row = wr_vec_at(&threads->rows, index);

		row->who = who;
		threads->ledgers.data[id].command_line = wr_scope_text(scope, thread->arguments);
		add_throttling(threads, thread);
		wr_ledger_add(row, &threads->ledgers.data[id]);
	}
	wr_vec_free(&threads->ledgers);
}

static int longest_first(const void *left, const void *right)
{
	const struct wr_ledger *a = left, *b = right;

	if (a->lifetime != b->lifetime)
		return wr_compare(b->lifetime, a->lifetime);
	if (a->who.tid != b->who.tid)
		return a->who.tid < b->who.tid ? -1 : 1;
	if (a->who.pid != b->who.pid)
		return a->who.pid < b->who.pid ? -1 : 1;
	return a->start != b->start ? wr_compare(a->start, b->start)
				    : wr_compare(a->who.comm, b->who.comm);
}

static int longest_throttling_first(const void *left, const void *right)
{
	const struct wr_quota_total *a = left, *b = right;

	return a->time != b->time ? wr_compare(b->time, a->time) : wr_compare(a->quota, b->quota);
}

void wr_threads_sort(struct wr_threads *threads)
{
	wr_vec_sort(&threads->quotas, longest_throttling_first);
	wr_vec_sort(&threads->rows, longest_first);
}

void wr_threads_free(struct wr_threads *threads)
{
	wr_vec_free(&threads->rows);
	wr_vec_free(&threads->ledgers);
	wr_vec_free(&threads->quotas);
	wr_throttling_free(&threads->throttling);
	wr_pool_free(&threads->groups);
}
