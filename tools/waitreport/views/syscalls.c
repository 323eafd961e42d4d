/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscalls view as text: a table for each group of threads. */
#include <inttypes.h>

#include "formats/heading.h"
#include "views/syscalls.h"

struct sums_text {
	const struct text *text;
	bool is_grouped, has_begun;
};

/** The width of the columns that tell of single syscalls. */
static int narrow_width(const struct text *text)
{
	return text->exact_times ? 14 : 7;
}

static void print_titles(struct sums_text *sums, struct sheet_row first)
{
	const struct text *text = sums->text;
	const int wide = time_width(text), narrow = narrow_width(text);

	if (sums->has_begun)
		text_newline(text);
	sums->has_begun = true;
	if (sums->is_grouped)
		text_line(text, "%s: %s", who_of(text, first),
			  time_of(text, first, "group_ns", NULL).text);
	text_styled(text, STYLE_STRONG, "%7s %*s %*s %*s %8s %6s  %*s  %*s  %*s  %*s  %s", "SHARE",
		    wide, "TOTAL", wide, "WAITING", wide, "RUNNING", "CALLS", "ERRORS", narrow,
		    "MEAN", narrow, "P50", narrow, "P99", narrow, "MAX", "SYSCALL");
	text_newline(text);
}

static void print_row(struct sheet_row row, void *arg)
{
	static const char *const single[] = { "mean_ns", "p50_ns", "p99_ns", "max_ns" };
	struct sums_text *sums = arg;
	const struct text *text = sums->text;
	const int wide = time_width(text);

	if (is_filled(row, "group_ns"))
		print_titles(sums, row);
	text_printf(text, "%6.2f%% %*s %*s %*s %8" PRIu64 " %6.0" PRIu64,
		    cell_of(row, "percent")->real, wide,
		    time_of(text, row, "total_ns", "bound").text, wide,
		    time_of(text, row, "wait_ns", "wait_bound").text, wide,
		    time_of(text, row, "run_ns", "run_bound").text, number_of(row, "calls"),
		    number_of(row, "errors"));
	for (size_t i = 0; i < WR_COUNT(single); i++)
		text_printf(text, "  %*s", narrow_width(text),
			    time_of(text, row, single[i], NULL).text);
	text_line(text, "  %s", string_of(row, "syscall"));
}

static void print(const struct answer *answer)
{
	const struct wr_settings *settings = answer->reading->settings;
	struct sums_text sums = { answer->text, settings->grouping_given };

	print_heading(answer->text, answer->reading);
	if (settings->subsystems)
		print_subsystems(answer);
	else if (!answer_visit(answer, "rows_and_sums", print_row, &sums))
		text_line(answer->text, "No syscalls to show.");
}

const struct command syscalls_command = {
	.view = &wr_syscalls_view,
	.summary = "wall time in syscalls, split into waiting and running",
	.examples = "  waitreport syscalls\n"
		    "  waitreport syscalls --by thread\n"
		    "  waitreport syscalls --slowest 10\n"
		    "  waitreport syscalls --each --tid 1234 --time +2,+2.5\n"
		    "  waitreport syscalls --subsystems\n",
	.print_tables = print,
	.listing = &each_syscall_layout,
};
