/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The info view as text: a labelled line for each kind of fact. */
#include <inttypes.h>

#include "analysis/info/info.h"
#include "views/command.h"

static void label(const struct text *text, const char *name)
{
	text_styled(text, STYLE_STRONG, "%-11s", name);
}

static const char *or_else(const struct app *app, uint32_t text, const char *otherwise)
{
	return text ? wr_name_table_text(&app->reading->names, text) : otherwise;
}

static void print_origin(const struct app *app, const struct wr_info *info)
{
	const struct text *text = &app->text;

	label(text, "File");
	text_printf(text, "%s (%s%s)", app->reading->overview.name,
		    or_else(app, info->container, ""), info->big_endian ? ", big-endian" : "");
	if (app->reading->overview.recordings > 1)
		text_printf(text, " and %zu more; counts are sums",
			    app->reading->overview.recordings - 1);
	text_newline(text);
	label(text, "Machine");
	text_printf(text, "%s, Linux %s, %s", or_else(app, info->hostname, "no host name"),
		    or_else(app, info->kernel, "of unknown version"),
		    or_else(app, info->arch, "unknown architecture"));
	if (info->cpus)
		text_printf(text, ", %s", wr_count_text(info->cpus, "CPU").text);
	text_newline(text);
	label(text, "Command");
	text_line(text, "%s", or_else(app, info->command, "not recorded"));
	label(text, "Recorded");
	text_line(text, "%s, from %s to %s; %s, %s%s",
		  duration_text(text, app->reading->overview.length).text,
		  wr_timestamp_text(info->start).text, wr_timestamp_text(info->end).text,
		  info->system_wide ? "system-wide" : "per task",
		  wr_count_text(info->threads, "thread").text,
		  info->pid_namespace ? ", in a PID namespace" : "");
}

static void print_if_any(const struct text *text, uint64_t count, const char *what)
{
	if (count)
		text_printf(text, ", %" PRIu64 " %s", count, what);
}

static void print_records(const struct app *app, const struct wr_info *info)
{
	const struct text *text = &app->text;

	wr_vec_each(event, &info->events) {
		label(text, event == info->events.data ? "Events" : "");
		text_line(text, "%9" PRIu64 "  %s", event->samples, or_else(app, event->name, ""));
	}
	label(text, "Records");
	text_printf(text, "%" PRIu64 " with %s; %" PRIu64 " lost, %s removed", info->records,
		    wr_count_text(info->samples, "sample").text, app->reading->overview.lost,
		    wr_count_text(app->reading->overview.repeats_removed, "repeat").text);
	print_if_any(text, info->holes, "holes");
	print_if_any(text, info->throttles, "times throttled");
	print_if_any(text, info->malformed, "damaged");
	print_if_any(text, info->out_of_order, "out of order");
	print_if_any(text, info->unknown_records, "of unknown type");
	print_if_any(text, info->unknown_features, "unknown header sections");
	text_newline(text);
}

static void print_quality(const struct app *app, const struct wr_info *info)
{
	const struct text *text = &app->text;
	const struct wr_quality *quality = &info->quality;

	label(text, "Waits");
	text_printf(text, "%" PRIu64, quality->waits);
	if (quality->waits)
		text_printf(text, ", %.1f%% exact",
			    wr_percent_of(quality->waits_by_bound[WR_BOUND_EXACT], quality->waits));
	print_if_any(text, quality->waits_by_bound[WR_BOUND_AT_MOST], "upper bounds");
	print_if_any(text, quality->waits_by_bound[WR_BOUND_AT_LEAST], "lower bounds");
	text_newline(text);
	label(text, "Chains");
	text_printf(text, "%" PRIu64, quality->with_chain);
	if (quality->with_chain)
		text_printf(text, ", %.1f%% whole",
			    wr_percent_of(quality->by_end[WR_CHAIN_WHOLE], quality->with_chain));
	print_if_any(text, quality->by_end[WR_CHAIN_DUMP_TOO_SMALL],
		     "past the end of the stack dump");
	print_if_any(text, quality->by_end[WR_CHAIN_NO_UNWIND_INFO], "without unwind tables");
	print_if_any(text, quality->by_end[WR_CHAIN_BROKEN], "broken off");
	print_if_any(text, quality->by_end[WR_CHAIN_TOO_DEEP], "too deep");
	print_if_any(text, quality->with_nameless_frame, "with a nameless frame");
	text_newline(text);
	wr_vec_each(binary, &info->missing) {
		label(text, binary == info->missing.data ? "Missing" : "");
		text_line(text, "%s: %s%s%s", or_else(app, binary->path, ""),
			  or_else(app, binary->reason, ""), binary->build_id ? "; build id " : "",
			  or_else(app, binary->build_id, ""));
	}
}

static void print_views(const struct app *app, const struct wr_info *info, const char *name,
			bool answered)
{
	const char *separator = "";

	label(&app->text, name);
	for (size_t i = 0; app->reading->views[i]; i++) {
		if (wr_info_answers(info, i) == answered) {
			text_printf(&app->text, "%s%s", separator, app->reading->views[i]->name);
			separator = ", ";
		}
	}
	text_newline(&app->text);
}

static void print(const struct app *app, const void *result)
{
	const struct wr_info *info = result;

	print_origin(app, info);
	print_records(app, info);
	print_quality(app, info);
	print_views(app, info, "Answers", true);
	if (info->unanswered)
		print_views(app, info, "Cannot", false);
	if (info->advice) {
		label(&app->text, "For more");
		text_line(&app->text, "%s", or_else(app, info->advice, ""));
	}
}

static const char *const json_tables[] = { "facts", "events",   "missing_binaries",
					   "views", "warnings", NULL };

const struct command info_command = {
	.view = &wr_info_view,
	.summary = "what a recording holds and lacks, and how to make a better one",
	.examples = "  waitreport info\n"
		    "  waitreport info --format json server.data\n",
	.print = print,
	.json_tables = json_tables,
};
