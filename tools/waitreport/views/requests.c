/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The requests view as text: a table with the causes under each row; or the slowest, one by one. */
#include <inttypes.h>

#include "formats/heading.h"
#include "formats/safe.h"
#include "views/command.h"

enum {
	/** Of each kind, unless --percent-limit is 0. */
	MOST_ROWS = 12,
	/** A cause or a step with a smaller share of its requests gets no line, in that case too.
	 */
	LEAST_CAUSE = 10,
	LEAST_STEP = 1,
	MOST_STEPS = 12,
	MOST_CALLERS = 3,
};

struct requests_text {
	const struct text *text;
	bool shows_all;
	struct sheet rows, causes, path;
	/** The next rows of the last two. */
	size_t cause, step;
	int who_width, peer_width;
};

/** The next row of a sheet, if it is about the main row with this index. */
static bool take_next(const struct sheet *sheet, size_t *next, size_t index, struct sheet_row *ret)
{
	while (*next < sheet->count && number_of(sheet_row(sheet, *next), "row") < index)
		++*next;
	if (*next == sheet->count || number_of(sheet_row(sheet, *next), "row") != index)
		return false;
	*ret = sheet_row(sheet, (*next)++);
	return true;
}

static bool is_kind(struct sheet_row row, const char *kind)
{
	return wr_equal(string_of(row, "kind"), kind);
}

static void print_cause(const struct text *text, struct sheet_row cause)
{
	text_printf(text, "%3.0f%% %*s  ", cell_of(cause, "percent")->real, time_width(text),
		    time_of(text, cause, "time_ns", "bound").text);
	text_in_state_colour(text, (enum wr_state)number_of(cause, "state"),
			     string_of(cause, "sentence"));
	text_newline(text);
}

/* The rows. */

static void print_causes(struct requests_text *all, size_t index)
{
	const char *before = "";

	for (struct sheet_row cause; take_next(&all->causes, &all->cause, index, &cause);) {
		const char *which = string_of(cause, "of");
		const bool is_first = !wr_equal(which, before);

		before = which;
		if (!is_first && !all->shows_all && cell_of(cause, "percent")->real < LEAST_CAUSE)
			continue;
		text_styled(all->text, STYLE_FAINT, "  %-8s", is_first ? which : "");
		print_cause(all->text, cause);
	}
}

static void print_row(struct requests_text *all, size_t index)
{
	const struct text *text = all->text;
	const struct sheet_row row = sheet_row(&all->rows, index);
	const int wide = time_width(text);

	text_styled(text, STYLE_STRONG, "%-8s", string_of(row, "kind"));
	text_padded(text, who_of(text, row), -all->who_width);
	text_padded(text, *string_of(row, "peer") ? string_of(row, "peer") : "-", -all->peer_width);
	text_printf(text, "%9" PRIu64 " %*s %*s %*s", number_of(row, "count"), wide,
		    time_of(text, row, "p50_ns", NULL).text, wide,
		    time_of(text, row, "p99_ns", NULL).text, wide,
		    time_of(text, row, "max_ns", "bound").text);
	if (number_of(row, "cut"))
		text_styled(text, STYLE_FAINT, "  and %" PRIu64 " cut short",
			    number_of(row, "cut"));
	text_newline(text);
	print_causes(all, index);
}

static void print_rows(struct requests_text *all)
{
	const struct text *text = all->text;
	const int wide = time_width(text);

	all->who_width = (int)strlen("PROCESS  ");
	all->peer_width = (int)strlen("PEER");
	for (size_t i = 0; i < all->rows.count; i++) {
		const struct sheet_row row = sheet_row(&all->rows, i);

		all->who_width =
			(int)wr_max((size_t)all->who_width, safe_width(who_of(text, row)) + 2);
		all->peer_width =
			(int)wr_max((size_t)all->peer_width, safe_width(string_of(row, "peer")));
	}
	text_styled(text, STYLE_STRONG, "%-8s%-*s%-*s%9s %*s %*s %*s", "KIND", all->who_width,
		    "PROCESS", all->peer_width, "PEER", "COUNT", wide, "P50", wide, "P99", wide,
		    "MAX");
	text_newline(text);
	for (size_t first = 0, end = 0; first < all->rows.count; first = end) {
		const char *kind = string_of(sheet_row(&all->rows, first), "kind");

		for (; end < all->rows.count && is_kind(sheet_row(&all->rows, end), kind); end++)
			if (all->shows_all || end - first < MOST_ROWS)
				print_row(all, end);
		if (!all->shows_all && end - first > MOST_ROWS)
			text_line(
				text,
				"%-8s[%zu more; --by name sums them, and --percent-limit 0 lists them]",
				kind, end - first - MOST_ROWS);
	}
}

/* The slowest. */

static void print_step(const struct text *text, struct sheet_row step, uint64_t start)
{
	const uint32_t chain = (uint32_t)number_of(step, "callchain");

	text_printf(text, "  %*s %*s  ", time_width(text) + 1,
		    wr_word_of("+%s", duration_text(text, number_of(step, "start_ns") - start).text)
			    .text,
		    time_width(text), time_of(text, step, "duration_ns", NULL).text);
	text_padded(text, who_of(text, step), -26);
	text_printf(text, " ");
	text_state(text, (enum wr_state)number_of(step, "state"),
		   chain || *string_of(step, "target") ? 11 : 0);
	if (*string_of(step, "target"))
		text_printf(text, "%s%s", string_of(step, "target"), chain ? ", in " : "");
	if (chain)
		text_callers(text, chain, MOST_CALLERS);
	text_newline(text);
}

static void print_path(struct requests_text *all, size_t index)
{
	const struct sheet_row request = sheet_row(&all->rows, index);
	size_t shown = 0, left_out = 0;

	for (struct sheet_row step; take_next(&all->path, &all->step, index, &step);) {
		const bool is_large =
			wr_percent_of(number_of(step, "duration_ns"),
				      number_of(request, "duration_ns")) >= LEAST_STEP;

		if (!all->shows_all && (!is_large || shown == MOST_STEPS)) {
			left_out += is_large;
			continue;
		}
		if (!shown++)
			text_line(all->text, "  Its path:");
		print_step(all->text, step, number_of(request, "start_ns"));
	}
	if (left_out)
		text_line(all->text, "  [%zu more; --percent-limit 0 lists them]", left_out);
}

static void print_request(struct requests_text *all, size_t index)
{
	const struct text *text = all->text;
	const struct sheet_row request = sheet_row(&all->rows, index);
	bool is_first = true;

	text_styled(text, STYLE_STRONG, "%s: %s %s%s",
		    time_of(text, request, "duration_ns", "bound").text, who_of(text, request),
		    is_kind(request, "turn")   ? "made a turn of its event loop"
		    : is_kind(request, "sent") ? "sent a request to "
					       : "served a request on ",
		    string_of(request, "peer"));
	text_line(text, ", from %s", wr_timestamp_text(number_of(request, "start_ns")).text);
	for (struct sheet_row cause; take_next(&all->causes, &all->cause, index, &cause);
	     is_first = false) {
		if (!is_first && !all->shows_all && cell_of(cause, "percent")->real < LEAST_STEP)
			continue;
		text_printf(text, "  ");
		print_cause(text, cause);
		if (*string_of(cause, "details")) {
			text_styled(text, STYLE_FAINT, "%*s%s",
				    time_width(text) + (int)strlen("  100%   "), "",
				    string_of(cause, "details"));
			text_newline(text);
		}
	}
	print_path(all, index);
}

static void print(const struct answer *answer)
{
	const bool lists_slowest = answer->reading->settings->slowest;
	struct requests_text all = { answer->text, answer->percent_limit <= 0,
				     sheet_of(answer, "rows"), sheet_of(answer, "causes") };

	print_heading(answer->text, answer->reading);
	if (!all.rows.count) {
		text_line(answer->text, "No requests to show.");
	} else if (!lists_slowest) {
		print_rows(&all);
	} else {
		all.path = sheet_of(answer, "path");
		for (size_t i = 0; i < all.rows.count; i++) {
			if (i)
				text_newline(answer->text);
			print_request(&all, i);
		}
	}
	sheet_free(&all.rows);
	sheet_free(&all.causes);
	sheet_free(&all.path);
}

const struct command requests_command = {
	.view = &wr_requests_view,
	.summary = "how long requests took, and why the slowest were slow",
	.examples = "  waitreport requests\n"
		    "  waitreport requests --slowest 5       each with its critical path\n"
		    "  waitreport requests --comm nginx --min-wait 100ms\n",
	.takes = "percent-limit",
	.print_tables = print,
};
