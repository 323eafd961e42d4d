/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscalls view as text: a table for each group of threads. */
#include <inttypes.h>

#include "analysis/syscalls/syscalls.h"
#include "formats/heading.h"
#include "views/syscalls.h"

/** Running is what is left of the call, so a wait that may be shorter makes it maybe longer. */
static struct wr_word run_text(const struct text *text, const struct wr_syscall_sums *sums)
{
	const wr_bounds more = sums->wait_bounds & wr_bounds_of(WR_BOUND_AT_MOST)
				       ? wr_bounds_of(WR_BOUND_AT_LEAST)
				       : 0;

	return sums->lacks_run
		       ? (struct wr_word){ "-" }
		       : bounded_text(text, sums->stats.total - sums->waited, sums->bounds | more);
}

static void print_row(const struct text *text, const struct wr_syscall_sums *sums, uint64_t whole,
		      const char *name)
{
	const struct wr_stats *stats = &sums->stats;
	const int wide = time_width(text), narrow = text->exact_times ? 14 : 7;
	const uint64_t single[] = { wr_stats_mean(stats), wr_stats_percentile(stats, 50),
				    wr_stats_percentile(stats, 99), stats->max };

	text_printf(text, "%6.2f%% %*s %*s %*s %8" PRIu64 " %6.0" PRIu64,
		    wr_percent_of(stats->total, whole), wide,
		    bounded_text(text, stats->total, sums->bounds).text, wide,
		    syscall_wait_text(text, sums).text, wide, run_text(text, sums).text,
		    stats->count, sums->errors);
	for (size_t i = 0; i < WR_COUNT(single); i++)
		text_printf(text, "  %*s", narrow, duration_text(text, single[i]).text);
	text_line(text, "  %s", name);
}

static void print_group(const struct app *app, const struct wr_syscalls *syscalls,
			const struct wr_syscall_row *rows, size_t count)
{
	const struct text *text = &app->text;
	const struct wr_syscall_group *group = &syscalls->waits.groups.data[rows->group];
	const int wide = time_width(text), narrow = text->exact_times ? 14 : 7;
	struct wr_syscall_sums all = { 0 };

	if (syscalls->waits.grouped)
		text_line(text, "%s: %s", who_text(text->names, group->who),
			  duration_text(text, group->time).text);
	text_styled(text, STYLE_STRONG, "%7s %*s %*s %*s %8s %6s  %*s  %*s  %*s  %*s  %s", "SHARE",
		    wide, "TOTAL", wide, "WAITING", wide, "RUNNING", "CALLS", "ERRORS", narrow,
		    "MEAN", narrow, "P50", narrow, "P99", narrow, "MAX", "SYSCALL");
	text_newline(text);
	for (size_t i = 0; i < count; i++) {
		print_row(text, &rows[i].sums, group->time,
			  wr_name_table_text(text->names, rows[i].syscall_name));
		wr_syscall_sums_merge(&all, &rows[i].sums);
	}
	if (count > 1)
		print_row(text, &all, group->time, "[all]");
	wr_stats_free(&all.stats);
}

static void print_sums(const struct app *app, const struct wr_syscalls *syscalls)
{
	const struct wr_syscall_row *rows = syscalls->rows.data;

	print_heading(&app->text, app->reading);
	if (!syscalls->rows.count)
		text_line(&app->text, "No syscalls to show.");
	for (size_t first = 0, end = 0; first < syscalls->rows.count; first = end) {
		while (end < syscalls->rows.count && rows[end].group == rows[first].group)
			end++;
		if (first)
			text_newline(&app->text);
		print_group(app, syscalls, rows + first, end - first);
	}
}

static void print(const struct app *app, const void *result)
{
	if (app->reading->settings->subsystems)
		print_subsystems(app, result);
	else
		print_sums(app, result);
}

const struct command syscalls_command = {
	.view = &wr_syscalls_view,
	.summary = "wall time in syscalls, split into waiting and running",
	.examples = "  waitreport syscalls\n"
		    "  waitreport syscalls --by thread\n"
		    "  waitreport syscalls --slowest 10\n"
		    "  waitreport syscalls --each --tid 1234 --time +2,+2.5\n"
		    "  waitreport syscalls --subsystems\n",
	.print = print,
	.listing = &each_syscall_layout,
};
