/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The latest turns that tasks had on one CPU, and how many threads waited through each.
 *
 * A wait is known only once it is over, and may cover any number of turns. So it just marks the
 * first and the last, and the marks are added up when the turns are dropped: a thousand threads in
 * one run queue cost no more each than one does. All zeroes is an empty log.
 */
#pragma once

#include "base/vec.h"
#include "model/span.h"

/** What the threads that a turn is counted for were doing. */
enum wr_victim_state {
	WR_VICTIM_RUNNABLE,
	WR_VICTIM_ASLEEP,
	/** Preempted, and since moved to the run queue of this other CPU. */
	WR_VICTIM_MOVED,
	/** It was hit by an interrupt. No turn is counted in this state. */
	WR_VICTIM_RUNNING,
	/** Runnable, while its cgroup was throttled. No turn is counted in this state either. */
	WR_VICTIM_THROTTLED,
};

struct wr_turn {
	/** It ends where the next starts. */
	uint64_t start;
	/** NULL for the idle task. */
	const struct wr_thread *thread;
	/** Its name at the end of the turn, which may hold an exec; 0 until then. */
	uint32_t comm;
	/** By state: how many more threads waited through this turn than the one before. */
	int64_t more_victims[WR_VICTIM_RUNNING];
};

struct wr_turns {
	WR_VEC(struct wr_turn) log;
	/** Those that waited through the last turn that was dropped. */
	int64_t victims[WR_VICTIM_RUNNING];
};

/**
 * Who gets the results: `victims` threads each waited through `time` of the turn. With no victims,
 * that is the rest of one thread's wait through it, which was counted before the window began.
 */
struct wr_turn_taker {
	void (*take)(void *arg, const struct wr_turn *turn, enum wr_victim_state state,
		     uint64_t victims, uint64_t time);
	void *arg;
};

/** From `time` on, the CPU runs `thread`. */
void wr_turns_add(struct wr_turns *turns, uint64_t time, const struct wr_thread *thread);
/**
 * `victim` was away from this CPU between two times. The turns at either end are given at once.
 * `is_cut` says that it was away before `start` too, which is where the window begins.
 */
void wr_turns_charge(struct wr_turns *turns, const struct wr_thread *victim,
		     enum wr_victim_state state, uint64_t start, uint64_t end, bool is_cut,
		     struct wr_turn_taker taker);
/** Give out and drop the turns that ended by `time`. */
void wr_turns_drop(struct wr_turns *turns, uint64_t time, struct wr_turn_taker taker);
