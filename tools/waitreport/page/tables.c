/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/tables.h"

#include "advice.h"
#include "views/files.h"
#include "views/locks.h"
#include "views/views.h"
#include "views/why.h"

enum {
	MOST_ROWS = 500
};

void page_tables_attach(struct page_tables *tables, struct app *app)
{
	tables->reads_calls = syscalls_view.can_answer(&app->scope);
	tables->reads_locks = locks_view.can_answer(&app->scope);
	if (tables->reads_calls) {
		if (!tables->has_calls)
			tables->files = FILES_BY_PROCESS;
		wr_syscalls_attach(&tables->syscalls, &app->scope);
		files_attach(app, &tables->files);
	}
	if (tables->reads_locks)
		wr_locks_attach(&tables->locks, &app->scope);
}

void page_tables_collect(struct page_tables *tables, struct app *app)
{
	if (tables->reads_calls) {
		wr_syscalls_collect(&tables->syscalls);
		files_collect(app, &tables->files);
		note_syscall_limits(app, syscalls_view.needs);
	}
	if (tables->reads_locks)
		wr_locks_collect(&tables->locks);
	tables->has_calls |= tables->reads_calls;
	tables->has_locks |= tables->reads_locks;
	if (!tables->remedy)
		tables->remedy = advice_line(app, files_view.needs);
}

static uint32_t number_chain(void *data, uint32_t named_chain)
{
	return page_data_chain(data, named_chain);
}

/** What is said of a table besides its rows. */
struct about {
	const struct view *view;
	const char *const *columns;
	/** Of all rows, also those that are left out. */
	uint64_t total;
	/** Whose it is; may be NULL. */
	const char *owner;
};

/** *count, which is that of the rows, is cut down to what the page has room for. */
static void begin_table(struct table *table, struct page_data *data, struct about about,
			size_t *count)
{
	struct json *json = data->json;

	json_open(json_key(json, about.view->name), '{');
	json_string(json_key(json, "of"), about.owner);
	json_number(json_key(json, "total"), about.total);
	json_number(json_key(json, "left_out"), wr_minus(*count, MOST_ROWS));
	*count = wr_min(*count, MOST_ROWS);
	table_begin_in(table, json_key(json, "rows"), data->names, about.columns);
	table->number_chain = number_chain;
	table->number_chain_arg = data;
}

static void put_missing(struct json *json, const struct view *view, const char *reason,
			const char *remedy)
{
	json_open(json_key(json, view->name), '{');
	json_string(json_key(json, "missing"), reason);
	json_string(json_key(json, "remedy"), remedy);
	json_close(json, '}');
}

/* Each of these gets a copy of the analysis, whose count of rows it may change. */

static void put_path(struct page_data *data, struct wr_why why)
{
	struct table table;

	begin_table(
		&table, data,
		(struct about){ &why_view, why_columns, why.total, who_text(data->names, why.who) },
		&why.parts.count);
	why_write_rows(&table, &why);
	table_end(&table);
	json_close(data->json, '}');
}

static void put_syscalls(struct page_data *data, struct wr_syscalls syscalls)
{
	struct about about = { &syscalls_view, syscalls_columns };
	struct table table;

	wr_vec_each(row, &syscalls.rows)
		about.total += row->sums.stats.total;
	begin_table(&table, data, about, &syscalls.rows.count);
	syscalls_write_rows(&table, &syscalls);
	table_end(&table);
	json_close(data->json, '}');
}

static void put_files(struct page_data *data, struct wr_files files)
{
	struct about about = { &files_view, files_columns };
	struct table table;

	wr_vec_each(row, &files.rows)
		about.total += row->sums.stats.total;
	begin_table(&table, data, about, &files.rows.count);
	files_write_rows(&table, &files);
	table_end(&table);
	json_close(data->json, '}');
}

static void put_locks(struct page_data *data, struct wr_locks locks)
{
	struct about about = { &locks_view, locks_columns };
	struct table table;

	wr_vec_each(row, &locks.rows)
		about.total += row->stats.total;
	begin_table(&table, data, about, &locks.rows.count);
	locks_write_rows(&table, &locks);
	table_end(&table);
	json_close(data->json, '}');
}

void page_tables_write(struct page_tables *tables, struct page_data *data,
		       const struct wr_why *path)
{
	static const char no_calls[] = "The recording has no syscall events";
	struct json *json = data->json;

	wr_syscalls_sort(&tables->syscalls);
	wr_files_sort(&tables->files);
	wr_locks_sort(&tables->locks);
	json_open(json_key(json, "tables"), '{');
	if (path->length)
		put_path(data, *path);
	else
		put_missing(json, &why_view, "There is no thread to explain; --tid picks one",
			    NULL);
	if (tables->has_calls) {
		put_syscalls(data, tables->syscalls);
		put_files(data, tables->files);
	} else {
		put_missing(json, &syscalls_view, no_calls, tables->remedy);
		put_missing(json, &files_view, no_calls, NULL);
	}
	if (tables->has_locks)
		put_locks(data, tables->locks);
	else
		put_missing(json, &locks_view, "The recording has neither call chains nor syscalls",
			    NULL);
	json_close(json, '}');
}

void page_tables_free(struct page_tables *tables)
{
	wr_syscalls_free(&tables->syscalls);
	wr_files_free(&tables->files);
	wr_locks_free(&tables->locks);
	free(tables->remedy);
}
