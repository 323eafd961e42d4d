/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a wait says of itself while it lasts: whether its thread has something to do.
 *
 * `why` asks the same of a whole recording, and so knows more: who ended the wait, and what the
 * thread did next.
 */
#pragma once

#include "record/own/watch/whereabouts.h"

/** From the least to the most likely to be where a thread waits for work. */
enum wr_live_purpose {
	/** For a CPU, a disk, a lock's holder, room to write, or the answer to a request. */
	WR_LIVE_WORK,
	WR_LIVE_SLEEP,
	/** For something to read. */
	WR_LIVE_INPUT,
	/** For a word from another thread, as on a condition variable. */
	WR_LIVE_SIGNAL,
	/** For a client or a signal, or in an event loop. */
	WR_LIVE_IDLENESS,
	/** For a child or a thread to end. If that is slow, it is for waits of its own. */
	WR_LIVE_DELEGATED,
};

/** Set the first, and zero the rest. */
struct wr_live_purposes {
	struct wr_stacks *stacks;
	/** Has a value for each process and descriptor that is a connection to a server. */
	struct wr_map outbound;
};

void wr_live_purposes_free(struct wr_live_purposes *purposes);
void wr_live_purposes_seed(struct wr_live_purposes *purposes, const struct wr_snapshot *snapshot);
/** Follow a syscall's return. */
void wr_live_purposes_note_return(struct wr_live_purposes *purposes, const struct wr_task *task);
/** With `by_frames`, it also goes by the names of the wait's functions, which takes time. */
enum wr_live_purpose wr_live_purpose_of(struct wr_live_purposes *purposes,
					const struct wr_whereabout *thread, bool by_frames);
