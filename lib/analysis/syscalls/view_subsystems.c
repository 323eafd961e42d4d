/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscalls view by subsystem. It regroups a report, so it needs waits but no syscall events. */
#include "analysis/syscalls/variants.h"
#include "analysis/syscalls/view_parts.h"

static void start(void *state, const struct wr_settings *settings)
{
	struct wr_by_subsystem *sums = state;

	sums->grouped = settings->grouping_given;
	sums->report.grouping = sums->grouped ? settings->grouping : WR_BY_NAME;
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	wr_report_attach(&((struct wr_by_subsystem *)state)->report, &reading->scope);
	return wr_need_waits(reading, WR_SYSCALLS_NEEDS);
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	wr_report_collect(&((struct wr_by_subsystem *)state)->report);
	if (!reading->scope.contents->switch_chains)
		wr_note_lack(reading, WR_NEED_WAITS,
			     "most subsystems are told by the kernel's call chains, which were not "
			     "recorded");
	return wr_check_waits(reading);
}

static void finish(void *state, struct wr_reading *reading)
{
	struct wr_by_subsystem *sums = state;

	wr_subsystem_rows_of(&sums->report, sums->grouped, &sums->rows);
	wr_note_idle(reading, sums->report.idle_left_out);
}

static void free_state(void *state)
{
	struct wr_by_subsystem *sums = state;

	wr_subsystem_rows_free(&sums->rows);
	wr_report_free(&sums->report);
}

static const struct wr_column columns[] = {
	// clang-format off
	{ "subsystem", WR_TYPE_TEXT },
	{ "syscall", WR_TYPE_TEXT },
	{ "count", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "p50_ns", WR_TYPE_UNSIGNED },
	{ "p99_ns", WR_TYPE_UNSIGNED },
	{ "max_ns", WR_TYPE_UNSIGNED },
	{ "percent", WR_TYPE_REAL },
	WR_WHO_COLUMNS,
	{ NULL },
	// clang-format on
};

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_by_subsystem *sums = state;

	wr_vec_each(sum, &sums->rows) {
		wr_put_string(row, wr_subsystem_name(sum->subsystem));
		wr_put_text(row, sum->syscall_name);
		wr_put_unsigned(row, sum->stats.count);
		wr_put_unsigned(row, sum->stats.total);
		wr_put_bounds(row, sum->bounds);
		wr_put_unsigned(row, wr_stats_percentile(&sum->stats, 50));
		wr_put_unsigned(row, wr_stats_percentile(&sum->stats, 99));
		wr_put_unsigned(row, sum->stats.max);
		wr_put_real(row, wr_percent_of(sum->stats.total, sum->group_total));
		wr_put_who(row, sum->who);
		wr_end_row(row);
	}
}

const struct wr_view wr_by_subsystem_view = {
	.name = "syscalls",
	.size = sizeof(struct wr_by_subsystem),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns, put_rows } },
};
