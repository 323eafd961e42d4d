/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "views/why.h"

#include <inttypes.h>

#include "advice.h"
#include "profiles.h"
#include "views/views.h"

static struct wr_error *begin(struct app *app, void *why)
{
	wr_why_attach(why, &app->scope);
	return app_need_waits(app);
}

static struct wr_error *end(struct app *app, void *arg)
{
	struct wr_why *why = arg;
	const struct wr_scope *scope = &app->scope;
	const bool picks = wr_filter_picks_threads(scope->filter);
	struct wr_error *error = app_check_waits(app);

	if (error)
		return error;
	if (!wr_why_collect(why))
		return wr_error_create(
			"%s has %s; `waitreport threads --all` lists its threads, and --tid picks one",
			app->name, picks ? "no such thread" : "no command of its own to explain");
	if (why->other_matches)
		wr_note(&app->diag,
			"%" PRIu32
			" threads match, and this is the one that lived longest; --tid picks another",
			why->other_matches + 1);
	if (wr_why_picks_timekeeper(scope))
		wr_note(&app->diag,
			"`sleep` only timed this recording; `waitreport threads` lists the threads, and --tid picks one");
	if (!scope->contents->wakeups && !scope->contents->delays)
		note_lack(app, why_view.needs,
			  "wake-ups were not recorded, so the path follows only exits and timers");
	return NULL;
}

const char *const why_columns[] = { WHO_COLUMNS, "state",      "total_ns", "callchain",
				    "count",     "bound",      "syscall",  "waits_for",
				    "waker",     "waker_kind", "via",      "via_inferred",
				    NULL };

void why_write_rows(struct table *table, const struct wr_why *why)
{
	wr_vec_each(part, &why->parts) {
		const struct wr_path_part_key *key = &part->key;

		table_who(table, key->who);
		table_string(table, wr_state_name(key->state));
		table_number(table, part->stats.total);
		table_chain(table, key->named_chain);
		table_number(table, part->stats.count);
		table_string(table, wr_bound_name(key->bound));
		table_text(table, key->syscall_name);
		table_text(table, key->object);
		table_text(table, wr_named_waker_text(table->names, &key->waker));
		table_string(table,
			     wr_is_asleep(key->state) ? wr_waker_kind_name(key->waker.kind) : "");
		table_text(table,
			   wr_route_text(&why->routes, table->names, key->route, key->who.comm));
		table_bool(table, wr_route_is_inferred(&why->routes, key->route));
	}
}

static struct wr_error *run_table(struct app *app, struct pass pass)
{
	struct wr_why *why = pass.arg;
	struct wr_error *error = app_read(app, pass);
	struct table table;

	wr_why_sort(why);
	if (!error && app->options.format == FORMAT_TEXT) {
		print_why(app, why);
	} else if (!error) {
		table_begin(&table, app->output.file, app->options.format, &app->names,
			    why_columns);
		why_write_rows(&table, why);
		table_end(&table);
	}
	return error;
}

static struct wr_error *run(struct app *app)
{
	struct wr_why why = { 0 };
	struct wr_error *error = (wants_profile(app) ? run_why_profile : run_table)(
		app, (struct pass){ &why, begin, end });

	wr_why_free(&why);
	return error;
}

const struct view why_view = {
	.name = "why",
	.summary = "the critical path: which waits really held a thread up",
	.examples = "  waitreport why                        the recorded command's main thread\n"
		    "  waitreport why --tid 1234 --time +2,+2.5\n"
		    "  waitreport why --focus handle_request\n",
	.formats = TABLE_FORMATS | PROFILE_FORMATS,
	.run = run,
	.can_answer = has_waits,
	.needs = NEED_WAITS | NEED_WAKERS | NEED_SYSCALLS | NEED_WALL,
};
