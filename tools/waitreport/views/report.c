/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The report view as text, which is a call graph. */
#include "formats/graph.h"
#include "formats/heading.h"
#include "views/command.h"
#include "views/profiles.h"

static void print(const struct app *app, const void *result)
{
	const struct wr_report *report = result;
	struct wr_graph graph;

	print_heading(&app->text, app->reading);
	if (!report->rows.count)
		text_line(&app->text, "No waits to show.");
	wr_graph_build(&graph, &app->reading->names, report, app->options.callers);
	print_graph(&app->text, &graph, app->options.percent_limit);
	wr_graph_free(&graph);
}

/** A picture of many threads is easier to read by name. A table can be summed by its reader. */
static void prepare(struct app *app)
{
	struct wr_settings *settings = wr_query_settings(app->query);
	const enum format format = app->options.format;

	if (!settings->grouping_given &&
	    (format == FORMAT_TEXT || format == FORMAT_FOLDED || format == FORMAT_HTML))
		settings->grouping = WR_BY_NAME;
}

const struct command report_command = {
	.view = &wr_report_view,
	.summary = "wait time by call chain",
	.examples =
		"  perf record -e sched:sched_switch --switch-events --call-graph dwarf ./program\n"
		"  waitreport                          the call graph of perf.data\n"
		"  waitreport -o report.html           a flame graph, a timeline and tables\n"
		"  waitreport --callers --by thread    from main() down, thread by thread\n"
		"  waitreport --state iowait,blocked --min-wait 1ms\n"
		"  waitreport --focus 'pthread_mutex*' -o locks.csv\n"
		"  waitreport --symfs root/ --kallsyms kallsyms other-machine.data\n",
	.takes = "callers percent-limit",
	.print = print,
	.other_formats = PROFILE_FORMATS,
	.write_other = write_report_profile,
	.prepare = prepare,
};
