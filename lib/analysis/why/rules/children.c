/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A parent that waits for any child is woken by each child's end, but only one of those lets it go
 * on. Going backwards, that child claims the parent's earlier waits for children, as far back as it
 * had been working on its own:
 *
 *     make    |- wait -|- wait -|- wait -|------ wait ------|
 *     quick   |--------|--------|--------|                        innocent
 *     slow    |---------------------------------------------|     the cause of all four waits
 *
 * The same goes for threads that are joined one after another at one place, and for threads that
 * each report there that they are done, as they do to a latch.
 */
#include "analysis/why/rules/claims.h"

/** After it has woken its parent, a thread that is ending runs for no longer than this. */
#define LONGEST_FAREWELL (2 * WR_MS)

enum {
	MOST_FAREWELL_SPANS = 8,
	/** A thread with so many sleeps in a row at one place only keeps time. */
	LEAST_TICKS = 3,
	/** A damaged recording could send the way back round in circles at one moment. */
	MOST_HOPS_AT_ONCE = 64,
};

/** Whether a thread does nothing more after `time` than to end. */
static bool is_ending(const struct wr_history *history, uint32_t thread, uint64_t time)
{
	const struct wr_thread_history *kept = &history->threads.data[thread];
	uint64_t ran = 0;

	if (!wr_history_thread(history, thread)->exited)
		return false;
	for (size_t span = kept->spans.count, seen = 0; span-- && kept->spans.data[span].end > time;
	     seen++) {
		const uint64_t length = kept->spans.data[span].end -
					wr_max(wr_thread_history_start_of(kept, span), time);

		ran += wr_is_runnable(wr_history_kind_of(history, kept, span)->state) ? 0 : length;
		if (seen == MOST_FAREWELL_SPANS || ran > LONGEST_FAREWELL)
			return false;
	}
	return true;
}

/** The child whose end ended a wait, or NULL if that is not how the wait ended. */
static const struct wr_thread *ended_child(const struct wr_claims *claims, size_t span)
{
	const struct wr_history *history = claims->history;
	const struct wr_span_kind *kind = wr_history_kind_of(history, claims->kept, span);

	if (!kind->waker_thread || !wr_is_asleep(kind->state))
		return NULL;

	const struct wr_thread *waker = wr_history_thread(history, kind->waker_thread);

	if (wr_likely(!waker->exited) || wr_history_waits_for_holder(history, kind))
		return NULL;

	const uint32_t process = wr_history_thread(history, claims->thread)->process;
	// A process ends with its last thread, which need not be the one that was forked.
	const struct wr_thread *parent = waker->parent;

	for (int hops = 0; parent && parent->process == waker->process &&
			   parent->process != process && hops < MOST_HOPS_AT_ONCE;
	     hops++)
		parent = parent->parent;
	return parent && parent->process == process &&
			       is_ending(history, waker->id, claims->kept->spans.data[span].end)
		       ? waker
		       : NULL;
}

/** A point on the way back from a child's end, along whatever led to it. */
struct trail {
	uint32_t thread;
	uint64_t time;
};

/**
 * Follow the trail back to `time`. False if it comes to the parent first, by the fork or by a
 * wake-up: until then it was the child that waited for the parent.
 */
static bool reaches(const struct wr_claims *claims, struct trail *trail, uint64_t time)
{
	const struct wr_history *history = claims->history;

	for (int hops = 0; trail->time >= time;) {
		const struct wr_thread_history *kept = &history->threads.data[trail->thread];
		const struct wr_thread *thread = wr_history_thread(history, trail->thread);

		if (trail->thread == claims->thread || hops++ > MOST_HOPS_AT_ONCE)
			return false;
		if (!kept->spans.count || trail->time <= kept->start) {
			if (!thread->forked || !thread->parent)
				return true;
			trail->thread = thread->parent->id;
			continue;
		}

		const size_t span = wr_min(wr_thread_history_span_at(kept, trail->time - 1),
					   kept->spans.count - 1);
		const struct wr_span_kind *kind = wr_history_kind_of(history, kept, span);

		// The waker itself may seem to be asleep at that moment, by the clocks' skew.
		if (wr_is_asleep(kind->state) && kind->waker_thread &&
		    kept->spans.data[span].end <= trail->time &&
		    history->threads.data[kind->waker_thread].spans.count) {
			trail->thread = kind->waker_thread;
		} else {
			trail->time = wr_thread_history_start_of(kept, span);
			hops = 0;
		}
	}
	return true;
}

/**
 * Whether a child only sleeps and looks again, and has ended at its first look after `time`. It may
 * well have been told to stop then, by a flag that no event shows.
 */
static bool is_ticker(const struct wr_history *history, uint32_t thread, uint64_t time)
{
	const struct wr_thread_history *kept = &history->threads.data[thread];
	const struct wr_kept_span *tick = NULL;
	size_t ticks = 0;

	for (size_t span = kept->spans.count; span-- && ticks < LEAST_TICKS;) {
		const struct wr_kept_span *sleep = &kept->spans.data[span];
		const struct wr_span_kind *kind = wr_history_kind(history, sleep->kind);

		if (kind->state != WR_STATE_SLEEP && kind->state != WR_STATE_WAITING)
			continue;
		if (kind->waker_thread || wr_history_waits_for_holder(history, kind) ||
		    (tick && sleep->chain != tick->chain) ||
		    wr_thread_history_start_of(kept, span) > time + (tick ? 0 : LONGEST_FAREWELL))
			return false;
		tick = sleep;
		ticks++;
	}
	return ticks == LEAST_TICKS;
}

/** Whether a thread that has woken another at `time` then has nothing to do until `until`. */
static bool rests(const struct wr_history *history, uint32_t thread, uint64_t time, uint64_t until)
{
	const struct wr_thread_history *kept = &history->threads.data[thread];
	uint64_t worked = 0;

	for (size_t span = wr_thread_history_span_at(kept, time), seen = 0;
	     span < kept->spans.count && seen < MOST_FAREWELL_SPANS && worked <= LONGEST_FAREWELL;
	     span++, seen++) {
		const struct wr_span_kind *kind = wr_history_kind_of(history, kept, span);
		const uint64_t end = kept->spans.data[span].end;

		if (end >= until)
			return kind->state == WR_STATE_SLEEP && kind->waker_kind != WR_WAKER_TIMER;
		if (!wr_is_runnable(kind->state))
			worked += end - wr_max(wr_thread_history_start_of(kept, span), time);
	}
	return is_ending(history, thread, time);
}

/** The child that claims the waits before the one that it ended. */
struct claimant {
	const struct wr_thread *child;
	const struct wr_kept_span *wait;
	struct trail trail;
};

static bool can_claim(const struct wr_claims *claims, struct claimant *claimant,
		      const struct wr_kept_span *wait)
{
	struct wr_history *history = claims->history;
	const bool is_thread =
		claimant->child->process == wr_history_thread(history, claims->thread)->process;

	if (!reaches(claims, &claimant->trail, wait->end) ||
	    is_ticker(history, claimant->child->id, wait->end))
		return false;
	// A join is for one thread, so only a loop of joins waits for all of them.
	return !is_thread ||
	       (wait->chain && wr_history_place(history, wait->chain) ==
				       wr_history_place(history, claimant->wait->chain));
}

void wr_claim_for_children(struct wr_claims *claims)
{
	const struct wr_thread_history *kept = claims->kept;
	struct claimant claimant = { 0 };

	for (size_t span = kept->spans.count; span--;) {
		const struct wr_kept_span *wait = &kept->spans.data[span];
		const struct wr_thread *child = ended_child(claims, span);

		if (!child)
			continue;
		if (claimant.child && can_claim(claims, &claimant, wait))
			wr_claims_add(claims, (struct wr_claim){ span, claimant.child->id,
								 claimant.wait->end });
		else
			claimant = (struct claimant){ child, wait, { child->id, wait->end } };
	}
}

void wr_claim_for_reports(struct wr_claims *claims)
{
	const struct wr_history *history = claims->history;
	const struct wr_thread_history *kept = claims->kept;
	const uint32_t process = wr_history_thread(history, claims->thread)->process;
	struct claimant claimant = { 0 };

	for (size_t span = kept->spans.count; span--;) {
		const struct wr_kept_span *wait = &kept->spans.data[span];
		const struct wr_span_kind *kind = wr_history_kind(history, wait->kind);

		if (!kind->waker_thread || !wait->chain ||
		    wr_history_waits_for_holder(history, kind))
			continue;

		const struct wr_thread *waker = wr_history_thread(history, kind->waker_thread);

		// Clients that come and go are not the waiter's own, and it does not wait for all.
		if (!waker->parent || waker->parent->process != process)
			claimant.child = NULL;
		else if (claimant.child && claimant.child != waker &&
			 wait->chain == claimant.wait->chain &&
			 rests(history, waker->id, wait->end, claimant.wait->end) &&
			 wr_history_place(claims->history, wait->chain) &&
			 can_claim(claims, &claimant, wait))
			wr_claims_add(claims, (struct wr_claim){ span, claimant.child->id,
								 claimant.wait->end });
		else
			claimant = (struct claimant){ waker, wait, { waker->id, wait->end } };
	}
}
