/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Records in time order.
 *
 * perf copies each CPU's ring buffer to the file in turn, so a file is a row of sorted runs. The
 * sorter holds the runs where they lie and merges them. Equal times keep the file's order.
 */
#pragma once

#include "sources/perf/header/attr.h"
#include "sources/perf/header/input.h"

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
};

struct wr_timed {
	uint64_t time;
	const uint8_t *bytes;
};

/** Records that were taken out. Their bytes are valid until it is cleared. All zeroes is empty. */
struct wr_taken {
	WR_VEC(struct wr_timed) records;
	size_t samples, bytes;
	/** The references of the runs that these records ended. */
	WR_VEC(struct wr_block *) spent;
};

/** Several must be cleared in the order in which they were filled. */
void wr_taken_clear(struct wr_taken *taken);
void wr_taken_free(struct wr_taken *taken);

/** Hold a run, and a reference to its block. */
void wr_sorter_add(struct wr_sorter *sorter, struct wr_run run);
/** Move the earliest records to an empty `into`: those up to a time, or else a batch of them. */
void wr_sorter_take(struct wr_sorter *sorter, const struct wr_attrs *attrs, uint64_t until,
		    struct wr_taken *into);
void wr_sorter_free(struct wr_sorter *sorter);

/** The earliest record's time, or UINT64_MAX if there is none. */
static inline uint64_t wr_sorter_time(const struct wr_sorter *sorter)
{
	return sorter->heap.count ? sorter->heap.data[0].time : UINT64_MAX;
}
