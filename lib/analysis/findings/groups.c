/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/findings/groups.h"

enum {
	/** Chains with the same innermost frames are one place, unless larger waits tell them
	 * apart. */
	PLACE_FRAMES = 2,
	/** Such a wait has at least this part of its section's time. */
	LEAST_TELLING = 20,
};

/** What the parts of one group have in common. It is compared as bytes, so it has no padding. */
struct group_key {
	uint32_t section, is_idle, comm, state, object, peer, place, quota;
};

struct share {
	uint32_t group, aspect;
	struct wr_leader leader;
};

struct sorter {
	const struct wr_pools *pools;
	struct wr_groups *groups;
	struct wr_pool group_keys, share_keys;
	WR_VEC(struct share) shares;
	/** From a named chain to its place, plus one. */
	struct wr_map places;
};

static void add_share(struct sorter *sorter, uint32_t group, enum wr_aspect aspect, uint32_t value,
		      struct wr_leader amount)
{
	const uint32_t key[] = { group, aspect, value };
	struct share *share =
		wr_vec_at(&sorter->shares, wr_intern(&sorter->share_keys, key, sizeof(key)) - 1);

	if (!share->leader.part)
		*share = (struct share){ group, aspect, { amount.part } };
	share->leader.total += amount.total;
}

static uint32_t place_of(struct sorter *sorter, uint32_t named_chain)
{
	if (!wr_map_get(&sorter->places, named_chain))
		wr_map_set(
			&sorter->places, named_chain,
			wr_short_chain_group(&sorter->groups->chains, named_chain, PLACE_FRAMES) +
				1);
	return wr_map_get(&sorter->places, named_chain);
}

/** Threads that each sleep on a condition variable of their own, as a JVM's do, do one thing. */
static uint32_t object_of(struct wr_name_table *names, const struct wr_path_part_key *part)
{
	const char *text = wr_name_table_text(names, part->object),
		   *address = part->is_for_holder ? NULL : strstr(text, " 0x");

	return address ? wr_intern(&names->texts, text, (size_t)(address - text)) : part->object;
}

static struct group_key key_of(struct sorter *sorter, const struct wr_path_part_key *part,
			       uint32_t quota)
{
	const struct wr_pools *pools = sorter->pools;
	struct group_key key = { part->section,
				 part->is_idle,
				 wr_pool_name(pools, part->who.comm),
				 part->state,
				 object_of(sorter->groups->chains.names, part),
				 .quota = quota };

	// Where a thread happened to be says nothing of why it had no CPU.
	if (!wr_is_asleep(part->state)) {
		key.state = wr_is_runnable(part->state) ? WR_STATE_RUNQUEUE : part->state;
		return key;
	}
	key.place = place_of(sorter, part->named_chain);
	key.peer = part->is_for_peer ? part->target : 0;
	return key;
}

/** Add some of a part's time: that in which a `quota` throttled it, or with 0 the rest. Gives the
 * group's number. */
static uint32_t add_part(struct sorter *sorter, struct wr_leader amount, uint32_t quota)
{
	const struct wr_path_part *part = amount.part;
	const struct wr_path_part_key *from = &part->key;
	const struct group_key key = key_of(sorter, from, quota);
	const uint32_t index = wr_intern(&sorter->group_keys, &key, sizeof(key)) - 1;
	struct wr_group *group = wr_vec_at(&sorter->groups->list, index);
	const struct wr_named_frame *caller =
		from->state == WR_STATE_RUNNING
			? wr_name_table_caller(sorter->groups->chains.names, from->named_chain)
			: NULL;
	const uint32_t optional[WR_ASPECT_COUNT] = {
		[WR_BY_FUNCTION] = caller ? caller->brief : 0,
		[WR_BY_WAKER] =
			from->waker.kind + (wr_pool_name(sorter->pools, from->waker.who.comm) << 3),
		[WR_BY_TARGET] = from->target,
		[WR_BY_HELD_LOCK] = from->held,
		// While a cgroup is throttled, whoever runs instead is innocent.
		[WR_BY_RIVAL] = quota ? 0 : wr_pool_name(sorter->pools, from->rival),
	};

	if (!group->part)
		group->part = part;
	group->total += amount.total;
	group->queued += wr_min(part->queued, amount.total);
	group->quota = quota;
	group->object = key.object;
	group->bounds |= wr_bounds_of(from->bound);
	add_share(sorter, index, WR_BY_TID, (uint32_t)from->who.tid, amount);
	add_share(sorter, index, WR_BY_COMM, from->who.comm, amount);
	add_share(sorter, index, WR_BY_ROUTE, from->route, amount);
	for (enum wr_aspect aspect = 0; aspect < WR_ASPECT_COUNT; aspect++)
		if (optional[aspect])
			add_share(sorter, index, aspect, optional[aspect], amount);
	return group->number = index + 1;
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

static int in_order(const void *left, const void *right)
{
	const struct wr_group *a = left, *b = right;

	if (a->part->key.is_idle != b->part->key.is_idle)
		return a->part->key.is_idle ? 1 : -1;
	if (a->part->key.section != b->part->key.section)
		return wr_compare(a->part->key.section, b->part->key.section);
	return a->total != b->total ? wr_compare(b->total, a->total)
				    : (a->part > b->part) - (a->part < b->part);
}

/** Find the chains in which much of a section's time was spent asleep. */
static void add_neighbours(const struct wr_parts *parts, struct wr_short_chains *chains)
{
	WR_VEC(uint64_t) times[WR_SECTION_COUNT] = { 0 };

	wr_vec_each(part, &parts->list) {
		const uint64_t least = parts->totals[part->key.section] / LEAST_TELLING;
		uint64_t *time = wr_vec_at(&times[part->key.section], part->key.named_chain);

		if (!wr_is_asleep(part->key.state) || *time > least)
			continue;
		*time += part->stats.total;
		if (*time > least)
			wr_short_chains_add(chains, part->key.named_chain);
	}
	for (size_t i = 0; i < WR_SECTION_COUNT; i++)
		wr_vec_free(&times[i]);
}

void wr_groups_make(const struct wr_parts *parts, const struct wr_pools *pools,
		    struct wr_name_table *names, struct wr_groups *ret)
{
	struct sorter sorter = { pools, ret };

	ret->chains.names = names;
	add_neighbours(parts, &ret->chains);
	wr_vec_each(part, &parts->list) {
		struct wr_membership *groups = wr_vec_add(&ret->of_parts);

		if (part->throttled)
			groups->throttled = add_part(
				&sorter, (struct wr_leader){ part, part->throttled }, part->quota);
		if (part->throttled < part->stats.total)
			groups->plain = add_part(
				&sorter,
				(struct wr_leader){ part, part->stats.total - part->throttled }, 0);
	}
	wr_vec_each(share, &sorter.shares)
		rank(&ret->list.data[share->group].by[share->aspect], share->leader);
	wr_vec_sort(&ret->list, in_order);
	wr_pool_free(&sorter.group_keys);
	wr_pool_free(&sorter.share_keys);
	wr_vec_free(&sorter.shares);
	wr_map_free(&sorter.places);
}

void wr_groups_free(struct wr_groups *groups)
{
	wr_vec_free(&groups->list);
	wr_vec_free(&groups->of_parts);
	wr_short_chains_free(&groups->chains);
}
