/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/page.h"

#include "analysis/views.h"
#include "page/embedded.h"

static void take_part(void *arg, const struct wr_path_part_key *key, struct wr_interval when)
{
	struct page *page = arg;
	const struct wr_why *path = &page->path->why;
	const struct wr_wait part = wr_path_part_span(key, when);
	uint32_t *via = wr_vec_at(&page->route_texts, key->route);

	if (!*via)
		*via = wr_route_text(&path->parts.routes, &page->app->reading->names, key->route,
				     0);
	wr_lanes_add_path(&page->lanes, path->stretches_of, &part, *via);
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct page *page = state;

	wr_lanes_attach(&page->lanes, &reading->scope);
	page_tables_attach(&page->tables, reading);
	if (page->path == &page->own_path)
		wr_why_attach(&page->path->why, &reading->scope);
	return page->view->attach(page->state, reading);
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct page *page = state;
	struct wr_error *error = page->view->collect(page->state, reading);

	if (error)
		return error;
	if (page->path == &page->own_path)
		wr_why_collect(&page->path->why, reading);
	wr_lanes_collect(&page->lanes);
	page_tables_collect(&page->tables, reading);
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	struct page *page = state;

	page->view->finish(page->state, reading);
	wr_lanes_finish(&page->lanes);
	if (page->path == &page->own_path)
		wr_why_view.finish(page->path, reading);
	page_tables_finish(&page->tables, reading);
	page->is_finished = true;
}

struct wr_error *page_read(struct page *page, struct app *app, const struct wr_view *view)
{
	static const struct wr_view whole_page = { .attach = attach,
						   .collect = collect,
						   .finish = finish };

	page->app = app;
	page->view = wr_view_variant(view, app->reading->settings);
	page->state = wr_view_start(page->view, app->reading->settings);
	page->path = view == &wr_why_view ? page->state : &page->own_path;
	page->path->why.take = take_part;
	page->path->why.arg = page;
	return wr_query_run_own(app->query, &whole_page, page);
}

const void *page_result(const struct page *page)
{
	return page->is_finished ? page->state : NULL;
}

static void put_messages(struct json *json, const char *key, const struct wr_pool *messages)
{
	json_open(json_key(json, key), '[');
	for (uint32_t i = 1; i <= wr_pool_count(messages); i++)
		json_string(json, wr_pool_text(messages, i));
	json_close(json, ']');
}

static void put_summary(struct json *json, const struct app *app)
{
	const struct wr_summary *summary = &app->reading->summary;

	json_open(json_key(json, "summary"), '{');
	json_number(json_key(json, "threads"), summary->threads);
	json_number(json_key(json, "waits"), wr_summary_waits(summary));
	json_number(json_key(json, "at_most"), summary->waits_by_bound[WR_BOUND_AT_MOST]);
	json_number(json_key(json, "at_least"), summary->waits_by_bound[WR_BOUND_AT_LEAST]);
	json_number(json_key(json, "repeats_removed"), app->reading->overview.repeats_removed);
	json_number(json_key(json, "lost"), app->reading->overview.lost);
	json_open(json_key(json, "states"), '[');
	for (int state = 0; state < WR_STATE_COUNT; state++) {
		json_open(json, '[');
		json_number(json, summary->states[state].total);
		json_number(json, summary->states[state].bounds);
		json_close(json, ']');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_heading(struct json *json, const struct page *page)
{
	const struct app *app = page->app;
	const struct wr_overview *overview = &app->reading->overview;

	json_string(json_key(json, "version"), WR_VERSION);
	json_string(json_key(json, "view"), page->view->name);
	json_string(json_key(json, "filters"), app->options.filters_given);
	json_string(json_key(json, "name"), wr_basename(overview->name));
	json_string(json_key(json, "subject"), overview->subject);
	json_string(json_key(json, "machine"), overview->machine);
	json_number(json_key(json, "recordings"), overview->recordings);
	json_number(json_key(json, "length"), overview->length);
	put_summary(json, app);
	put_messages(json, "warnings", &app->diag.warnings);
	put_messages(json, "notes", &app->diag.notes);
}

static void put_words(struct json *json)
{
	json_open(json_key(json, "states"), '[');
	for (enum wr_state state = 0; wr_state_name(state); state++)
		json_string(json, wr_state_name(state));
	json_close(json, ']');
	json_open(json_key(json, "endings"), '[');
	for (enum wr_ending ending = 0; wr_ending_name(ending); ending++)
		json_string(json, wr_ending_name(ending));
	json_close(json, ']');
}

void page_write(struct page *page, const struct wr_report *report, const char *about)
{
	struct app *app = page->app;
	struct json json = { app->output.file };
	struct page_data data = { &json, &app->reading->names };

	fputs((const char *)page_before_data, json.file);
	// json_string() escapes "<", so no name can end the element that this is in.
	json_open(&json, '{');
	put_heading(&json, page);
	put_words(&json);
	page_data_flame(&data, report, about);
	page_data_timeline(&data, &page->lanes);
	page_tables_write(&page->tables, &data, page->path);
	page_data_end(&data);
	json_close(&json, '}');
	fputs((const char *)page_after_data, json.file);
}

void page_free(struct page *page)
{
	wr_view_free(page->view, page->state);
	wr_why_view.free(&page->own_path);
	wr_vec_free(&page->route_texts);
	wr_lanes_free(&page->lanes);
	page_tables_free(&page->tables);
}
