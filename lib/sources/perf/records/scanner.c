/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/records/scanner.h"

#include <inttypes.h>
#include <zstd_errors.h>

#include "sources/perf/header/limits.h"

/** Stragglers can miss a round or two, so small rounds are taken several at a time. */
#define SMALLEST_ROUND (2 * WR_MIB)

/** What a step of the scan came to. */
enum outcome {
	GO_ON,
	ROUND_ENDED,
	SOURCE_ENDED,
	CUT_SHORT,
	DAMAGED,
	FAILED,
};

struct step {
	struct wr_scanner *scanner;
	const struct wr_scan *scan;
	struct wr_input *input;
	bool swap;
	/** With FAILED. */
	struct wr_error *error;
};

/** The description, for changing; NULL if this pass leaves it alone. */
static struct wr_meta *meta_to_change(const struct step *step)
{
	if (step->scan->describe && step->scan->before_change)
		step->scan->before_change(step->scan->arg);
	return step->scan->describe ? step->scan->meta : NULL;
}

static void close_run(const struct step *step, const uint8_t *end)
{
	struct wr_scanner *scanner = step->scanner;
	struct wr_run run = scanner->run;

	if (!run.at)
		return;
	scanner->run.at = NULL;
	run.end = end;
	scanner->round_bytes += (size_t)(end - run.at);
	scanner->round_heap_bytes += sizeof(run) + (run.block->mapped ? 0 : (size_t)(end - run.at));
	if (step->scan->sorter)
		wr_sorter_add(step->scan->sorter, run);
}

/** The hot loop: take whole kernel records from the window until something else comes. */
static WR_ALWAYS_INLINE void scan_in_order(const struct step *step, struct wr_window *window,
					   bool swap)
{
	struct wr_scanner *scanner = step->scanner;
	const struct wr_attrs *attrs = &step->scan->meta->attrs;
	const struct wr_time_place place = wr_attrs_time_place(attrs);
	const uint8_t *at = window->at, *const end = at + window->left;
	struct wr_hole_finder *holes = step->scan->holes;
	const bool notes_all = holes && !step->scan->expects_no_holes;
	uint64_t last_time = scanner->last_time, latest = 0;

	while (end - at >= WR_RECORD_HEADER_SIZE) {
		const uint32_t type = wr_load32(at, swap);
		const uint16_t size = wr_load16(at + 6, swap);

		if (type - 1 >= WR_PERF_LAST_KERNEL_TYPE || size < WR_RECORD_HEADER_SIZE ||
		    size > end - at)
			break;
		wr_read_ahead(at, size, 4096);

		uint64_t time = wr_time_at(place, attrs, at, size, type == WR_PERF_SAMPLE);

		if (wr_unlikely(time == WR_UNTIMED))
			time = last_time;
		if (wr_unlikely(time < last_time || !scanner->run.at)) {
			close_run(step, at);
			scanner->run = (struct wr_run){ time, .at = at, .block = window->block };
		}
		if (notes_all ||
		    wr_unlikely((type == WR_PERF_LOST || type == WR_PERF_LOST_SAMPLES) && holes))
			wr_hole_finder_note(holes, step->scan->meta, at, time, scanner->safe_time);
		last_time = time;
		latest = wr_max(latest, time < WR_FAKE_TIME ? time : 0);
		at += size;
	}
	scanner->last_time = last_time;
	scanner->latest = wr_max(scanner->latest, latest);
	scanner->in_round |= latest != 0;
	close_run(step, at);
	wr_window_skip(window, (size_t)(at - window->at));
}

static void scan_kernel_records(const struct step *step, struct wr_window *window)
{
	if (!step->scan->meta->attrs.list.count)
		return;
	if (step->swap)
		scan_in_order(step, window, true);
	else
		scan_in_order(step, window, false);
}

/** Between records that the hot loop takes, compressed data holds only unknown ones. */
static enum outcome scan_unpacked(const struct step *step)
{
	struct wr_window *window = &step->scanner->unpacked;

	for (;;) {
		scan_kernel_records(step, window);
		if (window->left < WR_RECORD_HEADER_SIZE)
			return GO_ON;

		const uint32_t type = wr_load32(window->at, step->swap);
		const uint16_t size = wr_load16(window->at + 6, step->swap);

		if (!type || size < WR_RECORD_HEADER_SIZE)
			return DAMAGED;
		if (size > window->left)
			return GO_ON;
		if ((type < WR_PERF_ATTR || type > WR_PERF_LAST_TOOL_TYPE) && meta_to_change(step))
			step->scan->meta->unknown_records++;
		wr_window_skip(window, size);
	}
}

/** A file is one zstd stream, and records straddle its chunks. */
static enum outcome unpack_some(struct step *step)
{
	struct wr_scanner *scanner = step->scanner;
	ZSTD_outBuffer out = { 0 };

	if (!scanner->zstd && !(scanner->zstd = ZSTD_createDStream()))
		wr_out_of_memory();
	out.dst = wr_window_room(&scanner->unpacked, &out.size);

	const size_t result = ZSTD_decompressStream(scanner->zstd, &out, &scanner->packed);

	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		wr_out_of_memory();
	if (ZSTD_isError(result))
		return DAMAGED;
	scanner->unpacked.left += out.pos;
	scanner->unpacked_size += out.pos;
	if (scanner->unpacked_size > WR_MOST_DECOMPRESSED) {
		step->error = wr_error_create("%s: the compressed record at offset %" PRIu64
					      " holds more than the limit of %zu MiB; record "
					      "without -z",
					      step->input->path, wr_input_offset(step->input),
					      WR_MOST_DECOMPRESSED / WR_MIB);
		return FAILED;
	}

	const enum outcome outcome = scan_unpacked(step);

	if (outcome == GO_ON && scanner->packed.pos == scanner->packed.size && out.pos < out.size) {
		wr_window_skip(&step->input->window, scanner->packed_record_size);
		scanner->packed_record_size = 0;
		// Each of ours holds all of a stretch of time, though not in order.
		if (step->scan->meta->attrs.are_packed)
			scanner->whole_until = scanner->latest;
	}
	return outcome;
}

static enum outcome start_unpacking(const struct step *step, uint32_t type, struct wr_cursor body)
{
	struct wr_scanner *scanner = step->scanner;
	const size_t record_size = WR_RECORD_HEADER_SIZE + body.left;

	if (type == WR_PERF_COMPRESSED2)
		body = wr_take_cursor(&body, wr_take64(&body));
	if (body.failed)
		return DAMAGED;
	scanner->packed = (ZSTD_inBuffer){ body.at, body.left, 0 };
	scanner->packed_record_size = record_size;
	scanner->unpacked_size = 0;
	if (!step->scan->meta->compressed && meta_to_change(step))
		step->scan->meta->compressed = true;
	return GO_ON;
}

/** perf puts the formats after the record; simpleperf, inside it. */
static enum outcome read_formats(const struct step *step, struct wr_cursor body)
{
	const size_t record_size = WR_RECORD_HEADER_SIZE + body.left;
	const uint32_t size = wr_take32(&body);
	const size_t skip = size > 4 && size <= body.left ? record_size - body.left : record_size;
	const size_t padding = skip < record_size ? body.left - size : 0;

	if (body.failed || size > WR_MOST_SECTION_SIZE)
		return DAMAGED;
	wr_window_skip(&step->input->window, skip);

	WR_AUTO_FREE uint8_t *bytes = wr_alloc(size + padding, 1);

	if (!wr_input_take(step->input, bytes, size + padding))
		return CUT_SHORT;
	if (meta_to_change(step))
		wr_meta_read_feature(step->scan->meta, WR_FEATURE_TRACING_DATA,
				     wr_cursor_over(bytes, size, step->swap));
	return GO_ON;
}

static bool writes_backward(const struct wr_meta *meta)
{
	wr_vec_each(attr, &meta->attrs.list)
		if ((*attr)->write_backward)
			return true;
	return false;
}

static enum outcome read_tool_record(struct step *step, uint32_t type, uint16_t size)
{
	struct wr_window *window = &step->input->window;
	const struct wr_cursor record = wr_cursor_over(window->at, size, step->swap);
	struct wr_cursor body = record;

	wr_take(&body, WR_RECORD_HEADER_SIZE);
	if (type == WR_PERF_COMPRESSED || type == WR_PERF_COMPRESSED2)
		return start_unpacking(step, type, body);
	if (type == WR_PERF_TRACING_DATA)
		return read_formats(step, body);
	wr_window_skip(window, size);
	if (type == WR_PERF_AUXTRACE)
		return wr_input_take(step->input, NULL, wr_take64(&body)) ? GO_ON : CUT_SHORT;
	if (type == WR_PERF_FINISHED_ROUND) {
		step->scanner->in_round = false;
		step->scanner->whole_until = step->scanner->latest;
		if (step->scan->holes)
			wr_hole_finder_note_marker(step->scan->holes, step->scan->meta);
		// An --overwrite ring is dumped once, however many rounds it spans.
		if (step->scanner->round_bytes < SMALLEST_ROUND ||
		    writes_backward(step->scan->meta))
			return GO_ON;
		return ROUND_ENDED;
	}
	if (!meta_to_change(step))
		return GO_ON;

	struct wr_meta *meta = step->scan->meta;
	const bool had_command_line = meta->command_line.count;
	struct wr_error *error = wr_meta_read_record(meta, type, record);

	// A pipe's command line comes as a record, and tells how to find the holes in the others.
	if (!had_command_line && meta->command_line.count)
		wr_meta_read_command_line(meta);
	if (!error)
		return GO_ON;
	step->error = wr_error_about(step->input->path, error);
	return FAILED;
}

static enum outcome scan_some(struct step *step)
{
	struct wr_input *input = step->input;
	struct wr_window *window = &input->window;

	if (step->scanner->packed_record_size)
		return unpack_some(step);
	if (!wr_input_need(input, WR_RECORD_HEADER_SIZE))
		return window->left || step->scanner->unpacked.left ? CUT_SHORT : SOURCE_ENDED;

	const uint32_t type = wr_load32(window->at, step->swap);
	const uint16_t size = wr_load16(window->at + 6, step->swap);

	if (!type || size < WR_RECORD_HEADER_SIZE)
		return DAMAGED;
	if (!wr_input_need(input, size))
		return CUT_SHORT;
	if (type > WR_PERF_LAST_KERNEL_TYPE || !step->scan->meta->attrs.list.count)
		return read_tool_record(step, type, size);
	scan_kernel_records(step, window);
	return GO_ON;
}

static void warn_of_end(const struct step *step, enum outcome outcome)
{
	const struct wr_header *header =
		&step->scanner->streams.data[step->scanner->current].header;
	const struct wr_input *input = step->input;
	struct wr_diag *diag = step->scan->meta->diag;
	const uint64_t offset = wr_input_offset(input);

	if (input->problem)
		wr_warn(diag, "cannot read %s past offset %" PRIu64 ": %s; the rest is left out",
			input->path, offset, strerror(input->problem));
	else if (header->unfinished && step->scan->meta->attrs.are_packed)
		wr_warn(diag,
			"the recorder did not finish %s (it was killed): records up to offset %" PRIu64
			" are used, and names come from this machine; `waitreport pack` makes it whole",
			input->path, offset);
	else if (header->unfinished)
		wr_warn(diag,
			"perf did not finish %s (it was killed, or the disk filled up): records up "
			"to offset %" PRIu64 " are used, but the tracepoint formats and build ids "
			"are gone; stop perf with Ctrl-C or SIGTERM",
			input->path, offset);
	else if (outcome == DAMAGED ||
		 (outcome == CUT_SHORT && !header->cut && !header->pipe && header->data_start))
		wr_warn(diag,
			"%s is damaged at offset %" PRIu64 ": the records from there on are left "
			"out; copy or record it again",
			input->path, offset);
	else if (outcome == CUT_SHORT || header->cut)
		wr_warn(diag,
			"%s is cut short (truncated): records up to offset %" PRIu64 " are used%s; "
			"copy or record it again",
			input->path, offset,
			!header->cut ? ""
			: step->scan->meta->attrs.are_packed
				? ", but its names are gone"
				: ", but the tracepoint formats and build ids are gone");
}

static void forget_compression(struct wr_scanner *scanner)
{
	ZSTD_freeDStream(scanner->zstd);
	scanner->zstd = NULL;
	scanner->packed_record_size = 0;
	wr_window_free(&scanner->unpacked);
}

static void end_source(const struct step *step, enum outcome outcome)
{
	struct wr_scanner *scanner = step->scanner;
	const struct wr_header *header = &scanner->streams.data[scanner->current].header;
	const bool early = outcome != SOURCE_ENDED || header->cut || header->unfinished;
	struct wr_hole_finder *holes = step->scan->holes;

	if ((early || step->input->problem) && meta_to_change(step))
		warn_of_end(step, outcome);
	if (holes && early && (scanner->in_round || outcome == DAMAGED))
		wr_hole_finder_note_cut(holes, step->scan->meta, scanner->whole_until);
	if (holes && writes_backward(step->scan->meta))
		wr_hole_finder_note_overwritten(holes, step->scan->meta,
						scanner->latest_before_round);
	forget_compression(scanner);
	wr_input_rest(step->input);
	scanner->current++;
}

static bool round_is_full(const struct wr_scanner *scanner)
{
	return scanner->round_bytes >= scanner->round_limit ||
	       scanner->round_heap_bytes >= WR_MOST_ROUND_SIZE;
}

struct wr_error *wr_scanner_step(struct wr_scanner *scanner, const struct wr_scan *scan)
{
	if (wr_scanner_done(scanner)) {
		scanner->safe_time = UINT64_MAX;
		return NULL;
	}

	struct wr_stream *stream = &scanner->streams.data[scanner->current];
	struct step step = { scanner, scan, &stream->input, stream->header.swap };
	enum outcome outcome;

	if (!scanner->paused)
		scanner->round_bytes = scanner->round_heap_bytes = 0;
	do {
		outcome = scan_some(&step);
		scanner->paused = outcome == GO_ON && !round_is_full(scanner);
		if (scanner->paused && scan->pause_size && scanner->round_bytes >= scan->pause_size)
			return NULL;
	} while (scanner->paused);
	if (outcome == FAILED)
		return step.error;
	if (outcome != GO_ON && outcome != ROUND_ENDED)
		end_source(&step, outcome);
	else if (scan->meta->folder && !scanner->packed_record_size)
		wr_input_rest(step.input);
	scanner->safe_time = scanner->latest_before_round;
	scanner->latest_before_round = scanner->latest;
	return NULL;
}

void wr_scanner_rewind(struct wr_scanner *scanner)
{
	forget_compression(scanner);
	wr_vec_each(stream, &scanner->streams)
		wr_input_seek(&stream->input, stream->header.data_start, stream->header.data_end);
	*scanner = (struct wr_scanner){ scanner->streams, .round_limit = scanner->round_limit };
}

void wr_scanner_free(struct wr_scanner *scanner)
{
	forget_compression(scanner);
	wr_vec_each(stream, &scanner->streams)
		wr_input_close(&stream->input);
	wr_vec_free(&scanner->streams);
}
