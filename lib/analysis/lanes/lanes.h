/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each thread's spans in a bounded amount of memory, for the page.
 *
 * Whenever there are too many, the resolution doubles, and neighbours that are shorter than it are
 * merged: they become one entry for each of their states, in a row. So a long span always stays
 * itself, and no time is lost. All zeroes is an empty set, which must not move once it is attached.
 */
#pragma once

#include "analysis/common/journal.h"
#include "analysis/waits/waits.h"

/** A thread, under its last name. The lane of a program as a whole has no tid. */
struct wr_lane {
	struct wr_who who;
	/** Which recording it is from, counting from 0. */
	uint32_t recording;
	/** The part of its life that is shown, from the start of the recording. */
	struct wr_interval life;
};

/** What many spans have in common, in the name table's numbers. It has no padding. */
struct wr_lane_kind {
	uint32_t comm, state, bound, ending, syscall_name, named_chain;
	/** It stands for spans of which nothing is kept but their state and their bound. */
	uint32_t is_merged;
};

struct wr_lanes {
	struct wr_roster roster;
	/** By the roster's number; and by recording, when it starts. */
	WR_VEC(struct wr_lane) list;
	WR_VEC(uint64_t) origins;
	/**
	 * An entry's item is a number of `kinds`. A span's values are a number of `wakers`, which
	 * has `struct wr_named_waker`; and if it is merged, how many spans it stands for.
	 */
	struct wr_journal spans;
	struct wr_pool kinds, wakers;
	/** With `has_ticks`, the CPU samples. Their value is their weight. */
	struct wr_journal ticks;
	/** No span that is this long has been merged. */
	uint64_t resolution;
	/** The time in sums of waits, which have no place in a lane. */
	uint64_t timeless;
	/** How many spans came when there was no more room for another kind or waker. */
	uint64_t blurred;

	struct wr_scope *scope;
};

void wr_lanes_attach(struct wr_lanes *lanes, struct wr_scope *scope, bool has_ticks);
/** Call it after all others that use its roster have collected the recording. */
void wr_lanes_collect(struct wr_lanes *lanes);
/** Merge spans until no more than `most` entries are left. False if that cannot be done. */
bool wr_lanes_coarsen(struct wr_lanes *lanes, uint64_t most);
void wr_lanes_free(struct wr_lanes *lanes);
