/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The times at which records are missing. */
#include "timeline/internal.h"

void wr_gaps_add(struct wr_timeline *timeline, struct wr_gap gap, int32_t cpu)
{
	uint64_t *end = cpu < 0 ? &timeline->all_cpus_gap_end : &wr_cpu_at(timeline, cpu)->gap_end;

	*end = wr_max(*end, gap.end);
	timeline->gap_end = wr_max(timeline->gap_end, gap.end);
	while (timeline->gaps.count && wr_vec_last(&timeline->gaps)->end >= gap.start) {
		const struct wr_gap last = timeline->gaps.data[--timeline->gaps.count];

		gap = (struct wr_gap){ wr_min(gap.start, last.start), wr_max(gap.end, last.end) };
	}
	wr_vec_push(&timeline->gaps, gap);
	// An interrupt's exit may be among the missing.
	if (cpu >= 0)
		wr_cpu_at(timeline, cpu)->nesting = 0;
}

void wr_gaps_open(struct wr_timeline *timeline, uint64_t time)
{
	if (!timeline->open_gaps++)
		timeline->open_since = time;
}

void wr_gaps_close(struct wr_timeline *timeline, uint64_t time)
{
	if (timeline->open_gaps && !--timeline->open_gaps && time > timeline->open_since)
		wr_gaps_add(timeline, (struct wr_gap){ timeline->open_since, time }, -1);
}

/** The first gap that ends after `time`. */
static size_t first_after(const struct wr_timeline *timeline, uint64_t time)
{
	return wr_vec_first(gap, &timeline->gaps, gap->end > time);
}

bool wr_gaps_within(const struct wr_timeline *timeline, uint64_t start, uint64_t end,
		    struct wr_gap *ret)
{
	if (wr_likely(start >= timeline->gap_end && !timeline->open_gaps))
		return false;

	const struct wr_gap *gaps = timeline->gaps.data;
	const size_t first = first_after(timeline, start);
	size_t last = first_after(timeline, end);
	struct wr_gap found = { UINT64_MAX, 0 };

	last += last < timeline->gaps.count && gaps[last].start < end;
	if (first < last)
		found = (struct wr_gap){ gaps[first].start, gaps[last - 1].end };
	if (timeline->open_gaps && timeline->open_since < end)
		found = (struct wr_gap){ wr_min(found.start, timeline->open_since), end };
	*ret = (struct wr_gap){ wr_max(found.start, start), wr_min(found.end, end) };
	return found.start != UINT64_MAX;
}

uint64_t wr_gaps_end_on(struct wr_timeline *timeline, int32_t cpu)
{
	if (timeline->open_gaps)
		return UINT64_MAX;
	if (cpu < 0)
		return timeline->gap_end;
	return wr_max(timeline->all_cpus_gap_end, wr_cpu_at(timeline, cpu)->gap_end);
}
