/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "session/recording.h"

enum {
	PROGRESS_EVERY = 1 << 14,
	MOST_PREVIEWED_EVENTS = 1 << 15,
};

#define LARGEST_PREVIEWED (8 * WR_MIB)

static const char *copy(const char *text)
{
	return text ? wr_strdup(text) : NULL;
}

static bool has_chains(const struct wr_recording *recording)
{
	const struct wr_contents *contents = &recording->source->description.contents;

	return contents->switch_chains || contents->wakeup_chains;
}

/*
 * Show the stacks a small file's kernel chains beforehand, so that another kernel's symbols are
 * refused before they have named anything. The symbols load meanwhile.
 */
static void preview(struct wr_recording *recording, const struct wr_location *location)
{
	const uint64_t size = recording->source->description.totals.size;

	if (!size || size > LARGEST_PREVIEWED || wr_equal(location->paths[0], "-") ||
	    !has_chains(recording) || !wr_stacks_want_preview(recording->stacks))
		return;
	wr_stacks_prefetch(recording->stacks);

	struct wr_error *error = wr_source_open(location, &recording->unheard, &recording->preview);
	struct wr_event event;

	for (int i = 0; !error && i < MOST_PREVIEWED_EVENTS &&
			wr_source_next(recording->preview, &event, &error);
	     i++)
		if (wr_is_observation(event.kind) && !wr_stacks_witness(recording->stacks, &event))
			break;
	wr_source_close(recording->preview);
	recording->preview = NULL;
	wr_error_dismiss(error);
}

struct wr_error *wr_recording_create(const struct wr_location *location,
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

	struct wr_error *error = wr_source_open(location, &recording->diag, &recording->source);

	if (error)
		return error;

	const struct wr_description *description = &recording->source->description;

	wr_stacks_create(description->machine, own, &recording->diag, &recording->stacks);
	wr_timeline_create(description, recording->stacks, &recording->diag, &recording->timeline);
	preview(recording, location);
	return NULL;
}

struct wr_error *wr_recording_run(struct wr_recording *recording)
{
	struct wr_source *source = recording->source;
	struct wr_error *error = NULL;
	bool wants_witnesses = true;
	struct wr_event event;

	if (recording->was_read)
		return wr_error_create("the recording has been read already; open it again");
	recording->was_read = true;
	if (has_chains(recording))
		wr_stacks_prefetch(recording->stacks);
	for (uint64_t i = 1; !recording->stop && wr_source_next(source, &event, &error); i++) {
		if (!wr_is_observation(event.kind))
			wr_stacks_apply(recording->stacks, &event);
		else if (wr_unlikely(wants_witnesses))
			wants_witnesses = wr_stacks_witness(recording->stacks, &event);
		wr_timeline_feed(recording->timeline, &event);
		if (wr_unlikely(i % PROGRESS_EVERY == 0) && recording->progress) {
			wr_source_count(source);
			recording->progress(recording->progress_arg, &source->description.totals);
		}
	}
	if (error || recording->stop)
		return error;
	wr_stacks_prepare_names(recording->stacks);
	wr_timeline_finish(recording->timeline);
	wr_source_explain(source);
	return NULL;
}

void wr_recording_close(struct wr_recording *recording)
{
	if (!recording)
		return;
	wr_timeline_destroy(recording->timeline);
	wr_stacks_destroy(recording->stacks);
	wr_source_close(recording->source);
	wr_source_close(recording->preview);
	wr_diag_free(&recording->diag);
	wr_diag_free(&recording->unheard);
	free((char *)recording->options.symfs);
	free((char *)recording->options.kallsyms);
	free((char *)recording->options.vmlinux);
	free((char *)recording->options.buildid_dir);
	free(recording);
}
