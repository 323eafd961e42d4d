/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* syscalls --subsystems: waits by the part of the kernel that they were in. */
#include <inttypes.h>

#include "advice.h"
#include "heading.h"
#include "views/syscalls.h"
#include "views/views.h"

enum {
	MOST_SYSCALLS_NAMED = 3
};

const char *const subsystems_columns[] = {
	"subsystem", "syscall", "count",   "total_ns",  "bound", "p50_ns",
	"p99_ns",    "max_ns",  "percent", WHO_COLUMNS, NULL,
};

void subsystems_write_rows(struct table *table, const wr_subsystem_rows *rows)
{
	wr_vec_each(row, rows) {
		table_string(table, wr_subsystem_name(row->subsystem));
		table_text(table, row->syscall_name);
		table_number(table, row->stats.count);
		table_number(table, row->stats.total);
		table_string(table, wr_bounds_name(row->bounds));
		table_number(table, wr_stats_percentile(&row->stats, 50));
		table_number(table, wr_stats_percentile(&row->stats, 99));
		table_number(table, row->stats.max);
		table_real(table, percent_of(row->stats.total, row->group_total));
		table_who(table, row->who);
	}
}

static void print_subsystem(const struct text *text, const struct wr_subsystem_row *rows,
			    size_t count, int width)
{
	uint64_t waits = 0, longest = 0;
	wr_bounds bounds = 0;

	for (size_t i = 0; i < count; i++) {
		waits += rows[i].stats.count;
		longest = wr_max(longest, rows[i].stats.max);
		bounds |= rows[i].bounds;
	}
	text_printf(text, "%6.2f%% %*s %8" PRIu64 " %*s  %-14s",
		    percent_of(rows->subsystem_total, rows->group_total), width,
		    bounded_text(text, rows->subsystem_total, bounds).text, waits, width,
		    duration_text(text, longest).text, wr_subsystem_name(rows->subsystem));
	for (size_t i = 0; i < wr_min(count, MOST_SYSCALLS_NAMED); i++) {
		text_printf(text, "%s %s", i ? "," : "",
			    rows[i].syscall_name
				    ? wr_name_table_text(text->names, rows[i].syscall_name)
				    : "[unknown]");
		if (count > 1)
			text_printf(text, " %s",
				    bounded_text(text, rows[i].stats.total, rows[i].bounds).text);
	}
	text_line(text, "%s", count > MOST_SYSCALLS_NAMED ? ", ..." : "");
}

static void write_text(const struct app *app, const wr_subsystem_rows *list)
{
	const struct text *text = &app->text;
	const struct wr_subsystem_row *rows = list->data;
	const int width = text->exact_times ? 17 : 10;

	print_heading(app);
	if (!list->count)
		text_line(text, "No waits to show.");
	for (size_t first = 0, end = 0; first < list->count; first = end) {
		while (end < list->count && rows[end].group == rows[first].group &&
		       rows[end].subsystem == rows[first].subsystem)
			end++;
		if (!first || rows[first].group != rows[first - 1].group) {
			if (first)
				text_newline(text);
			if (app->options.grouping_given)
				text_line(text, "%s:", who_text(text->names, rows[first].who));
			text_styled(text, STYLE_STRONG, "%7s %*s %8s %*s  %-14s %s", "SHARE", width,
				    "TOTAL", "WAITS", width, "MAX", "SUBSYSTEM", "SYSCALLS");
			text_newline(text);
		}
		print_subsystem(text, rows + first, end - first, width);
	}
}

static struct wr_error *begin(struct app *app, void *report)
{
	wr_report_attach(report, &app->scope);
	return app_need_waits(app);
}

static struct wr_error *end(struct app *app, void *report)
{
	wr_report_collect(report);
	if (!app->scope.contents->switch_chains)
		note_lack(app, NEED_WAITS,
			  "most subsystems are told by the kernel's call chains, which were not "
			  "recorded");
	return app_check_waits(app);
}

struct wr_error *run_subsystems(struct app *app)
{
	const struct options *options = &app->options;
	struct wr_report report = { .grouping = options->grouping_given ? options->grouping
									: WR_BY_NAME };
	struct wr_error *error = app_read(app, (struct pass){ &report, begin, end });
	wr_subsystem_rows rows = { 0 };
	struct table table;

	wr_subsystem_rows_of(&report, options->grouping_given, &rows);
	if (report.idle_left_out)
		wr_note(&app->diag, "%s that kernel threads spent idle is left out; --all shows it",
			duration_text(&app->text, report.idle_left_out).text);
	if (!error && options->format == FORMAT_TEXT) {
		write_text(app, &rows);
	} else if (!error) {
		table_begin(&table, app->output.file, options->format, &app->names,
			    subsystems_columns);
		subsystems_write_rows(&table, &rows);
		table_end(&table);
	}
	wr_subsystem_rows_free(&rows);
	wr_report_free(&report);
	return error;
}
