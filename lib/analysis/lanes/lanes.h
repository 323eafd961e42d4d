/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each thread's spans in a bounded amount of memory, for drawing.
 *
 * Whenever there are too many, the resolution doubles, and neighbours that are shorter than it are
 * merged into a blend, which keeps only their time in each state. So a long span always stays
 * itself, and no time is lost. All zeroes is an empty set.
 */
#pragma once

#include "analysis/common/stats.h"
#include "analysis/waits/waits.h"

struct wr_lane_item {
	struct wr_interval time;
	/** How many spans it holds. With more than one it is a blend. */
	uint64_t count;
	wr_bounds bounds;
	/** A text of the name table that goes with a single span, or 0. */
	uint32_t note;
	union {
		struct wr_wait span;
		uint64_t times[WR_STATE_COUNT];
	};
};

struct wr_lane {
	/** The thread, under its last name. */
	struct wr_who who;
	/** It is the critical path of `who`, so its spans are those of any thread. */
	bool is_path;
	/** Which recording it is from, counting from 0, and when that starts. */
	uint32_t recording;
	uint64_t origin;
	uint64_t spans;
	WR_VEC(struct wr_lane_item) items;
};

struct wr_lanes {
	/** After wr_lanes_finish(): by recording, its path first, and then by pid and tid. */
	WR_VEC(struct wr_lane) list;
	/** No span that is this long is in a blend. */
	uint64_t resolution;
	/** The time in sums of waits, which have no place in a lane. */
	uint64_t timeless;
	/** Set by wr_lanes_finish(): spans that are in blends, and threads that were dropped. */
	uint64_t merged, left_out;

	struct wr_scope *scope;
	uint32_t recording;
	size_t items;
	/**
	 * For the current recording: each thread's place in the list, from 1; 0 is for the path.
	 */
	WR_VEC(uint32_t) places;
};

void wr_lanes_attach(struct wr_lanes *lanes, struct wr_scope *scope);
/** Add the next part of the critical path of `who`, before wr_lanes_collect(). */
void wr_lanes_add_path(struct wr_lanes *lanes, struct wr_who who, const struct wr_wait *part,
		       uint32_t note);
void wr_lanes_collect(struct wr_lanes *lanes);
/** After the last recording. */
void wr_lanes_finish(struct wr_lanes *lanes);
void wr_lanes_free(struct wr_lanes *lanes);
