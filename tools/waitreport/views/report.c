/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "advice.h"
#include "formats/graph.h"
#include "formats/table.h"
#include "heading.h"
#include "profiles.h"
#include "views/views.h"

static struct wr_error *begin(struct app *app, void *report)
{
	wr_report_attach(report, &app->scope);
	return app_need_waits(app);
}

static struct wr_error *end(struct app *app, void *report)
{
	wr_report_collect(report);
	if (!app->scope.contents->switch_chains && !app->scope.contents->off_cpu &&
	    app->scope.contents->formats)
		note_lack(app, NEED_WAITS, "the switches have no call chains");
	if (app->options.wall && !app->scope.contents->cpu_samples)
		note_lack(app, NEED_WALL,
			  "there are no CPU samples, so running time has no call chains");
	if (app->options.wakers && !app->scope.contents->wakeup_chains)
		note_lack(app, NEED_WAKERS, "the wakers' call chains were not recorded");
	return app_check_waits(app);
}

#define REPORT_COLUMNS                                                                             \
	WHO_COLUMNS, "state", "bound", "ended_by", "syscall", "count", "total_ns", "min_ns",       \
		"max_ns", "callchain", "p50_ns", "p99_ns", "subsystem"

static void write_table(struct app *app, const struct wr_report *report)
{
	static const char *const plain[] = { REPORT_COLUMNS, NULL };
	static const char *const with_wakers[] = { REPORT_COLUMNS, WAKER_COLUMNS, NULL };
	struct table table;

	table_begin(&table, app->output.file, app->options.format, &app->names,
		    report->by_waker ? with_wakers : plain);
	wr_vec_each(row, &report->rows) {
		table_who(&table, row->key.who);
		table_string(&table, wr_state_name(row->key.state));
		table_string(&table, wr_bound_name(row->key.bound));
		table_string(&table,
			     wr_is_wait(row->key.state) ? wr_ending_name(row->key.ended_by) : "");
		table_text(&table, row->key.syscall_name);
		table_number(&table, row->stats.count);
		table_number(&table, row->stats.total);
		table_number(&table, row->stats.min);
		table_number(&table, row->stats.max);
		table_chain(&table, row->key.named_chain);
		table_number(&table, wr_stats_percentile(&row->stats, 50));
		table_number(&table, wr_stats_percentile(&row->stats, 99));
		table_string(&table, wr_is_wait(row->key.state)
					     ? wr_subsystem_name(row->key.subsystem)
					     : "");
		if (report->by_waker)
			table_waker(&table, &row->key.waker);
	}
	table_end(&table);
}

static void write_text(struct app *app, const struct wr_report *report)
{
	struct wr_graph graph;

	print_heading(app);
	if (!report->rows.count)
		text_line(&app->text, "No waits to show.");
	wr_graph_build(&graph, &app->names, report, app->options.callers);
	print_graph(&app->text, &graph, app->options.percent_limit);
	wr_graph_free(&graph);
}

static struct wr_error *run_table(struct app *app, struct pass pass)
{
	struct wr_report *report = pass.arg;
	struct wr_error *error = app_read(app, pass);

	wr_report_sort(report);
	app_note_idle(app, report->idle_left_out);
	if (!error)
		(app->options.format == FORMAT_TEXT ? write_text : write_table)(app, report);
	return error;
}

static struct wr_error *run(struct app *app)
{
	const struct options *options = &app->options;
	const bool is_picture = options->format == FORMAT_TEXT ||
				options->format == FORMAT_FOLDED || options->format == FORMAT_HTML;
	struct wr_report report = {
		.grouping = options->grouping_given ? options->grouping
			    : is_picture            ? WR_BY_NAME
						    : WR_BY_THREAD,
		.by_waker = options->wakers,
		.wall = options->wall,
	};
	struct wr_error *error = (wants_profile(app) ? run_report_profile : run_table)(
		app, (struct pass){ &report, begin, end });

	wr_report_free(&report);
	return error;
}

const struct view report_view = {
	.name = "report",
	.summary = "wait time by call chain",
	.examples =
		"  perf record -e sched:sched_switch --switch-events --call-graph dwarf ./program\n"
		"  waitreport                          the call graph of perf.data\n"
		"  waitreport -o report.html           a flame graph, a timeline and tables\n"
		"  waitreport --callers --by thread    from main() down, thread by thread\n"
		"  waitreport --state iowait,blocked --min-wait 1ms\n"
		"  waitreport --focus 'pthread_mutex*' -o locks.csv\n"
		"  waitreport --symfs root/ --kallsyms kallsyms other-machine.data\n",
	.formats = TABLE_FORMATS | PROFILE_FORMATS,
	.run = run,
	.can_answer = has_waits,
	.needs = NEED_WAITS,
};
