/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/syscalls/subsystem_sums.h"

static int in_order(const void *left, const void *right)
{
	const struct wr_subsystem_row *a = left, *b = right;

	if (a->group != b->group)
		return a->group_total != b->group_total ? wr_compare(b->group_total, a->group_total)
							: wr_compare(a->group, b->group);
	if (a->subsystem != b->subsystem)
		return a->subsystem_total != b->subsystem_total
			       ? wr_compare(b->subsystem_total, a->subsystem_total)
			       : wr_compare(a->subsystem, b->subsystem);
	return a->stats.total != b->stats.total ? wr_compare(b->stats.total, a->stats.total)
						: wr_compare(a->syscall_name, b->syscall_name);
}

void wr_subsystem_rows_of(const struct wr_report *report, bool grouped, wr_subsystem_rows *ret)
{
	struct wr_pool groups = { 0 }, keys = { 0 };
	WR_VEC(struct {
		uint64_t all;
		uint64_t parts[WR_SUBSYSTEM_COUNT];
	}) totals = { 0 };

	wr_vec_each(from, &report->rows) {
		const struct wr_who who = grouped ? from->key.who : (struct wr_who){ 0, -1, -1 };
		const uint32_t group = wr_intern(&groups, &who, sizeof(who));
		const uint32_t key[] = { group, from->key.subsystem, from->key.syscall_name };
		struct wr_subsystem_row *row =
			wr_vec_at(ret, wr_intern(&keys, key, sizeof(key)) - 1);

		row->who = who;
		row->group = group;
		row->subsystem = from->key.subsystem;
		row->syscall_name = from->key.syscall_name;
		row->bounds |= wr_bounds_of(from->key.bound);
		wr_stats_merge(&row->stats, &from->stats);
		wr_vec_at(&totals, group)->all += from->stats.total;
		totals.data[group].parts[row->subsystem] += from->stats.total;
	}
	wr_vec_each(row, ret) {
		row->group_total = totals.data[row->group].all;
		row->subsystem_total = totals.data[row->group].parts[row->subsystem];
	}
	wr_vec_sort(ret, in_order);
	wr_vec_free(&totals);
	wr_pool_free(&groups);
	wr_pool_free(&keys);
}

void wr_subsystem_rows_free(wr_subsystem_rows *rows)
{
	wr_vec_each(row, rows)
		wr_stats_free(&row->stats);
	wr_vec_free(rows);
}
