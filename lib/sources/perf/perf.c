/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/perf.h"

#include "sources/perf/events/events.h"
#include "sources/perf/records/reader.h"
#include "sources/sidecar/sidecar.h"

enum {
	LONGEST_PREVIEW = 1 << 20
};

struct perf_source {
	struct wr_source source;
	struct wr_reader *reader;
	struct wr_events *events;
	struct wr_snapshot snapshot;
	char *container;
	/** The one behind the last event. */
	const struct wr_record *record;
};

static struct perf_source *perf_of(struct wr_source *source)
{
	return (struct perf_source *)source;
}

static void count_totals(struct wr_source *source)
{
	source->description.totals = wr_reader_totals(perf_of(source)->reader);
}

/** What is known only once the reader's thread has ended. */
static __attribute__((noinline)) void describe_end(struct perf_source *perf)
{
	struct wr_description *description = &perf->source.description;
	const struct wr_meta *meta = wr_reader_meta(perf->reader);

	if (perf->container)
		return;
	description->container = perf->container = wr_format("%s%s%s",
							     meta->attrs.are_packed ? "packed "
							     : meta->simpleperf     ? "simpleperf "
							     : meta->counts_only    ? "perf stat "
										    : "",
							     meta->folder ? "folder"
							     : meta->pipe ? "pipe"
									  : "file",
							     meta->compressed ? ", zstd" : "");
	count_totals(&perf->source);
	description->totals.unknown_records = meta->unknown_records;
	description->totals.unknown_features = meta->unknown_features;
	wr_vec_each(attr, &meta->attrs.list)
		wr_vec_push(&description->event_counts,
			    (struct wr_event_count){ wr_events_name(perf->events, *attr),
						     (*attr)->samples });
}

static bool next_event(struct wr_source *source, struct wr_event *ret, struct wr_error **error)
{
	struct perf_source *perf = perf_of(source);
	const struct wr_record *record = wr_reader_next(perf->reader, error);

	if (wr_unlikely(!record)) {
		describe_end(perf);
		return false;
	}
	wr_events_decode(perf->events, perf->record = record, ret);
	return true;
}

static void explain(struct wr_source *source)
{
	wr_events_explain(perf_of(source)->events);
}

static void close_source(struct wr_source *source)
{
	struct perf_source *perf = perf_of(source);

	wr_events_destroy(perf->events);
	wr_snapshot_free(&perf->snapshot);
	wr_reader_close(perf->reader);
	wr_vec_free(&source->description.event_counts);
	free(perf->container);
	free(perf);
}

/** Some kernels' task states can be told only from their values, so look at some beforehand. */
static void preview(struct perf_source *perf, const struct wr_location *location)
{
	struct wr_diag unheard = { 0 };
	struct wr_reader *reader = NULL;
	struct wr_error *error = wr_reader_open(location, &unheard, &reader);
	const struct wr_record *record;
	struct wr_event event;

	for (int i = 0; !error && i < LONGEST_PREVIEW && wr_events_want_preview(perf->events) &&
			(record = wr_reader_next(reader, &error));
	     i++)
		wr_events_decode(perf->events, record, &event);
	wr_events_end_preview(perf->events);
	wr_reader_close(reader);
	wr_diag_free(&unheard);
	wr_error_dismiss(error);
}

static void describe_target(struct wr_description *description, const struct wr_meta *meta)
{
	const struct wr_perf_options *options = &meta->options;
	const struct wr_snapshot *snapshot = description->snapshot;
	const char *const *words = (const char *const *)meta->command_line.data;
	struct wr_target *target = &description->target;

	description->recorder = (struct wr_command_line){ words, meta->command_line.count };
	*target = (struct wr_target){
		.system_wide = options->system_wide,
		.attached = options->attached,
		.some_cpus = options->some_cpus,
		.delayed = options->delayed,
		.paused_by = options->pauses.on_command       ? "--control"
			     : options->pauses.between_ranges ? "-D with ranges"
							      : NULL,
		.pauses_hidden = wr_may_pause(&options->pauses) && options->pauses.unmarked,
		.unborn_name = "perf-exec",
		.recorder_name = "perf",
	};
	if (snapshot && snapshot->command.count) {
		// `waitreport record` starts the command itself, and attaches perf to it.
		target->command =
			(struct wr_command_line){ snapshot->command.data, snapshot->command.count };
		target->attached = false;
	} else if (options->workload) {
		target->command =
			(struct wr_command_line){ words + options->workload,
						  meta->command_line.count - options->workload };
	}
}

struct wr_error *wr_perf_open(const struct wr_location *location, struct wr_diag *diag,
			      struct wr_source **ret)
{
	static const struct wr_source_type type = { next_event, count_totals, explain,
						    close_source };
	struct perf_source *perf = wr_new(struct perf_source);
	struct wr_description *description = &perf->source.description;

	perf->source.type = &type;
	*ret = &perf->source;

	struct wr_error *error = wr_reader_open(location, diag, &perf->reader);

	if (error)
		return error;

	const struct wr_meta *meta = wr_reader_meta(perf->reader);

	description->machine = &meta->machine;
	count_totals(&perf->source);
	wr_events_create(meta, &description->contents, &perf->events);
	if (meta->counts_only) {
		description->contents =
			(struct wr_contents){ .kernel = description->contents.kernel };
		description->why_no_events = "is from `perf stat record`, which stores only counts";
	}
	if (wr_events_want_preview(perf->events) && description->totals.size &&
	    !wr_equal(location->paths[0], "-"))
		preview(perf, location);
	if (meta->packing.snapshot
		    ? wr_sidecar_take(&perf->snapshot, meta->packing.snapshot, diag)
		    : location->count == 1 && wr_sidecar_load(&perf->snapshot, location->paths[0],
							      wr_meta_key(meta), diag))
		description->snapshot = &perf->snapshot;
	describe_target(description, meta);
	return NULL;
}

const struct wr_meta *wr_perf_meta(struct wr_source *source)
{
	return wr_reader_meta(perf_of(source)->reader);
}

const struct wr_record *wr_perf_last_record(struct wr_source *source)
{
	return perf_of(source)->record;
}

struct wr_snapshot *wr_perf_snapshot(struct wr_source *source)
{
	return source->description.snapshot ? &perf_of(source)->snapshot : NULL;
}
