/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the evidence about a stay on the CPU, and the absence after it, into spans. */
#include "timeline/internal.h"

/** Give out the span from the cursor to `end`. Waits count even if they have no length. */
static void emit(struct wr_timeline *timeline, struct wr_life *life, struct wr_span *span,
		 uint64_t end)
{
	const struct wr_episode *episode = &life->episode;

	span->start = life->cursor;
	span->end = life->cursor = wr_max(end, life->cursor);
	wr_post_span(timeline, life, span, span->chain ? episode->chain.cookie : 0,
		     span->waker.chain ? episode->wakeup.cookie : 0);
}

static void emit_plain(struct wr_timeline *timeline, struct wr_life *life, enum wr_state state,
		       uint64_t end)
{
	if (end <= life->cursor)
		return;

	struct wr_span span = {
		.thread = &life->thread,
		.state = state,
		.comm = life->phase == WR_OFF_CPU ? life->episode.comm : life->thread.comm,
		.cpu = state == WR_STATE_RUNNING ? life->cpu : -1,
	};

	emit(timeline, life, &span, end);
}

void wr_close_unknown(struct wr_timeline *timeline, struct wr_life *life, uint64_t until)
{
	emit_plain(timeline, life, WR_STATE_UNKNOWN, until);
}

void wr_close_run(struct wr_timeline *timeline, struct wr_life *life, uint64_t until)
{
	const bool known = timeline->facts.has_switch_outs;

	wr_close_unknown(timeline, life, known ? wr_min(life->run_start, until) : until);
	emit_plain(timeline, life, WR_STATE_RUNNING, until);
}

static enum wr_state final_state(struct wr_timeline *timeline, const struct wr_episode *episode)
{
	const uint32_t chain = episode->chain.chain;

	// Else the outbox sees to it.
	if (episode->state == WR_STATE_BLOCKED && timeline->keeps_order)
		return wr_blocked_state(timeline, chain);
	// Counters, and the switch records of kernels before 4.17, do not tell preemption apart.
	if (episode->state == WR_STATE_WAITING && !episode->wakeup.time && !episode->delay_time &&
	    wr_timeline_clues(timeline, chain).preempted)
		return WR_STATE_PREEMPTED;
	return episode->state;
}

/** A wake-up that overtook the switch-out ended the wait, if no later one can have been missed. */
static void take_early_wakeup(const struct wr_timeline *timeline, struct wr_life *life,
			      enum wr_evidence evidence)
{
	struct wr_episode *episode = &life->episode;
	const struct wr_wakeup early = life->early_wakeup;

	if (!early.time || !episode->source || episode->wakeup.from_waking)
		return;
	if (timeline->facts.system_wide && evidence != WR_SAW_NOTHING) {
		episode->wakeup = early;
		episode->wakeup.time = episode->start;
	} else if (evidence == WR_SAW_SWITCH_IN && !episode->wakeup.waker.kind) {
		episode->wakeup.waker = early.waker;
		episode->wakeup.waker.inferred = true;
	}
}

static struct wr_span describe(struct wr_timeline *timeline, const struct wr_life *life)
{
	const struct wr_episode *episode = &life->episode;

	return (struct wr_span){
		.thread = &life->thread,
		.state = final_state(timeline, episode),
		.comm = episode->comm,
		.chain = episode->chain.chain,
		.cpu = episode->cpu,
		.waker = episode->wakeup.waker,
		.successor = episode->successor,
		.successor_comm = episode->successor_comm,
		.switched_out = episode->source,
	};
}

static void emit_wait(struct wr_timeline *timeline, struct wr_life *life, struct wr_span *span,
		      uint64_t end)
{
	if (timeline->wants & WR_WANT_WAKERS && wr_is_asleep(span->state) &&
	    span->ended_by != WR_ENDED_BY_END) {
		span->start = life->cursor;
		span->end = end;
		wr_infer_waker(timeline, life, span);
	}
	emit(timeline, life, span, end);
}

/** The measured length stands to the nanosecond, and the spans on either side give way. */
static void emit_measured(struct wr_timeline *timeline, struct wr_life *life, struct wr_span *span)
{
	const struct wr_episode *episode = &life->episode;
	const uint64_t measured_start = episode->delay_time - episode->delay;
	const uint64_t start =
		episode->source ? wr_min(measured_start, episode->start) : measured_start;
	const bool is_first = life->cursor == timeline->facts.start && !life->thread.forked &&
			      life->run_start == UINT64_MAX;

	wr_close_run(timeline, life, wr_min(episode->start, start));
	wr_close_unknown(timeline, life, start);
	if (is_first)
		life->cursor = start;
	span->ended_by =
		episode->delay_ends_at_switch_in ? WR_ENDED_BY_SWITCH_IN : WR_ENDED_BY_WAKEUP;
	emit_wait(timeline, life, span, life->cursor + episode->delay);
}

/** What a wait comes to when `gap` falls within it: it may have been several. */
static void emit_around_gap(struct wr_timeline *timeline, struct wr_life *life,
			    struct wr_span *span, uint64_t end, struct wr_gap gap)
{
	struct wr_span before = *span;
	const bool has_before = span->switched_out || span->follows || gap.start > life->cursor;

	before.bound = WR_BOUND_AT_LEAST;
	before.ended_by = WR_ENDED_BY_END;
	before.waker = span->follows ? span->waker : (struct wr_waker){ 0 };
	if (has_before)
		emit(timeline, life, &before, gap.start);
	wr_calls_cut(timeline, life, gap.start, gap.end);
	wr_close_unknown(timeline, life, gap.end);
	// Had it been running when the records resumed, its switch-out would have been seen.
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
	if (end > gap.end && span->ended_by != WR_ENDED_BY_NEXT_EVENT &&
	    end <= timeline->doubt_since)
		emit_wait(timeline, life, span, end);
	wr_close_unknown(timeline, life, end);
}

/** Give out a wait from the cursor to `end`, with the bound that its two ends allow. */
static void emit_timed(struct wr_timeline *timeline, struct wr_life *life, struct wr_span *span,
		       uint64_t end)
{
	const bool has_start =
		span->switched_out || span->follows || span->state == WR_STATE_RUNQUEUE;
	const bool is_open = span->ended_by == WR_ENDED_BY_END;
	const bool may_be_over =
		span->ended_by == WR_ENDED_BY_NEXT_EVENT || end > timeline->doubt_since;
	struct wr_gap gap;

	// Without switch-ins, an upper bound is all there is with or without a gap.
	if ((timeline->facts.has_switch_ins || span->ended_by != WR_ENDED_BY_NEXT_EVENT) &&
	    wr_gaps_within(timeline, life->cursor, end, &gap)) {
		emit_around_gap(timeline, life, span, end, gap);
	} else if (is_open) {
		span->bound = WR_BOUND_AT_LEAST;
		if (has_start || life->cursor < timeline->doubt_since)
			emit(timeline, life, span, wr_min(end, timeline->doubt_since));
	} else if (has_start || !may_be_over) {
		span->bound = !has_start    ? WR_BOUND_AT_LEAST
			      : may_be_over ? WR_BOUND_AT_MOST
					    : WR_BOUND_EXACT;
		emit_wait(timeline, life, span, end);
	}
	wr_close_unknown(timeline, life, end);
}

static void emit_unmeasured(struct wr_timeline *timeline, struct wr_life *life,
			    struct wr_span *span, uint64_t woken, uint64_t time,
			    enum wr_evidence evidence)
{
	static const enum wr_ending endings[] = {
		[WR_SAW_SWITCH_IN] = WR_ENDED_BY_SWITCH_IN,
		[WR_SAW_ACTIVITY] = WR_ENDED_BY_NEXT_EVENT,
		[WR_SAW_NOTHING] = WR_ENDED_BY_END,
	};
	const struct wr_episode *episode = &life->episode;
	const bool ran = life->run_start != UINT64_MAX;
	// Wake-ups also hit tasks that never left the CPU. Those turn up without a switch-in.
	const bool never_left =
		!episode->source && evidence == WR_SAW_ACTIVITY && timeline->facts.has_switch_ins;

	wr_close_run(timeline, life, episode->start);
	span->ended_by = woken ? WR_ENDED_BY_WAKEUP : endings[evidence];
	if (episode->state == WR_STATE_UNKNOWN || (!episode->source && (ran || never_left)))
		wr_close_unknown(timeline, life, woken ? woken : time);
	else
		emit_timed(timeline, life, span, woken ? woken : time);
}

void wr_close_episode(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
		      int32_t cpu, enum wr_evidence evidence)
{
	const struct wr_episode *episode = &life->episode;

	take_early_wakeup(timeline, life, evidence);

	const uint64_t woken = episode->wakeup.time ? episode->wakeup.time : episode->delay_time;

	if (wr_unlikely(life->listed))
		wr_listed_take_wait(timeline, life, woken ? woken : time);

	struct wr_span span = describe(timeline, life);

	if (episode->has_delay)
		emit_measured(timeline, life, &span);
	else
		emit_unmeasured(timeline, life, &span, wr_min(woken, time), time, evidence);
	if (woken && evidence == WR_SAW_SWITCH_IN && time > life->cursor) {
		span.state = WR_STATE_RUNQUEUE;
		span.ended_by = WR_ENDED_BY_SWITCH_IN;
		span.cpu = cpu;
		span.follows = episode->state != WR_STATE_UNKNOWN;
		span.switched_out = false;
		span.successor = NULL;
		emit_timed(timeline, life, &span, time);
	}
	// Its return will not be recorded, and it must not be taken for the call of later waits.
	if (wr_unlikely(life->call_presumed) && !timeline->contents->all_syscall_exits) {
		wr_calls_cut(timeline, life, life->cursor, life->cursor);
		life->call_presumed = false;
	}
}
