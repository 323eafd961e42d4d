/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A stall is a wait that is too long, and not idle. This looks for the first, for --until-wait.
 *
 * Some waits tell by themselves. For the others, the rule is that a thread has one place at which
 * it waits for work, its *home*, and that it is busy when it waits anywhere else.
 */
#pragma once

#include "record/own/watch/purposes.h"

enum {
	WR_MOST_HABITS = 4
};

/** The waits of one thread at one place. */
struct wr_habit {
	uint64_t place;
	enum wr_live_purpose purpose;
	uint64_t count, time, longest;
};

struct wr_stall {
	int32_t pid, tid;
	/** `end` is 0 while it lasts. */
	uint64_t start, end;
};

/** Set the first four, and zero the rest. */
struct wr_stalls {
	struct wr_whereabouts *whereabouts;
	uint64_t least_length;
	/** The waits of this process do not count. */
	int32_t own_pid;
	struct wr_live_purposes purposes;

	/** By a thread's place among the whereabouts. */
	WR_VEC(struct wr_habits {
		uint64_t serial;
		/** The start of the last wait that was found to be idle. */
		uint64_t excused;
		struct wr_habit all[WR_MOST_HABITS];
	}) habits;
	/** The first one, and when it became one; 0 until then. */
	struct wr_stall first;
	uint64_t found_at;
};

void wr_stalls_free(struct wr_stalls *stalls);
/** The whereabouts' `on_wait_end`. */
void wr_stalls_note_wait(void *stalls, const struct wr_whereabout *thread, uint64_t end);
/** Look at the waits that are under way. True once a stall has ended, or has had its time to. */
bool wr_stalls_look(struct wr_stalls *stalls, uint64_t now);
