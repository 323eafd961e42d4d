/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/records/merger.h"

#include "sources/perf/records/decode.h"

/** How much to scan for the records in which a file adds to its header. The rest can wait. */
#define OPENING_SIZE WR_MIB

/** Read a round of the stream that is furthest behind. */
static struct wr_error *scan_more(struct wr_merger *merger)
{
	struct wr_scanner *behind = merger->scanners.data;

	wr_vec_each(scanner, &merger->scanners)
		if (scanner->safe_time < behind->safe_time)
			behind = scanner;

	struct wr_error *error = wr_scanner_step(behind, &merger->scan);

	merger->safe_time = UINT64_MAX;
	merger->totals.bytes_read = 0;
	wr_vec_each(scanner, &merger->scanners) {
		merger->safe_time = wr_min(merger->safe_time, scanner->safe_time);
		wr_vec_each(stream, &scanner->streams)
			merger->totals.bytes_read += wr_input_offset(&stream->input);
	}
	if (merger->safe_time == UINT64_MAX && merger->scan.holes)
		wr_hole_finder_note_end(&merger->holes, merger->scan.meta);
	merger->hole_time = wr_hole_finder_next_time(&merger->holes);
	return error;
}

bool wr_merger_is_seekable(const struct wr_merger *merger)
{
	// A folder's other files are always regular ones.
	wr_vec_each(stream, &merger->scanners.data->streams)
		if (!stream->input.seekable)
			return false;
	return true;
}

/**
 * Losses are reported late, sometimes by many rounds. A file that may have any is therefore read
 * twice. A pipe has only the two rounds that the sorter holds to find them in.
 */
static struct wr_error *find_holes_first(struct wr_merger *merger, struct wr_meta *meta)
{
	struct wr_scanner *first = merger->scanners.data;
	struct wr_stream *last = wr_vec_last(&first->streams);
	struct wr_error *error = NULL;

	merger->scan = (struct wr_scan){ meta, true, &merger->sorter, &merger->holes };
	if (meta->packing.tells_holes) {
		merger->holes.lost = meta->packing.lost;
		merger->scan.expects_no_holes = true;
		return NULL;
	}
	if (!wr_merger_is_seekable(merger))
		return NULL;
	merger->scan.expects_no_holes =
		!last->header.cut && !last->header.unfinished && !last->header.pipe &&
		first->streams.count == 1 && !meta->folder &&
		wr_hole_finder_ruled_out(meta, &last->input, last->header.data_end);
	if (merger->scan.expects_no_holes)
		return NULL;

	const struct wr_scan look = { meta, true, NULL, &merger->holes };

	wr_vec_each(scanner, &merger->scanners) {
		while (!error && !wr_scanner_done(scanner))
			error = wr_scanner_step(scanner, &look);
		wr_scanner_rewind(scanner);
	}
	wr_hole_finder_note_end(&merger->holes, meta);
	merger->scan = (struct wr_scan){ meta, false, &merger->sorter, NULL };
	return error;
}

struct wr_error *wr_merger_begin(struct wr_merger *merger, struct wr_meta *meta)
{
	struct wr_error *error = find_holes_first(merger, meta);

	// A pipe describes itself in its first records, which may be many.
	merger->scan.pause_size =
		wr_merger_is_seekable(merger) && meta->attrs.list.count ? OPENING_SIZE : 0;
	if (!error)
		error = scan_more(merger);
	merger->scan.pause_size = 0;
	while (!error && !meta->attrs.list.count && merger->safe_time != UINT64_MAX)
		error = scan_more(merger);
	return error;
}

static void take_hole(struct wr_merger *merger, struct wr_batch *batch)
{
	const struct wr_found_hole hole = wr_hole_finder_take(&merger->holes);

	merger->hole_time = wr_hole_finder_next_time(&merger->holes);
	wr_vec_push(&batch->records, (struct wr_record){
					     .type = WR_RECORD_HOLE,
					     .time = hole.start,
					     .pid = -1,
					     .tid = -1,
					     .cpu = hole.cpu,
					     .hole = { hole.end, hole.suspected, hole.paused },
				     });
}

static void take_records(struct wr_merger *merger, struct wr_batch *batch)
{
	const struct wr_attrs *attrs = &merger->scan.meta->attrs;
	struct wr_taken *taken = &batch->taken;
	uint64_t latest = merger->latest;

	wr_sorter_take(&merger->sorter, attrs, wr_min(merger->safe_time, merger->hole_time), taken);
	wr_vec_reserve(&batch->records, taken->records.count);
	wr_vec_reserve(&batch->swapped, attrs->swap ? taken->bytes / sizeof(uint64_t) : 0);

	struct wr_decoder decoder = { attrs, batch->swapped.data };
	struct wr_record *record = batch->records.data;

	wr_vec_each(timed, &taken->records) {
		record->time = timed->time;
		if (wr_unlikely(!wr_decode(&decoder, timed->bytes, record)))
			continue;
		// This thread has time to spare, and the other then seldom reads the addresses.
		if (record->type == WR_RECORD_SAMPLE)
			record->sample.chain_hash = wr_hash_chain(record->sample.chain);
		if (wr_likely(timed->time >= latest)) {
			latest = timed->time < WR_FAKE_TIME ? timed->time : latest;
		} else if (timed->time) {
			merger->totals.out_of_order++;
			record->time = latest;
		}
		record++;
	}
	batch->records.count = (size_t)(record - batch->records.data);
	merger->latest = latest;
	merger->totals.records += taken->records.count;
	merger->totals.samples += taken->samples;
	merger->totals.malformed += taken->records.count - batch->records.count;
}

struct filling {
	struct wr_merger *merger;
	struct wr_batch *batch;
};

static struct wr_error *fill(void *arg)
{
	struct wr_merger *merger = ((struct filling *)arg)->merger;
	struct wr_batch *batch = ((struct filling *)arg)->batch;
	struct wr_sorter *sorter = &merger->sorter;

	wr_taken_clear(&batch->taken);
	batch->records.count = 0;
	if (wr_sorter_time(sorter) > merger->safe_time)
		return scan_more(merger);
	if (wr_sorter_time(sorter) > merger->hole_time)
		take_hole(merger, batch);
	else if (sorter->heap.count)
		take_records(merger, batch);
	else
		batch->is_last = true;
	return NULL;
}

void wr_merger_fill(struct wr_merger *merger, struct wr_batch *batch)
{
	batch->error = wr_guard(fill, &(struct filling){ merger, batch });
	batch->is_last |= batch->error != NULL;
	merger->totals.lost = wr_max(merger->holes.lost, merger->holes.lost_in_all);
	batch->totals = merger->totals;
}

void wr_batch_free(struct wr_batch *batch)
{
	wr_vec_free(&batch->records);
	wr_taken_free(&batch->taken);
	wr_vec_free(&batch->swapped);
	wr_error_free(batch->error);
}

void wr_merger_free(struct wr_merger *merger)
{
	wr_sorter_free(&merger->sorter);
	wr_vec_each(scanner, &merger->scanners)
		wr_scanner_free(scanner);
	wr_vec_free(&merger->scanners);
	wr_hole_finder_free(&merger->holes);
}
