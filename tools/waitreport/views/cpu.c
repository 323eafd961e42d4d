/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cpu view as text: who took the CPU, the migrations, and three histograms. */
#include <inttypes.h>

#include "analysis/cpu/view.h"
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

static void add_thief(struct grid *grid, const struct wr_thief *thief, const struct wr_stats *stats)
{
	const struct text *text = grid->text;
	const struct wr_who who = thief->key.who;

	grid_cell(grid, "%s", bounded_text(text, stats->total, thief->bounds).text);
	grid_cell(grid, "%" PRIu64, stats->count);
	grid_cell(grid, "%s", duration_text(text, stats->min).text);
	grid_cell(grid, "%s", duration_text(text, wr_stats_mean(stats)).text);
	grid_cell(grid, "%s", duration_text(text, stats->max).text);
	if (thief->key.kind != WR_THIEF_TASK)
		grid_cell(grid, "%s %" PRId32 " %s", wr_thief_kind_name(thief->key.kind), who.tid,
			  wr_name_table_text(text->names, who.comm));
	else if (who.tid >= 0 && who.pid >= 0 && who.pid != who.tid)
		grid_cell(grid, "%s of pid %" PRId32, who_text(text->names, who), who.pid);
	else
		grid_cell(grid, "%s", who_text(text->names, who));
}

/** NULL if the thief took nothing from threads in that state. */
static const struct wr_stats *taken(const struct wr_thief *thief, enum wr_victim_state state)
{
	const struct wr_stats *stats = state == WR_VICTIM_MOVED ? &thief->moved : &thief->stats;

	return (stats->count || stats->carried) &&
			       (state == WR_VICTIM_MOVED || state == thief->key.victim_state)
		       ? stats
		       : NULL;
}

static void print_thieves(const struct app *app, const struct wr_cpu_use *use,
			  enum wr_victim_state state, const char *title)
{
	struct grid grid = { &app->text, .indent = 2 };
	uint64_t total = 0, folded = 0, folded_time = 0;
	wr_bounds bounds = 0;

	wr_vec_each(thief, &use->thieves) {
		total += taken(thief, state) ? taken(thief, state)->total : 0;
		bounds |= taken(thief, state) ? thief->bounds : 0;
	}
	if (!total && state == WR_VICTIM_MOVED)
		return;
	print_title(&app->text, title, total, bounds);
	GRID_COLUMNS(&grid, "TOTAL", "COUNT", "MIN", "MEAN", "MAX",
		     state == WR_VICTIM_RUNNING ? "<INTERRUPT" : "<TASK");
	wr_vec_each(thief, &use->thieves) {
		const struct wr_stats *stats = taken(thief, state);

		if (stats && wr_percent_of(stats->total, total) >= app->options.percent_limit) {
			add_thief(&grid, thief, stats);
		} else if (stats) {
			folded++;
			folded_time += stats->total;
		}
	}
	grid_print(&grid);
	if (folded)
		text_line(&app->text, "  [%" PRIu64 " more below %g%%: %s]", folded,
			  app->options.percent_limit, duration_text(&app->text, folded_time).text);
}

static void print_migrations(const struct text *text, const struct wr_cpu_use *use)
{
	uint64_t total = 0;

	wr_vec_each(migration, &use->migrations)
		total += migration->count;
	text_styled(text, STYLE_STRONG, "Migrations: %" PRIu64, total);
	text_newline(text);
	for (size_t i = 0; i < wr_min(use->migrations.count, MOST_MIGRATIONS); i++) {
		const struct wr_migration_count *migration = &use->migrations.data[i];

		text_line(text, "  %" PRIu64 " from CPU %" PRId32 " to CPU %" PRId32,
			  migration->count, migration->from, migration->to);
		total -= migration->count;
	}
	if (total)
		text_line(text, "  %" PRIu64 " between other CPUs", total);
}

static void print_histogram(const struct text *text, const char *title,
			    const struct wr_histogram *histogram)
{
	static const char bar[BAR_WIDTH + 1] = "########################################";
	const struct wr_interval used = wr_used_buckets(histogram);
	struct grid grid = { text, .indent = 2 };
	uint64_t total = 0, tallest = 0;

	for (uint64_t i = used.start; i < used.end; i++) {
		total += histogram->buckets[i].total;
		tallest = wr_max(tallest, histogram->buckets[i].count);
	}
	if (total || !histogram->left_out)
		print_title(text, title, total, 0);
	else
		text_line(text, "%s: not known", title);
	GRID_COLUMNS(&grid, "FROM", "TO BELOW", "COUNT", "TOTAL", "<");
	for (uint64_t i = used.start; tallest && i < used.end; i++) {
		const struct wr_bucket *bucket = &histogram->buckets[i];

		grid_cell(&grid, "%s", duration_text(text, wr_bucket_start(i)).text);
		grid_cell(&grid, "%s", duration_text(text, wr_bucket_start(i + 1)).text);
		grid_cell(&grid, "%" PRIu64, bucket->count);
		grid_cell(&grid, "%s",
			  bucket->count ? duration_text(text, bucket->total).text : "-");
		grid_cell(&grid, "%.*s", (int)((bucket->count * BAR_WIDTH + tallest - 1) / tallest),
			  bar);
	}
	grid_print(&grid);
	if (histogram->left_out)
		text_line(text, "  [left out: %s known only as a bound]",
			  wr_count_text(histogram->left_out, "time").text);
}

static void print(const struct app *app, const void *result)
{
	const struct wr_cpu_result *cpu = result;
	const struct wr_cpu_use *use = &cpu->use;
	const bool only_histograms = app->reading->settings->histogram;
	static const char *const titles[WR_HISTOGRAM_COUNT] = {
		"On the CPU", "Off the CPU", "In the run queue, woken or preempted"
	};
	const struct text *text = &app->text;

	print_heading(&app->text, app->reading);
	if (!only_histograms) {
		print_thieves(
			app, use, WR_VICTIM_RUNNABLE,
			use->first_only
				? "First tasks to preempt these threads"
				: "Tasks that ran on these threads' CPUs while they were runnable");
		print_thieves(app, use, WR_VICTIM_MOVED,
			      "Of which on other CPUs, to which they were moved while preempted");
		if (use->idle_time)
			text_line(text, "And for %s their CPU was idle, or waking up.",
				  duration_text(text, use->idle_time).text);
		text_newline(text);
		if (use->asleep) {
			print_thieves(
				app, use, WR_VICTIM_ASLEEP,
				use->first_only
					? "First tasks to run when they fell asleep"
					: "Tasks that ran on their last CPU while they slept");
			text_newline(text);
		}
		if (cpu->has_interrupts) {
			print_thieves(app, use, WR_VICTIM_RUNNING, "Interrupts while they ran");
			text_newline(text);
		}
		print_migrations(text, use);
	}
	for (size_t kind = 0; kind < WR_HISTOGRAM_COUNT; kind++) {
		if (kind || !only_histograms)
			text_newline(text);
		print_histogram(text, titles[kind], &use->histograms[kind]);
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
	.print = print,
	.json_tables = json_tables,
};
