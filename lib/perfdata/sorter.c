/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "perfdata/sorter.h"

/** A batch keeps its records' blocks in memory. */
enum {
	BATCH_RECORDS = 2048,
	BATCH_BYTES = 384 * 1024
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

/** Go on to a run's next record. False if it has none. */
static inline bool advance(struct wr_run *run, size_t size, const struct wr_attrs *attrs)
{
	const uint8_t *next = run->at + size;

	if (wr_unlikely(next >= run->end))
		return false;

	const uint64_t time = wr_attrs_time_of(attrs, next, wr_load16(next + 6, attrs->swap),
					       wr_load32(next, attrs->swap) == WR_PERF_SAMPLE);

	// The scan left the cache long ago.
	wr_read_ahead(run->at, next, 1024);
	run->at = next;
	if (wr_likely(time != WR_UNTIMED))
		run->time = time;
	return true;
}

void wr_sorter_take(struct wr_sorter *sorter, const struct wr_attrs *attrs, uint64_t until,
		    struct wr_taken *into)
{
	struct wr_run *first = sorter->heap.data;
	size_t count = 0, samples = 0, bytes = 0;

	wr_vec_reserve(&into->records, BATCH_RECORDS);
	while (sorter->heap.count && first->time <= until && count < BATCH_RECORDS &&
	       bytes < BATCH_BYTES) {
		const size_t size = wr_load16(first->at + 6, attrs->swap);

		into->records.data[count++] = (struct wr_timed){ first->time, first->at, size };
		samples += wr_load32(first->at, attrs->swap) == WR_PERF_SAMPLE;
		bytes += size;
		if (wr_unlikely(!advance(first, size, attrs))) {
			wr_vec_push(&into->spent, first->block);
			*first = sorter->heap.data[--sorter->heap.count];
		}
		sift_down(first, sorter->heap.count);
	}
	into->records.count = count;
	into->samples = samples;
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
