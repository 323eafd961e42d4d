/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What held a program up.
 *
 * For a program that ends, that is its critical path, as path.h finds it. A server has no such
 * path, as its main thread only waits for the end. There it is the time of all threads that was not
 * spent waiting for work, with each wait followed to its cause in the same way.
 */
#pragma once

#include "analysis/requests/requests.h"
#include "analysis/view/reading.h"
#include "analysis/why/walk.h"

/** The threads that a list of parts is about. */
struct wr_workers {
	/** How many threads there were, and how many of them did the work. */
	uint32_t threads, busy;
};

struct wr_why {
	/** If set, it gets the path during wr_why_collect(); of a server, the busiest thread's. */
	wr_stretch_fn *take;
	void *arg;
	/** If set, `take` gets the paths of all of a server's workers. */
	bool takes_all_workers;
	/** If set, it is called last in wr_why_collect(), and may walk further paths. */
	void (*walk_more)(void *arg, struct wr_reading *reading, struct wr_idleness *idleness);
	/** Whose path `take` gets; of all workers, the busiest. */
	struct wr_who stretches_of;

	struct wr_parts parts;
	struct wr_pools pools;
	WR_VEC(struct wr_deadlock_member) deadlocked;
	/** Of the latest recording: its thread, whose `tid` is 0 if it has none; and how many
	 * others matched the filter as well. */
	struct wr_who who;
	/** A text: that thread's command line, or 0. */
	uint32_t command_line;
	uint32_t other_matches;
	/** The main section is about the threads that worked, and is no critical path. */
	bool is_about_workers;
	struct wr_workers workers;
	/** The time within the window that the path is for, or in which the threads worked. */
	uint64_t length;
	/** Whether the window leaves out some of the program's life, and whether the recording
	 * does. */
	bool is_clipped, is_partial;
	/** Some recording lacks the wake-ups by interrupts and by other programs. */
	bool misses_outsiders;

	/** A reader may ask for more of them than the findings need, before the first recording. */
	struct wr_requests requests;

	struct wr_history history;
};

void wr_why_attach(struct wr_why *why, struct wr_scope *scope);
/** False if the filter leaves no thread to explain. */
bool wr_why_collect(struct wr_why *why, struct wr_reading *reading);
/** Within another's `walk_more`: fill an empty one with a thread's path, as --tid asks for it. It
 * gets no pools. */
void wr_why_of_thread(struct wr_why *why, struct wr_idleness *idleness,
		      const struct wr_pools *pools, const struct wr_thread *thread);
/** After the last recording. */
void wr_why_sort(struct wr_why *why);
void wr_why_free(struct wr_why *why);
