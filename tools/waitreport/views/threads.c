/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threads view as text: a table with a bar of states for each thread. */
#include <inttypes.h>

#include "formats/grid.h"
#include "formats/heading.h"
#include "views/command.h"

enum {
	BAR_WIDTH = 20
};

/** Each state's piece of a bar, which must be told apart without colour. */
static const char marks[WR_STATE_COUNT] = {
	[WR_STATE_RUNNING] = '#', [WR_STATE_SLEEP] = '.',    [WR_STATE_BLOCKED] = 'B',
	[WR_STATE_IOWAIT] = 'I',  [WR_STATE_STOPPED] = 'T',  [WR_STATE_IDLE] = '_',
	[WR_STATE_WAITING] = '-', [WR_STATE_RUNQUEUE] = 'q', [WR_STATE_PREEMPTED] = 'p',
	[WR_STATE_UNKNOWN] = '?',
};

struct thread_grid {
	struct grid grid;
	bool is_group, has_throttling;
	/** The times of all threads, by state. A state without any gets no column. */
	const struct wr_cell *all;
};

static void paint_bar(const struct text *text, const char *bar)
{
	for (unsigned int state = 0; state < WR_STATE_COUNT; state++)
		for (; *bar == marks[state]; bar++)
			text_in_state_colour(text, state, (const char[]){ *bar, '\0' });
	text_padded(text, bar, 0);
}

static void add_bar(struct grid *grid, const struct wr_cell *times, uint64_t lifetime)
{
	char bar[BAR_WIDTH + 1] = "";
	uint64_t sum = 0;
	int length = 0;

	memset(bar, ' ', BAR_WIDTH);
	for (unsigned int state = 0; state < WR_STATE_COUNT; state++) {
		sum += times[state].number;
		while (length < BAR_WIDTH &&
		       length + 0.5 < wr_percent_of(sum, lifetime) * BAR_WIDTH / 100)
			bar[length++] = marks[state];
	}
	grid_painted(grid, bar, paint_bar);
}

static void add_row(struct sheet_row row, void *arg)
{
	struct thread_grid *threads = arg;
	struct grid *grid = &threads->grid;
	const struct text *text = grid->text;
	const struct wr_cell *times = cell_of(row, "running_ns");
	const struct wr_cell *bounds = cell_of(row, "running_bound");

	grid_cell(grid, "%s", who_of(text, row));
	if (threads->is_group)
		grid_cell(grid, "%" PRIu64, number_of(row, "threads"));
	grid_cell(grid, "%s", time_of(text, row, "lifetime_ns", NULL).text);
	add_bar(grid, times, number_of(row, "lifetime_ns"));
	for (size_t state = 0; state < WR_STATE_COUNT; state++) {
		const struct wr_word time =
			bounded_text(text, times[state].number, (wr_bounds)bounds[state].number);

		if (threads->all[state].number)
			grid_cell(grid, "%s", times[state].number ? time.text : "-");
	}
	if (threads->has_throttling)
		grid_cell(grid, "%s",
			  number_of(row, "throttled_ns")
				  ? time_of(text, row, "throttled_ns", NULL).text
				  : "-");
	grid_cell(grid, "%" PRIu64, number_of(row, "voluntary_switches"));
	grid_cell(grid, "%" PRIu64, number_of(row, "involuntary_switches"));
	grid_cell(grid, "%" PRIu64, number_of(row, "migrations"));
}

static void print_quota(struct sheet_row row, void *arg)
{
	const struct text *text = ((const struct thread_grid *)arg)->grid.text;

	text_line(
		text,
		"Of the time in runqueue and preempted, %s was throttled by the CPU quota of cgroup %s.",
		time_of(text, row, "throttled_ns", NULL).text, string_of(row, "quota"));
}

static void print(const struct answer *answer)
{
	static const char *const titles[] = { "<THREAD", "<PROCESS", "<NAME" };
	const enum wr_grouping grouping = answer->reading->settings->grouping;
	AUTO_SHEET total = sheet_of(answer, "total");
	struct thread_grid threads = { { answer->text }, grouping != WR_BY_THREAD };
	struct grid *grid = &threads.grid;

	print_heading(answer->text, answer->reading);
	if (!total.count) {
		text_line(answer->text, "No threads to show.");
		return;
	}
	threads.all = cell_of(sheet_row(&total, 0), "running_ns");
	grid_column(grid, "%s", titles[grouping]);
	if (threads.is_group)
		grid_column(grid, "THREADS");
	GRID_COLUMNS(grid, "LIFETIME", "<");
	for (unsigned int state = 0; state < WR_STATE_COUNT; state++)
		if (threads.all[state].number)
			grid_column(grid, "%c %s", marks[state], wr_state_name(state));
	threads.has_throttling = number_of(sheet_row(&total, 0), "throttled_ns");
	if (threads.has_throttling)
		grid_column(grid, "(throttled)");
	GRID_COLUMNS(grid, "VOL.", "INVOL.", "MIGR.");
	if (answer_visit(answer, "rows", add_row, &threads) > 1)
		add_row(sheet_row(&total, 0), &threads);
	grid_print(grid);
	if (threads.has_throttling)
		text_newline(answer->text);
	answer_visit(answer, "quotas", print_quota, &threads);
}

const struct command threads_command = {
	.view = &wr_threads_view,
	.summary = "each thread's lifetime, split into states",
	.examples = "  waitreport threads\n"
		    "  waitreport threads --by name\n"
		    "  waitreport threads --state iowait    only threads that waited for I/O\n",
	.print_tables = print,
};
