/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The diff view as text and as folded stacks, and the message with which its gate fails. */
#include <inttypes.h>

#include "analysis/common/short_chains.h"
#include "analysis/diff/view.h"
#include "formats/folded.h"
#include "views/command.h"

enum {
	INNERMOST_CALLERS = 4,
	MOST_LINES = 40
};

/** The figures of one line: a row's, or the sum of the rows that are folded away. */
struct figures {
	struct {
		uint64_t time, waits;
		wr_bounds bounds;
	} before, after;
};

static void add_figures(struct figures *sum, struct sheet_row row)
{
	sum->before.time += number_of(row, "before_ns");
	sum->before.waits += number_of(row, "before_count");
	sum->before.bounds |= (wr_bounds)number_of(row, "before_bound");
	sum->after.time += number_of(row, "after_ns");
	sum->after.waits += number_of(row, "after_count");
	sum->after.bounds |= (wr_bounds)number_of(row, "after_bound");
}

static struct figures figures_of(struct sheet_row row)
{
	struct figures figures = { 0 };

	add_figures(&figures, row);
	return figures;
}

/** The change in time, without its sign. */
static uint64_t size_of_change(struct figures figures)
{
	return wr_minus(figures.after.time, figures.before.time) +
	       wr_minus(figures.before.time, figures.after.time);
}

static struct wr_word share_text(struct figures figures)
{
	const uint64_t before = figures.before.time, after = figures.after.time;
	const double percent = wr_percent_of(size_of_change(figures), before);

	if (before == after)
		return wr_word_of("0%%");
	if (!before || !after)
		return wr_word_of("%s", before ? "gone" : "new");
	return wr_word_of("%c%.*f%%", after > before ? '+' : '-', percent < 99.95, percent);
}

/** '!' for a regression, '?' for growth that is over a limit but excused, and else a space. */
static char mark_of(struct sheet_row row)
{
	if (number_of(row, "regression"))
		return '!';
	if (wr_max(number_of(row, "time_verdict"), number_of(row, "count_verdict")) >
	    WR_VERDICT_PASS)
		return '?';
	return ' ';
}

/** Up to where the chain is named. */
static void print_figures(const struct text *text, char mark, struct figures figures)
{
	const int width = time_width(text);
	const bool grew = figures.after.time > figures.before.time;
	const bool is_bounded =
		(figures.before.bounds | figures.after.bounds) & ~wr_bounds_of(WR_BOUND_EXACT);
	const char *sign = grew ? "+" : size_of_change(figures) ? "-" : "";
	const struct wr_word change = wr_word_of("%s%s%s", is_bounded ? "~ " : "", sign,
						 duration_text(text, size_of_change(figures)).text);
	const enum style style = grew ? STYLE_WARM : STYLE_PLAIN;

	text_styled(text, mark == '!' ? STYLE_HOT : style, "%c %*s %8s", mark, width, change.text,
		    share_text(figures).text);
	text_printf(text, "  %*s  %*s  %7" PRIu64 " -> %-7" PRIu64 " ", width,
		    bounded_text(text, figures.before.time, figures.before.bounds).text, width,
		    bounded_text(text, figures.after.time, figures.after.bounds).text,
		    figures.before.waits, figures.after.waits);
}

/** A line with the lowest run of each figure, or the highest, under the medians. */
static void print_extremes(const struct text *text, struct sheet_row row, const char *end)
{
	const int width = time_width(text);

	text_styled(text, STYLE_FAINT, "  %*s %8s  %*s  %*s  %7" PRIu64 "    %" PRIu64, width, "",
		    end, width, time_of(text, row, wr_word_of("before_%s_ns", end).text, NULL).text,
		    width, time_of(text, row, wr_word_of("after_%s_ns", end).text, NULL).text,
		    number_of(row, wr_word_of("before_%s_count", end).text),
		    number_of(row, wr_word_of("after_%s_count", end).text));
	text_newline(text);
}

struct printer {
	const struct answer *answer;
	/** The larger side's wait time, of which --percent-limit is a share. */
	uint64_t whole;
	size_t shown;
	struct figures rest;
	/** The chains of the lines that are shown. */
	struct wr_short_chains chains;
};

static void print_spread(const struct answer *answer, struct sheet_row row)
{
	if (answer->reading->settings->runs.count <= WR_SIDES)
		return;
	print_extremes(answer->text, row, "min");
	print_extremes(answer->text, row, "max");
}

static void print_side(struct sheet_row row, void *arg)
{
	const struct text *text = ((const struct printer *)arg)->answer->text;

	text_printf(text, "%-7s ", number_of(row, "side") == WR_BEFORE ? "Before:" : "After:");
	if (number_of(row, "runs") > 1)
		text_printf(text, "medians of %" PRIu64 " runs, on average ",
			    number_of(row, "runs"));
	text_line(text, "%s of %s%s", time_of(text, row, "mean_length_ns", NULL).text,
		  string_of(row, "subject"), string_of(row, "machine"));
}

static void print_total(struct sheet_row row, void *arg)
{
	struct printer *printer = arg;
	const struct figures figures = figures_of(row);

	printer->whole = wr_max(figures.before.time, figures.after.time);
	print_figures(printer->answer->text, mark_of(row), figures);
	text_line(printer->answer->text, "[all chains]");
	print_spread(printer->answer, row);
}

/** Whether a row gets a line of its own, and if so count it. */
static bool takes_line(struct printer *printer, struct sheet_row row)
{
	const double limit = printer->answer->percent_limit;

	if (mark_of(row) == ' ' && limit > 0 &&
	    (printer->shown >= MOST_LINES ||
	     wr_percent_of(size_of_change(figures_of(row)), printer->whole) < limit))
		return false;
	printer->shown++;
	return true;
}

static void add_neighbour(struct sheet_row row, void *arg)
{
	struct printer *printer = arg;

	if (takes_line(printer, row))
		wr_short_chains_add(&printer->chains, (uint32_t)number_of(row, "example"));
}

static void print_row(struct sheet_row row, void *arg)
{
	struct printer *printer = arg;
	const struct text *text = printer->answer->text;
	const struct figures figures = figures_of(row);
	const struct wr_who who = { (uint32_t)number_of(row, "comm"), -1, -1 };
	const uint32_t example = (uint32_t)number_of(row, "example");

	if (!takes_line(printer, row)) {
		add_figures(&printer->rest, row);
		return;
	}
	print_figures(text, mark_of(row), figures);
	text_printf(text, "%s: ", wr_who_text(text->names, who));
	text_state(text, (enum wr_state)number_of(row, "state"), 0);
	if (number_of(row, "syscall"))
		text_printf(text, " (%s)", string_of(row, "syscall"));
	if (example)
		text_printf(text, " in %s",
			    wr_name_table_text(text->names,
					       wr_short_chain_group(&printer->chains, example,
								    INNERMOST_CALLERS)));
	text_newline(text);
	print_spread(printer->answer, row);
}

static void print(const struct answer *answer)
{
	const struct text *text = answer->text;
	const int width = time_width(text);
	struct printer printer = { answer, .chains.names = text->names };

	answer_visit(answer, "sides", print_side, &printer);
	text_newline(text);
	text_styled(text, STYLE_STRONG, "  %*s %8s  %*s  %*s  %11s%7s %s", width, "CHANGE", "",
		    width, "BEFORE", width, "AFTER", "WAITS", "", "WHERE");
	text_newline(text);
	answer_visit(answer, "total", print_total, &printer);
	answer_visit(answer, "rows", add_neighbour, &printer);
	printer.shown = 0;

	const size_t rows = answer_visit(answer, "rows", print_row, &printer);

	wr_short_chains_free(&printer.chains);
	if (printer.shown < rows) {
		print_figures(text, ' ', printer.rest);
		text_line(text, "[%s; --percent-limit 0 shows all]",
			  wr_count_text(rows - printer.shown, "smaller change").text);
	}
}

/** One of the figures that the gate has compared. */
static struct wr_word judged_text(const struct text *text, const struct wr_diff_row *row,
				  enum wr_measure measure, enum wr_side side)
{
	const uint64_t median = row->judgements[measure].medians[side];

	if (measure == WR_TIME)
		return bounded_text(text, median, row->sides[side].bounds);
	return side == WR_BEFORE ? wr_word_of("%" PRIu64, median) : wr_count_text(median, "wait");
}

static uint64_t judged_growth(const struct wr_diff_row *row, enum wr_measure measure)
{
	return row->judgements[measure].medians[WR_AFTER] -
	       row->judgements[measure].medians[WR_BEFORE];
}

/** A regression is the reason for the exit status, so -q does not hide it as it would a note. */
static void announce_measure(struct app *app, const struct wr_diff *diff, enum wr_measure measure)
{
	const char *option = measure == WR_TIME ? "--fail-over" : "--fail-over-count";
	const struct wr_diff_row *worst = &diff->all;
	size_t count = 0;

	wr_vec_each(row, &diff->rows)
		if (row->judgements[measure].verdict == WR_VERDICT_FAIL &&
		    (!count++ || judged_growth(row, measure) > judged_growth(worst, measure)))
			worst = row;
	if (worst->judgements[measure].verdict != WR_VERDICT_FAIL)
		return;

	const struct wr_named_frame *caller =
		wr_name_table_caller(&app->reading->names, worst->example);
	WR_AUTO_FREE char *message =
		count ? wr_format("%s grew past %s; the largest%s%s",
				  wr_count_text(count, "call chain").text, option,
				  caller ? ", in " : "",
				  caller ? wr_name_table_text(&app->reading->names, caller->label)
					 : "")
		      : wr_format("the total %s grew past %s; it",
				  measure == WR_TIME ? "wait time" : "number of waits", option);

	wr_append(&message, "%s went from %s to %s", caller ? "," : "",
		  judged_text(&app->text, worst, measure, WR_BEFORE).text,
		  judged_text(&app->text, worst, measure, WR_AFTER).text);
	fflush(app->output.file);
	say("regression", message);
	app->status = EXIT_REGRESSION;
}

static void announce(struct app *app, const void *result)
{
	const struct wr_comparison *comparison = result;

	for (enum wr_measure measure = 0; measure < WR_MEASURES; measure++)
		announce_measure(app, &comparison->diff, measure);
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
		"  waitreport diff --fail-over-count 10% --before old-*.data --after new-*.data\n"
		"  waitreport diff --format folded old.data new.data | flamegraph.pl > diff.svg\n",
	.takes = "percent-limit",
	.print_tables = print,
	.other_formats = FORMAT_BIT(FORMAT_FOLDED),
	.write_other = write_folded_stacks,
	.conclude = announce,
};
