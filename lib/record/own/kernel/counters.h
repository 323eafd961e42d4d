/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A counter is one event, opened on one CPU, for one thread or for all. A thread's counters pass to
 * the threads and processes that it starts from then on.
 */
#pragma once

#include "base/thread.h"
#include "record/own/kernel/events.h"
#include "record/own/kernel/rings.h"

/** All zeroes is none. */
struct wr_counters {
	/** The descriptors: those of the event that brings the bookkeeping, and the others. */
	WR_VEC(int) bookkeeping, observing;
	/** The processes that are followed, unless all are. */
	wr_id_list pids;
	/** A thread was born while they were being opened, and so may have some of them twice. */
	bool may_repeat;
	/** The name of the event that the kernel refused. */
	const char *refused;

	pthread_t closer;
	bool is_closing;
};

/** Open them, switched off, and add their ids to the events' attrs. Gives 0 or an errno. */
int wr_counters_open(struct wr_counters *counters, struct wr_kernel_events *events,
		     const struct wr_rings *rings, const struct wr_backend_job *job);
void wr_counters_enable_bookkeeping(const struct wr_counters *counters);
void wr_counters_enable_observing(const struct wr_counters *counters);
void wr_counters_disable(const struct wr_counters *counters);
/** The kernel takes some 40 ms to let go of each tracepoint. Have that begin on another thread. */
void wr_counters_begin_closing(struct wr_counters *counters);
/** Close them, or wait until they are closed. */
void wr_counters_close(struct wr_counters *counters);
