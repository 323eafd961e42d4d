/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "app.h"

#include <inttypes.h>

#include "advice.h"
#include "heading.h"
#include "views/views.h"

void app_start_text(struct app *app)
{
	const struct options *options = &app->options;
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
	const bool can_colour = app->output.is_terminal && !(no_colour && *no_colour) &&
				!(terminal && wr_equal(terminal, "dumb"));

	app->text = (struct text){
		.file = app->output.file,
		.names = &app->names,
		.colour = options->colour == COLOUR_AUTO ? can_colour
							 : options->colour == COLOUR_ALWAYS,
		.exact_times = options->exact_times,
	};
}

struct wr_error *app_open(struct app *app)
{
	struct wr_error *error = output_open(&app->output, &app->options);

	app_start_text(app);
	return error;
}

static void on_progress(void *arg, const struct wr_totals *totals)
{
	struct app *app = arg;

	progress_update(&app->progress, totals->bytes_read, totals->size);
	// Nobody will see the rest.
	app->recording->stop |= ferror(app->output.file) != 0;
}

static void note_scope(struct app *app)
{
	const struct wr_scope *scope = &app->scope;
	const struct wr_interval window = wr_scope_window(scope);
	const struct wr_timeline_facts *facts = scope->facts;

	if (wr_scope_is_narrowed(scope))
		wr_note(&app->diag,
			"this system-wide recording shows only %s and its descendants; --all shows "
			"every thread",
			wr_timeline_text(scope->timeline, facts->main_thread->comm));
	if (window.start > facts->end || window.end < facts->start)
		wr_warn(&app->diag,
			"--time is outside the recording, which runs from %s to %s; to count from "
			"its start, write +0.5,+1",
			timestamp_text(facts->start).text, timestamp_text(facts->end).text);
}

static void take_messages(struct app *app, const struct wr_pool *from, bool warnings, bool named)
{
	for (uint32_t i = 1; i <= wr_pool_count(from); i++) {
		const char *message = wr_pool_text(from, i);
		const bool prefixed = named && !strstr(message, app->name);

		(warnings ? wr_warn : wr_note)(&app->diag, "%s%s%s", prefixed ? app->name : "",
					       prefixed ? ": " : "", message);
	}
}

static void close_recording(struct app *app)
{
	progress_clear(&app->progress);
	wr_scope_free(&app->scope);
	wr_recording_close(app->recording);
	app->recording = NULL;
}

static struct wr_error *scope_recording(struct app *app, struct pass pass)
{
	struct wr_recording *recording = app->recording;
	struct wr_error *error;

	app->scope = (struct wr_scope){
		&app->names,
		&app->options.filter,
		recording->timeline,
		recording->stacks,
		&recording->source->description,
		&recording->source->description.contents,
	};
	wr_scope_init(&app->scope);
	wr_summary_attach(&app->summary, &app->scope);
	recording->progress = on_progress;
	recording->progress_arg = app;
	if ((error = pass.begin(app, pass.arg)) || (error = wr_recording_run(recording)) ||
	    recording->stop)
		return error;
	progress_clear(&app->progress);
	overview_add(&app->overview, app);
	note_scope(app);
	error = pass.end(app, pass.arg);
	wr_stacks_explain(recording->stacks);
	return error;
}

static void open_recording(struct app *app, const char *const *paths, size_t count)
{
	app->name = wr_equal(paths[0], "-") ? "standard input" : paths[0];
	progress_start(&app->progress, !app->options.quiet);
	app->open_error = wr_recording_create(&(struct wr_location){ paths, count },
					      &app->options.symbols, &app->recording);
}

const struct wr_contents *app_peek(struct app *app)
{
	struct options *options = &app->options;
	WR_AUTO_FREE size_t *sizes = wr_alloc(options->files.count, sizeof(*sizes));

	wr_source_group(options->files.data, options->files.count, sizes);
	open_recording(app, options->files.data, sizes[0]);
	return app->open_error ? NULL : &app->recording->source->description.contents;
}

struct wr_error *app_read(struct app *app, struct pass pass)
{
	struct options *options = &app->options;
	const char **paths = options->files.data;
	WR_AUTO_FREE size_t *sizes = wr_alloc(options->files.count, sizeof(*sizes));
	size_t count = pass.apart ? 0 : wr_source_group(paths, options->files.count, sizes);
	struct wr_error *error = NULL;

	while (pass.apart && count < options->files.count)
		sizes[count++] = 1;
	for (size_t i = 0; i < count && !error; paths += sizes[i++]) {
		if (!app->recording)
			open_recording(app, paths, sizes[i]);
		error = app->open_error;
		app->open_error = NULL;
		if (!error)
			error = scope_recording(app, pass);
		take_messages(app, &app->recording->diag.warnings, true, count > 1);
		take_messages(app, &app->recording->diag.notes, false, count > 1);
		close_recording(app);
	}
	return error;
}

struct wr_error *app_need_waits(struct app *app)
{
	if (wr_has_waits(app->scope.contents))
		return NULL;
	return advice_refuse(app, NEED_WAITS | app->options.view->needs,
			     app->scope.contents->syscalls
				     ? "has syscalls, but no scheduler events to tell waiting by"
				     : "has no events about waiting");
}

static void note_queue_time(struct app *app)
{
	const struct wr_timeline_facts *facts = app->scope.facts;
	WR_AUTO_FREE char *line = app->scope.description->snapshot
					  ? wr_strdup("waitreport record -a")
					  : advice_line(app, NEED_WAKERS | NEED_ALL_CPUS);
	const bool has_all = facts->system_wide && app->scope.contents->wakeups;

	wr_note(&app->diag,
		"%" PRIu64 " of %" PRIu64 " waits have no recorded wake-up, so they include their "
		"time in the run queue%s%s",
		app->summary.with_queue_time, wr_summary_waits(&app->summary),
		has_all ? "" : "; to tell the two apart, record with: ", has_all ? "" : line);
}

struct wr_error *app_check_waits(struct app *app)
{
	const struct wr_summary *summary = &app->summary;
	const struct wr_contents *contents = app->scope.contents;
	WR_AUTO_FREE char *line = advice_line(app, NEED_WAITS);

	if (!summary->waits_in_recording && !app->scope.facts->has_switch_outs)
		return advice_refuse(
			app, NEED_WAITS,
			contents->delays ? "has no waits: sched_stat_sleep needs `sysctl "
					   "kernel.sched_schedstats=1`, and -a on current kernels"
					 : "has no waits in it");
	if (summary->unended && !app->scope.facts->has_switch_ins)
		wr_note(&app->diag,
			"%" PRIu64 " of %" PRIu64 " waits have no recorded end, so their times are "
			"upper bounds (at-most); for exact ones, record with: %s",
			summary->unended, wr_summary_waits(summary), line);
	if (summary->with_queue_time)
		note_queue_time(app);
	if (summary->summed)
		wr_note(&app->diag,
			"--off-cpu keeps only sums of most waits, without their number or "
			"their times; each sum counts as one wait that starts at 0");
	return NULL;
}

void app_note_idle(struct app *app, uint64_t time)
{
	if (time)
		wr_note(&app->diag, "%s that kernel threads spent idle is left out; --all shows it",
			duration_text(&app->text, time).text);
}

void app_free(struct app *app)
{
	close_recording(app);
	wr_error_free(app->open_error);
	wr_summary_free(&app->summary);
	overview_free(&app->overview);
	wr_name_table_free(&app->names);
	wr_diag_free(&app->diag);
	options_free(&app->options);
}
