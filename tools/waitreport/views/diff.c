/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/diff/diff.h"

#include <inttypes.h>

#include "advice.h"
#include "formats/folded.h"
#include "formats/table.h"
#include "heading.h"
#include "views/views.h"

enum {
	MOST_CALLERS = 4,
	MOST_LINES = 40
};

struct comparison {
	struct wr_diff diff;
	/** Of the recording that is being read. */
	struct wr_report report;
	enum wr_side side;
	struct overview overviews[WR_SIDES];
	bool has_chains[WR_SIDES];
};

static struct wr_error *begin(struct app *app, void *arg)
{
	struct comparison *comparison = arg;

	comparison->report = (struct wr_report){ .grouping = WR_BY_NAME, .counts_waits = true };
	wr_report_attach(&comparison->report, &app->scope);
	return app_need_waits(app);
}

static struct wr_error *end(struct app *app, void *arg)
{
	struct comparison *comparison = arg;
	const enum wr_side side = comparison->side++;
	const struct wr_interval window = wr_scope_window(&app->scope);
	const struct wr_timeline_facts *facts = app->scope.facts;
	struct wr_error *error = app_check_waits(app);

	wr_report_collect(&comparison->report);
	wr_diff_add(&comparison->diff, &app->names, side, &comparison->report,
		    wr_minus(wr_min(facts->end, window.end), wr_max(facts->start, window.start)));
	wr_report_free(&comparison->report);
	comparison->has_chains[side] =
		app->scope.contents->switch_chains || app->scope.contents->off_cpu;
	// Nothing is summed over the two.
	comparison->overviews[side] = app->overview;
	app->overview = (struct overview){ 0 };
	wr_summary_free(&app->summary);
	app->summary = (struct wr_summary){ 0 };
	return error;
}

static void write_table(struct app *app, const struct wr_diff *diff)
{
	static const char *const columns[] = {
		"change_ns",   "before_ns",    "after_ns",    "change_count", "before_count",
		"after_count", "before_bound", "after_bound", "regression",   "comm",
		"state",       "syscall",      "callchain",   NULL,
	};
	struct table table;

	table_begin(&table, app->output.file, app->options.format, &app->names, columns);
	wr_vec_each(row, &diff->rows) {
		const struct wr_diff_sum *before = &row->sides[WR_BEFORE];
		const struct wr_diff_sum *after = &row->sides[WR_AFTER];

		table_signed(&table, (int64_t)(after->total - before->total));
		table_number(&table, before->total);
		table_number(&table, after->total);
		table_signed(&table, (int64_t)(after->count - before->count));
		table_number(&table, before->count);
		table_number(&table, after->count);
		table_string(&table, wr_bounds_name(before->bounds));
		table_string(&table, wr_bounds_name(after->bounds));
		table_bool(&table, row->regression);
		table_text(&table, row->comm);
		table_string(&table, wr_state_name(row->state));
		table_text(&table, row->syscall_name);
		table_chain(&table, row->named_chain);
	}
	table_end(&table);
}

static struct word share_text(const struct wr_diff_row *row)
{
	const struct wr_diff_sum *before = &row->sides[WR_BEFORE], *after = &row->sides[WR_AFTER];
	const double percent = percent_of(wr_diff_size(row), before->total);

	if (!wr_diff_size(row))
		return word_of("0%%");
	if (!before->total || !after->total)
		return word_of("%s", before->total ? "gone" : "new");
	return word_of("%c%.*f%%", wr_diff_grew(row) ? '+' : '-', percent < 99.95, percent);
}

/** Up to where the chain is named. */
static void print_figures(const struct text *text, const struct wr_diff_row *row)
{
	const struct wr_diff_sum *before = &row->sides[WR_BEFORE], *after = &row->sides[WR_AFTER];
	const int width = text->exact_times ? 17 : 10;
	const struct word change = word_of("%s%s%s", wr_diff_is_bounded(row) ? "~ " : "",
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

static void write_text(const struct app *app, const struct comparison *comparison)
{
	const struct text *text = &app->text;
	const struct wr_diff *diff = &comparison->diff;
	const int width = text->exact_times ? 17 : 10;
	const double limit = app->options.percent_limit;
	const uint64_t whole =
		wr_max(diff->all.sides[WR_BEFORE].total, diff->all.sides[WR_AFTER].total);
	struct wr_diff_row rest = { 0 };
	size_t shown = 0;

	for (int side = 0; side < WR_SIDES; side++) {
		const struct overview *overview = &comparison->overviews[side];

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
		    (shown < MOST_LINES && percent_of(wr_diff_size(row), whole) >= limit)) {
			print_row(text, row);
			shown++;
		} else {
			wr_diff_absorb(&rest, row);
		}
	}
	if (shown < diff->rows.count) {
		print_figures(text, &rest);
		text_line(text, "[%s; --percent-limit 0 shows all]",
			  count_text(diff->rows.count - shown, "smaller change").text);
	}
}

/** It is the reason for the exit status, so -q does not hide it as it would a note. */
static void announce(struct app *app, const struct wr_diff *diff)
{
	const struct text *text = &app->text;
	const struct wr_diff_row *worst = NULL;
	size_t count = 0;

	wr_vec_each(row, &diff->rows)
		if (row->regression && !count++)
			worst = row;
	if (!worst)
		worst = &diff->all;

	const struct wr_named_frame *caller = wr_name_table_caller(&app->names, worst->example);
	WR_AUTO_FREE char *message =
		count ? wr_format("%s grew past --fail-over; the largest%s%s",
				  count_text(count, "call chain").text, caller ? ", in " : "",
				  caller ? wr_name_table_text(&app->names, caller->label) : "")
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

static void explain_mismatch(struct app *app, const struct comparison *comparison)
{
	const struct wr_diff *diff = &comparison->diff;
	const uint64_t before = diff->all.sides[WR_BEFORE].total;
	uint64_t gone = 0;

	wr_vec_each(row, &diff->rows)
		gone += row->sides[WR_AFTER].total ? 0 : row->sides[WR_BEFORE].total;
	if (comparison->has_chains[WR_BEFORE] != comparison->has_chains[WR_AFTER])
		wr_warn(&app->diag,
			"%s has no call chains, so only the totals can be compared; record both "
			"in the same way",
			comparison->overviews[comparison->has_chains[WR_BEFORE]].name);
	else if (gone > before / 2 && diff->all.sides[WR_AFTER].total > before / 2)
		wr_note(&app->diag,
			"%.0f%% of the wait time before is in chains that are gone; chains match only "
			"if the kernel, the way of recording and the symbols are alike",
			percent_of(gone, before));
}

static void write_result(struct app *app, struct comparison *comparison)
{
	struct wr_diff *diff = &comparison->diff;
	const bool failed = wr_diff_finish(diff, &app->options.gate);

	explain_mismatch(app, comparison);
	if (app->options.format == FORMAT_TEXT)
		write_text(app, comparison);
	else if (app->options.format == FORMAT_FOLDED)
		write_folded_diff(app->output.file, &app->names, diff);
	else
		write_table(app, diff);
	if (failed)
		announce(app, diff);
}

static struct wr_error *run(struct app *app)
{
	struct comparison comparison = { 0 };
	struct wr_error *error =
		app_read(app, (struct pass){ &comparison, begin, end, .apart = true });

	if (!error && comparison.side == WR_SIDES)
		write_result(app, &comparison);
	for (int side = 0; side < WR_SIDES; side++)
		overview_free(&comparison.overviews[side]);
	wr_report_free(&comparison.report);
	wr_diff_free(&comparison.diff);
	return error;
}

const struct view diff_view = {
	.name = "diff",
	.summary = "the change in wait time between two recordings, by call chain",
	.operands = "BEFORE AFTER",
	.file_count = WR_SIDES,
	.examples =
		"  waitreport diff old.data new.data\n"
		"  waitreport diff --fail-over 10% old.data new.data    exits with 3 on a regression\n"
		"  waitreport diff --format folded old.data new.data | flamegraph.pl > diff.svg\n",
	.formats = TABLE_FORMATS | FORMAT_BIT(FORMAT_FOLDED),
	.run = run,
	.can_answer = has_waits,
	.needs = NEED_WAITS,
};
