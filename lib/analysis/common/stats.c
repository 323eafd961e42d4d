/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/stats.h"

enum {
	MOST_EXACT = 64,
	/** Each power of two is cut into 2^5 buckets. */
	SUB_BITS = 5,
	SUB_BUCKETS = 1 << SUB_BITS,
};

const char *wr_bounds_name(wr_bounds bounds)
{
	const bool upper = bounds & wr_bounds_of(WR_BOUND_AT_MOST),
		   lower = bounds & wr_bounds_of(WR_BOUND_AT_LEAST);

	return upper && lower ? "mixed"
			      : wr_bound_name(upper   ? WR_BOUND_AT_MOST
					      : lower ? WR_BOUND_AT_LEAST
						      : WR_BOUND_EXACT);
}

static unsigned int bucket_of(uint64_t value)
{
	if (value < SUB_BUCKETS)
		return (unsigned int)value;

	const unsigned int shift = 63U - (unsigned int)__builtin_clzll(value) - SUB_BITS;

	return shift * SUB_BUCKETS + (unsigned int)(value >> shift);
}

static uint64_t middle_of(unsigned int bucket)
{
	if (bucket < SUB_BUCKETS)
		return bucket;

	const unsigned int shift = bucket / SUB_BUCKETS - 1;

	return ((uint64_t)(bucket - shift * SUB_BUCKETS) << shift) + (UINT64_C(1) << shift) / 2;
}

static void add_to_bucket(struct wr_stats *stats, unsigned int bucket, uint64_t count)
{
	const unsigned int first = stats->first_bucket, end = first + stats->buckets;

	if (wr_unlikely(bucket < first || bucket >= end)) {
		const unsigned int low = bucket - bucket % SUB_BUCKETS;
		const size_t new_first = stats->buckets ? wr_min(first, low) : low;
		const size_t new_end = wr_max(end, low + SUB_BUCKETS);
		uint64_t *cells = wr_alloc(new_end - new_first, sizeof(*cells));

		if (stats->buckets)
			memcpy(cells + (first - new_first), stats->cells,
			       stats->buckets * sizeof(*cells));
		free(stats->cells);
		stats->cells = cells;
		stats->first_bucket = (uint16_t)new_first;
		stats->buckets = (uint16_t)(new_end - new_first);
	}
	stats->cells[bucket - stats->first_bucket] += count;
}

static void move_to_buckets(struct wr_stats *stats)
{
	WR_AUTO_FREE uint64_t *values = stats->cells;

	stats->cells = NULL;
	for (size_t i = 0; i < stats->count; i++)
		add_to_bucket(stats, bucket_of(values[i]), 1);
}

void wr_stats_prefetch(const struct wr_stats *stats, uint64_t value)
{
	const uintptr_t cell =
		stats->buckets ? bucket_of(value) - (uintptr_t)stats->first_bucket : stats->count;

	__builtin_prefetch((const void *)((uintptr_t)stats->cells + cell * sizeof(*stats->cells)),
			   1);
}

void wr_stats_add(struct wr_stats *stats, uint64_t value)
{
	const uint64_t count = stats->count;

	if (!stats->buckets && count == MOST_EXACT)
		move_to_buckets(stats);
	if (stats->buckets) {
		add_to_bucket(stats, bucket_of(value), 1);
	} else {
		if (count == 0 || count == 2 || count == 16)
			stats->cells = wr_realloc(stats->cells,
						  count == 0   ? 2
						  : count == 2 ? 16
							       : MOST_EXACT,
						  sizeof(*stats->cells));
		stats->cells[count] = value;
	}
	wr_stats_tally(stats, value);
}

static void merge_values(struct wr_stats *into, const struct wr_stats *from)
{
	if (from->cells && !from->buckets) {
		for (size_t i = 0; i < from->count; i++)
			wr_stats_add(into, from->cells[i]);
		return;
	}
	if (!from->count)
		return;
	if (from->buckets && !into->buckets)
		move_to_buckets(into);
	for (unsigned int i = 0; i < from->buckets; i++)
		add_to_bucket(into, from->first_bucket + i, from->cells[i]);
	into->min = into->count ? wr_min(into->min, from->min) : from->min;
	into->count += from->count;
}

void wr_stats_merge(struct wr_stats *into, const struct wr_stats *from)
{
	// A total can hold more than the single values do.
	const uint64_t total = into->total + from->total;

	merge_values(into, from);
	into->total = total;
	into->max = wr_max(into->max, from->max);
	into->carried += from->carried;
}

void wr_stats_take(struct wr_stats *into, struct wr_stats *from)
{
	if (into->count || into->carried) {
		wr_stats_merge(into, from);
		wr_stats_free(from);
	} else {
		*into = *from;
		*from = (struct wr_stats){ 0 };
	}
}

static int ascending(const void *a, const void *b)
{
	return wr_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

uint64_t wr_stats_percentile(const struct wr_stats *stats, unsigned int percent)
{
	const uint64_t rank = wr_max((stats->count * percent + 99) / 100, 1);
	uint64_t seen = 0;

	if (!stats->count)
		return 0;
	if (!stats->cells || (rank >= stats->count && !stats->carried))
		return stats->max;
	if (!stats->buckets) {
		uint64_t sorted[MOST_EXACT];

		memcpy(sorted, stats->cells, stats->count * sizeof(*sorted));
		qsort(sorted, stats->count, sizeof(*sorted), ascending);
		return sorted[rank - 1];
	}
	for (unsigned int i = 0; i < stats->buckets; i++)
		if ((seen += stats->cells[i]) >= rank)
			return wr_min(wr_max(middle_of(stats->first_bucket + i), stats->min),
				      stats->max);
	return stats->max;
}

uint64_t wr_stats_count_below(const struct wr_stats *stats, uint64_t limit)
{
	uint64_t count = 0;

	for (size_t i = 0; !stats->buckets && i < stats->count; i++)
		count += stats->cells[i] < limit;
	for (unsigned int i = 0; i < stats->buckets && stats->first_bucket + i < bucket_of(limit);
	     i++)
		count += stats->cells[i];
	return count;
}

void wr_stats_free(struct wr_stats *stats)
{
	free(stats->cells);
	*stats = (struct wr_stats){ 0 };
}
