/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/threads/threads.h"

#include <inttypes.h>

#include "advice.h"
#include "formats/grid.h"
#include "formats/table.h"
#include "heading.h"
#include "views/views.h"

enum {
	BAR_WIDTH = 20
};

/** Each state's piece of a bar, which must be told apart without colour. */
static const char *const marks[WR_STATE_COUNT] = {
	[WR_STATE_RUNNING] = "#", [WR_STATE_SLEEP] = ".",    [WR_STATE_BLOCKED] = "B",
	[WR_STATE_IOWAIT] = "I",  [WR_STATE_STOPPED] = "T",  [WR_STATE_IDLE] = "_",
	[WR_STATE_WAITING] = "-", [WR_STATE_RUNQUEUE] = "q", [WR_STATE_PREEMPTED] = "p",
	[WR_STATE_UNKNOWN] = "?",
};

static struct wr_error *begin(struct app *app, void *threads)
{
	wr_threads_attach(threads, &app->scope);
	return app_need_waits(app);
}

static struct wr_error *end(struct app *app, void *threads)
{
	wr_threads_collect(threads);
	if (!app->scope.facts->has_switch_outs)
		note_lack(app, NEED_WAITS,
			  "not every switch was recorded, so running time is counted as unknown");
	return app_check_waits(app);
}

static void write_table(struct app *app, const struct wr_threads *threads)
{
	static const char *const columns[] = { WHO_COLUMNS, "lifetime_ns", "switches", "migrations",
					       // In the order of wr_state.
					       "running_ns", "sleep_ns", "blocked_ns", "iowait_ns",
					       "stopped_ns", "idle_ns", "waiting_ns", "runqueue_ns",
					       "preempted_ns", "unknown_ns", "voluntary_switches",
					       "involuntary_switches", "at_most_ns", "at_least_ns",
					       "start_ns", "threads", NULL };
	struct table table;

	table_begin(&table, app->output.file, app->options.format, &app->names, columns);
	wr_vec_each(row, &threads->rows) {
		table_who(&table, row->who);
		table_number(&table, row->lifetime);
		table_number(&table, row->voluntary + row->involuntary);
		table_number(&table, row->migrations);
		for (size_t state = 0; state < WR_STATE_COUNT; state++)
			table_number(&table, row->states[state]);
		table_number(&table, row->voluntary);
		table_number(&table, row->involuntary);
		table_number(&table, row->by_bound[WR_BOUND_AT_MOST]);
		table_number(&table, row->by_bound[WR_BOUND_AT_LEAST]);
		table_number(&table, row->start);
		table_number(&table, row->threads);
	}
	table_end(&table);
}

static void print_bar(const struct text *text, const void *item)
{
	const struct wr_ledger *ledger = item;
	uint64_t sum = 0;
	int printed = 0;

	for (unsigned int state = 0; state < WR_STATE_COUNT; state++) {
		sum += ledger->states[state];
		for (; printed + 0.5 < percent_of(sum, ledger->lifetime) * BAR_WIDTH / 100;
		     printed++)
			text_in_state_colour(text, state, marks[state]);
	}
	text_padded(text, "", BAR_WIDTH - printed);
}

static void add_row(struct grid *grid, const char *name, const struct wr_ledger *row,
		    const struct wr_ledger *all, bool is_group)
{
	const struct text *text = grid->text;

	grid_cell(grid, "%s", name);
	if (is_group)
		grid_cell(grid, "%" PRIu64, row->threads);
	grid_cell(grid, "%s", duration_text(text, row->lifetime).text);
	grid_picture(grid, BAR_WIDTH, print_bar, row);
	for (size_t state = 0; state < WR_STATE_COUNT; state++)
		if (all->states[state])
			grid_cell(grid, "%s",
				  row->states[state] ? bounded_text(text, row->states[state],
								    row->bounds[state])
							       .text
						     : "-");
	grid_cell(grid, "%" PRIu64, row->voluntary);
	grid_cell(grid, "%" PRIu64, row->involuntary);
	grid_cell(grid, "%" PRIu64, row->migrations);
}

static void write_text(struct app *app, const struct wr_threads *threads)
{
	static const char *const titles[] = { "<THREAD", "<PROCESS", "<NAME" };
	const bool is_group = threads->grouping != WR_BY_THREAD;
	struct grid grid = { &app->text };
	struct wr_ledger all = { 0 };

	print_heading(app);
	if (!threads->rows.count) {
		text_line(&app->text, "No threads to show.");
		return;
	}
	wr_vec_each(row, &threads->rows)
		wr_ledger_add(&all, row);
	grid_column(&grid, "%s", titles[threads->grouping]);
	if (is_group)
		grid_column(&grid, "THREADS");
	grid_column(&grid, "LIFETIME");
	grid_column(&grid, "<");
	for (unsigned int state = 0; state < WR_STATE_COUNT; state++)
		if (all.states[state])
			grid_column(&grid, "%s %s", marks[state], wr_state_name(state));
	grid_column(&grid, "VOL.");
	grid_column(&grid, "INVOL.");
	grid_column(&grid, "MIGR.");
	wr_vec_each(row, &threads->rows)
		add_row(&grid, who_text(&app->names, row->who), row, &all, is_group);
	if (threads->rows.count > 1)
		add_row(&grid, "all", &all, &all, is_group);
	grid_print(&grid);
}

static struct wr_error *run(struct app *app)
{
	struct wr_threads threads = { app->options.grouping };
	struct wr_error *error = app_read(app, (struct pass){ &threads, begin, end });

	wr_threads_sort(&threads);
	if (!error)
		(app->options.format == FORMAT_TEXT ? write_text : write_table)(app, &threads);
	wr_threads_free(&threads);
	return error;
}

const struct view threads_view = {
	.name = "threads",
	.summary = "each thread's lifetime, split into states",
	.examples = "  waitreport threads\n"
		    "  waitreport threads --by name\n"
		    "  waitreport threads --state iowait    only threads that waited for I/O\n",
	.formats = TABLE_FORMATS,
	.run = run,
	.can_answer = has_waits,
	.needs = NEED_WAITS,
};
