/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/spans.h"

#include "timeline/delivery.h"
#include "timeline/glimpses.h"
#include "timeline/snapshot.h"
#include "timeline/syscalls.h"
#include "timeline/wakers.h"

/** Give out the span from the cursor to `end`. Waits count even if they have no length. */
static void emit(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		 struct wr_span *span, uint64_t end)
{
	const struct wr_absence *absence = &thread->absence;

	span->start = thread->cursor;
	span->end = thread->cursor = wr_max(end, thread->cursor);
	wr_deliver_span(timeline, thread, span, span->chain ? absence->chain.cookie : 0,
			span->waker.chain ? absence->wakeup.cookie : 0);
}

/** A `running` or `unknown` span. */
static void emit_plain(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		       enum wr_state state, uint64_t end)
{
	if (end <= thread->cursor)
		return;

	struct wr_span span = {
		.thread = &thread->info,
		.state = state,
		.comm = thread->phase == WR_OFF_CPU ? thread->absence.comm : thread->info.comm,
		.cpu = state == WR_STATE_RUNNING ? thread->cpu : -1,
	};

	emit(timeline, thread, &span, end);
}

/** A wait that has ended, with a waker if any can be found. */
static void emit_wait(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		      struct wr_span *span, uint64_t end)
{
	if (timeline->sinks.wants & WR_WANT_WAKERS && wr_is_asleep(span->state) &&
	    span->ended_by != WR_ENDED_BY_END) {
		span->start = thread->cursor;
		span->end = end;
		wr_infer_waker(timeline, span);
	}
	emit(timeline, thread, span, end);
}

void wr_close_unknown(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		      uint64_t until)
{
	emit_plain(timeline, thread, WR_STATE_UNKNOWN, until);
}

void wr_close_run(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t until)
{
	// Where switch-outs go unrecorded, the thread may have waited between any two signs of it.
	const bool known = timeline->facts.has_switch_outs;

	wr_close_unknown(timeline, thread, known ? wr_min(thread->run_start, until) : until);
	emit_plain(timeline, thread, WR_STATE_RUNNING, until);
}

/** A wait whose length the kernel measured. That stands, and the spans on either side give way. */
static void emit_measured(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			  struct wr_span *span)
{
	const struct wr_absence *absence = &thread->absence;
	const uint64_t measured_start = absence->delay_time - absence->delay;
	const uint64_t start =
		absence->teller ? wr_min(measured_start, absence->start) : measured_start;
	const bool is_first = thread->cursor == timeline->facts.start && !thread->info.forked &&
			      thread->run_start == WR_NO_RUN;

	wr_close_run(timeline, thread, wr_min(absence->start, start));
	wr_close_unknown(timeline, thread, start);
	// Such a wait may have begun before the recording did.
	if (is_first)
		thread->cursor = start;
	span->ended_by =
		absence->delay_ends_at_switch_in ? WR_ENDED_BY_SWITCH_IN : WR_ENDED_BY_WAKEUP;
	emit_wait(timeline, thread, span, thread->cursor + absence->delay);
}

/**
 * A wait with a hole in it may have been several. The parts before and after the hole are lower
 * bounds, and the hole itself is unknown.
 */
static void emit_around_hole(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			     struct wr_span *span, uint64_t end, struct wr_hole hole)
{
	struct wr_span before = *span;
	const bool has_before = span->switched_out || span->follows || hole.start > thread->cursor;

	before.bound = WR_BOUND_AT_LEAST;
	before.ended_by = WR_ENDED_BY_END;
	before.waker = span->follows ? span->waker : (struct wr_waker){ 0 };
	if (has_before)
		emit(timeline, thread, &before, hole.start);
	wr_end_glimpse(timeline, thread);
	wr_cut_syscall(timeline, thread, hole.start, hole.end);
	wr_close_unknown(timeline, thread, hole.end);
	// Had it been running when the events resumed, its switch-out would have been seen.
	*span = (struct wr_span){
		.thread = span->thread,
		.state = WR_STATE_WAITING,
		.bound = WR_BOUND_AT_LEAST,
		.ended_by = span->ended_by,
		.comm = span->comm,
		.cpu = -1,
		.waker = span->follows ? (struct wr_waker){ 0 } : span->waker,
		.follows = has_before,
	};
	if (end > hole.end && span->ended_by != WR_ENDED_BY_NEXT_EVENT &&
	    end <= timeline->doubt_since)
		emit_wait(timeline, thread, span, end);
	wr_close_unknown(timeline, thread, end);
}

/** A wait from the cursor to `end`, with the bound that the evidence for its two ends allows. */
static void emit_timed(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		       struct wr_span *span, uint64_t end)
{
	const bool has_start =
		span->switched_out || span->follows || span->state == WR_STATE_RUNQUEUE;
	const bool is_open = span->ended_by == WR_ENDED_BY_END;
	const bool may_be_over =
		span->ended_by == WR_ENDED_BY_NEXT_EVENT || end > timeline->doubt_since;
	struct wr_hole hole;

	// Without switch-ins, an upper bound is all there is, with or without a hole.
	if ((timeline->facts.has_switch_ins || span->ended_by != WR_ENDED_BY_NEXT_EVENT) &&
	    wr_holes_within(&timeline->holes, thread->cursor, end, &hole)) {
		emit_around_hole(timeline, thread, span, end, hole);
	} else if (is_open) {
		span->bound = WR_BOUND_AT_LEAST;
		if (has_start || thread->cursor < timeline->doubt_since)
			emit(timeline, thread, span, wr_min(end, timeline->doubt_since));
	} else if (timeline->pauses && wr_holes_any(&timeline->holes, thread->cursor, end)) {
		// A bound that takes in a pause would tell only how long that was.
	} else if (has_start || !may_be_over) {
		span->bound = !has_start    ? WR_BOUND_AT_LEAST
			      : may_be_over ? WR_BOUND_AT_MOST
					    : WR_BOUND_EXACT;
		emit_wait(timeline, thread, span, end);
	}
	// A wait that may be longer at one end and shorter at the other is no bound at all.
	wr_close_unknown(timeline, thread, end);
}

/** A wait that timestamps must measure. `woken` is 0 if no wake-up was recorded. */
static void emit_unmeasured(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			    struct wr_span *span, uint64_t woken, uint64_t time,
			    enum wr_evidence evidence)
{
	static const enum wr_ending endings[] = {
		[WR_SAW_SWITCH_IN] = WR_ENDED_BY_SWITCH_IN,
		[WR_SAW_ACTIVITY] = WR_ENDED_BY_NEXT_EVENT,
		[WR_SAW_NOTHING] = WR_ENDED_BY_END,
	};
	const struct wr_absence *absence = &thread->absence;
	const bool ran = thread->run_start != WR_NO_RUN;
	// Wake-ups also hit threads that never left the CPU. Those turn up without a switch-in.
	const bool never_left =
		!absence->teller && evidence == WR_SAW_ACTIVITY && timeline->facts.has_switch_ins;

	wr_close_run(timeline, thread, absence->start);
	span->ended_by = woken ? WR_ENDED_BY_WAKEUP : endings[evidence];
	if (absence->state == WR_STATE_UNKNOWN || (!absence->teller && (ran || never_left)))
		wr_close_unknown(timeline, thread, woken ? woken : time);
	else
		emit_timed(timeline, thread, span, woken ? woken : time);
}

/**
 * A wake-up can overtake the switch-out of the sleep that it ends. It did end this one if no later
 * wake-up can have been missed. Otherwise it is only the best guess at the waker.
 */
static void take_early_wakeup(const struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			      enum wr_evidence evidence)
{
	struct wr_absence *absence = &thread->absence;
	const struct wr_wakeup *early = &thread->early_wakeup;

	if (!early->time || !absence->teller || absence->wakeup.from_waking)
		return;
	if (timeline->facts.system_wide && evidence != WR_SAW_NOTHING) {
		absence->wakeup = *early;
		absence->wakeup.time = absence->start;
	} else if (evidence == WR_SAW_SWITCH_IN && !absence->wakeup.waker.kind) {
		absence->wakeup.waker = early->waker;
		absence->wakeup.waker.inferred = true;
	}
}

/** The state that the events gave, made more exact by the kernel chain. */
static enum wr_state final_state(struct wr_timeline *timeline, const struct wr_absence *absence)
{
	const uint32_t chain = absence->chain.chain;

	// For sinks that take spans in any order, delivery does this later.
	if (absence->state == WR_STATE_BLOCKED && timeline->sinks.keep_order)
		return wr_blocked_state(timeline, chain);
	// Counters, and the switch notices of kernels before 4.17, do not tell preemption apart.
	if (absence->state == WR_STATE_WAITING && !absence->wakeup.time && !absence->delay_time &&
	    wr_clues_of(timeline, chain).preempted)
		return WR_STATE_PREEMPTED;
	return absence->state;
}

void wr_close_absence(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time,
		      int32_t cpu, enum wr_evidence evidence)
{
	const struct wr_absence *absence = &thread->absence;

	assert(thread->phase == WR_OFF_CPU);
	take_early_wakeup(timeline, thread, evidence);
	if (absence->has_glimpse)
		wr_review_glimpse(timeline, thread, evidence != WR_SAW_NOTHING);

	const uint64_t woken = absence->wakeup.time ? absence->wakeup.time : absence->delay_time;

	if (wr_unlikely(thread->snapshot))
		wr_snapshot_fill_absence(timeline, thread, woken ? woken : time);

	struct wr_span span = {
		.thread = &thread->info,
		.state = final_state(timeline, absence),
		.comm = absence->comm,
		.chain = absence->chain.chain,
		.cpu = absence->cpu,
		.waker = absence->wakeup.waker,
		.successor = absence->successor,
		.successor_comm = absence->successor_comm,
		.switched_out = absence->teller,
	};

	if (absence->has_delay)
		emit_measured(timeline, thread, &span);
	else
		emit_unmeasured(timeline, thread, &span, wr_min(woken, time), time, evidence);
	if (woken && evidence == WR_SAW_SWITCH_IN && time > thread->cursor) {
		span.state = WR_STATE_RUNQUEUE;
		span.ended_by = WR_ENDED_BY_SWITCH_IN;
		span.cpu = cpu;
		span.follows = absence->state != WR_STATE_UNKNOWN;
		span.switched_out = false;
		span.successor = NULL;
		emit_timed(timeline, thread, &span, time);
	}
	if (absence->has_glimpse)
		wr_end_glimpse(timeline, thread);
	// A syscall from the snapshot whose return will not be recorded must end here, or later
	// waits would seem to be within it.
	if (wr_unlikely(thread->syscall.presumed) && !timeline->contents->all_syscall_exits) {
		wr_cut_syscall(timeline, thread, thread->cursor, thread->cursor);
		thread->syscall.presumed = false;
	}
}
