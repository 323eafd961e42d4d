/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/thinning.h"

enum {
	/** A thread's latest spans are kept anyway, as the history may look back at them. */
	LATEST = 8
};

static int earlier_first(const void *left, const void *right)
{
	const struct wr_interval *a = left, *b = right;

	return wr_compare(a->start, b->start);
}

void wr_intervals_join(wr_intervals *intervals)
{
	size_t count = 0;

	wr_vec_sort(intervals, earlier_first);
	wr_vec_each(next, intervals) {
		struct wr_interval *last = count ? &intervals->data[count - 1] : NULL;

		if (last && next->start <= last->end)
			last->end = wr_max(last->end, next->end);
		else
			intervals->data[count++] = *next;
	}
	intervals->count = count;
}

bool wr_intervals_touch(const wr_intervals *intervals, struct wr_interval other)
{
	const size_t at = wr_vec_first(interval, intervals, interval->end >= other.start);

	return at < intervals->count && intervals->data[at].start <= other.end;
}

static bool holds(const wr_intervals *intervals, uint64_t time)
{
	return wr_intervals_touch(intervals, (struct wr_interval){ time, time });
}

/** Gives each span's new index plus one, or 0 if it is gone. The caller frees that. */
static size_t *thin_spans(struct wr_thread_history *kept, const wr_intervals *wanted,
			  uint32_t unknown)
{
	size_t *places = wr_alloc(kept->spans.count, sizeof(*places));
	size_t count = 0, next = 0;
	uint64_t start = kept->start;

	for (size_t i = 0; i < kept->spans.count; i++) {
		const struct wr_kept_span span = kept->spans.data[i];

		while (next < wanted->count && wanted->data[next].end < start)
			next++;
		if (i + LATEST >= kept->spans.count ||
		    (next < wanted->count && wanted->data[next].start <= span.end)) {
			kept->spans.data[count++] = span;
			places[i] = count;
		} else {
			count += !i || places[i - 1];
			kept->spans.data[count - 1] =
				(struct wr_kept_span){ span.end, .kind = unknown };
		}
		start = span.end;
	}
	kept->spans.count = count;
	return places;
}

static void thin_thread(struct wr_thread_history *kept, const wr_intervals *wanted,
			uint32_t unknown)
{
	const size_t before = kept->spans.count;
	WR_AUTO_FREE size_t *places = thin_spans(kept, wanted, unknown);

	wr_vec_keep(turn, &kept->turns_before, places[turn->span]);
	wr_vec_each(turn, &kept->turns_before)
		turn->span = places[turn->span] - 1;
	wr_vec_keep(reaping, &kept->reapings, places[reaping->span]);
	wr_vec_each(reaping, &kept->reapings)
		reaping->span = places[reaping->span] - 1;
	wr_vec_keep(tick, &kept->ticks, holds(wanted, tick->time));
	if (kept->interrupted)
		kept->interrupted = places[kept->interrupted - 1];
	if (kept->asked_in_vain)
		kept->asked_in_vain = kept->asked_in_vain > before
					      ? kept->spans.count + 1
					      : places[kept->asked_in_vain - 1];
}

size_t wr_history_thin(struct wr_history *history, const wr_intervals *wanted)
{
	const struct wr_span_kind kind = { .state = WR_STATE_UNKNOWN };
	const uint32_t unknown = wr_intern(&history->kinds, &kind, sizeof(kind));
	size_t left = 0;

	wr_vec_each(kept, &history->threads) {
		if (kept->spans.count > LATEST)
			thin_thread(kept, wanted, unknown);
		left += kept->spans.count;
	}
	wr_vec_each(releases, &history->releases)
		wr_vec_keep(release, &releases->list, holds(wanted, release->time));
	wr_vec_keep(
		exchange, &history->targets.exchanges,
		wr_intervals_touch(wanted, (struct wr_interval){ exchange->start, exchange->end }));
	wr_exchanges_forget_latest(&history->targets.talk);
	return left;
}
