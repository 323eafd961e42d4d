/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/records/reader.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/producer.h"
#include "sources/perf/header/limits.h"
#include "sources/perf/records/merger.h"

enum {
	/** Enough to last while the merger scans a round. */
	BATCHES = 32,
	/** How many records ahead to ask for the cache lines of. */
	LOOK_AHEAD = 12,
};

struct wr_reader {
	struct wr_meta meta;
	/** While the producer has its thread, the merger belongs to that. */
	struct wr_merger merger;
	struct wr_producer producer;
	struct wr_batch batches[BATCHES];
	/** The batch that is being read, and its records that are left. */
	struct wr_batch *batch;
	const struct wr_record *next, *end;
	bool finished;
	struct wr_totals totals;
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

static struct wr_stream *add_stream(struct wr_reader *reader, size_t scanner_index)
{
	struct wr_scanner *scanner = wr_vec_at(&reader->merger.scanners, scanner_index);

	scanner->round_limit = default_round_limit();
	return wr_vec_add(&scanner->streams);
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
			reader->meta.options.some_cpus = true;
			continue;
		}
		reader->meta.folder = true;
		reader->meta.parts = (uint32_t)part + 1;
		if (!status.st_size)
			continue;

		struct wr_stream *stream = add_stream(reader, part + 1);
		struct wr_error *error = wr_input_open(&stream->input, path, -1);

		if (error)
			return error;
		stream->header = (struct wr_header){ swap, .data_end = stream->input.size };
		wr_input_rest(&stream->input);
	}
	return wr_error_create("%s has more files than the limit of %d; use fewer --threads",
			       folder, WR_MOST_FOLDER_PARTS);
}

/** A later piece repeats the first one's description, but may name other binaries. */
static struct wr_error *read_later_header(struct wr_reader *reader, struct wr_stream *stream)
{
	struct wr_meta meta = { .diag = reader->meta.diag };
	struct wr_error *error = wr_header_read(&stream->input, &meta, &stream->header);

	if (!error && stream->header.swap != reader->meta.attrs.swap)
		error = wr_error_create("it is from another machine than the piece before it; "
					"open them separately");
	wr_vec_each(file, &meta.machine.build_ids) {
		wr_vec_push(&reader->meta.machine.build_ids, *file);
		file->path = NULL;
	}
	wr_meta_free(&meta);
	return error;
}

static struct wr_error *open_piece(struct wr_reader *reader, const char *path, int fd, bool first)
{
	const bool folder = !wr_equal(path, "-") && is_folder(path);
	WR_AUTO_FREE char *file = folder ? wr_format("%s/data", path) : wr_strdup(path);
	struct wr_stream *stream = add_stream(reader, 0);
	struct stat status;

	if (folder && (stat(file, &status) < 0 || !S_ISREG(status.st_mode)))
		return wr_error_create("%s is a folder, but not one that `perf record --threads` "
				       "wrote; name a perf.data file",
				       path);

	struct wr_error *error = wr_input_open(&stream->input, file, fd);

	if (error)
		return error;
	// The pieces come in order, so the last one's date stands.
	if (fstat(stream->input.fd, &status) == 0 && S_ISREG(status.st_mode))
		reader->meta.machine.calendar.written = wr_date_of(status.st_mtim);
	error = first ? wr_header_read(&stream->input, &reader->meta, &stream->header)
		      : read_later_header(reader, stream);
	if (error)
		return wr_error_about(stream->input.path, error);
	wr_input_rest(&stream->input);
	if (!folder && !stream->header.in_folder)
		return NULL;

	char *slash = strrchr(file, '/');

	if (slash)
		*slash = '\0';
	return open_parts(reader, slash ? file : ".", stream->header.swap);
}

/** A folder's files mark no rounds. One that holds a single ring is in order already. */
static void limit_folder_rounds(struct wr_reader *reader)
{
	const struct wr_meta *meta = &reader->meta;
	const uint32_t rings = meta->rings ? meta->rings : meta->machine.cpus;
	const uint64_t share = wr_max(WR_MOST_ROUND_SIZE / reader->merger.scanners.count, WR_MIB);

	for (size_t i = 1; i < reader->merger.scanners.count; i++)
		reader->merger.scanners.data[i].round_limit =
			rings && meta->parts >= rings ? WR_MIB : share;
}

static bool fill_batch(void *arg, size_t slot)
{
	struct wr_reader *reader = arg;

	wr_merger_fill(&reader->merger, &reader->batches[slot]);
	return !reader->batches[slot].is_last;
}

static void wait_until_idle(void *producer)
{
	wr_producer_drain(producer);
}

static uint64_t size_of(const struct wr_merger *merger)
{
	uint64_t size = 0;

	wr_vec_each(scanner, &merger->scanners)
		wr_vec_each(stream, &scanner->streams)
			size += stream->input.seekable ? stream->header.data_end : 0;
	return size;
}

struct wr_error *wr_reader_open(const struct wr_location *location, struct wr_diag *diag,
				struct wr_reader **ret)
{
	struct wr_reader *reader = *ret = wr_new(struct wr_reader);
	struct wr_error *error = NULL;

	reader->meta.diag = diag;
	if (!location->count)
		return wr_error_create("no recording was named; give a perf.data file");
	for (size_t i = 0; i < location->count; i++)
		if ((error = open_piece(reader, location->paths[i], location->fd, i == 0)))
			return error;
	wr_meta_read_command_line(&reader->meta);
	limit_folder_rounds(reader);
	reader->producer = (struct wr_producer){ BATCHES, fill_batch, reader };
	reader->totals.size = reader->merger.totals.size = size_of(&reader->merger);
	error = wr_merger_begin(&reader->merger, &reader->meta);
	reader->merger.scan.before_change = wait_until_idle;
	reader->merger.scan.arg = &reader->producer;
	wr_meta_read_command_line(&reader->meta);
	if (!error && !reader->meta.attrs.list.count)
		error = wr_error_create("%s: it ends before it describes any event; see whether "
					"perf record printed an error, and record again",
					reader->merger.scanners.data->streams.data->input.path);
	return error;
}

void wr_reader_close(struct wr_reader *reader)
{
	if (!reader)
		return;
	wr_producer_stop(&reader->producer);
	for (size_t i = 0; i < BATCHES; i++)
		wr_batch_free(&reader->batches[i]);
	wr_merger_free(&reader->merger);
	wr_meta_free(&reader->meta);
	free(reader);
}

const struct wr_meta *wr_reader_meta(const struct wr_reader *reader)
{
	return &reader->meta;
}

struct wr_totals wr_reader_totals(const struct wr_reader *reader)
{
	return reader->totals;
}

static void finish(struct wr_reader *reader)
{
	const struct wr_totals totals = wr_reader_totals(reader);
	const struct wr_meta *meta = &reader->meta;
	const bool is_ours =
		meta->command_line.count && wr_equal(meta->command_line.data[0], "waitreport");
	WR_AUTO_FREE char *remedy =
		is_ours ? wr_strdup("--no-syscalls or --light")
			: wr_format("larger buffers (-m %" PRIu64 "M) or fewer events",
				    wr_max(64, 2 * meta->options.ring_size / WR_MIB));

	if (totals.lost)
		wr_warn(meta->diag,
			"the kernel lost %" PRIu64
			" event%s (%.1f%%), so waits that overlap the losses are given as bounds; record with %s",
			totals.lost, wr_plural(totals.lost),
			100.0 * (double)totals.lost / (double)(totals.lost + totals.records),
			remedy);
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

/** The merger has left the bytes in the other core's cache. */
static inline void prefetch_sample(const struct wr_record *record)
{
	const struct wr_sample *sample = &record->sample;

	wr_prefetch((uintptr_t)record->raw, 0);
	if (sample->chain.count && !sample->chain_hash)
		wr_prefetch((uintptr_t)sample->chain.bytes, sample->chain.count * sizeof(uint64_t));
	if (sample->stack_size)
		wr_prefetch((uintptr_t)sample->regs.bytes, 1024);
}

static void take_batch(struct wr_reader *reader)
{
	const bool is_first = !reader->batch;
	struct wr_batch *batch = reader->batch =
		&reader->batches[wr_producer_next(&reader->producer)];

	// A thread that waits for a pipe could not be stopped.
	if (is_first && !batch->is_last && reader->totals.size > WR_MIB &&
	    wr_merger_is_seekable(&reader->merger))
		wr_producer_start(&reader->producer);
	reader->next = reader->end = batch->records.data;
	if (batch->records.count)
		reader->end += batch->records.count;
	reader->totals = batch->totals;
}

static const struct wr_record *end_reading(struct wr_reader *reader, struct wr_error **error)
{
	wr_producer_stop(&reader->producer);
	if (reader->batch->error)
		*error = reader->batch->error;
	else if (!reader->finished)
		finish(reader);
	reader->batch->error = NULL;
	reader->finished = true;
	return NULL;
}

static __attribute__((noinline)) const struct wr_record *next_of_new_batch(struct wr_reader *reader,
									   struct wr_error **error)
{
	while (reader->next == reader->end) {
		if (reader->batch && reader->batch->is_last)
			return end_reading(reader, error);
		take_batch(reader);
	}
	return reader->next++;
}

const struct wr_record *wr_reader_next(struct wr_reader *reader, struct wr_error **error)
{
	const struct wr_record *record = reader->next;

	if (wr_unlikely(record == reader->end))
		return next_of_new_batch(reader, error);
	reader->next++;
	wr_prefetch((uintptr_t)record + 4 * LOOK_AHEAD * sizeof(*record), sizeof(*record));
	if (reader->end - record > LOOK_AHEAD && record[LOOK_AHEAD].type == WR_RECORD_SAMPLE)
		prefetch_sample(&record[LOOK_AHEAD]);
	return record;
}
