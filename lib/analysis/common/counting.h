/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How waits are counted.
 *
 * A thread that sleeps is woken, and then queues for a CPU. The timeline gives those out as two
 * spans, but the program has waited once. Whatever is split by state (`report`, `waits`, and the
 * summary above each view) shows both. Every other figure adds their times, and counts them as one.
 */
#pragma once

#include "base/vec.h"
#include "model/span.h"

/** Whether a span is the time in the run queue at the end of its thread's previous wait. */
static inline bool wr_span_joins_wait(const struct wr_span *span)
{
	return span->follows && span->state == WR_STATE_RUNQUEUE;
}

/**
 * Tells which spans add to a count of waits. A run-queue span counts after all if the wait before
 * it is not shown, because the filter hides it or a hole has swallowed it. All zeroes is a counter
 * that has seen nothing.
 *
 * Waits that are shown may come in any order. Those that a filter hides must come in their turn.
 */
struct wr_wait_counter {
	/**
	 * By thread id: the end of its latest span that was unknown, or a wait that was not shown.
	 */
	WR_VEC(uint64_t) hidden_until;
};

/** Give it every span, and say whether that is shown. True if the span adds one to the count. */
static inline bool wr_wait_counts(struct wr_wait_counter *counter, const struct wr_span *span,
				  bool is_shown)
{
	uint64_t *hidden_until = wr_vec_at(&counter->hidden_until, span->thread->id);

	if (is_shown && wr_is_wait(span->state))
		return !wr_span_joins_wait(span) || *hidden_until == span->start;
	if (span->state != WR_STATE_RUNNING)
		*hidden_until = span->end;
	return false;
}

/** Makes it empty again, as it must be for each recording. */
static inline void wr_wait_counter_free(struct wr_wait_counter *counter)
{
	wr_vec_free(&counter->hidden_until);
}
