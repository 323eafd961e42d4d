/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/history.h"

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_history *history = arg;

	if (span->summed || span->end == span->start)
		return;

	struct wr_thread_history *kept = wr_vec_at(&history->threads, span->thread->id);
	const struct wr_span_kind kind = {
		.comm = span->comm,
		.syscall_name = span->syscall_name,
		.lock = wr_lock_of(&history->locks, history->scope, span),
		.waker_thread = span->waker.thread ? span->waker.thread->id : 0,
		.waker_name = span->waker.name,
		.state = (uint8_t)span->state,
		.bound = (uint8_t)span->bound,
		.waker_kind = (uint8_t)span->waker.kind,
		.waker_inferred = span->waker.inferred,
		.follows = span->follows,
	};

	if (!kept->spans.count)
		kept->start = span->start;
	wr_vec_push(&kept->spans,
		    (struct wr_kept_span){ span->end, span->chain,
					   wr_intern(&history->kinds, &kind, sizeof(kind)) });
}

static void add_tick(void *arg, const struct wr_tick *tick)
{
	struct wr_history *history = arg;
	struct wr_thread_history *kept = wr_vec_at(&history->threads, tick->thread->id);

	wr_vec_push(&kept->ticks,
		    (struct wr_kept_tick){ tick->time, tick->weight, tick->comm, tick->chain });
}

void wr_history_attach(struct wr_history *history, struct wr_scope *scope)
{
	history->scope = scope;
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ history, WR_WANT_CHAINS | WR_WANT_WAKERS,
					       .span = add_span, .tick = add_tick });
}

static int by_time(const void *left, const void *right)
{
	const struct wr_kept_tick *a = left, *b = right;

	return a->time != b->time ? wr_compare(a->time, b->time) : wr_compare(a->chain, b->chain);
}

void wr_history_close(struct wr_history *history)
{
	wr_vec_at(&history->threads, history->scope->facts->threads);
	// A tick that waited for its deferred chain may have been overtaken.
	wr_vec_each(kept, &history->threads)
		wr_vec_sort(&kept->ticks, by_time);
}

void wr_history_free(struct wr_history *history)
{
	wr_vec_each(kept, &history->threads) {
		wr_vec_free(&kept->spans);
		wr_vec_free(&kept->ticks);
	}
	wr_vec_free(&history->threads);
	wr_pool_free(&history->kinds);
	wr_lock_finder_free(&history->locks);
}

size_t wr_thread_history_span_at(const struct wr_thread_history *kept, uint64_t time)
{
	return wr_vec_first(span, &kept->spans, span->end > time);
}

size_t wr_thread_history_tick_at(const struct wr_thread_history *kept, uint64_t time)
{
	return wr_vec_first(tick, &kept->ticks, tick->time >= time);
}
