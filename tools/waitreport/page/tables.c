/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/tables.h"

#include "analysis/view/notes.h"
#include "analysis/views.h"
#include "formats/json_rows.h"
#include "formats/text.h"

enum {
	MOST_ROWS = 500,
	MOST_FINDINGS = 3,
};

static const struct page_table {
	/** Its main table must have a `measure`. */
	const struct wr_view *view;
	/** What to show if no recording can answer it, and whether to add the remedy. */
	const char *if_missing;
	bool with_remedy;
} list[] = {
	{ &wr_syscalls_view, "The recording has no syscall events", .with_remedy = true },
	{ &wr_files_view, "The recording has no syscall events" },
	{ &wr_locks_view, "The recording has neither call chains nor syscalls" },
};

struct side_view {
	/** NULL until some recording can answer the view. */
	void *state;
	/** The current recording can. */
	bool is_attached;
};

void page_tables_attach(struct page_tables *tables, struct wr_reading *reading)
{
	// The filter applies through the scope. Other settings are meant for the page's own view.
	static const struct wr_settings defaults;

	for (size_t i = 0; i < WR_COUNT(list); i++) {
		struct side_view *side = wr_vec_at(&tables->views, i);

		side->is_attached = wr_view_can_answer(list[i].view, &reading->scope);
		if (side->is_attached && !side->state)
			side->state = wr_view_start(list[i].view, &defaults);
		if (side->is_attached)
			wr_error_dismiss(list[i].view->attach(side->state, reading));
	}
}

void page_tables_collect(struct page_tables *tables, struct wr_reading *reading)
{
	for (size_t i = 0; i < tables->views.count; i++) {
		const struct side_view *side = &tables->views.data[i];

		if (!side->is_attached)
			continue;
		reading->diag.muted = true;
		wr_error_dismiss(list[i].view->collect(side->state, reading));
		reading->diag.muted = false;
		if (list[i].view->note_briefly)
			list[i].view->note_briefly(side->state, reading);
	}
	if (!tables->remedy)
		tables->remedy = wr_advice(reading, wr_files_view.needs);
}

void page_tables_finish(struct page_tables *tables, struct wr_reading *reading)
{
	reading->diag.muted = true;
	for (size_t i = 0; i < tables->views.count; i++)
		if (tables->views.data[i].state && list[i].view->finish)
			list[i].view->finish(tables->views.data[i].state, reading);
	reading->diag.muted = false;
}

struct table_writer {
	struct json_rows json;
	size_t written, most;
};

static int put_row(const struct wr_row *row, void *arg)
{
	struct table_writer *writer = arg;

	json_row(row, &writer->json);
	return ++writer->written == writer->most;
}

static uint32_t number_chain(void *data, uint32_t named_chain)
{
	return page_data_chain(data, named_chain);
}

/** `owner` says whose table it is, and may be NULL. */
static void put_table(struct page_data *data, const struct wr_view *view, const void *state,
		      const char *owner)
{
	const struct wr_table *table = &view->tables[0];
	struct json *json = data->json;
	const struct wr_extent extent = table->measure(state);
	struct table_writer writer = { { json, number_chain, data }, .most = MOST_ROWS };

	json_open(json_key(json, view->name), '{');
	json_string(json_key(json, "of"), owner);
	json_number(json_key(json, "total"), extent.total);
	json_number(json_key(json, "left_out"), wr_minus(extent.rows, MOST_ROWS));
	json_key(json, "rows");
	wr_table_rows(table, state, data->names, put_row, &writer);
	json_rows_end(&writer.json);
	json_rows_free(&writer.json);
	json_close(json, '}');
}

static void put_missing(struct json *json, const struct wr_view *view, const char *reason,
			const char *remedy)
{
	json_open(json_key(json, view->name), '{');
	json_string(json_key(json, "missing"), reason);
	json_string(json_key(json, "remedy"), remedy);
	json_close(json, '}');
}

/** For the headline: the first of the findings, as `why` prints them. */
static void put_findings(struct page_data *data, const struct wr_why_result *result)
{
	struct table_writer writer = { { data->json }, .most = MOST_FINDINGS };

	json_string(json_key(data->json, "lead"),
		    result->why.length
			    ? wr_name_table_text(data->names,
						 result->findings.headings[WR_FINDING_MAIN])
			    : NULL);
	json_key(data->json, "findings");
	wr_table_rows(&wr_why_view.tables[WR_WHY_FINDINGS], result, data->names, put_row, &writer);
	json_rows_end(&writer.json);
	json_rows_free(&writer.json);
}

void page_tables_write(const struct page_tables *tables, struct page_data *data,
		       const struct wr_why_result *path)
{
	struct json *json = data->json;

	put_findings(data, path);
	json_open(json_key(json, "tables"), '{');
	if (path->why.length)
		put_table(data, &wr_why_view, path,
			  path->why.is_about_workers ? "the threads that did the work"
						     : wr_who_text(data->names, path->why.who));
	else
		put_missing(json, &wr_why_view, "There is no thread to explain; --tid picks one",
			    NULL);
	for (size_t i = 0; i < tables->views.count; i++) {
		if (tables->views.data[i].state)
			put_table(data, list[i].view, tables->views.data[i].state, NULL);
		else
			put_missing(json, list[i].view, list[i].if_missing,
				    list[i].with_remedy ? tables->remedy : NULL);
	}
	json_close(json, '}');
}

void page_tables_free(struct page_tables *tables)
{
	for (size_t i = 0; i < tables->views.count; i++)
		wr_view_free(list[i].view, tables->views.data[i].state);
	wr_vec_free(&tables->views);
	free(tables->remedy);
}
