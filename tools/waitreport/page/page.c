/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/page.h"

#include "analysis/requests/notes.h"
#include "analysis/views.h"
#include "page/embedded.h"
#include "page/flame.h"
#include "page/heading.h"
#include "page/journals.h"
#include "page/lanes.h"

enum {
	/** In bytes: the page, and of that, the spans. */
	MOST_SIZE = 19800000,
	MOST_SPANS_SIZE = 15000000,
	/** The spans get this much, however large the rest is. */
	LEAST_SPANS_SIZE = 2000000,
	MOST_REQUESTS = 2000000,
	SLOWEST_REQUESTS = 100,
};

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct page *page = state;

	wr_lanes_attach(&page->lanes, &reading->scope, reading->settings->wall);
	page_tables_attach(&page->tables, reading, &page->lanes.roster);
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
	page_tables_collect(&page->tables, reading);
	wr_lanes_collect(&page->lanes);
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	struct page *page = state;

	page->view->finish(page->state, reading);
	if (page->path == &page->own_path)
		wr_why_view.finish(page->path, reading);
	wr_paths_finish(&page->paths);
	wr_journal_settle(&page->requests);
	wr_note_requests(&page->path->why.requests, reading);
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
	page->requests = (struct wr_journal){ &page->lanes.roster, MOST_REQUESTS };
	page->path->why.requests = (struct wr_requests){ SLOWEST_REQUESTS, .explains_sent = true,
							 .journal = &page->requests };
	wr_paths_start(&page->paths, page->path, &page->lanes.roster);
	return wr_query_run_own(app->query, &whole_page, page);
}

const void *page_result(const struct page *page)
{
	return page->is_finished ? page->state : NULL;
}

/** Gives the JSON, which the caller frees. */
static char *make_data(struct page *page, const struct wr_report *report, const char *about,
		       size_t *size)
{
	char *text = NULL;
	struct json json = { open_memstream(&text, size) };
	struct page_data data = { &json, &page->app->reading->names };

	if (!json.file)
		wr_out_of_memory();
	// json_string() escapes "<", so no name can end the element that this is in.
	json_open(&json, '{');
	page_write_heading(&json, page->app, page->view->name);
	page_write_flame(&data, report, about);
	page_tables_write(&page->tables, &data, &page->paths);
	page_write_lanes(&data, &page->lanes);
	page_data_end(&data);
	json_close(&json, '}');
	if (fclose(json.file))
		wr_out_of_memory();
	return text;
}

/** Merge the spans until they fit. False if they did already. */
static bool fit_spans(struct wr_lanes *lanes, packed_journal *packed, size_t room)
{
	bool is_changed = false;

	while (written_size(packed) > room &&
	       wr_lanes_coarsen(lanes, lanes->spans.count * room / written_size(packed) * 9 / 10)) {
		pack_journal(&lanes->spans, packed);
		is_changed = true;
	}
	return is_changed;
}

/** In the order of their use, as far as there is room. The page says what it cannot do without one.
 */
static void write_journals(const struct page *page, FILE *file, size_t room)
{
	const struct {
		const char *name;
		const struct wr_journal *journal;
	} list[] = {
		{ "path", &page->paths.of_program },
		{ "ticks", &page->lanes.ticks },
		{ "locks", page_tables_journal(&page->tables, &wr_locks_view) },
		{ "calls", page_tables_journal(&page->tables, &wr_files_view) },
		{ "requests", &page->requests },
		{ "paths", &page->paths.of_threads },
	};
	packed_journal packed = { 0 };

	for (size_t i = 0; i < WR_COUNT(list); i++) {
		if (!wr_journal_is_whole(list[i].journal))
			continue;
		pack_journal(list[i].journal, &packed);
		if (written_size(&packed) > room)
			continue;
		write_journal(file, list[i].name, &packed);
		room -= written_size(&packed);
	}
	wr_vec_free(&packed);
}

void page_write(struct page *page, const struct wr_report *report, const char *about)
{
	FILE *file = page->app->output.file;
	const size_t frame =
		strlen((const char *)page_before_data) + strlen((const char *)page_after_data);
	packed_journal spans = { 0 };
	size_t size = 0;

	pack_journal(&page->lanes.spans, &spans);
	fit_spans(&page->lanes, &spans, MOST_SPANS_SIZE);

	WR_AUTO_FREE char *data = make_data(page, report, about, &size);

	// Merging makes new kinds of span, which the data lists.
	if (fit_spans(&page->lanes, &spans,
		      wr_max(wr_minus(MOST_SIZE, frame + size), LEAST_SPANS_SIZE))) {
		free(data);
		data = make_data(page, report, about, &size);
	}
	fprintf(file, "%s<script id=\"data\" type=\"application/json\">%s</script>\n",
		page_before_data, data);
	write_journal(file, "spans", &spans);
	write_journals(page, file, wr_minus(MOST_SIZE, frame + size + written_size(&spans)));
	fputs((const char *)page_after_data, file);
	wr_vec_free(&spans);
}

void page_free(struct page *page)
{
	wr_view_free(page->view, page->state);
	wr_why_view.free(&page->own_path);
	wr_paths_free(&page->paths);
	wr_journal_free(&page->requests);
	wr_lanes_free(&page->lanes);
	page_tables_free(&page->tables);
}
