/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/waits/waits.h"

#include "advice.h"
#include "formats/table.h"
#include "views/views.h"

struct listing {
	struct app *app;
	struct wr_waits waits;
	struct table table;
	bool has_header;
};

static void write_row(void *arg, const struct wr_wait *wait)
{
	struct table *table = &((struct listing *)arg)->table;

	table_number(table, wait->start);
	table_number(table, wait->end - wait->start);
	table_who(table, wait->who);
	table_id(table, wait->cpu);
	table_string(table, wr_state_name(wait->state));
	table_string(table, wr_bound_name(wait->bound));
	table_string(table, wr_ending_name(wait->ended_by));
	table_text(table, wait->syscall_name);
	table_waker(table, &wait->waker);
	table_chain(table, wait->named_chain);
	table_string(table, wr_subsystem_name(wait->subsystem));
}

static void write_line(void *arg, const struct wr_wait *wait)
{
	struct listing *listing = arg;
	struct wr_name_table *names = &listing->app->names;
	const struct text *text = &listing->app->text;
	const int time_width = text->exact_times ? 17 : 10;

	if (!listing->has_header) {
		text_styled(text, STYLE_STRONG, "%17s  %*s  %-26s %-10s %-16s %-26s %s", "START",
			    time_width, "TIME", "THREAD", "STATE", "SYSCALL", "WOKEN BY", "WHERE");
		text_newline(text);
		listing->has_header = true;
	}
	text_printf(text, "%17s  %*s  ", timestamp_text(wait->start).text, time_width,
		    bounded_text(text, wait->end - wait->start, wr_bounds_of(wait->bound)).text);
	text_padded(text, who_text(names, wait->who), -26);
	text_printf(text, " ");
	text_state(text, wait->state, 11);
	text_padded(text, wait->syscall_name ? wr_name_table_text(names, wait->syscall_name) : "-",
		    -16);
	text_printf(text, " ");
	text_padded(text,
		    wait->waker.kind
			    ? wr_name_table_text(names, wr_named_waker_text(names, &wait->waker))
			    : "-",
		    -26);
	text_printf(text, wait->named_chain ? " " : " -");
	text_callers(text, wait->named_chain, 4);
	text_newline(text);
	if (listing->waits.slowest && wait->waker.named_chain) {
		text_printf(text, "%*s  woken from ", 19 + time_width, "");
		text_callers(text, wait->waker.named_chain, 4);
		text_newline(text);
	}
}

static struct wr_error *begin(struct app *app, void *arg)
{
	struct listing *listing = arg;

	// The rows would run into the progress line.
	app->progress.enabled &= !app->output.is_terminal || listing->waits.slowest;
	wr_waits_attach(&listing->waits, &app->scope);
	return app_need_waits(app);
}

static struct wr_error *end(struct app *app, void *arg)
{
	wr_waits_collect(&((struct listing *)arg)->waits);
	return app_check_waits(app);
}

static struct wr_error *run(struct app *app)
{
	static const char *const columns[] = {
		"start_ns", "duration_ns", WHO_COLUMNS,   "cpu",       "state",     "bound",
		"ended_by", "syscall",     WAKER_COLUMNS, "callchain", "subsystem", NULL,
	};
	const bool is_text = app->options.format == FORMAT_TEXT;
	struct listing listing = {
		app, { app->options.slowest, is_text ? write_line : write_row, &listing }
	};

	table_begin(&listing.table, app->output.file, app->options.format, &app->names, columns);

	struct wr_error *error = app_read(app, (struct pass){ &listing, begin, end });

	if (!error) {
		wr_waits_finish(&listing.waits);
		if (!is_text)
			table_end(&listing.table);
		else if (!listing.has_header)
			text_line(&app->text, "No waits to show.");
	}
	table_free(&listing.table);
	wr_waits_free(&listing.waits);
	return error;
}

const struct view waits_view = {
	.name = "waits",
	.summary = "single waits, in the order of their ends",
	.examples = "  waitreport waits --slowest 10\n"
		    "  waitreport waits --tid 1234 --time +2,+2.5 --csv\n",
	.formats = TABLE_FORMATS,
	.run = run,
	.can_answer = has_waits,
	.needs = NEED_WAITS | NEED_WAKERS,
};
