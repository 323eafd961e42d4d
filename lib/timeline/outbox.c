/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Results on their way to the sinks. Most go at once. A few are completed by what their thread
 * does next, and are held until then, with all that follows them:
 *
 * - a deferred user chain comes when the thread returns to user mode;
 * - a syscall's result tells which child or timeout ended a wait;
 * - a return names the syscall that a thread was in when the recording began.
 */
#include "timeline/internal.h"

/** A thread that waits again and again within one syscall must not fill the memory. */
enum {
	MOST_HELD = 4096,
	MOST_PUT_OFF = 16384,
};

static uint32_t complete(struct wr_timeline *timeline, const struct wr_life *life, uint32_t chain,
			 uint64_t cookie)
{
	if (wr_likely(!cookie) || cookie != life->deferred.cookie)
		return chain;
	return wr_stacks_join(timeline->stacks, chain, life->deferred.chain);
}

void wr_post_put_off(struct wr_timeline *timeline)
{
	wr_vec_each(span, &timeline->put_off) {
		span->state = wr_blocked_state(timeline, span->chain);
		span->syscall = NULL;
		WR_TELL(timeline, span, span);
	}
	timeline->put_off.count = 0;
	timeline->has_kernel_names = true;
}

static inline void tell_span(struct wr_timeline *timeline, const struct wr_span *span)
{
	if (wr_likely(span->state != WR_STATE_BLOCKED || timeline->keeps_order)) {
		WR_TELL(timeline, span, span);
		return;
	}
	wr_vec_push(&timeline->put_off, *span);
	if (timeline->has_kernel_names || timeline->put_off.count == MOST_PUT_OFF)
		wr_post_put_off(timeline);
}

static void deliver(struct wr_timeline *timeline, const struct wr_life *life, struct wr_held *held)
{
	struct wr_span *span = &held->span;

	switch (held->kind) {
	case WR_HELD_SPAN:
		span->chain = complete(timeline, life, span->chain, held->cookie);
		if (held->waker_cookie && span->waker.thread)
			span->waker.chain = complete(timeline, wr_life_of(span->waker.thread),
						     span->waker.chain, held->waker_cookie);
		span->syscall = held->has_call ? &held->syscall : NULL;
		tell_span(timeline, span);
		break;
	case WR_HELD_CALL:
		held->syscall.chain = complete(timeline, life, held->syscall.chain, held->cookie);
		WR_TELL(timeline, syscall, &held->syscall);
		break;
	case WR_HELD_TICK:
		held->tick.chain = complete(timeline, life, held->tick.chain, held->cookie);
		WR_TELL(timeline, tick, &held->tick);
		break;
	}
}

void wr_post_flush(struct wr_timeline *timeline, struct wr_life *life)
{
	wr_vec_each(held, &life->held)
		deliver(timeline, life, held);
	life->held.count = 0;
	life->holds_cookie = false;
}

static struct wr_held *hold(struct wr_timeline *timeline, struct wr_life *life, uint64_t cookie)
{
	if (life->held.count >= MOST_HELD)
		wr_post_flush(timeline, life);

	struct wr_held *held = wr_vec_add(&life->held);

	held->cookie = cookie;
	life->holds_cookie |= cookie != 0;
	return held;
}

static bool waits_for_return(const struct wr_timeline *timeline, const struct wr_life *life,
			     const struct wr_span *span)
{
	if (!wr_is_asleep(span->state))
		return false;
	if (life->call_phase == WR_CALL_UNSEEN)
		return timeline->contents->all_syscall_exits;
	return span->syscall && timeline->wants & WR_WANT_WAKERS && wr_waker_is_open(&span->waker);
}

void wr_post_span(struct wr_timeline *timeline, struct wr_life *life, struct wr_span *span,
		  uint64_t cookie, uint64_t waker_cookie)
{
	span->syscall = wr_is_wait(span->state) ? wr_timeline_syscall(&life->thread) : NULL;
	span->syscall_name = span->syscall ? span->syscall->resumes : 0;
	if (span->syscall && !life->syscall.chain) {
		life->syscall.chain = span->chain;
		life->call_cookie = cookie;
	}
	if (wr_likely(!life->held.count && !cookie && !waker_cookie &&
		      !waits_for_return(timeline, life, span))) {
		tell_span(timeline, span);
		return;
	}

	struct wr_held *held = hold(timeline, life, cookie);

	held->kind = WR_HELD_SPAN;
	held->span = *span;
	held->waker_cookie = waker_cookie;
	held->has_call = span->syscall;
	if (span->syscall)
		held->syscall = *span->syscall;
	if (!life->holds_cookie && !timeline->contents->syscalls)
		wr_post_flush(timeline, life);
}

/** The result is about the call's last sleep, and the run-queue span after that. */
static void revise(struct wr_timeline *timeline, struct wr_life *life)
{
	const struct wr_syscall *syscall = &life->syscall;
	struct wr_span *queued = NULL;
	bool is_last = true;

	for (size_t i = life->held.count; i-- && life->held.data[i].kind != WR_HELD_CALL;) {
		struct wr_held *held = &life->held.data[i];
		struct wr_span *span = &held->span;

		if (held->kind != WR_HELD_SPAN || !wr_is_wait(span->state) ||
		    span->end <= syscall->start)
			continue;
		if (!held->has_call && !syscall->has_args && (is_last || !span->switched_out)) {
			held->has_call = true;
			held->syscall = *syscall;
			span->syscall_name = syscall->resumes;
		}
		if (span->state == WR_STATE_RUNQUEUE && is_last)
			queued = span;
		if (!wr_is_asleep(span->state) || !is_last)
			continue;
		is_last = false;
		if (timeline->wants & WR_WANT_WAKERS)
			wr_revise_waker(timeline, span, syscall);
		if (queued)
			queued->waker = span->waker;
	}
}

void wr_post_call(struct wr_timeline *timeline, struct wr_life *life)
{
	if (wr_unlikely(life->held.count)) {
		revise(timeline, life);
		if (!life->holds_cookie)
			wr_post_flush(timeline, life);
	}
	if (!timeline->wants_calls)
		return;
	if (wr_likely(!life->held.count && !life->call_cookie)) {
		WR_TELL(timeline, syscall, &life->syscall);
		return;
	}

	struct wr_held *held = hold(timeline, life, life->call_cookie);

	held->kind = WR_HELD_CALL;
	held->syscall = life->syscall;
}

void wr_post_tick(struct wr_timeline *timeline, struct wr_life *life, const struct wr_event *event,
		  struct wr_chain_ref chain)
{
	const struct wr_tick tick = { &life->thread, event->time, wr_max(event->weight, 1),
				      life->thread.comm, chain.chain };

	if (!chain.cookie) {
		WR_TELL(timeline, tick, &tick);
		return;
	}

	struct wr_held *held = hold(timeline, life, chain.cookie);

	held->kind = WR_HELD_TICK;
	held->tick = tick;
}

void wr_post_deferred(struct wr_timeline *timeline, struct wr_life *life, struct wr_chain_ref user)
{
	life->deferred = user;
	wr_post_flush(timeline, life);
}
