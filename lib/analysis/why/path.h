/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The walk that finds the critical path.
 *
 * At each moment of a wait, its cause is doing something: as a rule the thread that will end it,
 * but see rules/causes.h. If that is a wait too, the same goes for it, and so on down to a thread
 * that runs, queues for a CPU, or waits for something that is no thread. Before a waker was forked,
 * its parent stands in for it.
 *
 *     main     |------------------ waits for worker ------------------|
 *     worker        |--------- waits for backend ---------|--- runs --|
 *     backend  ...--------- sleeps --------------|- runs -|
 *     path     |....|------ backend sleeps ------|backend-|-- worker -|
 */
#pragma once

#include "analysis/why/rules/causes.h"
#include "analysis/why/rules/queueing.h"

/** A stretch of the path. */
struct wr_step {
	uint64_t start, end;
	/** The thread's id, and its span by its index. */
	uint32_t thread;
	size_t span;
	/** The kind whose waker ended the span: as a rule, the span's own. */
	uint32_t ending;
	/** What `hop` gave for the waits that lead here; 0 in the thread that is explained. */
	uint32_t route;
	/** The last lock that one of those waits is for, or 0. */
	uint32_t held;
	/** The peer that the span itself waits for an answer from, as a text; or 0. */
	uint32_t peer;
	/** One of those waits is for a lock's holder or a peer's answer. */
	bool is_needed;
	/** One of them is of a request that is queued behind others. */
	bool is_queued;
	/** The thread does not hold that lock itself, but its holder is waiting for it. */
	bool holder_waits;
};

struct wr_path {
	struct wr_causes *causes;
	struct wr_queueing *queueing;
	void *arg;
	/**
	 * Called where the path goes on from a step to its cause, or, if that is NULL, from a
	 * thread that is not born yet to its parent. Returns the longer route.
	 */
	uint32_t (*hop)(void *arg, const struct wr_step *from, const struct wr_cause *cause);
	/** Gets each stretch in the order of time. One starts where the last has ended. */
	void (*step)(void *arg, const struct wr_step *step);

	/**
	 * The threads that are being explained, outermost first; and by thread id, whether a thread
	 * is among them.
	 */
	WR_VEC(struct wr_path_level) levels;
	WR_VEC(bool) is_open;
};

/** Explain a part of one span of a thread. */
void wr_path_explain(struct wr_path *path, struct wr_step part);
void wr_path_free(struct wr_path *path);
