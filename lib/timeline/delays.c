/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/delays.h"

#include "linux/task_state.h"
#include "timeline/pairing.h"
#include "timeline/spans.h"

/** Far more than the two clocks ever differ by; an emulator gets to 4 ms. */
#define WIDEST_SKEW (10 * WR_MS)
/** Where events are known to go missing without notice, a mismatch is likelier than skew. */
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

static bool is_repeat(const struct wr_timeline *timeline, const struct wr_tracked_thread *thread,
		      uint64_t time, uint64_t length)
{
	const struct wr_last_delay *last = &thread->last_delay;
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

/** Whether a wait that a delay calls `state` can have begun with a switch-out in that other one. */
static bool can_be_in(enum wr_state switched_out_in, enum wr_state state)
{
	if (switched_out_in == WR_STATE_WAITING || switched_out_in == state)
		return true;
	if (state == WR_STATE_WAITING)
		return wr_is_asleep(switched_out_in);
	return state != WR_STATE_SLEEP &&
	       (switched_out_in == WR_STATE_BLOCKED || switched_out_in == WR_STATE_IDLE);
}

/** What a delay has to do with the absence that its thread is in. */
enum match {
	MATCHES,
	/** It is this absence's, but its clock started late. */
	TOO_SHORT,
	/** This absence ended unseen, and the switch-out of the measured wait is missing. */
	LATER_WAIT,
};

static enum match match(struct wr_timeline *timeline, const struct wr_absence *absence,
			uint64_t time, enum wr_state state, uint64_t length)
{
	const struct wr_contents *contents = timeline->contents;
	const uint64_t start = wr_minus(time, length), late = wr_minus(start, absence->start);
	const uint64_t usual = usual_skew(timeline, length);

	if (absence->delay_time || absence->state == WR_STATE_UNKNOWN)
		return LATER_WAIT;
	if (!absence->teller)
		return MATCHES;
	// A start before the switch-out can only be skew, and so tells how much there is.
	if (start < absence->start)
		timeline->skew = (7 * timeline->skew + wr_min(absence->start - start, WR_MS)) / 8;

	const bool fits = can_be_in(absence->state, state);
	const bool has_hole = wr_holes_any(&timeline->holes, absence->start, time);

	// A misfit or a hole may each hide a later switch-out. With both, that is likelier than
	// skew.
	if (!fits || has_hole)
		return late > (fits || !has_hole ? usual : 0) ? LATER_WAIT : MATCHES;
	// Since 6.12 a sleeper can stay queued for a while, and its sleep clock starts after that.
	if (contents->kernel >= WR_KERNEL(6, 12, 0) && !contents->switches_sampled) {
		if (absence->wakeup.from_waking)
			return length + drift(length) < absence->wakeup.time - absence->start
				       ? TOO_SHORT
				       : MATCHES;
		return late > usual ? TOO_SHORT : MATCHES;
	}

	const bool lossy = timeline->facts.repeats_removed || contents->delays_filtered ||
			   !timeline->facts.has_switch_outs;

	return late > usual + (lossy ? WIDEST_SKEW_IF_LOSSY : WIDEST_SKEW) ? LATER_WAIT : MATCHES;
}

/** End the absence, and open another at `start`. A wake-up after that time moves along. */
static void start_later_wait(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			     uint64_t start)
{
	struct wr_absence *absence = &thread->absence;
	const bool moves = !absence->delay_time && absence->wakeup.time > start;
	const struct wr_wakeup wakeup = absence->wakeup;

	if (moves)
		absence->wakeup = (struct wr_wakeup){ 0 };
	wr_close_absence(timeline, thread, wr_max(start, absence->start), -1, WR_SAW_ACTIVITY);
	wr_take_step(&thread->phase, WR_STEP_LOSE_SIGHT);
	wr_open_absence(thread, WR_STATE_WAITING);
	if (moves)
		absence->wakeup = wakeup;
}

/** A delay can name a state more exactly than the switch-out did. */
static void learn_state(struct wr_absence *absence, enum wr_state state)
{
	if (state == WR_STATE_IOWAIT
		    ? absence->state != WR_STATE_IDLE
		    : !can_be_in(absence->state, state) || absence->state == WR_STATE_WAITING)
		absence->state = state;
}

struct wr_absence *wr_saw_delay(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
				uint64_t time, enum wr_state state, uint64_t length)
{
	struct wr_absence *absence = &thread->absence;
	const uint32_t state_bit = 1U << state;
	// An I/O wait is told twice: as such, and as a blocked one.
	const bool told_otherwise =
		thread->last_delay.time && length == thread->last_delay.length &&
		!(thread->last_delay.states & state_bit) && !thread->last_delay.ran_since &&
		state != WR_STATE_SLEEP && !(thread->last_delay.states & 1U << WR_STATE_SLEEP);

	if (told_otherwise || is_repeat(timeline, thread, time, length)) {
		timeline->facts.repeats_removed += !told_otherwise;
		thread->last_delay.states |= state_bit;
		thread->last_delay.last_copy = time;
		if (told_otherwise && state == WR_STATE_IOWAIT && thread->phase == WR_OFF_CPU)
			learn_state(absence, state);
		return NULL;
	}
	thread->last_delay = (struct wr_last_delay){ length, time, time, state_bit };
	wr_mind_holes(timeline, thread, time);
	if (thread->phase != WR_OFF_CPU)
		wr_open_absence(thread, WR_STATE_WAITING);

	const enum match result = match(timeline, absence, time, state, length);

	if (result == LATER_WAIT)
		start_later_wait(timeline, thread, wr_minus(time, length));
	learn_state(absence, state);
	absence->delay_time = time;
	absence->delay = length;
	// A wait cannot start before the thread's last one ended, or before the machine did.
	const bool has_past = thread->cursor > timeline->facts.start || thread->info.forked ||
			      thread->run_start != WR_NO_RUN;
	const uint64_t room =
		has_past ? wr_minus(time, thread->cursor) + WIDEST_SKEW + drift(length) : time;

	absence->has_delay = result != TOO_SHORT && length <= wr_min(room, time);
	return absence;
}
