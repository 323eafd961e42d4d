/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/state/holes.h"

void wr_holes_free(struct wr_holes *holes)
{
	wr_vec_free(&holes->list);
	wr_vec_free(&holes->end_by_cpu);
}

void wr_holes_add(struct wr_holes *holes, struct wr_hole hole, int32_t cpu)
{
	uint64_t *end = cpu < 0 ? &holes->end_on_all : wr_vec_at(&holes->end_by_cpu, (size_t)cpu);

	*end = wr_max(*end, hole.end);
	holes->end = wr_max(holes->end, hole.end);
	while (holes->list.count && wr_vec_last(&holes->list)->end >= hole.start) {
		const struct wr_hole last = holes->list.data[--holes->list.count];

		hole = (struct wr_hole){ wr_min(hole.start, last.start),
					 wr_max(hole.end, last.end) };
	}
	wr_vec_push(&holes->list, hole);
}

void wr_holes_open(struct wr_holes *holes, uint64_t time)
{
	if (!holes->open++)
		holes->open_since = time;
}

void wr_holes_close(struct wr_holes *holes, uint64_t time)
{
	if (holes->open && !--holes->open && time > holes->open_since)
		wr_holes_add(holes, (struct wr_hole){ holes->open_since, time }, -1);
}

/** The first hole that ends after `time`. */
static size_t first_after(const struct wr_holes *holes, uint64_t time)
{
	return wr_vec_first(hole, &holes->list, hole->end > time);
}

bool wr_holes_search(const struct wr_holes *holes, uint64_t start, uint64_t end,
		     struct wr_hole *ret)
{
	const struct wr_hole *list = holes->list.data;
	const size_t first = first_after(holes, start);
	size_t last = first_after(holes, end);
	struct wr_hole found = { UINT64_MAX, 0 };

	last += last < holes->list.count && list[last].start < end;
	if (first < last)
		found = (struct wr_hole){ list[first].start, list[last - 1].end };
	if (holes->open && holes->open_since < end)
		found = (struct wr_hole){ wr_min(found.start, holes->open_since), end };
	*ret = (struct wr_hole){ wr_max(found.start, start), wr_min(found.end, end) };
	return found.start != UINT64_MAX;
}

uint64_t wr_holes_end_on(const struct wr_holes *holes, int32_t cpu)
{
	if (holes->open)
		return UINT64_MAX;
	if (cpu < 0)
		return holes->end;
	return wr_max(holes->end_on_all,
		      (size_t)cpu < holes->end_by_cpu.count ? holes->end_by_cpu.data[cpu] : 0);
}
