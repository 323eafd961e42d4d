/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/syscalls.h"

static void add_span(void *arg, const struct wr_span *span)
{
	wr_call_waits_add(&((struct wr_syscalls *)arg)->waits, span);
}

static void add_call(void *arg, const struct wr_call *call)
{
	struct wr_syscalls *syscalls = arg;
	struct wr_study *study = syscalls->waits.study;
	struct wr_call_time time;

	if (!wr_call_waits_take(&syscalls->waits, call, &time))
		return;

	const uint32_t group = wr_call_waits_group(&syscalls->waits, call);
	const uint32_t syscall = wr_study_text(study, call->resumes);
	uint32_t place = wr_map_get(&syscalls->places, wr_pair(group, syscall));

	if (wr_unlikely(!place)) {
		wr_vec_push(&syscalls->rows, (struct wr_syscall_row){ group, syscall });
		place = (uint32_t)syscalls->rows.count;
		wr_map_set(&syscalls->places, wr_pair(group, syscall), place);
	}
	wr_call_sums_add(&syscalls->rows.data[place - 1].sums, call,
			 wr_call_outcome(study->timeline, call), &time, true);
}

void wr_syscalls_attach(struct wr_syscalls *syscalls, struct wr_study *study)
{
	wr_timeline_add_sink(study->timeline,
			     (struct wr_sink){ syscalls,
					       wr_call_waits_attach(&syscalls->waits, study),
					       .span = add_span, .call = add_call });
}

void wr_syscalls_collect(struct wr_syscalls *syscalls)
{
	wr_call_waits_collect(&syscalls->waits);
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
	return wr_compare(a->syscall, b->syscall);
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
	wr_call_waits_free(&syscalls->waits);
}
