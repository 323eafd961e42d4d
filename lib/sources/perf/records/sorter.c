/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/records/sorter.h"

/** A batch keeps its records' blocks in memory. */
enum {
	BATCH_RECORDS = 1024,
	BATCH_BYTES = 192 * 1024
};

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

/** The last time at which a record of the first run comes before those of all others. */
static uint64_t lead_of_first(const struct wr_sorter *sorter)
{
	const struct wr_run *heap = sorter->heap.data;
	const size_t count = sorter->heap.count;

	if (count == 1)
		return UINT64_MAX;

	const struct wr_run *second = &heap[1 + (count > 2 && is_before(&heap[2], &heap[1]))];

	return second->time - (second->order < heap->order);
}

static WR_ALWAYS_INLINE void take(struct wr_sorter *sorter, const struct wr_attrs *attrs, bool swap,
				  uint64_t until, struct wr_taken *into)
{
	const struct wr_time_place place = wr_attrs_time_place(attrs);
	struct wr_run *first = sorter->heap.data;
	struct wr_timed *next = into->records.data, *const full = next + BATCH_RECORDS;
	size_t samples = 0, bytes = 0;

	while (sorter->heap.count && first->time <= until && next < full && bytes < BATCH_BYTES) {
		const uint64_t lead = wr_min(until, lead_of_first(sorter));
		const uint8_t *at = first->at, *const end = first->end;
		uint64_t time = first->time;

		do {
			const size_t size = wr_load16(at + 6, swap);

			*next++ = (struct wr_timed){ time, at };
			samples += wr_load32(at, swap) == WR_PERF_SAMPLE;
			bytes += size;
			// The scan left the cache long ago.
			wr_read_ahead(at, size, 2048);
			if (wr_unlikely((at += size) >= end))
				break;

			const uint64_t own = wr_time_at(place, attrs, at, wr_load16(at + 6, swap),
							wr_load32(at, swap) == WR_PERF_SAMPLE);

			time = own == WR_UNTIMED ? time : own;
		} while (time <= lead && next < full && bytes < BATCH_BYTES);
		first->at = at;
		first->time = time;
		if (wr_unlikely(at >= end)) {
			wr_vec_push(&into->spent, first->block);
			*first = sorter->heap.data[--sorter->heap.count];
		}
		sift_down(first, sorter->heap.count);
	}
	into->records.count = (size_t)(next - into->records.data);
	into->samples = samples;
	into->bytes = bytes;
}

void wr_sorter_take(struct wr_sorter *sorter, const struct wr_attrs *attrs, uint64_t until,
		    struct wr_taken *into)
{
	wr_vec_reserve(&into->records, BATCH_RECORDS);
	if (attrs->swap)
		take(sorter, attrs, true, until, into);
	else
		take(sorter, attrs, false, until, into);
}

void wr_taken_clear(struct wr_taken *taken)
{
	wr_vec_each(block, &taken->spent)
		wr_block_release(*block);
	taken->spent.count = taken->records.count = taken->samples = 0;
}

void wr_taken_free(struct wr_taken *taken)
{
	wr_taken_clear(taken);
	wr_vec_free(&taken->spent);
	wr_vec_free(&taken->records);
}

void wr_sorter_free(struct wr_sorter *sorter)
{
	wr_vec_each(run, &sorter->heap)
		wr_block_release(run->block);
	wr_vec_free(&sorter->heap);
}
