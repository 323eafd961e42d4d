/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/run.h"

#include "formats/csv.h"
#include "formats/json_rows.h"
#include "views/command.h"

/** Without a name, the library picks the view by what the recording holds. */
static struct wr_error *run_query(struct app *app, wr_row_fn *fn, void *arg)
{
	const struct options *options = &app->options;

	return wr_query_run(app->query, options->view_named ? options->command->view->name : NULL,
			    fn, arg);
}

static struct wr_error *write_csv(struct app *app)
{
	struct csv csv = { app->output.file, app->output.is_terminal };
	struct wr_error *error = run_query(app, csv_row, &csv);
	const struct wr_table *table = wr_query_table(app->query, "rows");

	if (!error && table)
		csv_end(&csv, table);
	csv_free(&csv);
	return error;
}

static struct wr_error *write_json_array(struct app *app)
{
	struct json json = { app->output.file, 1 };
	struct json_rows rows = { &json };
	struct wr_error *error = run_query(app, json_row, &rows);

	if (!error && wr_query_table(app->query, "rows"))
		json_rows_end(&rows);
	json_rows_free(&rows);
	return error;
}

/** Each table is a member of the object, but for "facts", whose rows are members themselves. */
static struct wr_error *write_json_object(struct app *app, const char *const *tables)
{
	struct json json = { app->output.file, 2 };
	struct wr_error *error = run_query(app, NULL, NULL);

	if (error || !wr_query_table(app->query, "rows"))
		return error;
	json_open(&json, '{');
	for (; *tables && !error; tables++) {
		struct json_rows rows = { &json };

		if (wr_equal(*tables, "facts")) {
			error = wr_query_rows(app->query, *tables, json_fact, &rows);
			continue;
		}
		json_key(&json, *tables);
		error = wr_query_rows(app->query, *tables, json_row, &rows);
		json_rows_end(&rows);
		json_rows_free(&rows);
	}
	json_close(&json, '}');
	return error;
}

static struct wr_error *write_listing(struct app *app, const struct listing_layout *layout)
{
	struct listing listing = { layout, &app->text, app->reading->settings };
	struct wr_error *error = run_query(app, listing_row, &listing);

	if (!error && wr_query_table(app->query, "rows"))
		listing_end(&listing);
	listing_free(&listing);
	return error;
}

static struct wr_error *write_text(struct app *app)
{
	struct wr_error *error = run_query(app, NULL, NULL);
	const void *result = wr_query_result(app->query);

	if (!result)
		return error;

	const struct wr_view *view = wr_query_view(app->query);
	const struct command *command = command_named(view->name);
	const struct answer answer = { &app->text, app->reading,
				       wr_view_variant(view, app->reading->settings), result,
				       app->options.percent_limit };

	if (command->print_tables)
		command->print_tables(&answer);
	else
		command->print(app, result);
	return error;
}

static struct wr_error *write_result(struct app *app, const struct command *command)
{
	const struct wr_settings *settings = app->reading->settings;
	const struct wr_view *variant = wr_view_variant(command->view, settings);
	const bool is_streamed = !variant->tables[0].put_rows;

	// The slowest are known only at the end.
	if (is_streamed && !settings->slowest)
		app_will_stream(app);
	switch (app->options.format) {
	case FORMAT_TEXT:
		return is_streamed ? write_listing(app, command->listing) : write_text(app);
	case FORMAT_CSV:
		return write_csv(app);
	case FORMAT_JSON:
		return command->json_tables && variant == command->view
			       ? write_json_object(app, command->json_tables)
			       : write_json_array(app);
	default:
		return command->write_other(app);
	}
}

struct wr_error *run_command(struct app *app)
{
	const struct command *command = app->options.command;

	if (command->prepare)
		command->prepare(app);

	struct wr_error *error = write_result(app, command);
	const void *result = wr_query_result(app->query);

	if (!error && result && command->conclude)
		command->conclude(app, result);
	return error;
}
