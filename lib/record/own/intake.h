/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The intake takes the kernel's records, in the order of time, and hands each to all that needs it:
 * the packer, the questions, the watch for stalls and the flight recorder. It knows nothing of
 * rings or threads, so a test can feed it.
 */
#pragma once

#include "record/backend.h"
#include "record/own/inquiry/questions.h"
#include "record/own/output.h"
#include "record/own/watch/stalls.h"
#include "sources/perf/events/events.h"
#include "sources/perf/records/decode.h"

/** All zeroes is one that is not open. */
struct wr_intake {
	struct wr_description description;
	struct wr_decoder decoder;
	struct wr_events *events;
	struct wr_packer packer;
	struct wr_output output;
	struct wr_questions questions;
	/** Both are kept only for --last and --until-wait. */
	struct wr_whereabouts whereabouts;
	struct wr_stalls stalls;
	bool follows_threads;

	/** Set this if a thread may have a counter twice. Then each CPU's last records are kept. */
	bool may_repeat;
	struct wr_map last_places;
	WR_VEC(struct wr_last_record {
		uint64_t id;
		uint64_t content;
	}) last_records;

	int32_t own_pid;
	/** Of the last record, or of the end of the last pass. */
	uint64_t time;
	/** Events that the kernel had no room for. */
	uint64_t lost;
	/** The errno of a write that failed; and whether the stall that was awaited has come. */
	int problem;
	bool has_caught_stall;
};

/** What it is given must outlive it. Gives 0 or the errno of creating the file. Free it either way.
 */
int wr_intake_open(struct wr_intake *intake, const struct wr_meta *meta,
		   const struct wr_backend_job *job);
void wr_intake_free(struct wr_intake *intake);

/** A wr_prologue_reader's `take`. */
void wr_intake_take_prologue(void *intake, const struct wr_event *event);
/** Flatten the first snapshot, and take it in. It must outlive the intake's use. */
void wr_intake_take_snapshot(struct wr_intake *intake, struct wr_snapshot *snapshot);

void wr_intake_begin_pass(struct wr_intake *intake);
void wr_intake_take(struct wr_intake *intake, const uint8_t *bytes, int32_t cpu, uint64_t time);
/** All records up to this time have been given. */
void wr_intake_end_pass(struct wr_intake *intake, uint64_t time);

/** Whether it can take no more, or needs no more. */
static inline bool wr_intake_is_done(const struct wr_intake *intake)
{
	return intake->problem || intake->output.spool.met || intake->has_caught_stall;
}
