/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/syscalls/syscalls.h"

static void add_span(void *arg, const struct wr_span *span)
{
	wr_syscall_waits_add(&((struct wr_syscalls *)arg)->waits, span);
}

static void add_syscall(void *arg, const struct wr_syscall *syscall)
{
	struct wr_syscalls *syscalls = arg;
	struct wr_scope *scope = syscalls->waits.scope;
	struct wr_syscall_time time;

	if (!wr_syscall_waits_take(&syscalls->waits, syscall, &time))
		return;

	const uint32_t group = wr_syscall_waits_group(&syscalls->waits, syscall);
	const uint32_t syscall_name = wr_scope_text(scope, syscall->resumes);
	uint32_t place = wr_map_get(&syscalls->places, wr_pair(group, syscall_name));

	if (wr_unlikely(!place)) {
		wr_vec_push(&syscalls->rows, (struct wr_syscall_row){ group, syscall_name });
		place = (uint32_t)syscalls->rows.count;
		wr_map_set(&syscalls->places, wr_pair(group, syscall_name), place);
	}
	wr_syscall_sums_add(&syscalls->rows.data[place - 1].sums, syscall,
			    wr_syscall_outcome(syscall), &time, true);
}

void wr_syscalls_attach(struct wr_syscalls *syscalls, struct wr_scope *scope)
{
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ syscalls,
					       wr_syscall_waits_attach(&syscalls->waits, scope),
					       .span = add_span, .syscall = add_syscall });
}

void wr_syscalls_collect(struct wr_syscalls *syscalls)
{
	wr_syscall_waits_collect(&syscalls->waits);
}

static int in_order(const void *left, const void *right)
{
	const struct wr_syscall_row *a = left, *b = right;

	if (a->group_total != b->group_total)
		return wr_compare(b->group_total, a->group_total);
	if (a->group != b->group)
		return wr_compare(a->group, b->group);
	if (a->sums.stats.total != b->sums.stats.total)
		return wr_compare(b->sums.stats.total, a->sums.stats.total);
	return wr_compare(a->syscall_name, b->syscall_name);
}

void wr_syscalls_sort(struct wr_syscalls *syscalls)
{
	WR_AUTO_FREE uint64_t *totals = wr_alloc(syscalls->waits.groups.count + 1, sizeof(*totals));

	wr_map_free(&syscalls->places);
	wr_vec_each(row, &syscalls->rows)
		totals[row->group] += row->sums.stats.total;
	wr_vec_each(row, &syscalls->rows)
		row->group_total = totals[row->group];
	wr_vec_sort(&syscalls->rows, in_order);
}

void wr_syscalls_free(struct wr_syscalls *syscalls)
{
	wr_vec_each(row, &syscalls->rows)
		wr_stats_free(&row->sums.stats);
	wr_vec_free(&syscalls->rows);
	wr_map_free(&syscalls->places);
	wr_syscall_waits_free(&syscalls->waits);
}
