/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Stats of durations by a numeric key, for sums that take a value per record. Such tables outgrow
 * the processor's cache, so values are added a batch at a time, and their look-ups overlap.
 * All zeroes is empty.
 */
#pragma once

#include "analysis/common/stats.h"
#include "base/map.h"
#include "base/vec.h"

enum {
	WR_SUMS_BATCH = 64
};

struct wr_sums {
	/** In order of arrival. Complete after wr_sums_settle(). */
	WR_VEC(struct wr_sum {
		uint64_t key;
		struct wr_stats stats;
	}) list;
	struct wr_map places;
	size_t waiting;
	uint64_t keys[WR_SUMS_BATCH], values[WR_SUMS_BATCH];
};

/** Add the values that are still in the batch. */
void wr_sums_settle(struct wr_sums *sums);
void wr_sums_free(struct wr_sums *sums);

static inline void wr_sums_add(struct wr_sums *sums, uint64_t key, uint64_t value)
{
	if (sums->places.slots)
		__builtin_prefetch(&sums->places.slots[wr_map_home(&sums->places, key)]);
	sums->keys[sums->waiting] = key;
	sums->values[sums->waiting] = value;
	if (++sums->waiting == WR_SUMS_BATCH)
		wr_sums_settle(sums);
}
