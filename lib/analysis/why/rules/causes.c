/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/rules/causes.h"

static int by_thread(const void *left, const void *right)
{
	const struct wr_exchange *a = left, *b = right;

	return wr_compare(a->thread, b->thread);
}

static void claim_for_peers(struct wr_causes *causes, struct wr_claims *claims)
{
	__auto_type all = &causes->history->targets.exchanges;

	if (!causes->has_sorted_exchanges)
		wr_vec_sort(all, by_thread);
	causes->has_sorted_exchanges = true;

	const size_t first = wr_vec_first(exchange, all, exchange->thread >= claims->thread);
	const size_t end = wr_vec_first(exchange, all, exchange->thread > claims->thread);

	if (first < end)
		wr_claim_for_peers(claims, all->data + first, end - first);
}

static const struct wr_claims *claims_of(struct wr_causes *causes, uint32_t thread)
{
	struct wr_claims *claims = wr_vec_at(&causes->claims, thread);

	if (wr_likely(claims->history))
		return claims;
	*claims = (struct wr_claims){ causes->history, thread,
				      &causes->history->threads.data[thread] };
	claim_for_peers(causes, claims);
	wr_claim_for_children(claims);
	wr_claim_for_reports(claims);
	wr_claim_for_retries(claims);
	return claims;
}

/** Each wait for a lock that another thread ended shows when that thread let go of the lock. */
static void gather_releases(struct wr_history *history)
{
	wr_vec_each(kept, &history->threads) {
		wr_vec_each(span, &kept->spans) {
			const struct wr_span_kind *kind = wr_history_kind(history, span->kind);

			if (!kind->waker_thread || kind->waker_inferred || kind->cut_short ||
			    !wr_is_asleep(kind->state) ||
			    !wr_history_waits_for_holder(history, kind))
				continue;

			struct wr_releases *releases = wr_vec_at(&history->releases, kind->lock);

			wr_vec_push(&releases->list,
				    (struct wr_release){ span->end, kind->waker_thread });
		}
	}
}

static int earlier_first(const void *left, const void *right)
{
	const struct wr_release *a = left, *b = right;

	return a->time != b->time ? wr_compare(a->time, b->time) : wr_compare(a->thread, b->thread);
}

/**
 * While anybody waits for a lock, each release of it shows. So whoever releases it next holds it
 * now, or is on the way to take it. NULL if nobody is seen to release it again.
 */
static const struct wr_release *next_release(struct wr_causes *causes, uint32_t lock, uint64_t time)
{
	if (!causes->has_releases)
		gather_releases(causes->history);
	causes->has_releases = true;

	struct wr_releases *releases = wr_vec_at(&causes->history->releases, lock);

	if (!releases->is_sorted)
		wr_vec_sort(&releases->list, earlier_first);
	releases->is_sorted = true;

	const size_t next = wr_vec_first(release, &releases->list, release->time > time);

	return next < releases->list.count ? &releases->list.data[next] : NULL;
}

struct wr_cause wr_cause_at(struct wr_causes *causes, uint32_t thread, size_t span, uint64_t time,
			    uint64_t acted)
{
	const struct wr_history *history = causes->history;
	const struct wr_kept_span *wait = &history->threads.data[thread].spans.data[span];
	const struct wr_span_kind *kind = wr_history_kind(history, wait->kind);
	const bool for_holder = wr_history_waits_for_holder(history, kind);
	const struct wr_release *release =
		for_holder ? next_release(causes, kind->lock, time) : NULL;

	if (release)
		return (struct wr_cause){ release->thread, release->time,
					  wr_min(release->time, wait->end), .holds_lock = true };

	const struct wr_claim *claim = wr_claim_on(claims_of(causes, thread), span);

	if (claim && (claim->peer || claim->acted <= acted))
		return (struct wr_cause){ claim->thread, claim->acted, wait->end, claim->peer,
					  .inferred = !claim->peer };
	return (struct wr_cause){ kind->cut_short ? 0 : kind->waker_thread, wait->end, wait->end,
				  .holds_lock = for_holder, .inferred = kind->waker_inferred };
}

bool wr_waits_for_peer(struct wr_causes *causes, uint32_t thread, size_t span)
{
	const struct wr_claim *claim = wr_claim_on(claims_of(causes, thread), span);

	return claim && claim->peer;
}

void wr_causes_free(struct wr_causes *causes)
{
	wr_vec_each(claims, &causes->claims) {
		wr_vec_free(&claims->list);
		wr_map_free(&claims->by_span);
	}
	wr_vec_free(&causes->claims);
}
