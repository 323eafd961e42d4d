/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files view as text: the large rows one by one, and the small ones by family. */
#include <inttypes.h>

#include "analysis/files/files.h"
#include "formats/heading.h"
#include "views/syscalls.h"

enum {
	MOST_CALLERS = 3,
	WHO_WIDTH = 22,
};

static struct wr_word bytes_text(bool known, uint64_t bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB" };
	struct wr_word word = { "-" };
	double value = (double)bytes;
	size_t unit = 0;

	for (; unit + 1 < WR_COUNT(units) && value >= 999.5; unit++)
		value /= 1000;
	if (known)
		snprintf(word.text, sizeof(word.text), "%.*f %s", unit && value < 99.95, value,
			 units[unit]);
	return word;
}

static void print_figures(const struct text *text, const struct wr_syscall_sums *sums,
			  struct wr_word bytes, const char *who)
{
	text_printf(text, " %*s %*s %8" PRIu64 " %8s  ", time_width(text),
		    bounded_text(text, sums->stats.total, sums->bounds).text, time_width(text),
		    syscall_wait_text(text, sums).text, sums->stats.count, bytes.text);
	text_padded(text, who, -WHO_WIDTH);
}

static void print_row(const struct text *text, const struct wr_files *files,
		      const struct wr_file_row *row)
{
	const struct wr_syscall_group *group = &files->waits.groups.data[row->key.group];
	const int indent = 2 * time_width(text) + WHO_WIDTH + 32;
	// What is a small part of the time does not explain it.
	const bool has_waker =
		row->waker.kind == WR_WAKER_THREAD && row->waker_time >= row->sums.stats.total / 20;
	const struct wr_named_frame *caller = wr_name_table_caller(text->names, row->named_chain);
	// The C library's wrapper would only repeat the syscall's name.
	const bool has_caller = caller && !wr_name_table_is_runtime(text->names, caller);

	text_printf(text, "%6.2f%%", wr_percent_of(row->sums.stats.total, group->time));
	print_figures(text, &row->sums, bytes_text(row->has_bytes, row->bytes),
		      who_text(text->names, group->who));
	text_printf(text, " %s on ", wr_name_table_text(text->names, row->key.syscall_name));
	if (row->key.fd >= 0)
		text_printf(text, "fd %" PRId32 ", ", row->key.fd);
	text_styled(text, STYLE_STRONG, "%s", wr_name_table_text(text->names, row->key.target));
	text_newline(text);
	if (!has_waker && !has_caller)
		return;
	text_printf(text, "%*s%s", indent, "", has_caller ? "in " : "");
	if (has_caller)
		text_callers(text, row->named_chain, MOST_CALLERS);
	if (has_waker)
		text_printf(text, "%swoken by %s", has_caller ? "; " : "",
			    wr_name_table_text(text->names,
					       wr_named_waker_text(text->names, &row->waker)));
	if (has_waker && wr_percent_of(row->waker_time, row->sums.waited) < 95)
		text_printf(text, " for %.0f%% of the waiting",
			    wr_percent_of(row->waker_time, row->sums.waited));
	text_newline(text);
}

/** A server's time is often in thousands of small rows, which are much together. */
static void print_small_rows(const struct app *app, const struct wr_files *files, size_t first,
			     uint64_t total)
{
	const struct text *text = &app->text;
	wr_file_families families = { 0 };
	uint64_t rest = 0, rest_time = 0;

	wr_files_families(files, first, &families);
	wr_vec_each(family, &families) {
		if (wr_percent_of(family->sums.stats.total, total) < app->options.percent_limit) {
			rest += family->rows;
			rest_time += family->sums.stats.total;
			continue;
		}
		text_printf(text, "%7s", "");
		print_figures(text, &family->sums, bytes_text(family->has_bytes, family->bytes),
			      who_text(text->names, (struct wr_who){ family->comm, -1, -1 }));
		text_line(text, " %s in %s: %s",
			  wr_name_table_text(text->names, family->syscall_name),
			  wr_count_text(family->rows, "small row").text,
			  wr_name_table_text(text->names, family->family));
	}
	if (rest)
		text_line(text, "%7s %*s  [%s below %g%%; --csv lists all]", "", time_width(text),
			  duration_text(text, rest_time).text, wr_count_text(rest, "row").text,
			  app->options.percent_limit);
	wr_vec_free(&families);
}

static void print(const struct app *app, const void *result)
{
	const struct wr_files *files = result;
	const struct text *text = &app->text;
	uint64_t total = 0;
	size_t shown = 0;

	print_heading(&app->text, app->reading);
	if (!files->rows.count) {
		text_line(text, "No calls on files to show.");
		return;
	}
	wr_vec_each(row, &files->rows)
		total += row->sums.stats.total;
	text_styled(text, STYLE_STRONG, "%7s %*s %*s %8s %8s  %-*s %s", "SHARE", time_width(text),
		    "TOTAL", time_width(text), "WAITING", "CALLS", "BYTES", WHO_WIDTH, "WHO",
		    "WHAT");
	text_newline(text);
	while (shown < files->rows.count && wr_percent_of(files->rows.data[shown].sums.stats.total,
							  total) >= app->options.percent_limit)
		print_row(text, files, &files->rows.data[shown++]);
	print_small_rows(app, files, shown, total);
}

const struct command files_command = {
	.view = &wr_files_view,
	.summary = "time in syscalls by file, socket, pipe and epoll set",
	.examples = "  waitreport files\n"
		    "  waitreport files --by thread --min-wait 1ms\n",
	.takes = "percent-limit",
	.print = print,
};
