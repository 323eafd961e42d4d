/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/delivery.h"

#include "linux/syscall_classes.h"
#include "timeline/wakers.h"

enum {
	/** A thread that waits again and again within one syscall must not fill the memory. */
	MOST_HELD = 4096,
	MOST_PUT_OFF = 16384,
};

/** A chain with its deferred user part, if that has come. */
static uint32_t complete(struct wr_timeline *timeline, const struct wr_tracked_thread *thread,
			 uint32_t chain, uint64_t cookie)
{
	if (wr_likely(!cookie) || cookie != thread->deferred.cookie)
		return chain;
	return wr_stacks_join(timeline->stacks, chain, thread->deferred.chain);
}

void wr_deliver_put_off(struct wr_timeline *timeline)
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
	if (wr_likely(span->state != WR_STATE_BLOCKED || timeline->sinks.keep_order)) {
		WR_TELL(timeline, span, span);
		return;
	}
	wr_vec_push(&timeline->put_off, *span);
	if (timeline->has_kernel_names || timeline->put_off.count == MOST_PUT_OFF)
		wr_deliver_put_off(timeline);
}

static inline void tell_syscall(struct wr_timeline *timeline, const struct wr_syscall *syscall)
{
	wr_vec_each(sink, &timeline->sinks.of_syscalls)
		sink->syscall(sink->arg, syscall);
}

static void tell_held(struct wr_timeline *timeline, const struct wr_tracked_thread *thread,
		      struct wr_held *held)
{
	struct wr_span *span = &held->span;

	switch (held->kind) {
	case WR_HELD_SPAN:
		span->chain = complete(timeline, thread, span->chain, held->cookie);
		if (held->waker_cookie && span->waker.thread)
			span->waker.chain = complete(timeline, wr_tracked(span->waker.thread),
						     span->waker.chain, held->waker_cookie);
		span->syscall = held->has_syscall ? &held->syscall : NULL;
		tell_span(timeline, span);
		break;
	case WR_HELD_SYSCALL:
		held->syscall.chain = complete(timeline, thread, held->syscall.chain, held->cookie);
		if (held->syscall.glimpsed)
			WR_TELL(timeline, glimpse, &held->syscall);
		else
			tell_syscall(timeline, &held->syscall);
		break;
	case WR_HELD_TICK:
		held->tick.chain = complete(timeline, thread, held->tick.chain, held->cookie);
		WR_TELL(timeline, tick, &held->tick);
		break;
	}
}

void wr_deliver_held(struct wr_timeline *timeline, struct wr_tracked_thread *thread)
{
	wr_vec_each(held, &thread->held)
		tell_held(timeline, thread, held);
	thread->held.count = 0;
	thread->holds_cookie = thread->holds_fault = false;
}

static struct wr_held *hold(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			    uint64_t cookie)
{
	if (thread->held.count >= MOST_HELD)
		wr_deliver_held(timeline, thread);

	struct wr_held *held = wr_vec_add(&thread->held);

	held->cookie = cookie;
	thread->holds_cookie |= cookie != 0;
	return held;
}

static bool may_be_in_unseen_syscall(const struct wr_timeline *timeline,
				     const struct wr_tracked_thread *thread)
{
	return thread->syscall.phase == WR_SYSCALL_UNSEEN && timeline->contents->all_syscall_exits;
}

/** Whether the return from the current syscall may tell more about a span. */
static bool waits_for_return(const struct wr_timeline *timeline,
			     const struct wr_tracked_thread *thread, const struct wr_span *span)
{
	if (!wr_is_asleep(span->state) || thread->absence.has_glimpse)
		return false;
	if (thread->syscall.phase == WR_SYSCALL_UNSEEN)
		return may_be_in_unseen_syscall(timeline, thread);
	return span->syscall && timeline->sinks.wants & WR_WANT_WAKERS &&
	       wr_waker_is_open(&span->waker);
}

/** Whether a span is in a page fault that will tell its address as it ends. */
static bool awaits_address(struct wr_timeline *timeline, const struct wr_span *span)
{
	return timeline->sinks.wants & WR_WANT_FAULTS && timeline->contents->major_faults &&
	       span->chain && span->state != WR_STATE_PREEMPTED &&
	       wr_clues_of(timeline, span->chain).fault.page == WR_PAGE_FILE_READ;
}

/** Give the spans that were held for a page fault its file, which is 0 if that is not known. */
static void end_fault(struct wr_tracked_thread *thread, uint32_t file)
{
	wr_vec_each(held, &thread->held) {
		if (held->awaits_address)
			held->span.faulted_file = file;
		held->awaits_address = false;
	}
	thread->holds_fault = false;
}

/** A wait takes its syscall's name, and a syscall without a chain takes its first wait's. */
static inline void tie_to_syscall(const struct wr_timeline *timeline,
				  struct wr_tracked_thread *thread, struct wr_span *span,
				  uint64_t cookie)
{
	const struct wr_syscall *syscall =
		wr_is_wait(span->state) ? wr_current_syscall(thread) : NULL;

	span->syscall = syscall;
	span->syscall_name = syscall ? syscall->resumes : 0;
	span->joined = syscall && syscall->classes & WR_SYSCALL_FUTEX
			       ? wr_joined_thread(timeline, syscall)
			       : NULL;
	if (syscall && syscall->glimpsed) {
		// It is as long as its spans, and so is no lower bound if one of those is an upper
		// one.
		thread->glimpse.end = span->end;
		if (span->bound == WR_BOUND_AT_MOST)
			thread->glimpse.bound = WR_BOUND_AT_MOST;
	} else if (syscall && !syscall->chain) {
		thread->syscall.latest.chain = span->chain;
		thread->syscall.cookie = cookie;
	}
}

void wr_deliver_span(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		     struct wr_span *span, uint64_t cookie, uint64_t waker_cookie)
{
	const bool in_fault = awaits_address(timeline, span);

	// The fault has ended without an event, or that was lost. The next is not about its page.
	if (wr_unlikely(thread->holds_fault) && !in_fault &&
	    (wr_is_asleep(span->state) || span->state == WR_STATE_UNKNOWN))
		end_fault(thread, 0);
	tie_to_syscall(timeline, thread, span, cookie);
	if (wr_likely(!thread->held.count && !in_fault && !cookie && !waker_cookie &&
		      !waits_for_return(timeline, thread, span))) {
		tell_span(timeline, span);
		return;
	}

	struct wr_held *held = hold(timeline, thread, cookie);

	held->kind = WR_HELD_SPAN;
	held->span = *span;
	held->waker_cookie = waker_cookie;
	held->has_syscall = span->syscall;
	if (span->syscall)
		held->syscall = *span->syscall;
	held->awaits_address = in_fault;
	thread->holds_fault |= in_fault;
	if (!thread->holds_cookie && !thread->holds_fault && !timeline->contents->syscalls)
		wr_deliver_held(timeline, thread);
}

void wr_deliver_fault(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		      uint64_t address)
{
	if (!thread->holds_fault)
		return;

	const char *path = wr_stacks_mapped_path(timeline->stacks, thread->info.pid, address);

	end_fault(thread, path ? wr_intern_text(&timeline->names, path) : 0);
	// Before a thread's first syscall event, its spans wait to learn which syscall they are in.
	if (!thread->holds_cookie && !may_be_in_unseen_syscall(timeline, thread))
		wr_deliver_held(timeline, thread);
}

/** Whether a span's chain is of a syscall that has no entry, but arguments from a glimpse. */
static bool was_glimpsed_in(struct wr_timeline *timeline, const struct wr_span *span,
			    const struct wr_syscall *syscall)
{
	return syscall->has_args &&
	       wr_clues_of(timeline, span->chain).syscall_name == syscall->resumes;
}

/**
 * Apply a syscall's return to the spans that were held for it. Its result is about its last sleep
 * only, and about the run-queue span after that.
 */
static void revise_held(struct wr_timeline *timeline, struct wr_tracked_thread *thread)
{
	const struct wr_syscall *syscall = &thread->syscall.latest;
	struct wr_span *queued = NULL;
	bool is_last = true;

	for (size_t i = thread->held.count; i-- && thread->held.data[i].kind != WR_HELD_SYSCALL;) {
		struct wr_held *held = &thread->held.data[i];
		struct wr_span *span = &held->span;

		if (held->kind != WR_HELD_SPAN || !wr_is_wait(span->state) ||
		    span->end <= syscall->start)
			continue;
		if (!held->has_syscall && thread->syscall.lacks_entry &&
		    (is_last || !span->switched_out || was_glimpsed_in(timeline, span, syscall))) {
			held->has_syscall = true;
			held->syscall = *syscall;
			span->syscall_name = syscall->resumes;
		}
		if (span->state == WR_STATE_RUNQUEUE && is_last)
			queued = span;
		if (!wr_is_asleep(span->state) || !is_last)
			continue;
		is_last = false;
		if (timeline->sinks.wants & WR_WANT_WAKERS)
			wr_revise_waker(timeline, span, syscall);
		if (queued)
			queued->waker = span->waker;
	}
}

void wr_deliver_syscall(struct wr_timeline *timeline, struct wr_tracked_thread *thread)
{
	if (wr_unlikely(thread->held.count)) {
		revise_held(timeline, thread);
		if (!thread->holds_cookie)
			wr_deliver_held(timeline, thread);
	}
	if (!timeline->sinks.want_syscalls)
		return;
	if (wr_likely(!thread->held.count && !thread->syscall.cookie)) {
		tell_syscall(timeline, &thread->syscall.latest);
		return;
	}

	struct wr_held *held = hold(timeline, thread, thread->syscall.cookie);

	held->kind = WR_HELD_SYSCALL;
	held->syscall = thread->syscall.latest;
}

void wr_deliver_glimpse(struct wr_timeline *timeline, struct wr_tracked_thread *thread)
{
	// Its wait may have turned out to be of unknown length.
	if (thread->glimpse.end <= thread->glimpse.start)
		return;
	if (!thread->held.count) {
		WR_TELL(timeline, glimpse, &thread->glimpse);
		return;
	}

	struct wr_held *held = hold(timeline, thread, thread->absence.chain.cookie);

	held->kind = WR_HELD_SYSCALL;
	held->syscall = thread->glimpse;
}

/** A sample without a call chain still has its instruction, which makes a chain of one frame. */
static struct wr_open_chain chain_of_tick(struct wr_timeline *timeline,
					  const struct wr_tracked_thread *thread,
					  const struct wr_event *event)
{
	uint64_t words[2];
	struct wr_open_chain chain = wr_chain_of(timeline, event, thread);

	if (!chain.chain && event->sample->ip)
		chain.chain =
			wr_chain_of_words(timeline, event, wr_words_of_instruction(event, words));
	return chain;
}

void wr_deliver_tick(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		     const struct wr_event *event)
{
	const struct wr_open_chain chain = chain_of_tick(timeline, thread, event);
	const struct wr_tick tick = { &thread->info, event->time, wr_max(event->weight, 1),
				      thread->info.comm, chain.chain };

	if (!chain.cookie) {
		WR_TELL(timeline, tick, &tick);
		return;
	}

	struct wr_held *held = hold(timeline, thread, chain.cookie);

	held->kind = WR_HELD_TICK;
	held->tick = tick;
}
