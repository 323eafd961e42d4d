/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "api/recording.h"

enum {
	PROGRESS_EVERY = 1 << 14,
	LONGEST_PREVIEW = 1 << 20
};

/** Some kernels' task states can be told only from their values, so look at some beforehand. */
static void preview(struct wr_recording *recording, const char *const *paths, size_t count)
{
	struct wr_diag unheard = { 0 };
	struct wr_reader *reader = NULL;
	struct wr_error *error = wr_reader_open(paths, count, &unheard, &reader);
	const struct wr_record *record;
	struct wr_event event;

	for (int i = 0;
	     !error && i < LONGEST_PREVIEW && wr_events_want_preview(recording->events) &&
	     (record = wr_reader_next(reader, &error));
	     i++)
		wr_events_decode(recording->events, record, &event);
	wr_events_end_preview(recording->events);
	wr_error_free(error);
	wr_reader_close(reader);
	wr_diag_free(&unheard);
}

static void take_sidecar(struct wr_recording *recording, const char *path)
{
	struct wr_sidecar *sidecar = &recording->sidecar;

	if (!wr_sidecar_load(sidecar, path, wr_reader_meta(recording->reader)))
		return;
	if (sidecar->command.count)
		wr_reader_add_command(recording->reader, sidecar->command.data,
				      sidecar->command.count);
	wr_timeline_use_sidecar(recording->timeline, sidecar);
}

static const char *copy(const char *text)
{
	return text ? wr_strdup(text) : NULL;
}

struct wr_error *wr_recording_create(const char *const *paths, size_t count,
				     const struct wr_stacks_options *options,
				     struct wr_recording **ret)
{
	struct wr_recording *recording = *ret = wr_new(struct wr_recording);
	struct wr_stacks_options *own = &recording->options;

	*own = *options;
	own->symfs = own->kallsyms = own->vmlinux = own->buildid_dir = NULL;
	own->symfs = copy(options->symfs);
	own->kallsyms = copy(options->kallsyms);
	own->vmlinux = copy(options->vmlinux);
	own->buildid_dir = copy(options->buildid_dir);

	struct wr_error *error = wr_reader_open(paths, count, &recording->diag, &recording->reader);

	if (error)
		return error;

	const struct wr_meta *meta = wr_reader_meta(recording->reader);

	wr_events_create(meta, &recording->events);
	if (wr_events_want_preview(recording->events) && wr_reader_totals(recording->reader).size &&
	    !wr_equal(paths[0], "-"))
		preview(recording, paths, count);
	wr_stacks_create(&meta->machine, own, &recording->diag, &recording->stacks);
	wr_timeline_create(meta, wr_events_contents(recording->events), recording->stacks,
			   &recording->timeline);
	if (count == 1)
		take_sidecar(recording, paths[0]);
	return NULL;
}

struct wr_error *wr_recording_run(struct wr_recording *recording)
{
	const struct wr_contents *contents = wr_events_contents(recording->events);
	struct wr_error *error = NULL;
	const struct wr_record *record;
	struct wr_event event;

	if (recording->was_read)
		return wr_error_create("the recording has been read already; open it again");
	recording->was_read = true;
	if (contents->switch_chains || contents->wakeup_chains)
		wr_stacks_prefetch(recording->stacks);
	for (uint64_t i = 1;
	     !recording->stop && (record = wr_reader_next(recording->reader, &error)); i++) {
		if (record->type != WR_RECORD_SAMPLE && record->type != WR_RECORD_SWITCH)
			wr_stacks_apply(recording->stacks, record);
		wr_events_decode(recording->events, record, &event);
		wr_timeline_feed(recording->timeline, &event);
		if (wr_unlikely(i % PROGRESS_EVERY == 0) && recording->progress) {
			const struct wr_reader_totals totals = wr_reader_totals(recording->reader);

			recording->progress(recording->progress_arg, &totals);
		}
	}
	if (error || recording->stop)
		return error;
	wr_stacks_prepare_names(recording->stacks);
	wr_timeline_finish(recording->timeline);
	wr_events_explain(recording->events);
	return NULL;
}

void wr_recording_close(struct wr_recording *recording)
{
	if (!recording)
		return;
	wr_timeline_destroy(recording->timeline);
	wr_stacks_destroy(recording->stacks);
	wr_events_destroy(recording->events);
	wr_sidecar_free(&recording->sidecar);
	wr_reader_close(recording->reader);
	wr_diag_free(&recording->diag);
	free((char *)recording->options.symfs);
	free((char *)recording->options.kallsyms);
	free((char *)recording->options.vmlinux);
	free((char *)recording->options.buildid_dir);
	free(recording);
}
