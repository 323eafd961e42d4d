/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscalls view: wall time by syscall. Its state is a `struct wr_syscalls`. */
#include "analysis/syscalls/syscalls.h"
#include "analysis/syscalls/variants.h"
#include "analysis/syscalls/view_parts.h"

static void start(void *state, const struct wr_settings *settings)
{
	struct wr_syscalls *syscalls = state;

	syscalls->waits.grouped = settings->grouping_given;
	syscalls->waits.grouping = settings->grouping;
}

static struct wr_error *attach(void *syscalls, struct wr_reading *reading)
{
	wr_syscalls_attach(syscalls, &reading->scope);
	return wr_need_syscalls(reading, WR_SYSCALLS_NEEDS);
}

static struct wr_error *collect(void *syscalls, struct wr_reading *reading)
{
	wr_syscalls_collect(syscalls);
	wr_note_syscall_limits(reading, WR_SYSCALLS_NEEDS);
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	struct wr_syscalls *syscalls = state;

	wr_syscalls_sort(syscalls);
	wr_note_unseen_syscalls(reading, &syscalls->waits);
}

static void free_state(void *syscalls)
{
	wr_syscalls_free(syscalls);
}

static const struct wr_column columns[] = {
	// clang-format off
	{ "syscall", WR_TYPE_TEXT },
	{ "calls", WR_TYPE_UNSIGNED },
	{ "errors", WR_TYPE_UNSIGNED },
	{ "interrupted", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	WR_SYSCALL_TIME_COLUMNS,
	{ "mean_ns", WR_TYPE_UNSIGNED },
	{ "p50_ns", WR_TYPE_UNSIGNED },
	{ "p99_ns", WR_TYPE_UNSIGNED },
	{ "max_ns", WR_TYPE_UNSIGNED },
	{ "percent", WR_TYPE_REAL },
	WR_WHO_COLUMNS,
	{ "run_bound", WR_TYPE_TEXT, .internal = true },
	// The time of all its threads. Only the first row of a group has it.
	{ "group_ns", WR_TYPE_UNSIGNED, .internal = true },
	// What the journal of the files view calls it.
	{ "entry", WR_TYPE_UNSIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

static struct wr_extent measure(const void *state)
{
	const struct wr_syscalls *syscalls = state;
	struct wr_extent extent = { syscalls->rows.count };

	wr_vec_each(sum, &syscalls->rows)
		extent.total += sum->sums.stats.total;
	return extent;
}

/** Running is what is left of a syscall, so a wait that may be shorter makes it maybe longer. */
static wr_bounds run_bounds(const struct wr_syscall_sums *sums)
{
	const bool may_be_longer = sums->wait_bounds & wr_bounds_of(WR_BOUND_AT_MOST);

	return sums->bounds | (may_be_longer ? wr_bounds_of(WR_BOUND_AT_LEAST) : 0);
}

static bool put_row(struct wr_row *row, const struct wr_syscalls *syscalls,
		    const struct wr_syscall_row *sum, bool is_first)
{
	const struct wr_syscall_group *group = &syscalls->waits.groups.data[sum->group];
	const struct wr_stats *stats = &sum->sums.stats;

	wr_put_text(row, sum->syscall_name);
	wr_put_unsigned(row, stats->count);
	wr_put_unsigned(row, sum->sums.errors);
	wr_put_unsigned(row, sum->sums.interrupted);
	wr_put_unsigned(row, stats->total);
	wr_put_syscall_times(row, &sum->sums);
	wr_put_unsigned(row, wr_stats_mean(stats));
	wr_put_unsigned(row, wr_stats_percentile(stats, 50));
	wr_put_unsigned(row, wr_stats_percentile(stats, 99));
	wr_put_unsigned(row, stats->max);
	wr_put_real(row, wr_percent_of(stats->total, group->time));
	wr_put_who(row, group->who);
	wr_put_bounds(row, run_bounds(&sum->sums));
	wr_put_unsigned_if(row, is_first, group->time);
	wr_put_unsigned(row, sum->syscall_name);
	return wr_end_row(row);
}

static bool opens_group(const struct wr_syscalls *syscalls, const struct wr_syscall_row *sum)
{
	return sum == syscalls->rows.data || sum[-1].group != sum->group;
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_syscalls *syscalls = state;

	wr_vec_each(sum, &syscalls->rows)
		if (!put_row(row, syscalls, sum, opens_group(syscalls, sum)))
			break;
}

/** The same rows, and after each group that has several, their sum. */
static void put_rows_and_sums(const void *state, struct wr_row *row)
{
	const struct wr_syscalls *syscalls = state;
	const struct wr_syscall_row *rows = syscalls->rows.data;
	const uint32_t name = wr_name_table_add_text(row->names, "[all]");

	for (size_t first = 0, end = 0; first < syscalls->rows.count; first = end) {
		struct wr_syscall_row all = { rows[first].group, name };

		for (; end < syscalls->rows.count && rows[end].group == all.group; end++) {
			put_row(row, syscalls, &rows[end], end == first);
			wr_syscall_sums_merge(&all.sums, &rows[end].sums);
		}
		if (end - first > 1)
			put_row(row, syscalls, &all, false);
		wr_stats_free(&all.sums.stats);
	}
}

static const struct wr_view *variant(const struct wr_settings *settings)
{
	if (settings->subsystems)
		return &wr_by_subsystem_view;
	return settings->each || settings->slowest ? &wr_each_syscall_view : NULL;
}

const struct wr_view wr_syscalls_view = {
	.name = "syscalls",
	.takes = "by slowest each subsystems",
	.variant = variant,
	.can_answer = wr_scope_has_syscalls,
	.needs = WR_SYSCALLS_NEEDS,
	.size = sizeof(struct wr_syscalls),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = {
		{ "rows", columns, put_rows, measure },
		{ "rows_and_sums", columns, put_rows_and_sums, .internal = true },
	},
};
