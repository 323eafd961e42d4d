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
 * it is not shown, because the filter hides it or a hole has swallowed it. So a thread's spans must
 * come in order. All zeroes is a counter that has seen nothing.
 */
struct wr_wait_counter {
	/** By thread id: the end of its latest wait that was shown. */
	WR_VEC(uint64_t) shown_until;
};

/** Give it every wait that is shown. True if that one counts. */
static inline bool wr_wait_counts(struct wr_wait_counter *counter, const struct wr_span *span)
{
	uint64_t *shown_until = wr_vec_at(&counter->shown_until, span->thread->id);
	const bool is_counted_already = wr_span_joins_wait(span) && *shown_until == span->start;

	*shown_until = span->end;
	return !is_counted_already;
}

/** Makes it empty again, as it must be for each recording. */
static inline void wr_wait_counter_free(struct wr_wait_counter *counter)
{
	wr_vec_free(&counter->shown_until);
}
