/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The locks view as text: each lock with its waiters and their releasers. */
#include "analysis/locks/locks.h"
#include "formats/heading.h"
#include "views/command.h"

enum {
	MOST_ROWS_OF_A_LOCK = 5,
	MOST_CALLERS = 3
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
	text_line(text, ": %s, p50 %s, max %s", wr_count_text(sum.count, "wait").text,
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
		if (wr_percent_of(row->lock_total, total) >= app->options.percent_limit) {
			print_lock(text, locks, row, count);
		} else {
			folded++;
			folded_time += row->lock_total;
		}
	}
	if (folded) {
		text_newline(text);
		text_line(text, "%10s  [%s below %g%%]", duration_text(text, folded_time).text,
			  wr_count_text(folded, "lock").text, app->options.percent_limit);
	}
	return end;
}

static void print(const struct app *app, const void *result)
{
	const struct wr_locks *locks = result;
	const struct wr_lock_row *row = locks->rows.data;

	print_heading(&app->text, app->reading);
	if (!locks->rows.count || row->class != WR_CONTENTION)
		text_line(&app->text,
			  "No contention on mutexes, read-write locks or semaphores to show.");
	while (locks->rows.count && row < locks->rows.data + locks->rows.count) {
		if (row != locks->rows.data || row->class != WR_CONTENTION)
			text_newline(&app->text);
		row = print_class(app, locks, row);
	}
}

const struct command locks_command = {
	.view = &wr_locks_view,
	.summary = "contention on user-space locks, with who released them",
	.examples = "  waitreport locks\n"
		    "  waitreport locks --min-wait 1ms --lines\n",
	.takes = "percent-limit",
	.print = print,
};
