/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "views/syscalls.h"

#include <inttypes.h>

#include "advice.h"
#include "heading.h"
#include "views/views.h"

bool has_syscalls(const struct wr_scope *scope)
{
	return scope->contents->syscalls;
}

struct wr_error *need_syscalls(struct app *app, unsigned int needs)
{
	return has_syscalls(&app->scope) ? NULL
					 : advice_refuse(app, needs, "has no syscall events");
}

void note_syscall_limits(struct app *app, unsigned int needs)
{
	const struct wr_contents *contents = app->scope.contents;
	WR_AUTO_FREE char *line = advice_line(app, needs);
	const char *limit = NULL;

	if (contents->all_syscall_entries && !contents->all_syscall_exits)
		limit = "not every return was recorded, so those calls' times are upper bounds";
	else if (contents->all_syscall_exits && !contents->all_syscall_entries)
		limit = "not every entry was recorded, so those calls have no arguments or lengths";
	else if (!wr_has_waits(contents))
		limit = "there are no scheduler events, so waiting cannot be told from running";
	else if (!contents->all_syscall_entries)
		limit = "only syscalls with events of their own (syscalls:*) were recorded";
	if (limit)
		wr_note(&app->diag, "%s; for more, record with: %s", limit, line);
	if (app->scope.facts->holes)
		wr_note(&app->diag,
			"calls in the lost records are missing, so counts and sums are too low");
}

void note_unseen_calls(struct app *app, const struct wr_syscall_waits *waits)
{
	if (waits->unseen)
		wr_note(&app->diag,
			"%s is left out: some threads slept through the whole recording, so their calls left "
			"no event; `waitreport record -p PID` reads those from /proc",
			duration_text(&app->text, waits->unseen).text);
}

static void table_if(struct table *table, bool known, uint64_t value)
{
	if (known)
		table_number(table, value);
	else
		table_nothing(table);
}

void table_call_waits(struct table *table, const struct wr_syscall_sums *sums)
{
	table_if(table, sums->has_wait, sums->waited);
	table_if(table, sums->has_wait, sums->queued);
	table_if(table, !sums->lacks_run, sums->stats.total - sums->waited);
	table_string(table, wr_bounds_name(sums->bounds));
	table_string(table,
		     sums->has_wait ? wr_bounds_name(wr_syscall_sums_wait_bounds(sums)) : NULL);
}

struct word call_wait_text(const struct text *text, const struct wr_syscall_sums *sums)
{
	return sums->has_wait ? bounded_text(text, sums->waited, wr_syscall_sums_wait_bounds(sums))
			      : (struct word){ "-" };
}

const char *const syscalls_columns[] = {
	"syscall",         "calls",     "errors", "interrupted", "total_ns",
	CALL_WAIT_COLUMNS, "mean_ns",   "p50_ns", "p99_ns",      "max_ns",
	"percent",         WHO_COLUMNS, NULL,
};

void syscalls_write_rows(struct table *table, const struct wr_syscalls *syscalls)
{
	wr_vec_each(row, &syscalls->rows) {
		const struct wr_syscall_group *group = &syscalls->waits.groups.data[row->group];
		const struct wr_stats *stats = &row->sums.stats;

		table_text(table, row->syscall_name);
		table_number(table, stats->count);
		table_number(table, row->sums.errors);
		table_number(table, row->sums.interrupted);
		table_number(table, stats->total);
		table_call_waits(table, &row->sums);
		table_number(table, wr_stats_mean(stats));
		table_number(table, wr_stats_percentile(stats, 50));
		table_number(table, wr_stats_percentile(stats, 99));
		table_number(table, stats->max);
		table_real(table, percent_of(stats->total, group->time));
		table_who(table, group->who);
	}
}

/** Running is what is left of the call, so a wait that may be shorter makes it maybe longer. */
static struct word run_text(const struct text *text, const struct wr_syscall_sums *sums)
{
	const wr_bounds more = sums->wait_bounds & wr_bounds_of(WR_BOUND_AT_MOST)
				       ? wr_bounds_of(WR_BOUND_AT_LEAST)
				       : 0;

	return sums->lacks_run
		       ? (struct word){ "-" }
		       : bounded_text(text, sums->stats.total - sums->waited, sums->bounds | more);
}

static void print_row(const struct text *text, const struct wr_syscall_sums *sums, uint64_t whole,
		      const char *name)
{
	const struct wr_stats *stats = &sums->stats;
	const int wide = text->exact_times ? 17 : 10, narrow = text->exact_times ? 14 : 7;
	const uint64_t single[] = { wr_stats_mean(stats), wr_stats_percentile(stats, 50),
				    wr_stats_percentile(stats, 99), stats->max };

	text_printf(text, "%6.2f%% %*s %*s %*s %8" PRIu64 " %6.0" PRIu64,
		    percent_of(stats->total, whole), wide,
		    bounded_text(text, stats->total, sums->bounds).text, wide,
		    call_wait_text(text, sums).text, wide, run_text(text, sums).text, stats->count,
		    sums->errors);
	for (size_t i = 0; i < WR_COUNT(single); i++)
		text_printf(text, "  %*s", narrow, duration_text(text, single[i]).text);
	text_line(text, "  %s", name);
}

static void print_group(const struct app *app, const struct wr_syscalls *syscalls,
			const struct wr_syscall_row *rows, size_t count)
{
	const struct text *text = &app->text;
	const struct wr_syscall_group *group = &syscalls->waits.groups.data[rows->group];
	const int wide = text->exact_times ? 17 : 10, narrow = text->exact_times ? 14 : 7;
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

static void write_text(const struct app *app, const struct wr_syscalls *syscalls)
{
	const struct wr_syscall_row *rows = syscalls->rows.data;

	print_heading(app);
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

static struct wr_error *begin(struct app *app, void *syscalls)
{
	wr_syscalls_attach(syscalls, &app->scope);
	return need_syscalls(app, syscalls_view.needs);
}

static struct wr_error *end(struct app *app, void *syscalls)
{
	wr_syscalls_collect(syscalls);
	note_syscall_limits(app, syscalls_view.needs);
	return NULL;
}

static struct wr_error *run(struct app *app)
{
	const struct options *options = &app->options;

	if (options->subsystems)
		return run_subsystems(app);
	if (options->each || options->slowest)
		return run_each_call(app);

	struct wr_syscalls syscalls = { { options->grouping_given, options->grouping } };
	struct wr_error *error = app_read(app, (struct pass){ &syscalls, begin, end });
	struct table table;

	wr_syscalls_sort(&syscalls);
	note_unseen_calls(app, &syscalls.waits);
	if (!error && options->format == FORMAT_TEXT) {
		write_text(app, &syscalls);
	} else if (!error) {
		table_begin(&table, app->output.file, options->format, &app->names,
			    syscalls_columns);
		syscalls_write_rows(&table, &syscalls);
		table_end(&table);
	}
	wr_syscalls_free(&syscalls);
	return error;
}

const struct view syscalls_view = {
	.name = "syscalls",
	.summary = "wall time in syscalls, split into waiting and running",
	.examples = "  waitreport syscalls\n"
		    "  waitreport syscalls --by thread\n"
		    "  waitreport syscalls --slowest 10\n"
		    "  waitreport syscalls --each --tid 1234 --time +2,+2.5\n"
		    "  waitreport syscalls --subsystems\n",
	.formats = TABLE_FORMATS,
	.run = run,
	.can_answer = has_syscalls,
	.needs = NEED_WAITS | NEED_SYSCALLS,
};
