/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/waits/waits.h"

enum {
	FEWEST_HELD = 1 << 16
};

struct wr_wait wr_wait_of(struct wr_scope *scope, const struct wr_span *span,
			  struct wr_interval shown)
{
	return (struct wr_wait){
		.start = shown.start,
		.end = shown.end,
		.who = wr_scope_who(scope, span->thread, span->comm),
		.cpu = span->cpu,
		.state = span->state,
		.bound = wr_scope_bound(scope, span->state, span->bound),
		.ended_by = span->ended_by,
		.subsystem = wr_timeline_subsystem(scope->timeline, span->syscall_name, span->state,
						   span->chain),
		.syscall_name = wr_scope_text(scope, wr_span_syscall(scope->timeline, span)),
		.named_chain = wr_scope_named_chain(scope, span->chain),
		.waker = wr_scope_waker(scope, &span->waker),
	};
}

static int by_end(const void *left, const void *right)
{
	const struct wr_wait *a = left, *b = right;

	return a->end != b->end ? wr_compare(a->end, b->end) : wr_compare(a->serial, b->serial);
}

static int longest_first(const void *left, const void *right)
{
	const struct wr_wait *a = left, *b = right;
	const int order = wr_compare(b->end - b->start, a->end - a->start);

	return order ? order : wr_compare(a->serial, b->serial);
}

static void give_out(struct wr_waits *waits, uint64_t until)
{
	size_t given = 0;

	wr_vec_sort(&waits->held, by_end);
	while (given < waits->held.count && waits->held.data[given].end <= until)
		waits->take(waits->arg, &waits->held.data[given++]);
	waits->held.count -= given;
	if (given)
		memmove(waits->held.data, waits->held.data + given,
			waits->held.count * sizeof(*waits->held.data));
}

static void keep_slowest(struct wr_waits *waits)
{
	wr_vec_sort(&waits->held, longest_first);
	waits->held.count = wr_min(waits->held.count, waits->slowest);
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_waits *waits = arg;
	struct wr_scope *scope = waits->scope;
	struct wr_interval shown;

	if (!wr_is_wait(span->state) || !wr_scope_shows_span(scope, span, &shown))
		return;
	wr_vec_push(&waits->held, wr_wait_of(scope, span, shown));
	wr_vec_last(&waits->held)->serial = waits->serial++;
	if (waits->held.count < wr_max(waits->hold_until, FEWEST_HELD))
		return;
	if (waits->slowest)
		keep_slowest(waits);
	else
		give_out(waits, wr_min(wr_timeline_horizon(scope->timeline), span->start));
	waits->hold_until = 2 * waits->held.count + scope->facts->threads;
}

void wr_waits_attach(struct wr_waits *waits, struct wr_scope *scope)
{
	waits->scope = scope;
	wr_timeline_add_sink(
		scope->timeline,
		(struct wr_sink){ waits, WR_WANT_CHAINS | WR_WANT_WAKER_CHAINS, .span = add_span });
}

void wr_waits_collect(struct wr_waits *waits)
{
	if (!waits->slowest)
		give_out(waits, UINT64_MAX);
}

void wr_waits_finish(struct wr_waits *waits)
{
	keep_slowest(waits);
	wr_vec_each(wait, &waits->held)
		waits->take(waits->arg, wait);
}

void wr_waits_free(struct wr_waits *waits)
{
	wr_vec_free(&waits->held);
}
