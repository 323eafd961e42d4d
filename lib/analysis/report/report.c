/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/report/report.h"

/**
 * A row's key in the recording's own numbers, without the chain. In a report that is not by waker,
 * only the members before `waker_kind` are compared.
 */
struct context {
	uint32_t thread, comm, syscall_name;
	uint8_t state, bound, ended_by, joined;
	uint16_t waker_kind, waker_inferred;
	uint32_t waker_thread, waker_name, waker_chain;
};

/** Where only the name will be shown, any one thread can stand for all, and the sums stay few. */
static uint32_t thread_of(const struct wr_report *report, const struct wr_span *span)
{
	return report->grouping == WR_BY_NAME && span->comm && wr_is_wait(span->state)
		       ? 1
		       : span->thread->id;
}

static uint32_t intern_context(struct wr_report *report, const struct wr_span *span, bool joined)
{
	struct context context = {
		thread_of(report, span),
		span->comm,
		span->syscall_name,
		(uint8_t)span->state,
		(uint8_t)span->bound,
		(uint8_t)span->ended_by,
		joined,
	};

	if (!report->by_waker)
		return wr_intern(&report->contexts, &context, offsetof(struct context, waker_kind));
	context.waker_kind = (uint16_t)span->waker.kind;
	context.waker_inferred = span->waker.inferred;
	context.waker_thread = span->waker.thread ? span->waker.thread->id : 0;
	context.waker_name = span->waker.name;
	context.waker_chain = span->waker.chain;
	return wr_intern(&report->contexts, &context, sizeof(context));
}

/** intern_context() behind a small cache, since a few contexts come again and again. */
static uint32_t context_of(struct wr_report *report, const struct wr_span *span, bool joined)
{
	if (report->by_waker)
		return intern_context(report, span, joined);

	const uint64_t who = wr_pair(span->thread->id, span->comm);
	const uint64_t what =
		wr_pair(span->syscall_name, span->state | span->bound << 8 | span->ended_by << 16 |
						    (uint32_t)joined << 24);
	const size_t slot = (span->thread->id * 16 + span->state + span->syscall_name * 5) %
			    WR_COUNT(report->recent);
	struct wr_recent_context *recent = &report->recent[slot];

	if (wr_unlikely(recent->who != who || recent->what != what))
		*recent = (struct wr_recent_context){ who, what,
						      intern_context(report, span, joined) };
	return recent->context;
}

/** Whether a span has a place in the report. *shown is the part of it that is in the window. */
static bool takes(struct wr_report *report, const struct wr_span *span, struct wr_interval *shown)
{
	if ((!wr_is_wait(span->state) && !report->wall) ||
	    !wr_scope_shows_span(report->scope, span, shown))
		return false;
	if (!wr_scope_hides_idle(report->scope, span))
		return true;
	report->idle_left_out += shown->end - shown->start;
	return false;
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_report *report = arg;
	struct wr_interval shown;
	const bool is_shown = takes(report, span, &shown);
	const bool joined =
		report->counts_waits && !wr_wait_counts(&report->counter, span, is_shown);

	if (!is_shown)
		return;
	if (span->state == WR_STATE_RUNNING)
		wr_profile_run(&report->profile, span->thread->id, shown.end - shown.start);
	wr_sums_add(&report->sums, wr_pair(context_of(report, span, joined), span->chain),
		    shown.end - shown.start);
}

static void add_tick(void *arg, const struct wr_tick *tick)
{
	struct wr_report *report = arg;

	if (wr_scope_shows_thread(report->scope, tick->thread, tick->comm) &&
	    wr_scope_shows_moment(report->scope, tick->time))
		wr_profile_tick(&report->profile, tick->thread->id, tick->comm, tick->chain,
				tick->weight);
}

void wr_report_attach(struct wr_report *report, struct wr_scope *scope)
{
	const unsigned int wants = WR_WANT_CHAINS | (report->by_waker ? WR_WANT_WAKER_CHAINS : 0);

	report->scope = scope;
	wr_wait_counter_free(&report->counter);
	memset(report->recent, 0, sizeof(report->recent));
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ report, wants, .span = add_span,
					       .tick = report->wall ? add_tick : NULL,
					       .takes_any_order = !(report->counts_waits &&
								    scope->filters_spans) });
}

static struct wr_report_key name_key(const struct wr_report *report, const struct context *raw,
				     uint32_t chain)
{
	struct wr_scope *scope = report->scope;
	struct wr_timeline *timeline = scope->timeline;
	struct wr_report_key key = {
		.who = wr_scope_group(scope, wr_timeline_thread(timeline, raw->thread), raw->comm,
				      report->grouping),
		.state = raw->state,
		.bound = (uint8_t)wr_scope_bound(scope, raw->state, raw->bound),
		.ended_by = raw->ended_by,
		.subsystem = (uint8_t)wr_timeline_subsystem(timeline, raw->syscall_name, raw->state,
							    chain),
		.syscall_name =
			wr_scope_text(scope, wr_timeline_syscall_name(timeline, raw->syscall_name,
								      raw->state, chain)),
		.named_chain = wr_scope_named_chain(scope, chain),
	};

	if (raw->waker_kind) {
		const struct wr_waker waker = {
			raw->waker_kind,
			raw->waker_inferred,
			raw->waker_name,
			raw->waker_chain,
			raw->waker_thread ? wr_timeline_thread(timeline, raw->waker_thread) : NULL,
		};

		key.waker = wr_scope_waker(scope, &waker);
		if (waker.thread)
			key.waker.who =
				wr_scope_group(scope, waker.thread, waker.name, report->grouping);
	}
	return key;
}

static struct wr_report_row *row_of(struct wr_report *report, const struct wr_report_key *key)
{
	const uint32_t id = wr_intern(&report->keys, key, sizeof(*key));
	struct wr_report_row *row = wr_vec_at(&report->rows, id - 1);

	row->key = *key;
	return row;
}

struct wr_stats *wr_report_stats(struct wr_report *report, const struct wr_report_key *key)
{
	return &row_of(report, key)->stats;
}

/** Each sample counts as one stretch of running, of its share of the time. */
static void add_share(void *arg, const struct wr_share *share)
{
	struct wr_report *report = arg;
	const struct context context = { share->owner, share->comm, .state = WR_STATE_RUNNING };

	if (!wr_scope_shows_chain(report->scope, share->chain))
		return;

	const struct wr_report_key key = name_key(report, &context, share->chain);
	struct wr_stats *stats = wr_report_stats(report, &key);

	for (uint64_t i = 0; i < share->samples; i++)
		wr_stats_add(stats,
			     share->time / share->samples + (i < share->time % share->samples));
}

void wr_report_collect(struct wr_report *report)
{
	wr_sums_settle(&report->sums);
	wr_vec_each(sum, &report->sums.list) {
		const uint32_t id = (uint32_t)(sum->key >> 32);
		struct context context = { 0 };

		memcpy(&context, wr_pool_bytes(&report->contexts, id),
		       wr_pool_size(&report->contexts, id));
		if (!wr_is_wait(context.state) &&
		    (!wr_scope_shows_chain(report->scope, 0) ||
		     (context.state == WR_STATE_RUNNING &&
		      wr_profile_has_ticks(&report->profile, context.thread))))
			continue;

		const struct wr_report_key key = name_key(report, &context, (uint32_t)sum->key);
		struct wr_report_row *row = row_of(report, &key);

		row->joined += context.joined ? sum->stats.count : 0;
		wr_stats_take(&row->stats, &sum->stats);
	}
	wr_profile_spread(&report->profile, add_share, report);
	wr_profile_free(&report->profile);
	wr_sums_free(&report->sums);
	wr_pool_free(&report->contexts);
}

static int largest_first(const void *left, const void *right)
{
	const struct wr_report_row *a = left, *b = right;
	const int order = wr_compare(b->stats.total, a->stats.total);

	return order ? order : memcmp(&a->key, &b->key, sizeof(a->key));
}

void wr_report_sort(struct wr_report *report)
{
	wr_pool_free(&report->keys);
	wr_vec_sort(&report->rows, largest_first);
}

void wr_report_free(struct wr_report *report)
{
	wr_wait_counter_free(&report->counter);
	wr_profile_free(&report->profile);
	wr_sums_free(&report->sums);
	wr_pool_free(&report->contexts);
	wr_vec_each(row, &report->rows)
		wr_stats_free(&row->stats);
	wr_vec_free(&report->rows);
	wr_pool_free(&report->keys);
}

uint32_t wr_report_named_chain(struct wr_name_table *names, const struct wr_report_key *key)
{
	if (!key->waker.kind)
		return key->named_chain;

	const struct wr_named_chain own = wr_name_table_chain(names, key->named_chain);
	const struct wr_named_chain wakers = wr_name_table_chain(names, key->waker.named_chain);
	const size_t count = wakers.count + 1 + own.count;
	WR_AUTO_FREE char *remark =
		wr_format("[woken by %s]",
			  wr_name_table_text(names, wr_named_waker_text(names, &key->waker)));
	WR_AUTO_FREE uint32_t *frames = wr_alloc(count, sizeof(*frames));

	memcpy(frames, wakers.frames, wakers.count * sizeof(*frames));
	frames[wakers.count] = wr_name_table_add_remark(names, remark);
	memcpy(frames + wakers.count + 1, own.frames, own.count * sizeof(*frames));
	return wr_name_table_add_chain(names, (struct wr_named_chain){ frames, count });
}
