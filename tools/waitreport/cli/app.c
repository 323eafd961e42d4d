/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/app.h"

static void keep_message(enum wr_level level, const char *message, void *diag)
{
	(level == WR_LEVEL_WARNING ? wr_warn : wr_note)(diag, "%s", message);
}

static bool show_progress(void *arg, const struct wr_totals *totals)
{
	struct app *app = arg;

	if (totals)
		progress_update(&app->progress, totals->bytes_read, totals->size);
	else
		progress_clear(&app->progress);
	// After a failed write, nobody would see the rest.
	return !ferror(app->output.file);
}

struct wr_error *app_init(struct app *app)
{
	const struct wr_options options = { .size = sizeof(options),
					    .log = keep_message,
					    .log_arg = &app->diag };
	struct wr_error *error = wr_query_create(&options, &app->query);

	if (error)
		return error;

	struct wr_session *session = wr_query_session(app->query);

	app->reading = &session->reading;
	session->progress = show_progress;
	session->progress_arg = app;
	return NULL;
}

void app_start_text(struct app *app)
{
	const struct options *options = &app->options;

	app->text = (struct text){
		.file = app->output.file,
		.names = &app->reading->names,
		.colour = options->colour == COLOUR_AUTO
				  ? app->output.is_terminal && terminals_have_colour()
				  : options->colour == COLOUR_ALWAYS,
		.exact_times = app->reading->settings->exact_times,
	};
	progress_start(&app->progress, !options->quiet);
}

struct wr_error *app_open(struct app *app)
{
	struct wr_error *error = output_open(&app->output, &app->options);

	app_start_text(app);
	return error;
}

void app_will_stream(struct app *app)
{
	app->progress.enabled &= !app->output.is_terminal;
}

void app_free(struct app *app)
{
	progress_clear(&app->progress);
	wr_query_free(app->query);
	wr_diag_free(&app->diag);
	options_free(&app->options);
}
