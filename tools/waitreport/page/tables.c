/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/tables.h"

#include "analysis/requests/tables.h"
#include "analysis/view/notes.h"
#include "analysis/views.h"

enum {
	MOST_ROWS = 10000,
	MOST_REQUEST_ROWS = 2000,
	MOST_FINDINGS = 1000,
	MOST_ENTRIES = 3000000,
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
	struct wr_journal journal;
};

void page_tables_attach(struct page_tables *tables, struct wr_reading *reading,
			struct wr_roster *roster)
{
	// The filter applies through the scope. Other settings are meant for the page's own view.
	static const struct wr_settings defaults;

	// The journals must not move afterwards.
	wr_vec_at(&tables->views, WR_COUNT(list) - 1);
	tables->has_requests |= wr_scope_has_requests(&reading->scope);
	for (size_t i = 0; i < WR_COUNT(list); i++) {
		struct side_view *side = &tables->views.data[i];

		side->is_attached = wr_view_can_answer(list[i].view, &reading->scope);
		if (side->is_attached && !side->state) {
			side->state = wr_view_start(list[i].view, &defaults);
			side->journal = (struct wr_journal){ roster, MOST_ENTRIES };
			if (list[i].view->keep_journal)
				list[i].view->keep_journal(side->state, &side->journal);
		}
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
	wr_vec_each(side, &tables->views)
		wr_journal_settle(&side->journal);
}

const struct wr_journal *page_tables_journal(const struct page_tables *tables,
					     const struct wr_view *view)
{
	size_t place = 0;

	while (place + 1 < WR_COUNT(list) && list[place].view != view)
		place++;
	return &tables->views.data[place].journal;
}

static void put_missing(struct json *json, const struct wr_view *view, const char *reason,
			const char *remedy)
{
	json_open(json_key(json, view->name), '{');
	json_string(json_key(json, "missing"), reason);
	json_string(json_key(json, "remedy"), remedy);
	json_close(json, '}');
}

/** `lane` is -1 for the program's path, which is written first, and gives the columns for all. */
static void put_path(struct page_data *data, const struct wr_why_result *result, int64_t lane)
{
	void (*const put)(struct page_data *, const struct wr_table *, const void *, size_t) =
		lane < 0 ? page_data_table : page_data_rows;
	const struct wr_why *why = &result->why;
	struct json *json = data->json;

	json_open(json, '{');
	json_signed(json_key(json, "lane"), lane);
	json_string(json_key(json, "lead"),
		    why->length ? wr_name_table_text(data->names,
						     result->findings.headings[WR_FINDING_MAIN])
				: NULL);
	json_string(json_key(json, "of"), why->is_about_workers
						  ? "the threads that did the work"
						  : wr_who_text(data->names, why->who));
	json_signed(json_key(json, "busiest"), why->is_about_workers ? why->stretches_of.tid : -1);
	json_key(json, "findings");
	put(data, &wr_why_view.tables[WR_WHY_FINDINGS], result, MOST_FINDINGS);
	json_key(json, "parts");
	put(data, &wr_why_view.tables[WR_WHY_ROWS], result, MOST_ROWS);
	json_close(json, '}');
}

static void put_requests(struct page_data *data, const struct wr_requests *requests)
{
	static const struct {
		const char *key, *table;
		const struct wr_view *view;
		size_t most;
	} all[] = {
		{ "requests", "rows", &wr_requests_view, MOST_REQUEST_ROWS },
		{ "histogram", "histogram", &wr_requests_view, (size_t)MOST_REQUEST_ROWS * 64 },
		{ "slowest", "rows", &wr_slowest_requests_view, SIZE_MAX },
		{ "steps", "path", &wr_slowest_requests_view, SIZE_MAX },
	};

	for (size_t i = 0; i < WR_COUNT(all); i++) {
		json_key(data->json, all[i].key);
		page_data_table(data, wr_view_table(all[i].view, all[i].table), requests,
				all[i].most);
	}
}

void page_tables_write(const struct page_tables *tables, struct page_data *data,
		       const struct wr_paths *paths)
{
	struct json *json = data->json;

	json_open(json_key(json, "tables"), '{');
	if (tables->has_requests)
		put_requests(data, &paths->program->why.requests);
	else
		put_missing(json, &wr_requests_view,
			    "The recording does not have all syscall events", NULL);
	for (size_t i = 0; i < tables->views.count; i++) {
		const struct wr_view *view = list[i].view;

		if (!tables->views.data[i].state) {
			put_missing(json, view, list[i].if_missing,
				    list[i].with_remedy ? tables->remedy : NULL);
			continue;
		}
		json_key(json, view->name);
		page_data_table(data, &view->tables[0], tables->views.data[i].state, MOST_ROWS);
	}
	json_close(json, '}');
	json_open(json_key(json, "paths"), '[');
	put_path(data, paths->program, -1);
	wr_vec_each(own, &paths->own)
		put_path(data, own->result, own->lane);
	json_close(json, ']');
}

void page_tables_free(struct page_tables *tables)
{
	for (size_t i = 0; i < tables->views.count; i++) {
		wr_view_free(list[i].view, tables->views.data[i].state);
		wr_journal_free(&tables->views.data[i].journal);
	}
	wr_vec_free(&tables->views);
	free(tables->remedy);
}
