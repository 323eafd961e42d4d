/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Events leave some things unsaid: a program's arguments, a poll's list that is not on the stack,
 * the end of a long path, and what a descriptor is whose opening was not recorded. This decides
 * what is worth asking the inspector, and makes facts of the answers that still hold.
 *
 * An answer is put among the events at the time when it was read. By then the events have shown
 * whether the thread has left its wait, or the descriptor was closed, since the question.
 */
#pragma once

#include "record/own/inquiry/inspector.h"
#include "record/pack/packer.h"

/** Set the first four, and zero the rest. */
struct wr_questions {
	struct wr_packer *packer;
	/** It may be NULL. */
	struct wr_inspector *inspector;
	/** Nothing is asked about this process. */
	int32_t own_pid;
	/** The events that opened a descriptor may be dropped, so ask about each that is used. */
	bool asks_about_all;

	/** For the next batch; and the tids that have begun a wait that may be worth a question. */
	WR_VEC(struct wr_question) pending;
	WR_VEC(int32_t) waiters;
	/** By process and descriptor: when it was last asked about, in ms, unless closed since. */
	struct wr_map asked;

	/** The batch whose answers are being given out, or NULL; and the next of those, and its
	 * time. */
	struct wr_inquiry *answered;
	size_t next;
	uint64_t next_time;
	/** While a batch is out: the descriptors that were closed, and processes that closed many.
	 */
	bool is_out;
	struct wr_map closed;
};

void wr_questions_free(struct wr_questions *questions);

/** Before a pass over the events: see whether there are answers. It sets `next_time`. */
void wr_questions_begin_pass(struct wr_questions *questions);
/** Add the facts that were read up to a time. None is dated before `earliest`. */
void wr_questions_give_answers(struct wr_questions *questions, uint64_t earliest, uint64_t until);
/** Follow an event, after the packer has. `task` may be NULL. */
void wr_questions_take(struct wr_questions *questions, const struct wr_event *event,
		       struct wr_task *task);
/** After a pass: ask what has come up, if the inspector is free. */
void wr_questions_end_pass(struct wr_questions *questions, uint64_t now);
