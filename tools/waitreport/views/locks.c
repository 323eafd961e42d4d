/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "views/locks.h"

#include "advice.h"
#include "heading.h"
#include "views/views.h"

enum {
	MOST_ROWS_OF_A_LOCK = 5,
	MOST_CALLERS = 3
};

static bool can_answer(const struct wr_scope *scope)
{
	const struct wr_contents *contents = scope->contents;

	return wr_has_waits(contents) &&
	       (contents->switch_chains || contents->syscalls || contents->off_cpu);
}

static struct wr_error *begin(struct app *app, void *locks)
{
	wr_locks_attach(locks, &app->scope);
	if (can_answer(&app->scope))
		return NULL;
	return advice_refuse(
		app, locks_view.needs,
		wr_has_waits(app->scope.contents)
			? "has neither call chains nor syscalls to tell waits for locks by"
			: "has no events about waiting");
}

static struct wr_error *end(struct app *app, void *arg)
{
	struct wr_locks *locks = arg;
	const struct wr_contents *contents = app->scope.contents;
	const bool by_frame = locks->lacks_addresses && !contents->syscalls;

	wr_locks_collect(locks);
	if (by_frame || (locks->rows.count && !contents->wakeup_chains))
		note_lack(
			app, locks_view.needs,
			by_frame
				? "locks are told apart by call site, as their addresses were not recorded"
				: "the chains that released the locks were not recorded");
	return app_check_waits(app);
}

void locks_write_rows(struct table *table, const struct wr_locks *locks)
{
	wr_vec_each(row, &locks->rows) {
		const struct wr_lock *lock = wr_locks_lock(locks, row->key.lock);

		table_text(table, lock->name);
		table_string(table, wr_lock_kind_name(lock->kind));
		table_id(table, row->key.waiter.pid);
		table_text(table, row->key.waiter.comm);
		table_number(table, row->stats.count);
		table_number(table, row->stats.total);
		table_number(table, row->stats.max);
		table_number(table, wr_stats_percentile(&row->stats, 50));
		table_number(table, wr_stats_percentile(&row->stats, 99));
		table_string(table, wr_bounds_name(row->bounds));
		table_chain(table, row->key.named_chain);
		table_text(table, wr_named_waker_text(table->names, &row->key.releaser));
		table_chain(table, row->key.releaser.named_chain);
		table_number(table, row->releaser_waited);
		table_string(table, row->holdup.total ? wr_state_name(row->holdup.state) : "");
		table_text(table, row->holdup.syscall_name);
		table_chain(table, row->holdup.named_chain);
	}
}

const char *const locks_columns[] = {
	"lock",
	"kind",
	"pid",
	"comm",
	"count",
	"total_ns",
	"max_ns",
	"p50_ns",
	"p99_ns",
	"bound",
	"waiter_callchain",
	"releaser",
	"releaser_callchain",
	"releaser_wait_ns",
	"releaser_wait_state",
	"releaser_wait_syscall",
	"releaser_wait_callchain",
	NULL,
};

static void print_place(const struct text *text, const char *before, uint32_t named_chain)
{
	if (named_chain) {
		text_printf(text, "%s", before);
		text_callers(text, named_chain, MOST_CALLERS);
	}
	text_newline(text);
}

static void print_release(const struct text *text, const struct wr_lock_row *row)
{
	const struct wr_holdup *holdup = &row->holdup;
	const char *releaser = wr_name_table_text(
		text->names, wr_named_waker_text(text->names, &row->key.releaser));

	if (row->key.releaser.kind == WR_WAKER_THREAD) {
		text_printf(text, "%23s%s by %s", "",
			    row->class == WR_CONTENTION ? "released" : "woken", releaser);
		print_place(text, " in ", row->key.releaser.named_chain);
	} else if (row->key.releaser.kind) {
		text_line(text, "%23sended by: %s", "", releaser);
	}
	// What is a small part of the wait does not explain it.
	if (holdup->total && holdup->total >= row->stats.total / 20) {
		text_printf(text, "%23swhich meanwhile spent %s in ", "",
			    duration_text(text, holdup->total).text);
		text_state(text, holdup->state, 0);
		if (holdup->syscall_name && !wr_is_runnable(holdup->state))
			text_printf(text, " (%s)",
				    wr_name_table_text(text->names, holdup->syscall_name));
		print_place(text, " at ", holdup->named_chain);
	}
	if (row->releaser_queued && row->releaser_queued >= row->stats.total / 20)
		text_line(text, "%23s%s %s waiting for this lock itself", "",
			  holdup->total >= row->stats.total / 20 ? "after"
								 : "which meanwhile spent",
			  duration_text(text, row->releaser_queued).text);
}

static void print_lock(const struct text *text, const struct wr_locks *locks,
		       const struct wr_lock_row *rows, size_t count)
{
	const struct wr_lock *lock = wr_locks_lock(locks, rows->key.lock);
	struct wr_stats sum = { 0 };
	wr_bounds bounds = 0;

	for (size_t i = 0; i < count; i++) {
		wr_stats_merge(&sum, &rows[i].stats);
		bounds |= rows[i].bounds;
	}
	text_newline(text);
	text_styled(text, STYLE_STRONG, "%10s  %s %s%s", bounded_text(text, sum.total, bounds).text,
		    wr_lock_kind_name(lock->kind), wr_name_table_text(text->names, lock->name),
		    lock->kind == WR_LOCK_GIL ? " (Python's GIL)" : "");
	if (lock->pid >= 0)
		text_printf(text, " of pid %d", (int)lock->pid);
	text_line(text, ": %s, p50 %s, max %s", count_text(sum.count, "wait").text,
		  duration_text(text, wr_stats_percentile(&sum, 50)).text,
		  duration_text(text, sum.max).text);
	wr_stats_free(&sum);
	for (size_t i = 0; i < wr_min(count, MOST_ROWS_OF_A_LOCK); i++) {
		text_printf(text, "%21s  %s waited",
			    bounded_text(text, rows[i].stats.total, rows[i].bounds).text,
			    who_text(text->names,
				     (struct wr_who){ rows[i].key.waiter.comm,
						      lock->pid < 0 ? rows[i].key.waiter.pid : -1,
						      -1 }));
		print_place(text, " in ", rows[i].key.named_chain);
		print_release(text, &rows[i]);
	}
	if (count > MOST_ROWS_OF_A_LOCK)
		text_line(text, "%23s[%zu more; --csv lists all]", "", count - MOST_ROWS_OF_A_LOCK);
}

/** Gives the row after the class's last. */
static const struct wr_lock_row *print_class(const struct app *app, const struct wr_locks *locks,
					     const struct wr_lock_row *row)
{
	static const char *const titles[] = {
		[WR_CONTENTION] = "Contention",
		[WR_OTHER_FUTEX] = "Barriers and other futexes",
		[WR_IDLENESS] = "Condition variables and joins, which are mostly idleness",
	};
	const struct text *text = &app->text;
	const struct wr_lock_row *end = row;
	uint64_t total = 0, folded_time = 0, folded = 0;
	wr_bounds bounds = 0;

	for (; end < locks->rows.data + locks->rows.count && end->class == row->class; end++) {
		total += end->stats.total;
		bounds |= end->bounds;
	}
	text_styled(text, STYLE_STRONG, "%s: %s", titles[row->class],
		    bounded_text(text, total, bounds).text);
	text_newline(text);
	for (size_t count; row < end; row += count) {
		for (count = 1; row + count < end && row[count].key.lock == row->key.lock; count++)
			;
		if (percent_of(row->lock_total, total) >= app->options.percent_limit) {
			print_lock(text, locks, row, count);
		} else {
			folded++;
			folded_time += row->lock_total;
		}
	}
	if (folded) {
		text_newline(text);
		text_line(text, "%10s  [%s below %g%%]", duration_text(text, folded_time).text,
			  count_text(folded, "lock").text, app->options.percent_limit);
	}
	return end;
}

static void write_text(const struct app *app, const struct wr_locks *locks)
{
	const struct wr_lock_row *row = locks->rows.data;

	print_heading(app);
	if (!locks->rows.count || row->class != WR_CONTENTION)
		text_line(&app->text,
			  "No contention on mutexes, read-write locks or semaphores to show.");
	while (locks->rows.count && row < locks->rows.data + locks->rows.count) {
		if (row != locks->rows.data || row->class != WR_CONTENTION)
			text_newline(&app->text);
		row = print_class(app, locks, row);
	}
}

static struct wr_error *run(struct app *app)
{
	struct wr_locks locks = { 0 };
	struct wr_error *error = app_read(app, (struct pass){ &locks, begin, end });
	struct table table;

	wr_locks_sort(&locks);
	if (!error && app->options.format == FORMAT_TEXT) {
		write_text(app, &locks);
	} else if (!error) {
		table_begin(&table, app->output.file, app->options.format, &app->names,
			    locks_columns);
		locks_write_rows(&table, &locks);
		table_end(&table);
	}
	wr_locks_free(&locks);
	return error;
}

const struct view locks_view = {
	.name = "locks",
	.summary = "contention on user-space locks, with who released them",
	.examples = "  waitreport locks\n"
		    "  waitreport locks --min-wait 1ms --lines\n",
	.formats = TABLE_FORMATS,
	.run = run,
	.can_answer = can_answer,
	.needs = NEED_WAITS | NEED_WAKERS | NEED_SYSCALLS,
};
