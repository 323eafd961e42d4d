/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/sums.h"

struct holdup_key {
	uint32_t row;
	struct wr_holdup holdup;
};

uint32_t wr_lock_sums_row(struct wr_lock_sums *sums, const struct wr_lock_key *key)
{
	const uint32_t row = wr_intern(&sums->keys, key, sizeof(*key)) - 1;

	if (row == sums->rows.count)
		wr_vec_add(&sums->rows)->key = *key;
	return row;
}

void wr_lock_sums_add_holdup(struct wr_lock_sums *sums, uint32_t row, struct wr_holdup holdup,
			     uint64_t time)
{
	const struct holdup_key key = { row, holdup };
	uint64_t *total =
		wr_vec_at(&sums->holdup_totals, wr_intern(&sums->holdup_keys, &key, sizeof(key)));
	struct wr_lock_row *sum = &sums->rows.data[row];

	*total += time;
	sum->releaser_waited += time;
	if (*total > sum->holdup_total) {
		sum->holdup = holdup;
		sum->holdup_total = *total;
	}
}

void wr_lock_sums_merge(struct wr_lock_sums *into, const struct wr_lock_sums *from,
			struct wr_lock_translation translation)
{
	// By row: the one that takes its holdups, plus one.
	WR_AUTO_FREE uint32_t *heirs = wr_alloc(from->rows.count + 1, sizeof(*heirs));

	wr_vec_each(part, &from->rows) {
		struct wr_lock_key key = part->key;
		bool keeps_holdups = true;

		if ((!part->stats.count && !part->stats.total) ||
		    !translation.key(translation.arg, &key, &keeps_holdups))
			continue;

		const uint32_t row = wr_lock_sums_row(into, &key);
		struct wr_lock_row *sum = &into->rows.data[row];

		if (translation.moved)
			translation.moved(translation.arg, (uint32_t)(part - from->rows.data), row);
		wr_stats_merge(&sum->stats, &part->stats);
		sum->bounds |= part->bounds;
		if (!keeps_holdups)
			continue;
		sum->releaser_queued += part->releaser_queued;
		heirs[part - from->rows.data] = row + 1;
	}
	for (uint32_t id = 1; id <= wr_pool_count(&from->holdup_keys); id++) {
		struct holdup_key key =
			*(const struct holdup_key *)wr_pool_bytes(&from->holdup_keys, id);

		if (!heirs[key.row])
			continue;
		translation.holdup(translation.arg, &key.holdup);
		wr_lock_sums_add_holdup(into, heirs[key.row] - 1, key.holdup,
					from->holdup_totals.data[id]);
	}
}

static int in_order(const void *left, const void *right)
{
	const struct wr_lock_row *a = left, *b = right;

	if (a->class != b->class)
		return wr_compare(a->class, b->class);
	if (a->lock_total != b->lock_total)
		return wr_compare(b->lock_total, a->lock_total);
	if (a->key.lock != b->key.lock)
		return wr_compare(a->key.lock, b->key.lock);
	if (a->stats.total != b->stats.total)
		return wr_compare(b->stats.total, a->stats.total);
	return memcmp(&a->key, &b->key, sizeof(a->key));
}

void wr_lock_sums_sort(struct wr_lock_sums *sums, const struct wr_pool *locks)
{
	WR_AUTO_FREE uint64_t *totals = wr_alloc(wr_pool_count(locks) + 1, sizeof(*totals));

	wr_vec_each(row, &sums->rows)
		totals[row->key.lock] += row->stats.total;
	wr_vec_each(row, &sums->rows) {
		const struct wr_lock *lock = wr_pool_bytes(locks, row->key.lock);

		row->lock_total = totals[row->key.lock];
		row->class = lock->class;
	}
	wr_vec_sort(&sums->rows, in_order);
}

void wr_lock_sums_free(struct wr_lock_sums *sums)
{
	wr_vec_each(row, &sums->rows)
		wr_stats_free(&row->stats);
	wr_vec_free(&sums->rows);
	wr_vec_free(&sums->holdup_totals);
	wr_pool_free(&sums->holdup_keys);
	wr_pool_free(&sums->keys);
}
