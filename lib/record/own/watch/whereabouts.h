/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where each living thread is right now, in the form that a snapshot gives it. */
#pragma once

#include "record/pack/tasks.h"

struct wr_whereabout {
	/** Its `time` is when it came into its state, as far as is known. A spare one has no tid.
	 */
	struct wr_snapshot_thread seen;
	/** While it is off the CPU: the syscall that it is in, or NULL. */
	const struct wr_syscall_traits *syscall;
	/** The descriptor that it has written to, and has read nothing from since; or -1. */
	int32_t asked_fd;
	/** Tells it from the threads that had its place before. */
	uint64_t serial;
};

/** Set the first three, and zero the rest. */
struct wr_whereabouts {
	struct wr_tasks *tasks;
	/** If set, it is told when a thread is about to leave a state of waiting. */
	void (*on_wait_end)(void *arg, const struct wr_whereabout *thread, uint64_t time);
	void *arg;

	WR_VEC(struct wr_whereabout) all;
	WR_VEC(uint32_t) spare;
	/** From a tid to its place, plus one. */
	struct wr_map by_tid;
	uint64_t last_serial;
	/** Tracepoints name threads by other ids than ours. */
	bool in_pid_namespace;
};

void wr_whereabouts_free(struct wr_whereabouts *whereabouts);
/** Add the threads of a flattened snapshot of which no event has told yet. It must outlive them. */
void wr_whereabouts_seed(struct wr_whereabouts *whereabouts, const struct wr_snapshot *snapshot);
/** Follow an event or a fact. `task` may be NULL; `flat` has the event's chain as addresses. */
void wr_whereabouts_take(struct wr_whereabouts *whereabouts, const struct wr_event *event,
			 const struct wr_task *task, const struct wr_sample *flat);
