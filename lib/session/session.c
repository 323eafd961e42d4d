/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "session/session.h"

#include <unistd.h>

#include "analysis/views.h"
#include "session/advice.h"
#include "session/misses.h"
#include "session/recording.h"

void wr_session_init(struct wr_session *session, const struct wr_settings *settings)
{
	*session = (struct wr_session){
		.reading = { .settings = settings, .views = wr_views, .advise = wr_advise },
	};
	session->reading.stream.names = &session->reading.names;
}

void wr_session_add_fd(struct wr_session *session, int fd)
{
	struct wr_session_input *input = wr_vec_add(&session->inputs);

	input->fd = fd;
	input->path = wr_strdup("-");
	input->name =
		fd == STDIN_FILENO ? wr_strdup("standard input") : wr_format("descriptor %d", fd);
}

void wr_session_add_path(struct wr_session *session, const char *path)
{
	if (wr_equal(path, "-")) {
		wr_session_add_fd(session, STDIN_FILENO);
		return;
	}

	struct wr_session_input *input = wr_vec_add(&session->inputs);

	input->fd = -1;
	input->path = wr_strdup(path);
	input->name = wr_strdup(path);
}

void wr_session_group(struct wr_session *session, bool apart)
{
	const struct wr_settings *settings = session->reading.settings;

	if (session->paths.count)
		return;
	for (size_t i = 0; apart && i < session->inputs.count; i++)
		session->inputs.data[i].side =
			settings->runs.count ? settings->runs.data[i].side : i;
	wr_mark_twins(session->inputs.data, session->inputs.count, &session->reading.diag);
	wr_vec_each(input, &session->inputs) {
		if (input->is_twin)
			continue;
		wr_vec_push(&session->paths, input->path);
		wr_vec_push(&session->sizes, 1);
	}
	if (!apart)
		session->sizes.count = wr_source_group(session->paths.data, session->paths.count,
						       session->sizes.data);
}

static void open_recording(struct wr_session *session, const char *const *paths, size_t count,
			   bool needs_lines)
{
	struct wr_session_input *input = session->inputs.data;
	struct wr_stacks_options symbols = session->reading.settings->symbols;

	// Grouping reorders the paths but does not copy them, so the pointer tells the input.
	while (input->path != paths[0])
		input++;
	session->input = input;
	session->reading.name = input->name;
	session->reading.names.plain_labels = needs_lines && !symbols.lines;
	symbols.lines |= needs_lines;
	symbols.kallsyms_copy = &session->kallsyms_copy;
	session->open_error = wr_recording_create(&(struct wr_location){ paths, count, input->fd },
						  &symbols, &session->recording);
}

static void tell_progress(struct wr_session *session, const struct wr_totals *totals)
{
	if (session->progress && !session->progress(session->progress_arg, totals) && totals)
		session->stopped = true;
}

static void close_recording(struct wr_session *session)
{
	wr_scope_free(&session->reading.scope);
	wr_recording_close(session->recording);
	session->recording = NULL;
}

const struct wr_contents *wr_session_peek(struct wr_session *session)
{
	wr_session_group(session, false);
	open_recording(session, session->paths.data, session->sizes.data[0], false);
	return session->open_error ? NULL : &session->recording->source->description.contents;
}

static void on_progress(void *arg, const struct wr_totals *totals)
{
	struct wr_session *session = arg;

	tell_progress(session, totals);
	session->recording->stop = session->stopped || session->reading.stream.stopped;
}

/** Say what the filter's defaults leave out of the recording. */
static void note_scope(struct wr_reading *reading)
{
	const struct wr_scope *scope = &reading->scope;
	const struct wr_timeline_facts *facts = scope->facts;

	if (wr_scope_is_narrowed(scope))
		wr_note(&reading->diag,
			"this system-wide recording shows only %s and its descendants; --all shows "
			"every thread",
			wr_timeline_text(scope->timeline, facts->main_thread->comm));
}

/** Two recordings that agree in these, to the nanosecond, are the same. */
static void note_outline(struct wr_session *session)
{
	const struct wr_scope *scope = &session->reading.scope;
	const uint64_t outline[] = { scope->facts->start, scope->facts->end, scope->facts->threads,
				     scope->description->totals.records };

	session->input->outline = wr_hash(outline, sizeof(outline));
	wr_check_late_twin(session->inputs.data, session->inputs.count, session->input,
			   &session->reading.diag);
}

static struct wr_error *read_recording(struct wr_session *session, const struct wr_view *view,
				       void *state)
{
	struct wr_reading *reading = &session->reading;
	struct wr_recording *recording = session->recording;
	const struct wr_description *description = &recording->source->description;

	reading->scope = (struct wr_scope){
		.names = &reading->names,
		.filter = &reading->settings->filter,
		.timeline = recording->timeline,
		.stacks = recording->stacks,
		.description = description,
		.contents = &description->contents,
	};
	wr_scope_init(&reading->scope);
	wr_summary_attach(&reading->summary, &reading->scope);
	wr_matches_attach(&session->matches, &reading->scope, view->by_last_name,
			  reading->settings->wall);
	recording->progress = on_progress;
	recording->progress_arg = session;

	struct wr_error *error = view->attach(state, reading);

	if (!error)
		error = wr_recording_run(recording);
	tell_progress(session, NULL);
	if (error || recording->stop)
		return error;
	wr_overview_add(reading);
	note_scope(reading);
	note_outline(session);
	wr_matches_collect(&session->matches);
	error = view->collect(state, reading);
	wr_stacks_explain(recording->stacks);
	return error;
}

/** With several recordings, each message has to say which one it is about. */
static void take_messages(struct wr_session *session, const struct wr_pool *from,
			  __typeof__(wr_warn) *add)
{
	struct wr_reading *reading = &session->reading;

	for (uint32_t i = 1; i <= wr_pool_count(from); i++) {
		const char *message = wr_pool_text(from, i);
		const bool prefixed = session->sizes.count > 1 && !strstr(message, reading->name);

		add(&reading->diag, "%s%s%s", prefixed ? reading->name : "", prefixed ? ": " : "",
		    message);
	}
}

/** Whether the current recording is a further run of a side that is compared with another. */
static bool repeats_run(const struct wr_session *session)
{
	for (const struct wr_session_input *input = session->inputs.data;
	     session->reading.settings->runs.count && input < session->input; input++)
		if (input->side == session->input->side)
			return true;
	return false;
}

struct wr_error *wr_session_read(struct wr_session *session, const struct wr_view *view,
				 void *state)
{
	struct wr_reading *reading = &session->reading;
	struct wr_error *error = NULL;

	wr_session_group(session, view->inputs);
	reading->stream.table = &view->tables[0];
	for (size_t i = 0, first = 0; i < session->sizes.count && !error && !session->stopped;
	     first += session->sizes.data[i++]) {
		if (!session->recording)
			open_recording(session, session->paths.data + first, session->sizes.data[i],
				       view->needs_lines);
		error = session->open_error;
		session->open_error = NULL;
		// Its notes would be those of the first run again.
		reading->diag.muted = repeats_run(session);
		if (!error)
			error = read_recording(session, view, state);
		take_messages(session, &session->recording->diag.warnings, wr_warn);
		take_messages(session, &session->recording->diag.notes, wr_note);
		reading->diag.muted = false;
		close_recording(session);
		session->stopped |= reading->stream.stopped;
	}
	// A filter that matches nothing may also be why the view refused the last recording.
	if (session->matches.recordings == session->sizes.count)
		wr_warn_of_misses(&session->matches, &reading->settings->filter, &reading->diag);
	if (!error && !session->stopped && view->finish)
		view->finish(state, reading);
	return error;
}

void wr_session_free(struct wr_session *session)
{
	struct wr_reading *reading = &session->reading;

	close_recording(session);
	wr_error_free(session->open_error);
	wr_matches_free(&session->matches);
	free(session->kallsyms_copy.text);
	wr_summary_free(&reading->summary);
	wr_overview_free(&reading->overview);
	wr_name_table_free(&reading->names);
	wr_diag_free(&reading->diag);
	wr_vec_each(input, &session->inputs) {
		free(input->path);
		free(input->name);
	}
	wr_vec_free(&session->inputs);
	wr_vec_free(&session->paths);
	wr_vec_free(&session->sizes);
}
