/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files view as text: the large rows one by one, and the small ones by family. */
#include <inttypes.h>

#include "analysis/common/short_chains.h"
#include "formats/heading.h"
#include "views/command.h"

enum {
	WHO_WIDTH = 22,
};

struct printer {
	const struct answer *answer;
	/** The chains of the rows that are shown. */
	struct wr_short_chains chains;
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

/** The columns that rows and families share. */
static void print_figures(const struct text *text, struct sheet_row row)
{
	text_printf(text, " %*s %*s %8" PRIu64 " %8s  ", time_width(text),
		    time_of(text, row, "total_ns", "bound").text, time_width(text),
		    time_of(text, row, "wait_ns", "wait_bound").text, number_of(row, "calls"),
		    bytes_text(is_filled(row, "bytes"), number_of(row, "bytes")).text);
	text_padded(text, who_of(text, row), -WHO_WIDTH);
}

static void add_neighbour(struct sheet_row row, void *printer)
{
	wr_short_chains_add(&((struct printer *)printer)->chains,
			    (uint32_t)number_of(row, "callchain"));
}

static void print_row(struct sheet_row row, void *arg)
{
	const struct printer *printer = arg;
	const struct text *text = printer->answer->text;
	const int indent = 2 * time_width(text) + WHO_WIDTH + 32;
	const struct wr_cell *waker_percent = cell_of(row, "waker_percent");
	const bool has_waker = waker_percent->type, has_caller = number_of(row, "has_caller");

	text_printf(text, "%6.2f%%", cell_of(row, "percent")->real);
	print_figures(text, row);
	text_printf(text, " %s on ", string_of(row, "syscall"));
	if (is_filled(row, "fd"))
		text_printf(text, "fd %" PRId32 ", ", id_of(row, "fd"));
	text_styled(text, STYLE_STRONG, "%s", string_of(row, "target"));
	text_newline(text);
	if (!has_waker && !has_caller)
		return;
	text_printf(text, "%*s%s", indent, "", has_caller ? "in " : "");
	if (has_caller)
		text_printf(
			text, "%s",
			wr_name_table_text(text->names,
					   wr_short_chain(&printer->chains,
							  (uint32_t)number_of(row, "callchain"))));
	if (has_waker)
		text_printf(text, "%swoken by %s", has_caller ? "; " : "", string_of(row, "waker"));
	if (has_waker && waker_percent->real < 95)
		text_printf(text, " for %.0f%% of the waiting", waker_percent->real);
	text_newline(text);
}

static void print_family(struct sheet_row row, void *arg)
{
	const struct answer *answer = ((const struct printer *)arg)->answer;
	const struct text *text = answer->text;

	text_printf(text, "%7s", "");
	if (is_filled(row, "family")) {
		print_figures(text, row);
		text_line(text, " %s in %s: %s", string_of(row, "syscall"),
			  wr_count_text(number_of(row, "rows"), "small row").text,
			  string_of(row, "family"));
	} else {
		text_line(text, " %*s  [%s below %g%%; --csv lists all]", time_width(text),
			  time_of(text, row, "total_ns", NULL).text,
			  wr_count_text(number_of(row, "rows"), "row").text, answer->percent_limit);
	}
}

static void print(const struct answer *answer)
{
	const struct text *text = answer->text;
	struct printer printer = { answer, { text->names } };

	print_heading(text, answer->reading);
	if (!answer_has_rows(answer, "rows")) {
		text_line(text, "No calls on files to show.");
		return;
	}
	text_styled(text, STYLE_STRONG, "%7s %*s %*s %8s %8s  %-*s %s", "SHARE", time_width(text),
		    "TOTAL", time_width(text), "WAITING", "CALLS", "BYTES", WHO_WIDTH, "WHO",
		    "WHAT");
	text_newline(text);
	answer_visit(answer, "large_rows", add_neighbour, &printer);
	answer_visit(answer, "large_rows", print_row, &printer);
	answer_visit(answer, "families", print_family, &printer);
	wr_short_chains_free(&printer.chains);
}

const struct command files_command = {
	.view = &wr_files_view,
	.summary = "time in syscalls by file, socket, pipe and epoll set",
	.examples = "  waitreport files\n"
		    "  waitreport files --by thread --min-wait 1ms\n",
	.takes = "percent-limit",
	.print_tables = print,
};
