/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "perfdata/sorter.h"

static bool is_before(const struct wr_run *a, const struct wr_run *b)
{
	return a->time < b->time || (a->time == b->time && a->order < b->order);
}

static void swap_runs(struct wr_run *a, struct wr_run *b)
{
	const struct wr_run held = *a;

	*a = *b;
	*b = held;
}

void wr_sorter_add(struct wr_sorter *sorter, struct wr_run run)
{
	run.order = sorter->added++;
	wr_vec_push(&sorter->heap, run);
	run.block->references++;

	struct wr_run *heap = sorter->heap.data;

	for (size_t i = sorter->heap.count - 1; i && is_before(&heap[i], &heap[(i - 1) / 2]);
	     i = (i - 1) / 2)
		swap_runs(&heap[i], &heap[(i - 1) / 2]);
}

static void sift_down(struct wr_run *heap, size_t count)
{
	for (size_t i = 0, child; (child = 2 * i + 1) < count; i = child) {
		child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &heap[i]))
			break;
		swap_runs(&heap[i], &heap[child]);
	}
}

const uint8_t *wr_sorter_take(struct wr_sorter *sorter, const struct wr_attrs *attrs)
{
	struct wr_run *run = sorter->heap.data;
	const uint8_t *record = run->at;
	const bool swap = attrs->swap;

	run->at += wr_load16(record + 6, swap);
	if (wr_likely(run->at < run->end)) {
		const uint16_t size = wr_load16(run->at + 6, swap);
		const bool is_sample = wr_load32(run->at, swap) == WR_PERF_SAMPLE;
		const uint64_t time = wr_attrs_time_of(attrs, run->at, size, is_sample);

		// The scan left the cache long ago.
		wr_read_ahead(record, run->at, 1024);
		if (time != WR_UNTIMED)
			run->time = time;
	} else {
		wr_block_release(sorter->spent);
		sorter->spent = run->block;
		*run = sorter->heap.data[--sorter->heap.count];
	}
	sift_down(sorter->heap.data, sorter->heap.count);
	return record;
}

void wr_sorter_free(struct wr_sorter *sorter)
{
	wr_vec_each(run, &sorter->heap)
		wr_block_release(run->block);
	wr_vec_free(&sorter->heap);
	wr_block_release(sorter->spent);
	sorter->spent = NULL;
}
