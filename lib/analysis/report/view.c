/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The report view: wait time by thread, state, ending, syscall and call chain. Its state is a
 * `struct wr_report`. */
#include "analysis/view/view.h"
#include "analysis/report/report.h"
#include "analysis/view/notes.h"
#include "analysis/view/runtime_notes.h"

static void start(void *state, const struct wr_settings *settings)
{
	struct wr_report *report = state;

	report->grouping = settings->grouping;
	report->by_waker = settings->wakers;
	report->wall = settings->wall;
}

static struct wr_error *attach(void *report, struct wr_reading *reading)
{
	wr_report_attach(report, &reading->scope);
	return wr_need_waits(reading, WR_NEED_WAITS);
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_report *report = state;
	const struct wr_contents *contents = reading->scope.contents;

	wr_report_collect(report);
	if (!contents->switch_chains && !contents->off_cpu && contents->formats)
		wr_note_lack(reading, WR_NEED_WAITS, "the switches have no call chains");
	wr_note_interpreters(reading);
	if (report->wall && !contents->cpu_samples)
		wr_note_lack(reading, WR_NEED_WALL,
			     "there are no CPU samples, so running time has no call chains");
	if (report->by_waker && !contents->wakeup_chains)
		wr_note_lack(reading, WR_NEED_WAKERS, "the wakers' call chains were not recorded");
	return wr_check_waits(reading);
}

static void finish(void *state, struct wr_reading *reading)
{
	struct wr_report *report = state;

	wr_report_sort(report);
	wr_note_idle(reading, report->idle_left_out);
}

static void free_state(void *report)
{
	wr_report_free(report);
}

// clang-format off
#define REPORT_COLUMNS \
	WR_WHO_COLUMNS, \
	{ "state", WR_TYPE_TEXT }, \
	{ "bound", WR_TYPE_TEXT }, \
	{ "ended_by", WR_TYPE_TEXT }, \
	{ "syscall", WR_TYPE_TEXT }, \
	{ "count", WR_TYPE_UNSIGNED }, \
	{ "total_ns", WR_TYPE_UNSIGNED }, \
	{ "min_ns", WR_TYPE_UNSIGNED }, \
	{ "max_ns", WR_TYPE_UNSIGNED }, \
	{ "callchain", WR_TYPE_CHAIN }, \
	{ "p50_ns", WR_TYPE_UNSIGNED }, \
	{ "p99_ns", WR_TYPE_UNSIGNED }, \
	{ "subsystem", WR_TYPE_TEXT }
// clang-format on

static const struct wr_column columns[] = { REPORT_COLUMNS, { NULL } };
static const struct wr_column columns_by_waker[] = { REPORT_COLUMNS, WR_WAKER_COLUMNS, { NULL } };

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_report *report = state;

	wr_vec_each(sum, &report->rows) {
		const struct wr_report_key *key = &sum->key;
		const bool is_wait = wr_is_wait(key->state);

		wr_put_who(row, key->who);
		wr_put_state(row, key->state);
		wr_put_bound(row, key->bound);
		wr_put_string(row, is_wait ? wr_ending_name(key->ended_by) : "");
		wr_put_text(row, key->syscall_name);
		wr_put_unsigned(row, sum->stats.count);
		wr_put_unsigned(row, sum->stats.total);
		wr_put_unsigned(row, sum->stats.min);
		wr_put_unsigned(row, sum->stats.max);
		wr_put_chain(row, key->named_chain);
		wr_put_unsigned(row, wr_stats_percentile(&sum->stats, 50));
		wr_put_unsigned(row, wr_stats_percentile(&sum->stats, 99));
		wr_put_string(row, is_wait ? wr_subsystem_name(key->subsystem) : "");
		if (report->by_waker)
			wr_put_waker(row, &key->waker);
		if (!wr_end_row(row))
			break;
	}
}

static const struct wr_view by_waker_view = {
	.name = "report",
	.size = sizeof(struct wr_report),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns_by_waker, put_rows } },
};

static const struct wr_view *variant(const struct wr_settings *settings)
{
	return settings->wakers ? &by_waker_view : NULL;
}

const struct wr_view wr_report_view = {
	.name = "report",
	.takes = "by wakers wall",
	.variant = variant,
	.can_answer = wr_scope_has_waits,
	.needs = WR_NEED_WAITS,
	.size = sizeof(struct wr_report),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns, put_rows } },
};
