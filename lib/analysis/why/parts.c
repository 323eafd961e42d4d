/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/parts.h"

void wr_parts_add(struct wr_parts *parts, const struct wr_path_part *part)
{
	const uint32_t number = wr_intern(&parts->keys, &part->key, sizeof(part->key));

	parts->counts[part->key.section] += number > parts->list.count;
	parts->totals[part->key.section] += part->stats.total;

	struct wr_path_part *sum = wr_vec_at(&parts->list, number - 1);

	sum->key = part->key;
	wr_stats_merge(&sum->stats, &part->stats);
	sum->queued += part->queued;
	sum->throttled += part->throttled;
	sum->quota = sum->quota ? sum->quota : part->quota;
	sum->command_line = sum->command_line ? sum->command_line : part->command_line;
}

static int in_order(const void *left, const void *right)
{
	const struct wr_path_part *a = left, *b = right;
	const int order = a->key.section != b->key.section
				  ? wr_compare(a->key.section, b->key.section)
				  : wr_compare(b->stats.total, a->stats.total);

	return order ? order : memcmp(&a->key, &b->key, sizeof(a->key));
}

void wr_parts_sort(struct wr_parts *parts)
{
	wr_pool_free(&parts->keys);
	wr_vec_sort(&parts->list, in_order);
}

void wr_parts_report(const struct wr_parts *parts, struct wr_report *report)
{
	for (size_t i = 0; i < parts->counts[WR_SECTION_MAIN]; i++) {
		const struct wr_path_part_key *from = &parts->list.data[i].key;
		const struct wr_who who = report->grouping == WR_BY_NAME
						  ? (struct wr_who){ from->who.comm, -1, -1 }
						  : from->who;
		const struct wr_report_key key = { who, from->state, from->bound,
						   .syscall_name = from->syscall_name,
						   .named_chain = from->named_chain };

		wr_stats_merge(wr_report_stats(report, &key), &parts->list.data[i].stats);
	}
	wr_report_sort(report);
}

void wr_parts_free(struct wr_parts *parts)
{
	wr_vec_free(&parts->list);
	wr_routes_free(&parts->routes);
	wr_pool_free(&parts->keys);
}

struct wr_wait wr_path_part_span(const struct wr_path_part_key *key, struct wr_interval when)
{
	return (struct wr_wait){
		.start = when.start,
		.end = when.end,
		.who = key->who,
		.cpu = -1,
		.state = key->state,
		.bound = key->bound,
		.syscall_name = key->syscall_name,
		.named_chain = key->named_chain,
		.waker = key->waker,
	};
}
