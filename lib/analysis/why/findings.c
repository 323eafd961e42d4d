/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/findings.h"

/** What the parts of one finding have in common. It is compared as bytes, so it has no padding. */
struct finding_key {
	uint32_t comm, state, object, waker_kind, waker_name;
	uint32_t callers[2];
};

enum aspect {
	BY_THREAD,
	BY_ROUTE,
	BY_FUNCTION,
};

struct share {
	uint32_t finding, aspect;
	struct wr_leader leader;
};

struct sorter {
	const struct wr_name_table *names;
	struct wr_pool finding_keys, share_keys;
	wr_findings findings;
	WR_VEC(struct share) shares;
};

static void add_share(struct sorter *sorter, uint32_t finding, enum aspect aspect, uint32_t value,
		      const struct wr_path_part *part)
{
	const uint32_t key[] = { finding, aspect, value };
	struct share *share =
		wr_vec_at(&sorter->shares, wr_intern(&sorter->share_keys, key, sizeof(key)) - 1);

	if (!share->leader.part)
		*share = (struct share){ finding, aspect, { part } };
	share->leader.total += part->stats.total;
}

static void add_part(struct sorter *sorter, const struct wr_path_part *part)
{
	const struct wr_path_part_key *from = &part->key;
	const struct wr_named_frame *callers[2];
	const size_t count =
		wr_name_table_callers(sorter->names, from->named_chain, callers, WR_COUNT(callers));
	struct finding_key key = { from->who.comm, from->state, from->object, from->waker.kind,
				   from->waker.who.comm };

	// Where a thread happened to be says nothing of why it had no CPU.
	for (size_t i = 0; i < count && wr_is_asleep(from->state); i++)
		key.callers[i] = callers[i]->label;

	const uint32_t index = wr_intern(&sorter->finding_keys, &key, sizeof(key)) - 1;
	struct wr_finding *finding = wr_vec_at(&sorter->findings, index);

	if (!finding->part)
		finding->part = part;
	finding->total += part->stats.total;
	finding->bounds |= wr_bounds_of(from->bound);
	add_share(sorter, index, BY_THREAD, (uint32_t)from->who.tid, part);
	add_share(sorter, index, BY_ROUTE, from->route, part);
	if (from->state == WR_STATE_RUNNING && count)
		add_share(sorter, index, BY_FUNCTION, callers[0]->label, part);
}

static void rank(struct wr_leaders *leaders, struct wr_leader leader)
{
	size_t place = wr_min(leaders->count++, WR_MOST_LEADERS);

	for (; place && leaders->top[place - 1].total < leader.total; place--)
		if (place < WR_MOST_LEADERS)
			leaders->top[place] = leaders->top[place - 1];
	if (place < WR_MOST_LEADERS)
		leaders->top[place] = leader;
}

static int largest_first(const void *left, const void *right)
{
	const struct wr_finding *a = left, *b = right;

	return a->total != b->total ? wr_compare(b->total, a->total)
				    : (a->part > b->part) - (a->part < b->part);
}

wr_findings wr_findings_of(const struct wr_why *why, const struct wr_name_table *names)
{
	struct sorter sorter = { names };

	wr_vec_each(part, &why->parts)
		add_part(&sorter, part);
	wr_vec_each(share, &sorter.shares) {
		struct wr_finding *finding = &sorter.findings.data[share->finding];

		rank(share->aspect == BY_THREAD  ? &finding->threads
		     : share->aspect == BY_ROUTE ? &finding->routes
						 : &finding->functions,
		     share->leader);
	}
	wr_vec_sort(&sorter.findings, largest_first);
	wr_pool_free(&sorter.finding_keys);
	wr_pool_free(&sorter.share_keys);
	wr_vec_free(&sorter.shares);
	return sorter.findings;
}
