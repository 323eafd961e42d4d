/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "perfdata/reader.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/file.h"
#include "perfdata/decode.h"
#include "perfdata/limits.h"
#include "perfdata/scanner.h"

struct wr_reader {
	struct wr_meta meta;
	/** Side by side in time: one, or one for each file of a folder. */
	WR_VEC(struct wr_scanner) scanners;
	struct wr_scan scan;
	struct wr_sorter sorter;
	struct wr_holes holes;
	/** Records up to here are in order; the next hole starts at `hole_time`. */
	uint64_t safe_time, hole_time;
	uint64_t latest;
	bool scanned, finished;
	struct wr_reader_totals totals;
	struct wr_record record;
	struct wr_decoder decoder;
};

static bool is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/** Under a limit on address space, even mapped records cannot all be held. */
static uint64_t default_round_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_AS, &limit) < 0 || limit.rlim_cur == RLIM_INFINITY)
		return UINT64_MAX;
	return limit.rlim_cur / 3;
}

static struct wr_source *add_source(struct wr_reader *reader, size_t scanner_index)
{
	struct wr_scanner *scanner = wr_vec_at(&reader->scanners, scanner_index);

	scanner->round_limit = default_round_limit();
	return wr_vec_add(&scanner->sources);
}

static struct wr_error *open_parts(struct wr_reader *reader, const char *folder, bool swap)
{
	WR_AUTO_FREE char *symbols = wr_format("%s/kcore_dir/kallsyms", folder);

	if (!reader->meta.machine.kallsyms)
		reader->meta.machine.kallsyms = wr_read_file(symbols, WR_MOST_SECTION_SIZE, NULL);
	for (size_t part = 0; part < WR_MOST_FOLDER_PARTS; part++) {
		WR_AUTO_FREE char *path = wr_format("%s/data.%zu", folder, part);
		struct stat status;

		if (stat(path, &status) < 0 || !S_ISREG(status.st_mode)) {
			WR_AUTO_FREE char *after = wr_format("%s/data.%zu", folder, part + 1);

			if (stat(after, &status) < 0)
				return NULL;
			wr_warn(reader->meta.diag,
				"%s is missing, so waits may be longer than they were; copy the "
				"whole folder",
				path);
			reader->meta.target.some_cpus = true;
			continue;
		}
		reader->meta.folder = true;
		reader->meta.parts = (uint32_t)part + 1;
		if (!status.st_size)
			continue;

		struct wr_source *source = add_source(reader, part + 1);
		struct wr_error *error = wr_input_open(&source->input, path);

		if (error)
			return error;
		source->header = (struct wr_header){ swap, .data_end = source->input.size };
		wr_input_rest(&source->input);
	}
	return wr_error_create("%s has more files than the limit of %d; use fewer --threads",
			       folder, WR_MOST_FOLDER_PARTS);
}

/** A later piece repeats the first one's description, but may name other binaries. */
static struct wr_error *read_later_header(struct wr_reader *reader, struct wr_source *source)
{
	struct wr_meta meta = { .diag = reader->meta.diag };
	struct wr_error *error = wr_header_read(&source->input, &meta, &source->header);

	if (!error && source->header.swap != reader->meta.attrs.swap)
		error = wr_error_create("it is from another machine than the piece before it; "
					"open them separately");
	wr_vec_each(file, &meta.machine.build_ids) {
		wr_vec_push(&reader->meta.machine.build_ids, *file);
		file->path = NULL;
	}
	wr_meta_free(&meta);
	return error;
}

static struct wr_error *open_piece(struct wr_reader *reader, const char *path, bool first)
{
	const bool folder = !wr_equal(path, "-") && is_folder(path);
	WR_AUTO_FREE char *file = folder ? wr_format("%s/data", path) : wr_strdup(path);
	struct wr_source *source = add_source(reader, 0);
	struct stat status;

	if (folder && (stat(file, &status) < 0 || !S_ISREG(status.st_mode)))
		return wr_error_create("%s is a folder, but not one that `perf record --threads` "
				       "wrote; name a perf.data file",
				       path);

	struct wr_error *error = wr_input_open(&source->input, file);

	if (error)
		return error;
	error = first ? wr_header_read(&source->input, &reader->meta, &source->header)
		      : read_later_header(reader, source);
	if (error) {
		struct wr_error *named =
			wr_error_create("%s: %s", source->input.path, error->message);

		wr_error_free(error);
		return named;
	}
	wr_input_rest(&source->input);
	if (!folder && !source->header.in_folder)
		return NULL;

	char *slash = strrchr(file, '/');

	if (slash)
		*slash = '\0';
	return open_parts(reader, slash ? file : ".", source->header.swap);
}

/** A folder's files mark no rounds. One that holds a single ring is in order already. */
static void limit_folder_rounds(struct wr_reader *reader)
{
	const struct wr_meta *meta = &reader->meta;
	const uint32_t rings = meta->rings ? meta->rings : meta->machine.cpus;
	const uint64_t share = wr_max(WR_MOST_ROUND_SIZE / reader->scanners.count, WR_MIB);

	for (size_t i = 1; i < reader->scanners.count; i++)
		reader->scanners.data[i].round_limit =
			rings && meta->parts >= rings ? WR_MIB : share;
}

/** Read a round of the stream that is furthest behind. */
static struct wr_error *scan_more(struct wr_reader *reader)
{
	struct wr_scanner *behind = reader->scanners.data;

	wr_vec_each(scanner, &reader->scanners)
		if (scanner->safe_time < behind->safe_time)
			behind = scanner;

	struct wr_error *error = wr_scanner_step(behind, &reader->scan);

	reader->safe_time = UINT64_MAX;
	wr_vec_each(scanner, &reader->scanners)
		reader->safe_time = wr_min(reader->safe_time, scanner->safe_time);
	reader->scanned = reader->safe_time == UINT64_MAX;
	if (reader->scanned && reader->scan.holes)
		wr_holes_note_end(&reader->holes);
	reader->hole_time = wr_holes_next_time(&reader->holes);
	return error;
}

/**
 * Losses are reported late, sometimes by many rounds. A file that may have any is therefore read
 * twice. A pipe has only the two rounds that the sorter holds to find them in.
 */
static struct wr_error *find_holes_first(struct wr_reader *reader)
{
	struct wr_scanner *first = reader->scanners.data;
	struct wr_source *last = wr_vec_last(&first->sources);
	struct wr_error *error = NULL;

	reader->scan = (struct wr_scan){ &reader->meta, true, &reader->sorter, &reader->holes };
	wr_vec_each(source, &first->sources)
		if (!source->input.seekable)
			return NULL;
	if (!last->header.cut && !last->header.unfinished && !last->header.pipe &&
	    first->sources.count == 1 && !reader->meta.folder &&
	    wr_holes_ruled_out(&reader->meta, &last->input, last->header.data_end))
		return NULL;

	const struct wr_scan look = { &reader->meta, true, NULL, &reader->holes };

	wr_vec_each(scanner, &reader->scanners) {
		while (!error && !wr_scanner_done(scanner))
			error = wr_scanner_step(scanner, &look);
		wr_scanner_rewind(scanner);
	}
	wr_holes_note_end(&reader->holes);
	reader->scan = (struct wr_scan){ &reader->meta, false, &reader->sorter, NULL };
	return error;
}

struct wr_error *wr_reader_open(const char *const *paths, size_t count, struct wr_diag *diag,
				struct wr_reader **ret)
{
	struct wr_reader *reader = *ret = wr_new(struct wr_reader);
	struct wr_error *error = NULL;

	reader->meta.diag = diag;
	reader->decoder.attrs = &reader->meta.attrs;
	if (!count)
		return wr_error_create("no recording was named; give a perf.data file");
	for (size_t i = 0; i < count; i++)
		if ((error = open_piece(reader, paths[i], i == 0)))
			return error;
	wr_meta_read_command_line(&reader->meta);
	limit_folder_rounds(reader);
	// A pipe describes itself in its first records, and a file adds to its header there.
	if ((error = find_holes_first(reader)) || (error = scan_more(reader)))
		return error;
	while (!error && !reader->meta.attrs.list.count && !reader->scanned)
		error = scan_more(reader);
	wr_meta_read_command_line(&reader->meta);
	if (!error && !reader->meta.attrs.list.count)
		error = wr_error_create("%s: it ends before it describes any event; see whether "
					"perf record printed an error, and record again",
					reader->scanners.data->sources.data->input.path);
	return error;
}

void wr_reader_close(struct wr_reader *reader)
{
	if (!reader)
		return;
	wr_sorter_free(&reader->sorter);
	wr_vec_each(scanner, &reader->scanners)
		wr_scanner_free(scanner);
	wr_vec_free(&reader->scanners);
	wr_holes_free(&reader->holes);
	wr_meta_free(&reader->meta);
	free(reader);
}

const struct wr_meta *wr_reader_meta(const struct wr_reader *reader)
{
	return &reader->meta;
}

void wr_reader_add_command(struct wr_reader *reader, const char *const *words, size_t count)
{
	struct wr_meta *meta = &reader->meta;

	wr_vec_push(&meta->command_line, wr_strdup("--"));
	meta->target.workload = meta->command_line.count;
	meta->target.attached = false;
	meta->added_words = count + 1;
	for (size_t i = 0; i < count; i++)
		wr_vec_push(&meta->command_line, wr_strdup(words[i]));
}

struct wr_reader_totals wr_reader_totals(const struct wr_reader *reader)
{
	struct wr_reader_totals totals = reader->totals;

	totals.lost = wr_max(reader->holes.lost, reader->holes.lost_in_all);
	wr_vec_each(scanner, &reader->scanners) {
		wr_vec_each(source, &scanner->sources) {
			totals.bytes_read += wr_input_offset(&source->input);
			totals.size += source->input.seekable ? source->header.data_end : 0;
		}
	}
	return totals;
}

static void finish(struct wr_reader *reader)
{
	const struct wr_reader_totals totals = wr_reader_totals(reader);
	const struct wr_meta *meta = &reader->meta;

	reader->finished = true;
	if (totals.lost)
		wr_warn(meta->diag,
			"the kernel lost %" PRIu64 " event%s (%.1f%%), so waits that overlap the "
			"losses are given as bounds; record with larger buffers (-m %" PRIu64
			"M) or fewer "
			"events",
			totals.lost, wr_plural(totals.lost),
			100.0 * (double)totals.lost / (double)(totals.lost + totals.records),
			wr_max(64, 2 * meta->target.ring_size / WR_MIB));
	if (totals.malformed)
		wr_warn(meta->diag,
			"%" PRIu64 " damaged record%s, too short or of no known event, had to be "
			"left out; copy or record the file again",
			totals.malformed, wr_plural(totals.malformed));
	if (totals.out_of_order)
		wr_note(meta->diag,
			"%" PRIu64 " of %" PRIu64 " records came too late to be put in time order, "
			"and count as happening when they came",
			totals.out_of_order, totals.records);
	if (meta->unknown_records)
		wr_note(meta->diag, "skipped %" PRIu64 " record%s of unknown type",
			meta->unknown_records, wr_plural(meta->unknown_records));
}

static const struct wr_record *take_hole(struct wr_reader *reader)
{
	const struct wr_hole hole = wr_holes_take(&reader->holes);

	reader->hole_time = wr_holes_next_time(&reader->holes);
	reader->record = (struct wr_record){
		.type = WR_RECORD_HOLE,
		.time = hole.start,
		.pid = -1,
		.tid = -1,
		.cpu = hole.cpu,
		.hole = { hole.end, hole.suspected },
	};
	return &reader->record;
}

static bool take_record(struct wr_reader *reader, uint64_t time)
{
	const uint8_t *bytes = wr_sorter_take(&reader->sorter, &reader->meta.attrs);

	reader->totals.records++;
	reader->totals.samples += wr_load32(bytes, reader->meta.attrs.swap) == WR_PERF_SAMPLE;
	reader->record.time = time;
	if (wr_unlikely(!wr_decode(&reader->decoder, bytes, &reader->record))) {
		reader->totals.malformed++;
		return false;
	}
	if (wr_likely(time >= reader->latest)) {
		reader->latest = time < WR_FAKE_TIME ? time : reader->latest;
	} else if (time) {
		reader->totals.out_of_order++;
		reader->record.time = reader->latest;
	}
	return true;
}

const struct wr_record *wr_reader_next(struct wr_reader *reader, struct wr_error **error)
{
	for (;;) {
		const uint64_t time = wr_sorter_time(&reader->sorter);

		if (wr_unlikely(time > reader->safe_time)) {
			if ((*error = scan_more(reader)))
				return NULL;
		} else if (wr_unlikely(time > reader->hole_time)) {
			return take_hole(reader);
		} else if (wr_unlikely(!reader->sorter.heap.count)) {
			if (!reader->finished)
				finish(reader);
			return NULL;
		} else if (take_record(reader, time)) {
			return &reader->record;
		}
	}
}
