/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Lengths that the kernel measured: which wait each belongs to, and which are copies.
 *
 * The scheduler's clock is read a moment before each event is stamped, so `time - length` is near
 * the switch-out but not on it.
 */
#include "linux/task_state.h"
#include "timeline/internal.h"

/** Far more than the two clocks ever differ by; an emulator gets to 4 ms. */
#define WIDEST_SKEW (10 * WR_MS)
/** Where records are known to go missing without notice, a mismatch is likelier than skew. */
#define WIDEST_SKEW_IF_LOSSY WR_MS
#define NARROWEST_SKEW (20 * WR_US)

/** With `perf record -k` the events' clock is steered, and the scheduler's is not. */
static uint64_t drift(uint64_t length)
{
	return length / 2000;
}

static uint64_t usual_skew(const struct wr_timeline *timeline, uint64_t length)
{
	return wr_max(NARROWEST_SKEW, 10 * timeline->skew) + drift(length);
}

static bool is_repeat(const struct wr_timeline *timeline, const struct wr_life *life, uint64_t time,
		      uint64_t length)
{
	const __typeof__(life->measured) *last = &life->measured;
	const bool same = length == last->length;
	const uint64_t allowed = !same && last->ran_since ? drift(length) : 0;

	if (!last->time)
		return false;
	// A thread cannot be in two waits at once.
	if (wr_minus(time, length) + allowed < last->time)
		return true;
	// The wait was shorter than the time between its copies. Only per-task recordings get any.
	return same && !last->ran_since && !timeline->facts.system_wide &&
	       time - last->last_copy <= WR_LONGEST_COPYING;
}

static bool can_be_in(enum wr_state switched_out_in, enum wr_state state)
{
	if (switched_out_in == WR_STATE_WAITING || switched_out_in == state)
		return true;
	if (state == WR_STATE_WAITING)
		return wr_is_asleep(switched_out_in);
	return state != WR_STATE_SLEEP &&
	       (switched_out_in == WR_STATE_BLOCKED || switched_out_in == WR_STATE_IDLE);
}

enum match {
	MATCHES,
	/** It is this episode's, but its clock started late. */
	TOO_SHORT,
	/** This episode ended unseen, and the switch-out of the measured wait is missing. */
	LATER_WAIT,
};

static enum match match(struct wr_timeline *timeline, const struct wr_episode *episode,
			uint64_t time, enum wr_state state, uint64_t length)
{
	const struct wr_contents *contents = timeline->contents;
	const uint64_t start = wr_minus(time, length), late = wr_minus(start, episode->start);
	const uint64_t usual = usual_skew(timeline, length);
	struct wr_gap gap;

	if (episode->delay_time || episode->state == WR_STATE_UNKNOWN)
		return LATER_WAIT;
	if (!episode->source)
		return MATCHES;
	// A start before the switch-out can only be skew, and so tells how much there is.
	if (start < episode->start)
		timeline->skew = (7 * timeline->skew + wr_min(episode->start - start, WR_MS)) / 8;

	const bool fits = can_be_in(episode->state, state);
	const bool has_gap = wr_gaps_within(timeline, episode->start, time, &gap);

	// Either may hide a later switch-out. With both, that is likelier than any skew.
	if (!fits || has_gap)
		return late > (fits || !has_gap ? usual : 0) ? LATER_WAIT : MATCHES;
	// Since 6.12 a sleeper can stay queued for a while, and its sleep clock starts after that.
	if (contents->kernel >= WR_KERNEL(6, 12, 0) && !contents->switches_sampled) {
		if (episode->wakeup.from_waking)
			return length + drift(length) < episode->wakeup.time - episode->start
				       ? TOO_SHORT
				       : MATCHES;
		return late > usual ? TOO_SHORT : MATCHES;
	}

	const bool lossy = timeline->facts.repeats_removed || contents->delays_filtered ||
			   !timeline->facts.has_switch_outs;

	return late > usual + (lossy ? WIDEST_SKEW_IF_LOSSY : WIDEST_SKEW) ? LATER_WAIT : MATCHES;
}

/** The wake-up that is in the old episode may be the new wait's. */
static void start_later_wait(struct wr_timeline *timeline, struct wr_life *life, uint64_t start)
{
	struct wr_episode *episode = &life->episode;
	const bool moves = !episode->delay_time && episode->wakeup.time > start;
	const struct wr_wakeup wakeup = episode->wakeup;

	if (moves)
		episode->wakeup = (struct wr_wakeup){ 0 };
	wr_close_episode(timeline, life, wr_max(start, episode->start), -1, WR_SAW_ACTIVITY);
	life->phase = WR_UNSEEN;
	wr_open_episode(life, WR_STATE_WAITING);
	if (moves)
		episode->wakeup = wakeup;
}

static void learn_state(struct wr_episode *episode, enum wr_state state)
{
	if (state == WR_STATE_IOWAIT
		    ? episode->state != WR_STATE_IDLE
		    : !can_be_in(episode->state, state) || episode->state == WR_STATE_WAITING)
		episode->state = state;
}

struct wr_episode *wr_saw_delay(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
				enum wr_state state, uint64_t length)
{
	struct wr_episode *episode = &life->episode;
	const uint32_t state_bit = 1U << state;
	// An I/O wait is told twice: as such, and as a blocked one.
	const bool told_otherwise = life->measured.time && length == life->measured.length &&
				    !(life->measured.states & state_bit) &&
				    !life->measured.ran_since && state != WR_STATE_SLEEP &&
				    !(life->measured.states & 1U << WR_STATE_SLEEP);

	if (told_otherwise || is_repeat(timeline, life, time, length)) {
		timeline->facts.repeats_removed += !told_otherwise;
		life->measured.states |= state_bit;
		life->measured.last_copy = time;
		if (told_otherwise && state == WR_STATE_IOWAIT && life->phase == WR_OFF_CPU)
			learn_state(episode, state);
		return NULL;
	}
	life->measured = (__typeof__(life->measured)){ length, time, time, state_bit };
	wr_mind_gaps(timeline, life, time);
	if (life->phase != WR_OFF_CPU)
		wr_open_episode(life, WR_STATE_WAITING);

	const enum match result = match(timeline, episode, time, state, length);

	if (result == LATER_WAIT)
		start_later_wait(timeline, life, wr_minus(time, length));
	learn_state(episode, state);
	episode->delay_time = time;
	episode->delay = length;
	// A wait cannot start before the thread's last one ended, or before the machine did.
	const bool has_past = life->cursor > timeline->facts.start || life->thread.forked ||
			      life->run_start != UINT64_MAX;
	const uint64_t room =
		has_past ? wr_minus(time, life->cursor) + WIDEST_SKEW + drift(length) : time;

	episode->has_delay = result != TOO_SHORT && length <= wr_min(room, time);
	return episode;
}
