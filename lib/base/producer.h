/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A ring of slots that a second thread fills while the first works through them.
 *
 * The slots themselves belong to the caller; the producer deals only in their numbers. Without its
 * thread it fills the first slot whenever one is asked for, so the results are the same either way.
 */
#pragma once

#include <pthread.h>

#include "base/util.h"

struct wr_producer {
	/** Set these, and zero the rest. `fill` must not run out of memory, and is false for the
	 * last slot. */
	size_t slots;
	bool (*fill)(void *arg, size_t slot);
	void *arg;

	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	/** How many slots have been filled, handed out and handed back. */
	uint64_t filled, taken, returned;
	bool has_thread, filler_waits, stopping;
};

/** Fill slots ahead from now on, if a thread can be had. The last must not have been filled yet. */
void wr_producer_start(struct wr_producer *producer);
/** Hand the previous slot back, and wait for the next. Not after the last. */
size_t wr_producer_next(struct wr_producer *producer);
/** For `fill`: wait until the other thread has nothing left to do, and so touches nothing. */
void wr_producer_drain(struct wr_producer *producer);
/** End the thread, if there is one. */
void wr_producer_stop(struct wr_producer *producer);
