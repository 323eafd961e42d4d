/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Records in time order.
 *
 * perf copies each CPU's ring buffer to the file in turn, so a file is a row of sorted runs. The
 * sorter holds the runs where they lie and merges them. Equal times keep the file's order.
 */
#pragma once

#include "perfdata/attr.h"
#include "perfdata/input.h"

/** Kernel records that follow each other in one block, and whose times never decrease. */
struct wr_run {
	/** Of the record at `at`. */
	uint64_t time;
	uint64_t order;
	const uint8_t *at, *end;
	struct wr_block *block;
};

struct wr_sorter {
	WR_VEC(struct wr_run) heap;
	uint64_t added;
	/** The block of the last record taken, if that ended its run. */
	struct wr_block *spent;
};

/** Hold a run, and a reference to its block. */
void wr_sorter_add(struct wr_sorter *sorter, struct wr_run run);
/** Take the earliest record. There must be one. Its bytes are valid until the next is taken. */
const uint8_t *wr_sorter_take(struct wr_sorter *sorter, const struct wr_attrs *attrs);
void wr_sorter_free(struct wr_sorter *sorter);

/** The earliest record's time, or UINT64_MAX if there is none. */
static inline uint64_t wr_sorter_time(const struct wr_sorter *sorter)
{
	return sorter->heap.count ? sorter->heap.data[0].time : UINT64_MAX;
}
