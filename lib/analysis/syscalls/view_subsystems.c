/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscalls view by subsystem. It regroups a report, so it needs waits but no syscall events. */
#include "analysis/syscalls/subsystem_sums.h"
#include "analysis/syscalls/variants.h"
#include "analysis/syscalls/view_parts.h"

struct wr_by_subsystem {
	/** If not, all threads are summed as one. */
	bool grouped;
	wr_subsystem_rows rows;

	struct wr_report report;
};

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

static const struct wr_column subsystem_columns[] = {
	// clang-format off
	{ "subsystem", WR_TYPE_TEXT },
	{ "count", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "max_ns", WR_TYPE_UNSIGNED },
	{ "percent", WR_TYPE_REAL },
	WR_WHO_COLUMNS,
	{ "opens_group", WR_TYPE_FLAG },
	// How many of the main table's rows it sums. Both tables are in the same order.
	{ "rows", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_subsystems(const void *state, struct wr_row *row)
{
	const wr_subsystem_rows *rows = &((const struct wr_by_subsystem *)state)->rows;

	for (size_t start = 0, end = 0; start < rows->count; start = end) {
		const struct wr_subsystem_row *first = &rows->data[start];
		uint64_t waits = 0, longest = 0;
		wr_bounds bounds = 0;

		for (; end < rows->count && rows->data[end].group == first->group &&
		       rows->data[end].subsystem == first->subsystem;
		     end++) {
			waits += rows->data[end].stats.count;
			longest = wr_max(longest, rows->data[end].stats.max);
			bounds |= rows->data[end].bounds;
		}
		wr_put_string(row, wr_subsystem_name(first->subsystem));
		wr_put_unsigned(row, waits);
		wr_put_unsigned(row, first->subsystem_total);
		wr_put_bounds(row, bounds);
		wr_put_unsigned(row, longest);
		wr_put_real(row, wr_percent_of(first->subsystem_total, first->group_total));
		wr_put_who(row, first->who);
		wr_put_flag(row, !start || first[-1].group != first->group);
		wr_put_unsigned(row, end - start);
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
	.tables = {
		{ "rows", columns, put_rows },
		{ "subsystems", subsystem_columns, put_subsystems, .internal = true },
	},
};
