/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The inspector answers questions about running processes, from /proc and from their memory. Such
 * a read can block for as long as the process does, so it works on a thread of its own, on one
 * batch of questions at a time. It rests between batches, to take little of a CPU.
 */
#pragma once

#include "record/host/system.h"
#include "record/pack/tasks.h"

struct wr_question {
	/** The event to answer with. A POINTEE is followed by the descriptors that it lists. */
	enum wr_event_kind kind;
	int32_t pid, tid;
	/** For a DESCRIPTOR. An epoll set comes with its members. */
	int32_t fd;
	/** For a POINTEE: the syscall, and the start of the wait. */
	struct wr_descriptor_syscall operation;
	uint64_t args[WR_SYSCALL_ARGS];
	bool narrow;
	uint64_t left_at;
};

struct wr_answer {
	/** Its time is just after the reading. */
	struct wr_event event;
	const struct wr_question *question;
	/** What the event points at. */
	struct wr_snapshot_descriptor descriptor;
};

struct wr_inquiry {
	WR_VEC(struct wr_question) questions;
	/** In the order of their times. A question may have any number. */
	WR_VEC(struct wr_answer) answers;
	struct wr_pool texts;
};

struct wr_inspector;

/** NULL if no thread can be had. It keeps a copy of `system`. */
struct wr_inspector *wr_inspector_start(const struct wr_system *system);
/** NULL is allowed. One that is stuck in a read is left to end by itself. */
void wr_inspector_stop(struct wr_inspector *inspector);

/** Its batch, with the answers to the last questions; NULL while it is at work. */
struct wr_inquiry *wr_inspector_batch(struct wr_inspector *inspector);
/** Have it answer the questions that are now in its batch. */
void wr_inspector_ask(struct wr_inspector *inspector);
