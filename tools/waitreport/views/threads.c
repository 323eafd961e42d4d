/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threads view as text: a table with a bar of states for each thread. */
#include <inttypes.h>

#include "analysis/threads/threads.h"
#include "formats/grid.h"
#include "formats/heading.h"
#include "views/command.h"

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

static void print_bar(const struct text *text, const void *item)
{
	const struct wr_ledger *ledger = item;
	uint64_t sum = 0;
	int printed = 0;

	for (unsigned int state = 0; state < WR_STATE_COUNT; state++) {
		sum += ledger->states[state];
		for (; printed + 0.5 < wr_percent_of(sum, ledger->lifetime) * BAR_WIDTH / 100;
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

static void print(const struct app *app, const void *result)
{
	const struct wr_threads *threads = result;
	static const char *const titles[] = { "<THREAD", "<PROCESS", "<NAME" };
	const bool is_group = threads->grouping != WR_BY_THREAD;
	struct grid grid = { &app->text };
	struct wr_ledger all = { 0 };

	print_heading(&app->text, app->reading);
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
		add_row(&grid, who_text(&app->reading->names, row->who), row, &all, is_group);
	if (threads->rows.count > 1)
		add_row(&grid, "all", &all, &all, is_group);
	grid_print(&grid);
}

const struct command threads_command = {
	.view = &wr_threads_view,
	.summary = "each thread's lifetime, split into states",
	.examples = "  waitreport threads\n"
		    "  waitreport threads --by name\n"
		    "  waitreport threads --state iowait    only threads that waited for I/O\n",
	.print = print,
};
