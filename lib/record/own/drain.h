/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The drain is the thread that empties the rings into the intake. Between its start and its stop,
 * both are its alone.
 */
#pragma once

#include <semaphore.h>
#include <stdatomic.h>

#include "base/thread.h"
#include "record/own/intake.h"
#include "record/own/kernel/rings.h"

/** Set the first three, and zero the rest. */
struct wr_drain {
	struct wr_rings *rings;
	struct wr_intake *intake;
	const struct wr_system *system;

	pthread_t thread;
	bool is_started;
	/** As priority.h chooses; and as it was started with, which it never falls below. */
	int niceness, own_niceness;
	uint64_t hurry_until;
	/** Events: one with which it is woken, and one that it sets once it has no use for more. */
	int bell, alarm;
	atomic_bool must_stop, is_done;
	/** A snapshot for it to take in, and its word that it has. */
	_Atomic(struct wr_snapshot *) snapshot;
	sem_t took_snapshot;
	/** For the line of progress. */
	atomic_uint_least64_t size, lost;
	/** Why it ended early, or NULL. */
	struct wr_error *error;
};

struct wr_error *wr_drain_start(struct wr_drain *drain);
/** Have it take in the first snapshot, and wait for that. */
void wr_drain_hand_over(struct wr_drain *drain, struct wr_snapshot *snapshot);
/** Have it take what is left in the rings, and end. It gives its error, once. It need not have
 * started. */
struct wr_error *wr_drain_stop(struct wr_drain *drain);
