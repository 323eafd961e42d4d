/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/outline.h"

#include "analysis/locks/finder/table.h"

enum {
	/** Fewer locks than this are easy to add up, and may well be unrelated. */
	LEAST_SUMMED = 4,
};

struct lock_sum {
	uint64_t total;
	/** Its largest row, whose call site is the lock's. */
	const struct wr_lock_row *largest;
	uint32_t site, entry;
};

struct maker {
	struct wr_lock_outline *outline;
	const struct wr_pools *pools;
	/** By lock. */
	struct lock_sum *locks;
	/** From a named chain to its short text. */
	struct wr_map texts;
};

/** The lock that stands for all of a kind that one function takes, as a number of `sites`; or 0. */
static uint32_t site_of(struct wr_pool *sites, const struct wr_lock *lock,
			const struct wr_lock_row *row, struct wr_name_table *names)
{
	const struct wr_named_frame *caller = wr_name_table_caller(names, row->key.chain);

	if (!lock->is_one_of_many || !caller)
		return 0;

	const struct wr_lock site = { .pid = lock->pid,
				      .kind = lock->kind,
				      .class = lock->class,
				      .name = wr_lock_name_in(
					      names, wr_name_table_text(names, caller->label)) };

	return wr_intern(sites, &site, sizeof(site));
}

static void find_entries(struct maker *maker, const struct wr_pool *locks,
			 struct wr_name_table *names)
{
	struct wr_lock_outline *outline = maker->outline;
	struct wr_pool sites = { 0 };
	WR_VEC(uint32_t) sizes = { 0 };

	for (uint32_t id = 1; id <= wr_pool_count(locks); id++) {
		struct lock_sum *sum = &maker->locks[id];

		sum->site = site_of(&sites, wr_pool_bytes(locks, id), sum->largest, names);
		++*wr_vec_at(&sizes, sum->site);
	}
	for (uint32_t id = 1; id <= wr_pool_count(locks); id++) {
		const struct wr_lock *lock = wr_pool_bytes(locks, id);
		struct lock_sum *sum = &maker->locks[id];
		const bool is_summed = sum->site && sizes.data[sum->site] >= LEAST_SUMMED;

		sum->entry = wr_intern(&outline->locks,
				       is_summed ? wr_pool_bytes(&sites, sum->site) : lock,
				       sizeof(*lock));

		struct wr_lock_entry *entry = wr_vec_at(&outline->entries, sum->entry);

		entry->locks++;
		if (sum->total >= entry->largest_total) {
			entry->largest = lock->name;
			entry->largest_total = sum->total;
		}
	}
	wr_vec_free(&sizes);
	wr_pool_free(&sites);
}

static uint32_t shorten(struct maker *maker, uint32_t named_chain)
{
	if (!wr_map_get(&maker->texts, named_chain))
		wr_map_set(&maker->texts, named_chain,
			   wr_short_chain(&maker->outline->chains, named_chain));
	return wr_map_get(&maker->texts, named_chain);
}

static bool coarsen_key(void *arg, struct wr_lock_key *key, bool *keeps_holdups)
{
	struct maker *maker = arg;

	key->lock = maker->locks[key->lock].entry;
	key->chain = shorten(maker, key->chain);
	key->releaser.named_chain = shorten(maker, key->releaser.named_chain);
	key->releaser.who.comm = wr_pool_name(maker->pools, key->releaser.who.comm);
	key->releaser.who.pid = -1;
	if (key->owner.tid)
		return true;
	key->waiter = (struct wr_who){ wr_pool_name(maker->pools, key->waiter.comm), -1, -1 };
	return true;
}

static void coarsen_holdup(void *maker, struct wr_holdup *holdup)
{
	holdup->chain = shorten(maker, holdup->chain);
}

void wr_lock_outline_make(struct wr_lock_outline *outline, const struct wr_lock_sums *sums,
			  const struct wr_pool *locks, const struct wr_pools *pools,
			  struct wr_name_table *names)
{
	WR_AUTO_FREE struct lock_sum *lock_sums =
		wr_alloc(wr_pool_count(locks) + 1, sizeof(*lock_sums));
	struct maker maker = { outline, pools, lock_sums };

	outline->chains.names = names;
	wr_vec_each(row, &sums->rows) {
		struct lock_sum *sum = &lock_sums[row->key.lock];

		sum->total += row->stats.total;
		if (!sum->largest || row->stats.total > sum->largest->stats.total)
			sum->largest = row;
		wr_short_chains_add(&outline->chains, row->key.chain);
		wr_short_chains_add(&outline->chains, row->key.releaser.named_chain);
		wr_short_chains_add(&outline->chains, row->holdup.chain);
	}
	find_entries(&maker, locks, names);
	wr_lock_sums_merge(&outline->sums, sums,
			   (struct wr_lock_translation){ coarsen_key, coarsen_holdup, &maker });
	wr_lock_sums_sort(&outline->sums, &outline->locks);
	wr_map_free(&maker.texts);
}

void wr_lock_outline_free(struct wr_lock_outline *outline)
{
	wr_lock_sums_free(&outline->sums);
	wr_pool_free(&outline->locks);
	wr_vec_free(&outline->entries);
	wr_short_chains_free(&outline->chains);
}
