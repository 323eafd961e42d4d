/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/cpu/turns.h"

void wr_turns_add(struct wr_turns *turns, uint64_t time, const struct wr_thread *thread)
{
	struct wr_turn *last = turns->log.count ? wr_vec_last(&turns->log) : NULL;

	if (last && last->thread)
		last->comm = last->thread->comm;
	wr_vec_push(&turns->log, (struct wr_turn){ time, thread });
}

static void charge_part(const struct wr_turn *turn, const struct wr_thread *victim,
			enum wr_victim_state state, bool counts, uint64_t time,
			struct wr_turn_taker taker)
{
	// The records of one switch differ a little in their times.
	if (turn->thread != victim && time)
		taker.take(taker.arg, turn, state, counts, time);
}

void wr_turns_charge(struct wr_turns *turns, const struct wr_thread *victim,
		     enum wr_victim_state state, uint64_t start, uint64_t end, bool is_cut,
		     struct wr_turn_taker taker)
{
	struct wr_turn *log = turns->log.data;
	const size_t first = wr_minus(wr_vec_first(turn, &turns->log, turn->start > start), 1);
	const size_t count = wr_vec_first(turn, &turns->log, turn->start >= end);

	if (count <= first)
		return;

	const size_t last = count - 1;

	start = wr_max(start, log[first].start);
	charge_part(&log[first], victim, state, !is_cut || start == log[first].start,
		    wr_minus(first == last ? end : log[first + 1].start, start), taker);
	if (first == last)
		return;
	charge_part(&log[last], victim, state, true, end - log[last].start, taker);
	log[first + 1].more_victims[state]++;
	log[last].more_victims[state]--;
}

void wr_turns_drop(struct wr_turns *turns, uint64_t time, struct wr_turn_taker taker)
{
	struct wr_turn *log = turns->log.data;
	size_t dropped = 0;

	for (; dropped + 1 < turns->log.count && log[dropped + 1].start <= time; dropped++) {
		const uint64_t length = log[dropped + 1].start - log[dropped].start;

		for (size_t state = 0; state < WR_COUNT(turns->victims); state++) {
			turns->victims[state] += log[dropped].more_victims[state];
			if (turns->victims[state] && length)
				taker.take(taker.arg, &log[dropped], (enum wr_victim_state)state,
					   (uint64_t)turns->victims[state], length);
		}
	}
	turns->log.count -= dropped;
	if (dropped)
		memmove(log, log + dropped, turns->log.count * sizeof(*log));
}
