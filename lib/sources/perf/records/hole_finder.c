/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/records/hole_finder.h"

#include "sources/perf/header/limits.h"

enum {
	DEFAULT_RING_SIZE = 512 * 1024
};

/** A busy recording is silent for less than this between any two records. */
#define SHORTEST_PAUSE WR_MS

/** Without an index of ids, the CPU is the best guess: most recordings have a ring for each. */
static struct wr_counter ring_of(const struct wr_attrs *attrs, const uint8_t *record, size_t size,
				 bool is_sample)
{
	const struct wr_counter *counter =
		wr_attrs_by_id(attrs, wr_attrs_id_of(attrs, record, size, is_sample));

	if (counter && counter->ring >= 0)
		return *counter;

	const struct wr_attr *attr = wr_attrs_find(attrs, record, size, is_sample);
	const size_t offset = !attr ? 0 : is_sample ? attr->at.sample_cpu : attr->at.trailer_cpu;

	if (offset && offset + WR_RECORD_HEADER_SIZE <= size) {
		const uint32_t cpu =
			wr_load32(record + (is_sample ? offset : size - offset), attrs->swap);

		if (cpu < WR_MOST_CPUS)
			return (struct wr_counter){ .ring = (int32_t)cpu, .cpu = (int32_t)cpu };
	}
	return (struct wr_counter){ .ring = -1, .cpu = -1 };
}

static void add(struct wr_hole_finder *holes, struct wr_found_hole hole)
{
	hole.start = wr_min(hole.start, hole.end);
	wr_vec_push(&holes->list, hole);
	holes->sorted = false;
}

static void count_loss(uint64_t *total, uint64_t count)
{
	*total = wr_min(*total + wr_min(count, INT64_MAX), INT64_MAX);
}

static bool finds_pauses(const struct wr_meta *meta)
{
	return wr_may_pause(&meta->options.pauses) && !meta->options.pauses.unmarked &&
	       !meta->packing.tells_holes;
}

static uint64_t earlier(uint64_t known, uint64_t time)
{
	return known ? wr_min(known, time) : time;
}

static void break_silence(struct wr_silence *silence, const struct wr_perf_pauses *pauses,
			  bool is_sample, uint64_t time)
{
	if (is_sample)
		silence->first_sample = earlier(silence->first_sample, time);
	if (is_sample || !pauses->between_ranges) {
		silence->earliest = earlier(silence->earliest, time);
		silence->latest = wr_max(silence->latest, time);
		silence->bookkeeping = 0;
	} else if (!silence->earliest) {
		silence->bookkeeping = wr_max(silence->bookkeeping, time);
	}
}

static void add_pause(struct wr_hole_finder *holes, uint64_t start, uint64_t end)
{
	add(holes, (struct wr_found_hole){ start, end, -1, .paused = true });
}

void wr_hole_finder_note_marker(struct wr_hole_finder *holes, const struct wr_meta *meta)
{
	const struct wr_perf_pauses *pauses = &meta->options.pauses;
	struct wr_silence *silence = &holes->silence;
	// perf's timer is never early, but its clock need not be that of the events.
	const uint64_t shortest =
		pauses->on_command ? SHORTEST_PAUSE : pauses->between_ranges / 10 * 9;

	if (!silence->earliest)
		return;
	if (pauses->at_start && silence->first_sample && !silence->start_noted) {
		add_pause(holes, 0, silence->first_sample);
		silence->start_noted = true;
	} else if (silence->before_marker &&
		   wr_minus(silence->earliest, silence->before_marker) >= shortest) {
		add_pause(holes, silence->before_marker, silence->earliest);
	}
	silence->before_marker = silence->latest;
	silence->earliest = 0;
}

void wr_hole_finder_note(struct wr_hole_finder *holes, const struct wr_meta *meta,
			 const uint8_t *record, uint64_t time, uint64_t safe_time)
{
	const bool swap = meta->attrs.swap;
	const uint32_t type = wr_load32(record, swap);
	const uint16_t misc = wr_load16(record + 4, swap), size = wr_load16(record + 6, swap);
	const struct wr_counter counter =
		ring_of(&meta->attrs, record, size, type == WR_PERF_SAMPLE);
	struct wr_ring unknown = { .last_time = safe_time };
	struct wr_ring *ring =
		counter.ring < 0 ? &unknown : wr_vec_at(&holes->rings, (size_t)counter.ring);

	if (type == WR_PERF_LOST && size >= 24) {
		count_loss(&holes->lost, wr_load64(record + 16, swap));
		count_loss(&ring->lost, wr_load64(record + 16, swap));
		add(holes, (struct wr_found_hole){ ring->last_time ? ring->last_time : safe_time,
						   time, counter.cpu });
	} else if (type == WR_PERF_LOST_SAMPLES && size >= 16 && !(misc & WR_MISC_LOST_TO_FILTER)) {
		count_loss(&holes->lost_in_all, wr_load64(record + 8, swap));
		if (!time)
			count_loss(&ring->lost_in_all, wr_load64(record + 8, swap));
	}
	if (!time || time >= WR_FAKE_TIME)
		return;
	if (finds_pauses(meta))
		break_silence(&holes->silence, &meta->options.pauses, type == WR_PERF_SAMPLE, time);
	holes->current_ring = counter.ring;
	ring->cpu = counter.cpu;
	ring->first_time = ring->bytes ? wr_min(ring->first_time, time) : time;
	ring->last_time = wr_max(ring->last_time, time);
	ring->bytes += size;
	ring->largest_record = wr_max(ring->largest_record, size);
}

void wr_hole_finder_note_cut(struct wr_hole_finder *holes, const struct wr_meta *meta,
			     uint64_t whole_until)
{
	const uint32_t rings = meta->rings ? meta->rings : meta->machine.cpus;
	const size_t current = (size_t)holes->current_ring;
	// perf copies the rings in order, so only the last one leaves none waiting behind it.
	const bool in_last = !meta->attrs.are_packed && holes->current_ring >= 0 &&
			     current < holes->rings.count &&
			     current + 1 >= wr_max(rings, holes->rings.count);
	const uint64_t start = in_last ? holes->rings.data[current].last_time : whole_until;

	add(holes, (struct wr_found_hole){ start, UINT64_MAX, -1, .suspected = true });
}

void wr_hole_finder_note_overwritten(struct wr_hole_finder *holes, const struct wr_meta *meta,
				     uint64_t since)
{
	const uint64_t size = meta->options.ring_size ? meta->options.ring_size : DEFAULT_RING_SIZE;

	wr_vec_each(ring, &holes->rings) {
		// A ring that came out full has overwritten what was before its oldest record.
		if (ring->bytes + ring->largest_record >= size && ring->bytes)
			add(holes, (struct wr_found_hole){ since, ring->first_time, ring->cpu });
		ring->bytes = 0;
	}
}

void wr_hole_finder_note_end(struct wr_hole_finder *holes, const struct wr_meta *meta)
{
	struct wr_silence *silence = &holes->silence;

	wr_hole_finder_note_marker(holes, meta);
	// The command may have ended between two ranges.
	if (silence->bookkeeping > silence->latest + SHORTEST_PAUSE && silence->latest)
		add_pause(holes, silence->latest, silence->bookkeeping);
	silence->bookkeeping = 0;
	// A ring that was never written again had no chance to report its last loss.
	wr_vec_each(ring, &holes->rings)
		if (ring->lost_in_all > ring->lost)
			add(holes, (struct wr_found_hole){ ring->last_time, UINT64_MAX, ring->cpu,
							   .suspected = true });
}

static int latest_first(const void *a, const void *b)
{
	return wr_compare(((const struct wr_found_hole *)b)->start,
			  ((const struct wr_found_hole *)a)->start);
}

uint64_t wr_hole_finder_next_time(struct wr_hole_finder *holes)
{
	if (!holes->sorted)
		wr_vec_sort(&holes->list, latest_first);
	holes->sorted = true;
	return holes->list.count ? wr_vec_last(&holes->list)->start : UINT64_MAX;
}

struct wr_found_hole wr_hole_finder_take(struct wr_hole_finder *holes)
{
	return holes->list.data[--holes->list.count];
}

void wr_hole_finder_free(struct wr_hole_finder *holes)
{
	wr_vec_free(&holes->rings);
	wr_vec_free(&holes->list);
}

bool wr_hole_finder_ruled_out(const struct wr_meta *meta, struct wr_input *input, uint64_t data_end)
{
	enum {
		SMALLEST = 16,
		LARGEST = 64
	};
	const bool swap = meta->attrs.swap;

	if (finds_pauses(meta))
		return false;
	// Where perf asks the kernel to count losses, it ends the records with the counts.
	wr_vec_each(attr, &meta->attrs.list)
		if (!((*attr)->read_format & WR_READ_LOST) || (*attr)->write_backward)
			return false;

	WR_AUTO_FREE uint8_t *tail = wr_input_section(input, data_end - LARGEST, LARGEST);

	for (size_t size = SMALLEST; tail && size <= LARGEST; size += 8)
		if (wr_load32(tail + LARGEST - size, swap) == WR_PERF_LOST_SAMPLES &&
		    wr_load16(tail + LARGEST - size + 6, swap) == size)
			return false;
	return tail && meta->attrs.list.count;
}
