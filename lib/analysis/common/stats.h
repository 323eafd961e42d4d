/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The count, sum, extremes and percentiles of durations, in bounded memory. The first 64 values are
 * kept as they are; after that, values are counted in buckets of logarithmic width. All zeroes is
 * an empty set.
 */
#pragma once

#include "base/alloc.h"

/** Which way a sum of waits may be off: a bit for each wr_bound that is in it. */
typedef uint8_t wr_bounds;

static inline wr_bounds wr_bounds_of(enum wr_bound bound)
{
	return (wr_bounds)(1U << bound);
}

/** The word for a sum: "exact", "at-most", "at-least", or "mixed" if it has both kinds of bound. */
__attribute__((const)) const char *wr_bounds_name(wr_bounds bounds);

struct wr_stats {
	uint64_t count, total, min, max;
	/** The values themselves while they are few; then counts in buckets from `first_bucket`. */
	uint64_t *cells;
	uint16_t first_bucket, buckets;
	/** The part of `total` that belongs to none of the counted values: see wr_stats_carry(). */
	uint64_t carried;
};

/** Add a value to count, total, min and max alone. */
static inline void wr_stats_tally(struct wr_stats *stats, uint64_t value)
{
	stats->min = stats->count++ ? wr_min(stats->min, value) : value;
	stats->max = wr_max(stats->max, value);
	stats->total += value;
}

/**
 * Add the rest of something that was counted before the --time window began. It adds to the total
 * and may be the maximum, but has no part in the count, the minimum, the mean or the percentiles.
 */
static inline void wr_stats_carry(struct wr_stats *stats, uint64_t value)
{
	stats->max = wr_max(stats->max, value);
	stats->total += value;
	stats->carried += value;
}

/** Add a value, to the percentiles too. Do not mix this with wr_stats_tally() on one set. */
void wr_stats_add(struct wr_stats *stats, uint64_t value);
/** Start loading into the cache the memory that wr_stats_add() will change. */
void wr_stats_prefetch(const struct wr_stats *stats, uint64_t value);
void wr_stats_merge(struct wr_stats *into, const struct wr_stats *from);
/** Merge, and free `from`. */
void wr_stats_take(struct wr_stats *into, struct wr_stats *from);
/** The smallest value that `percent` of all do not exceed: exact up to 64 values, else to 1.6%. */
uint64_t wr_stats_percentile(const struct wr_stats *stats, unsigned int percent);
/** How many values are below a power of two. This is exact. */
uint64_t wr_stats_count_below(const struct wr_stats *stats, uint64_t limit);
void wr_stats_free(struct wr_stats *stats);

static inline uint64_t wr_stats_mean(const struct wr_stats *stats)
{
	return stats->count ? (stats->total - stats->carried) / stats->count : 0;
}
