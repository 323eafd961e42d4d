/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The flight recorder, for --last. It keeps the records in memory, in *legs* that can each be read
 * without those before. When the oldest leg is dropped, what the later ones need of it passes into
 * the past. Each leg also knows where the threads were when it began. So any leg can be the first
 * of a recording, with a prologue and a snapshot of its own.
 */
#pragma once

#include "base/bytes.h"
#include "record/own/flight/past.h"
#include "record/own/watch/whereabouts.h"

struct wr_flight_leg {
	/** It has the records from after this time. 0 for the first, which has the prologue. */
	uint64_t start;
	WR_VEC(struct wr_snapshot_thread) threads;
	/** Compressed. The caller adds to those of the last leg. */
	struct wr_bytes records;
	/** What the past needs to know of it, with what that points at. */
	WR_VEC(struct wr_leg_change {
		/** If it is a syscall's return, that has closed descriptors. */
		struct wr_event event;
		struct wr_fd_range closed;
		struct wr_snapshot_descriptor descriptor;
	}) changes;
	struct wr_pool texts;
};

/** Set the first two, and zero the rest. */
struct wr_flight {
	/** In ns and in bytes: how much to keep. */
	uint64_t length, most_size;
	/** Only `most_size` may make it drop a leg from now on. */
	bool holds_on;
	/** That limit has made it drop one too early. */
	bool fell_short;

	WR_VEC(struct wr_flight_leg) legs;
	struct wr_past past;
};

void wr_flight_free(struct wr_flight *flight);
struct wr_flight_leg *wr_flight_last_leg(struct wr_flight *flight);
/** The bytes of its records. */
uint64_t wr_flight_size(const struct wr_flight *flight);

/** Follow an event, a fact or a part of the prologue. `task` may be NULL. */
void wr_flight_take(struct wr_flight *flight, const struct wr_event *event,
		    const struct wr_task *task);
/** Take in the descriptors of the first snapshot. */
void wr_flight_seed(struct wr_flight *flight, const struct wr_snapshot *snapshot);

/** Whether it is time for a new leg. `since` is the start of the recording. */
bool wr_flight_needs_leg(struct wr_flight *flight, uint64_t since, uint64_t now);
/** Begin one, and drop those that are no longer needed. */
void wr_flight_add_leg(struct wr_flight *flight, const struct wr_whereabouts *whereabouts,
		       uint64_t now);
/** There must be more than one. */
void wr_flight_drop_leg(struct wr_flight *flight);
/** If legs have been dropped: make a snapshot that of the first one that is left. */
void wr_flight_rewrite(const struct wr_flight *flight, struct wr_snapshot *snapshot);
