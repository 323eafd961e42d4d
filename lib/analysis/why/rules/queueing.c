/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/rules/queueing.h"

enum {
	/** A worker that its clients wake at all is woken by one of the first so many threads. */
	MOST_ASKED = 16,
	/** A worker that always finds a request ready is woken only as it starts and ends. */
	MOST_WAKEUPS_IF_BUSY = 3,
};

static bool ever_waits_at(const struct wr_history *history, uint32_t thread, uint32_t chain)
{
	wr_vec_each(span, &history->threads.data[thread].spans)
		if (span->chain == chain)
			return true;
	return false;
}

/**
 * Whether a thread that ends the waits at a chain works for those who wait there. It does not if it
 * waits there too, as the threads of a runtime do that wake each other. Nor does it if it hands
 * them their work, which shows in that others hand it work, and they never do.
 */
static bool serves(const struct wr_history *history, uint32_t waker, uint32_t chain)
{
	uint32_t asked = 0, last = 0;
	size_t wakeups = 0;

	if (ever_waits_at(history, waker, chain) || wr_history_is_runtimes_rest(history, chain))
		return false;
	wr_vec_each(span, &history->threads.data[waker].spans) {
		const struct wr_span_kind *kind = wr_history_kind(history, span->kind);

		if (kind->state != WR_STATE_SLEEP || wr_history_waits_for_holder(history, kind))
			continue;
		wakeups += kind->waker_thread ||
			   wr_wait_target(&history->targets, kind->target).role == WR_ROLE_CLIENTS;
		if (!kind->waker_thread || kind->waker_thread == last)
			continue;
		last = kind->waker_thread;
		if (ever_waits_at(history, last, chain))
			return true;
		if (++asked == MOST_ASKED)
			return false;
	}
	return wakeups <= MOST_WAKEUPS_IF_BUSY;
}

uint64_t wr_queued_until(struct wr_queueing *queueing, uint32_t thread, size_t span)
{
	const struct wr_history *history = queueing->history;
	const struct wr_thread_history *kept = &history->threads.data[thread];
	const size_t at = wr_vec_first(turn, &kept->turns_before, turn->span >= span);

	if (wr_likely(at == kept->turns_before.count || kept->turns_before.data[at].span != span))
		return 0;

	const struct wr_span_kind *kind = wr_history_kind_of(history, kept, span);
	const uint32_t chain = kept->spans.data[span].chain;
	const uint64_t key = wr_pair(kind->waker_thread, chain);

	if (wr_history_waits_for_holder(history, kind))
		return 0;
	if (!wr_map_get(&queueing->verdicts, key))
		wr_map_set(&queueing->verdicts, key,
			   serves(history, kind->waker_thread, chain) ? 1 : 2);
	return wr_map_get(&queueing->verdicts, key) == 1 ? kept->turns_before.data[at].time : 0;
}

void wr_queueing_free(struct wr_queueing *queueing)
{
	wr_map_free(&queueing->verdicts);
}
