/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threads view: each thread's lifetime, split into states. Its state is a `struct wr_threads`.
 */
#include "analysis/view/view.h"
#include "analysis/threads/threads.h"
#include "analysis/view/notes.h"

static void start(void *state, const struct wr_settings *settings)
{
	((struct wr_threads *)state)->grouping = settings->grouping;
}

static struct wr_error *attach(void *threads, struct wr_reading *reading)
{
	wr_threads_attach(threads, &reading->scope);
	return wr_need_waits(reading, WR_NEED_WAITS);
}

static struct wr_error *collect(void *threads, struct wr_reading *reading)
{
	wr_threads_collect(threads);
	wr_note_throttling(reading, &((struct wr_threads *)threads)->throttling);
	if (!reading->scope.facts->has_switch_outs)
		wr_note_lack(
			reading, WR_NEED_WAITS,
			"not every switch was recorded, so running time is counted as unknown");
	return wr_check_waits(reading);
}

static void finish(void *threads, struct wr_reading *reading)
{
	wr_threads_sort(threads);
}

static void free_state(void *threads)
{
	wr_threads_free(threads);
}

/** The states' times, and their bounds, are in the order of `enum wr_state`. */
static const struct wr_column columns[] = {
	// clang-format off
	WR_WHO_COLUMNS,
	{ "lifetime_ns", WR_TYPE_UNSIGNED },
	{ "switches", WR_TYPE_UNSIGNED },
	{ "migrations", WR_TYPE_UNSIGNED },
	{ "running_ns", WR_TYPE_UNSIGNED },
	{ "sleep_ns", WR_TYPE_UNSIGNED },
	{ "blocked_ns", WR_TYPE_UNSIGNED },
	{ "iowait_ns", WR_TYPE_UNSIGNED },
	{ "stopped_ns", WR_TYPE_UNSIGNED },
	{ "idle_ns", WR_TYPE_UNSIGNED },
	{ "waiting_ns", WR_TYPE_UNSIGNED },
	{ "runqueue_ns", WR_TYPE_UNSIGNED },
	{ "preempted_ns", WR_TYPE_UNSIGNED },
	{ "unknown_ns", WR_TYPE_UNSIGNED },
	{ "voluntary_switches", WR_TYPE_UNSIGNED },
	{ "involuntary_switches", WR_TYPE_UNSIGNED },
	{ "at_most_ns", WR_TYPE_UNSIGNED },
	{ "at_least_ns", WR_TYPE_UNSIGNED },
	{ "start_ns", WR_TYPE_UNSIGNED },
	{ "threads", WR_TYPE_UNSIGNED },
	{ "throttled_ns", WR_TYPE_UNSIGNED },
	{ "cmdline", WR_TYPE_TEXT },
	{ "running_bound", WR_TYPE_TEXT, .internal = true },
	{ "sleep_bound", WR_TYPE_TEXT, .internal = true },
	{ "blocked_bound", WR_TYPE_TEXT, .internal = true },
	{ "iowait_bound", WR_TYPE_TEXT, .internal = true },
	{ "stopped_bound", WR_TYPE_TEXT, .internal = true },
	{ "idle_bound", WR_TYPE_TEXT, .internal = true },
	{ "waiting_bound", WR_TYPE_TEXT, .internal = true },
	{ "runqueue_bound", WR_TYPE_TEXT, .internal = true },
	{ "preempted_bound", WR_TYPE_TEXT, .internal = true },
	{ "unknown_bound", WR_TYPE_TEXT, .internal = true },
	{ NULL },
	// clang-format on
};

static void put_ledger(struct wr_row *row, const struct wr_ledger *ledger)
{
	wr_put_who(row, ledger->who);
	wr_put_unsigned(row, ledger->lifetime);
	wr_put_unsigned(row, ledger->voluntary + ledger->involuntary);
	wr_put_unsigned(row, ledger->migrations);
	for (size_t i = 0; i < WR_STATE_COUNT; i++)
		wr_put_unsigned(row, ledger->states[i]);
	wr_put_unsigned(row, ledger->voluntary);
	wr_put_unsigned(row, ledger->involuntary);
	wr_put_unsigned(row, ledger->by_bound[WR_BOUND_AT_MOST]);
	wr_put_unsigned(row, ledger->by_bound[WR_BOUND_AT_LEAST]);
	wr_put_unsigned(row, ledger->start);
	wr_put_unsigned(row, ledger->threads);
	wr_put_unsigned(row, ledger->throttled);
	wr_put_text(row, ledger->command_line);
	for (size_t i = 0; i < WR_STATE_COUNT; i++)
		wr_put_bounds(row, ledger->bounds[i]);
	wr_end_row(row);
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_threads *threads = state;

	wr_vec_each(ledger, &threads->rows)
		put_ledger(row, ledger);
}

/** One row, which sums all the others; or none, if there are no others. */
static void put_total(const void *state, struct wr_row *row)
{
	const struct wr_threads *threads = state;
	struct wr_ledger all = { .who = { wr_name_table_add_text(row->names, "all"), -1, -1 } };

	wr_vec_each(ledger, &threads->rows)
		wr_ledger_add(&all, ledger);
	if (threads->rows.count)
		put_ledger(row, &all);
}

static const struct wr_column quota_columns[] = {
	{ "quota", WR_TYPE_TEXT },
	{ "throttled_ns", WR_TYPE_UNSIGNED },
	{ NULL },
};

static void put_quotas(const void *state, struct wr_row *row)
{
	const struct wr_threads *threads = state;

	wr_vec_each(total, &threads->quotas) {
		wr_put_text(row, total->quota);
		wr_put_unsigned(row, total->time);
		wr_end_row(row);
	}
}

const struct wr_view wr_threads_view = {
	.name = "threads",
	.takes = "by",
	.can_answer = wr_scope_has_waits,
	.needs = WR_NEED_WAITS,
	.by_last_name = true,
	.size = sizeof(struct wr_threads),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = {
		{ "rows", columns, put_rows },
		{ "total", columns, put_total, .internal = true },
		{ "quotas", quota_columns, put_quotas, .internal = true },
	},
};
