/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The info view as text: a labelled line for each kind of fact. */
#include <inttypes.h>

#include "views/command.h"

static void label(const struct text *text, const char *name)
{
	text_styled(text, STYLE_STRONG, "%-11s", name);
}

static uint64_t number(const struct sheet *facts, const char *key)
{
	return sheet_fact(facts, key)->number;
}

static const char *or_else(const struct sheet *facts, const char *key, const char *otherwise)
{
	const struct wr_cell *fact = sheet_fact(facts, key);

	return fact->type ? fact->text : otherwise;
}

static void print_origin(const struct text *text, const struct sheet *facts)
{
	label(text, "File");
	text_printf(text, "%s (%s%s)", or_else(facts, "file", ""), or_else(facts, "container", ""),
		    number(facts, "big_endian") ? ", big-endian" : "");
	if (number(facts, "recordings") > 1)
		text_printf(text, " and %" PRIu64 " more; counts are sums",
			    number(facts, "recordings") - 1);
	text_newline(text);
	label(text, "Machine");
	text_printf(text, "%s, Linux %s, %s", or_else(facts, "hostname", "no host name"),
		    or_else(facts, "kernel", "of unknown version"),
		    or_else(facts, "arch", "unknown architecture"));
	if (number(facts, "cpus"))
		text_printf(text, ", %s", wr_count_text(number(facts, "cpus"), "CPU").text);
	text_newline(text);
	label(text, "Command");
	text_line(text, "%s", or_else(facts, "command", "not recorded"));
	label(text, "Recorded");
	text_line(text, "%s, from %s to %s; %s, %s%s",
		  duration_text(text, number(facts, "duration_ns")).text,
		  wr_timestamp_text(number(facts, "start_ns")).text,
		  wr_timestamp_text(number(facts, "end_ns")).text,
		  number(facts, "system_wide") ? "system-wide" : "per task",
		  wr_count_text(number(facts, "threads"), "thread").text,
		  number(facts, "pid_namespace") ? ", in a PID namespace" : "");
}

static void print_if_any(const struct text *text, uint64_t count, const char *what)
{
	if (count)
		text_printf(text, ", %" PRIu64 " %s", count, what);
}

static void print_records(const struct answer *answer, const struct sheet *facts)
{
	const struct text *text = answer->text;
	AUTO_SHEET events = sheet_of(answer, "events");

	for (size_t i = 0; i < events.count; i++) {
		const struct sheet_row event = sheet_row(&events, i);

		label(text, i ? "" : "Events");
		text_line(text, "%9" PRIu64 "  %s", number_of(event, "samples"),
			  string_of(event, "name"));
	}
	label(text, "Records");
	text_printf(text, "%" PRIu64 " with %s; %" PRIu64 " lost, %s removed",
		    number(facts, "records"),
		    wr_count_text(number(facts, "samples"), "sample").text, number(facts, "lost"),
		    wr_count_text(number(facts, "repeats_removed"), "repeat").text);
	print_if_any(text, number(facts, "holes"), "holes");
	print_if_any(text, number(facts, "throttled"), "times throttled");
	print_if_any(text, number(facts, "damaged_records"), "damaged");
	print_if_any(text, number(facts, "out_of_order_records"), "out of order");
	print_if_any(text, number(facts, "unknown_records"), "of unknown type");
	print_if_any(text, number(facts, "unknown_features"), "unknown header sections");
	text_newline(text);
}

static void print_share(const struct text *text, const struct wr_cell *percent, const char *what)
{
	if (percent->type)
		text_printf(text, ", %.1f%% %s", percent->real, what);
}

static void print_quality(const struct answer *answer, const struct sheet *facts)
{
	const struct text *text = answer->text;
	AUTO_SHEET flaws = sheet_of(answer, "flaws");

	label(text, "Waits");
	text_printf(text, "%" PRIu64, number(facts, "waits"));
	print_share(text, sheet_fact(facts, "exact_percent"), "exact");
	print_if_any(text, number(&flaws, "at_most"), "upper bounds");
	print_if_any(text, number(&flaws, "at_least"), "lower bounds");
	text_newline(text);
	label(text, "Chains");
	text_printf(text, "%" PRIu64, number(facts, "chains"));
	print_share(text, sheet_fact(facts, "whole_chains_percent"), "whole");
	print_if_any(text, number(&flaws, "dump_too_small"), "past the end of the stack dump");
	print_if_any(text, number(&flaws, "no_unwind_info"), "without unwind tables");
	print_if_any(text, number(&flaws, "broken"), "broken off");
	print_if_any(text, number(&flaws, "too_deep"), "too deep");
	print_if_any(text, number(&flaws, "nameless_frame"), "with a nameless frame");
	text_newline(text);
}

static void print_missing(const struct answer *answer)
{
	AUTO_SHEET binaries = sheet_of(answer, "missing_binaries");

	for (size_t i = 0; i < binaries.count; i++) {
		const struct sheet_row binary = sheet_row(&binaries, i);
		const char *build_id = string_of(binary, "build_id");

		label(answer->text, i ? "" : "Missing");
		text_line(answer->text, "%s: %s%s%s", string_of(binary, "path"),
			  string_of(binary, "reason"), *build_id ? "; build id " : "", build_id);
	}
}

/** An empty list gets no line. */
static void print_list(const struct answer *answer, const char *name, const char *table)
{
	AUTO_SHEET list = sheet_of(answer, table);

	if (!list.count)
		return;
	label(answer->text, name);
	for (size_t i = 0; i < list.count; i++)
		text_printf(answer->text, "%s%s", i ? ", " : "",
			    string_of(sheet_row(&list, i), "value"));
	text_newline(answer->text);
}

static void print(const struct answer *answer)
{
	AUTO_SHEET facts = sheet_of(answer, "facts");
	const char *advice = or_else(&facts, "advice", NULL);

	print_origin(answer->text, &facts);
	print_records(answer, &facts);
	print_quality(answer, &facts);
	print_missing(answer);
	print_list(answer, "Answers", "views");
	print_list(answer, "Cannot", "unanswered_views");
	if (advice) {
		label(answer->text, "For more");
		text_line(answer->text, "%s", advice);
	}
}

static const char *const json_tables[] = { "facts", "events",   "missing_binaries",
					   "views", "warnings", NULL };

const struct command info_command = {
	.view = &wr_info_view,
	.summary = "what a recording holds and lacks, and how to make a better one",
	.examples = "  waitreport info\n"
		    "  waitreport info --format json server.data\n",
	.print_tables = print,
	.json_tables = json_tables,
};
