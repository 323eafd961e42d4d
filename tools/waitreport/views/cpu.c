/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cpu view as text: who took the CPU, the migrations, and three histograms. */
#include <inttypes.h>

#include "formats/grid.h"
#include "formats/heading.h"
#include "views/command.h"

enum {
	BAR_WIDTH = 40,
	MOST_MIGRATIONS = 6
};

static void print_title(const struct text *text, const char *title, uint64_t total,
			wr_bounds bounds)
{
	text_styled(text, STYLE_STRONG, "%s: %s", title,
		    total ? bounded_text(text, total, bounds).text : "none");
	text_newline(text);
}

static void add_thief(struct grid *grid, struct sheet_row row)
{
	const struct text *text = grid->text;
	const struct wr_who who = { (uint32_t)number_of(row, "name"), id_of(row, "pid"),
				    (int32_t)cell_of(row, "tid")->integer };
	const char *kind = string_of(row, "kind");

	grid_cell(grid, "%s", time_of(text, row, "total_ns", "bound").text);
	grid_cell(grid, "%" PRIu64, number_of(row, "count"));
	grid_cell(grid, "%s", time_of(text, row, "min_ns", NULL).text);
	grid_cell(grid, "%s", time_of(text, row, "mean_ns", NULL).text);
	grid_cell(grid, "%s", time_of(text, row, "max_ns", NULL).text);
	if (wr_equal(kind, "quota"))
		grid_cell(grid, "%s", string_of(row, "name"));
	else if (!wr_equal(kind, "task"))
		grid_cell(grid, "%s %" PRId32 " %s", kind, who.tid, string_of(row, "name"));
	else if (who.tid >= 0 && who.pid >= 0 && who.pid != who.tid)
		grid_cell(grid, "%s of pid %" PRId32, wr_who_text(text->names, who), who.pid);
	else
		grid_cell(grid, "%s", wr_who_text(text->names, who));
}

/** The thieves of threads in one state. */
struct section {
	const char *victim_state, *column, *title;
	/** The title if only the first task of each wait is known. May be NULL. */
	const char *first_only_title;
};

static void print_thieves(const struct answer *answer, const struct section *section,
			  struct sheet_row totals)
{
	const struct text *text = answer->text;
	AUTO_SHEET thieves = sheet_of(answer, "large_thieves");
	struct grid grid = { text, .indent = 2 };
	const bool first_only = section->first_only_title && number_of(totals, "first_only");

	print_title(text, first_only ? section->first_only_title : section->title,
		    number_of(totals, "total_ns"), (wr_bounds)number_of(totals, "bound"));
	GRID_COLUMNS(&grid, "TOTAL", "COUNT", "MIN", "MEAN", "MAX", section->column);
	for (size_t i = 0; i < thieves.count; i++)
		if (wr_equal(string_of(sheet_row(&thieves, i), "victim_state"),
			     section->victim_state))
			add_thief(&grid, sheet_row(&thieves, i));
	grid_print(&grid);
	if (number_of(totals, "small_thieves"))
		text_line(text, "  [%" PRIu64 " more below %g%%: %s]",
			  number_of(totals, "small_thieves"), answer->percent_limit,
			  time_of(text, totals, "small_ns", NULL).text);
}

/** False if the view has nothing to say about that state. */
static bool print_section(const struct answer *answer, const struct section *section)
{
	AUTO_SHEET states = sheet_of(answer, "victim_states");

	for (size_t i = 0; i < states.count; i++) {
		if (wr_equal(string_of(sheet_row(&states, i), "victim_state"),
			     section->victim_state)) {
			print_thieves(answer, section, sheet_row(&states, i));
			return true;
		}
	}
	return false;
}

static void print_sections(const struct answer *answer)
{
	static const struct section throttled = {
		"throttled", "<CGROUP", "Throttled by a CPU quota, for which no task is to blame"
	};
	static const struct section runnable = {
		"runnable", "<TASK",
		"Tasks that ran on these threads' CPUs while they were runnable",
		"First tasks to preempt these threads"
	};
	static const struct section moved = {
		"moved", "<TASK", "Of which on other CPUs, to which they were moved while preempted"
	};
	static const struct section asleep = { "asleep", "<TASK",
					       "Tasks that ran on their last CPU while they slept",
					       "First tasks to run when they fell asleep" };
	static const struct section running = { "running", "<INTERRUPT",
						"Interrupts while they ran" };
	const struct text *text = answer->text;
	AUTO_SHEET facts = sheet_of(answer, "facts");
	const uint64_t idle_time = sheet_fact(&facts, "idle_cpu_ns")->number;

	if (print_section(answer, &throttled))
		text_newline(text);
	print_section(answer, &runnable);
	print_section(answer, &moved);
	if (idle_time)
		text_line(text, "And for %s their CPU was idle, or waking up.",
			  duration_text(text, idle_time).text);
	text_newline(text);
	if (print_section(answer, &asleep))
		text_newline(text);
	if (print_section(answer, &running))
		text_newline(text);
}

static uint64_t migrations_from(const struct sheet *migrations, size_t index)
{
	return index < migrations->count
		       ? number_of(sheet_row(migrations, index), "count_from_here")
		       : 0;
}

static void print_migrations(const struct answer *answer)
{
	const struct text *text = answer->text;
	AUTO_SHEET migrations = sheet_of(answer, "migrations");
	const uint64_t others = migrations_from(&migrations, MOST_MIGRATIONS);

	text_styled(text, STYLE_STRONG, "Migrations: %" PRIu64, migrations_from(&migrations, 0));
	text_newline(text);
	for (size_t i = 0; i < wr_min(migrations.count, MOST_MIGRATIONS); i++) {
		const struct sheet_row row = sheet_row(&migrations, i);

		text_line(text, "  %" PRIu64 " from CPU %" PRId32 " to CPU %" PRId32,
			  number_of(row, "count"), id_of(row, "from_cpu"), id_of(row, "to_cpu"));
	}
	if (others)
		text_line(text, "  %" PRIu64 " between other CPUs", others);
}

static void add_bucket(struct grid *grid, struct sheet_row row, uint64_t largest)
{
	static const char bar[BAR_WIDTH + 1] = "########################################";
	const struct text *text = grid->text;
	const uint64_t count = number_of(row, "count");

	grid_cell(grid, "%s", time_of(text, row, "from_ns", NULL).text);
	grid_cell(grid, "%s", time_of(text, row, "below_ns", NULL).text);
	grid_cell(grid, "%" PRIu64, count);
	grid_cell(grid, "%s", count ? time_of(text, row, "total_ns", NULL).text : "-");
	grid_cell(grid, "%.*s", (int)((count * BAR_WIDTH + largest - 1) / largest), bar);
}

static void print_histogram(const struct text *text, struct sheet_row totals,
			    const struct sheet *buckets)
{
	const uint64_t total = number_of(totals, "total_ns"),
		       left_out = number_of(totals, "left_out");
	struct grid grid = { text, .indent = 2 };

	if (total || !left_out)
		print_title(text, string_of(totals, "title"), total, 0);
	else
		text_line(text, "%s: not known", string_of(totals, "title"));
	GRID_COLUMNS(&grid, "FROM", "TO BELOW", "COUNT", "TOTAL", "<");
	for (size_t i = 0; i < buckets->count; i++)
		if (wr_equal(string_of(sheet_row(buckets, i), "histogram"),
			     string_of(totals, "histogram")))
			add_bucket(&grid, sheet_row(buckets, i),
				   number_of(totals, "largest_count"));
	grid_print(&grid);
	if (left_out)
		text_line(text, "  [left out: %s known only as a bound]",
			  wr_count_text(left_out, "time").text);
}

static void print(const struct answer *answer)
{
	const bool only_histograms = answer->reading->settings->histogram;
	AUTO_SHEET histograms = sheet_of(answer, "histogram_totals");
	AUTO_SHEET buckets = sheet_of(answer, only_histograms ? "rows" : "histograms");

	print_heading(answer->text, answer->reading);
	if (!only_histograms) {
		print_sections(answer);
		print_migrations(answer);
	}
	for (size_t i = 0; i < histograms.count; i++) {
		if (i || !only_histograms)
			text_newline(answer->text);
		print_histogram(answer->text, sheet_row(&histograms, i), &buckets);
	}
}

static const char *const json_tables[] = { "rows", "histograms", "migrations", "facts", NULL };

const struct command cpu_command = {
	.view = &wr_cpu_view,
	.summary = "the tasks and interrupts that took the CPU",
	.examples = "  waitreport cpu --comm worker\n"
		    "  waitreport cpu --tid 1234 --asleep --by name\n"
		    "  waitreport cpu --histogram --csv\n",
	.takes = "percent-limit",
	.print_tables = print,
	.json_tables = json_tables,
};
