/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The diff view as text and as folded stacks, and the verdict of --fail-over. */
#include <inttypes.h>

#include "analysis/diff/view.h"
#include "formats/folded.h"
#include "views/command.h"

enum {
	MOST_CALLERS = 4,
	MOST_LINES = 40
};

static struct wr_word share_text(const struct wr_diff_row *row)
{
	const struct wr_diff_sum *before = &row->sides[WR_BEFORE], *after = &row->sides[WR_AFTER];
	const double percent = wr_percent_of(wr_diff_size(row), before->total);

	if (!wr_diff_size(row))
		return wr_word_of("0%%");
	if (!before->total || !after->total)
		return wr_word_of("%s", before->total ? "gone" : "new");
	return wr_word_of("%c%.*f%%", wr_diff_grew(row) ? '+' : '-', percent < 99.95, percent);
}

/** Up to where the chain is named. */
static void print_figures(const struct text *text, const struct wr_diff_row *row)
{
	const struct wr_diff_sum *before = &row->sides[WR_BEFORE], *after = &row->sides[WR_AFTER];
	const int width = time_width(text);
	const struct wr_word change = wr_word_of("%s%s%s", wr_diff_is_bounded(row) ? "~ " : "",
						 wr_diff_grew(row)   ? "+"
						 : wr_diff_size(row) ? "-"
								     : "",
						 duration_text(text, wr_diff_size(row)).text);

	text_styled(text,
		    row->regression     ? STYLE_HOT
		    : wr_diff_grew(row) ? STYLE_WARM
					: STYLE_PLAIN,
		    "%c %*s %8s", row->regression ? '!' : ' ', width, change.text,
		    share_text(row).text);
	text_printf(text, "  %*s  %*s  %7" PRIu64 " -> %-7" PRIu64 " ", width,
		    bounded_text(text, before->total, before->bounds).text, width,
		    bounded_text(text, after->total, after->bounds).text, before->count,
		    after->count);
}

static void print_row(const struct text *text, const struct wr_diff_row *row)
{
	print_figures(text, row);
	text_printf(text, "%s: ", who_text(text->names, (struct wr_who){ row->comm, -1, -1 }));
	text_state(text, row->state, 0);
	if (row->syscall_name)
		text_printf(text, " (%s)", wr_name_table_text(text->names, row->syscall_name));
	if (row->example) {
		text_printf(text, " in ");
		text_callers(text, row->example, MOST_CALLERS);
	}
	text_newline(text);
}

static void print(const struct app *app, const void *result)
{
	const struct wr_comparison *comparison = result;
	const struct text *text = &app->text;
	const struct wr_diff *diff = &comparison->diff;
	const int width = time_width(text);
	const double limit = app->options.percent_limit;
	const uint64_t whole =
		wr_max(diff->all.sides[WR_BEFORE].total, diff->all.sides[WR_AFTER].total);
	struct wr_diff_row rest = { 0 };
	size_t shown = 0;

	for (int side = 0; side < WR_SIDES; side++) {
		const struct wr_overview *overview = &comparison->overviews[side];

		text_line(text, "%-7s %s of %s%s", side == WR_BEFORE ? "Before:" : "After:",
			  duration_text(text, overview->length).text, overview->subject,
			  overview->machine);
	}
	text_newline(text);
	text_styled(text, STYLE_STRONG, "  %*s %8s  %*s  %*s  %11s%7s %s", width, "CHANGE", "",
		    width, "BEFORE", width, "AFTER", "WAITS", "", "WHERE");
	text_newline(text);
	print_figures(text, &diff->all);
	text_line(text, "[all chains]");
	wr_vec_each(row, &diff->rows) {
		if (row->regression || limit <= 0 ||
		    (shown < MOST_LINES && wr_percent_of(wr_diff_size(row), whole) >= limit)) {
			print_row(text, row);
			shown++;
		} else {
			wr_diff_absorb(&rest, row);
		}
	}
	if (shown < diff->rows.count) {
		print_figures(text, &rest);
		text_line(text, "[%s; --percent-limit 0 shows all]",
			  wr_count_text(diff->rows.count - shown, "smaller change").text);
	}
}

/** A regression is the reason for the exit status, so -q does not hide it as it would a note. */
static void announce(struct app *app, const void *result)
{
	const struct wr_comparison *comparison = result;
	const struct wr_diff *diff = &comparison->diff;
	const struct text *text = &app->text;
	const struct wr_diff_row *worst = NULL;
	size_t count = 0;

	if (!comparison->regressed)
		return;
	wr_vec_each(row, &diff->rows)
		if (row->regression && !count++)
			worst = row;
	if (!worst)
		worst = &diff->all;

	const struct wr_named_frame *caller =
		wr_name_table_caller(&app->reading->names, worst->example);
	WR_AUTO_FREE char *message =
		count ? wr_format("%s grew past --fail-over; the largest%s%s",
				  wr_count_text(count, "call chain").text, caller ? ", in " : "",
				  caller ? wr_name_table_text(&app->reading->names, caller->label)
					 : "")
		      : wr_strdup("the total wait time grew past --fail-over; it");

	wr_append(&message, "%s went from %s to %s", caller ? "," : "",
		  bounded_text(text, worst->sides[WR_BEFORE].total, worst->sides[WR_BEFORE].bounds)
			  .text,
		  bounded_text(text, worst->sides[WR_AFTER].total, worst->sides[WR_AFTER].bounds)
			  .text);
	fflush(app->output.file);
	say("regression", message);
	app->status = EXIT_REGRESSION;
}

static struct wr_error *write_folded_stacks(struct app *app)
{
	struct wr_error *error = wr_query_run(app->query, wr_diff_view.name, NULL, NULL);
	const struct wr_comparison *comparison = wr_query_result(app->query);

	if (comparison)
		write_folded_diff(app->output.file, &app->reading->names, &comparison->diff);
	return error;
}

const struct command diff_command = {
	.view = &wr_diff_view,
	.summary = "the change in wait time between two recordings, by call chain",
	.operands = "BEFORE AFTER",
	.examples =
		"  waitreport diff old.data new.data\n"
		"  waitreport diff --fail-over 10% old.data new.data    exits with 3 on a regression\n"
		"  waitreport diff --format folded old.data new.data | flamegraph.pl > diff.svg\n",
	.takes = "percent-limit",
	.print = print,
	.other_formats = FORMAT_BIT(FORMAT_FOLDED),
	.write_other = write_folded_stacks,
	.conclude = announce,
};
