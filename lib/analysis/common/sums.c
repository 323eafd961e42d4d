/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/sums.h"

void wr_sums_settle(struct wr_sums *sums)
{
	uint32_t places[WR_SUMS_BATCH];
	const size_t count = sums->waiting;

	sums->waiting = 0;
	for (size_t i = 0; i < count; i++) {
		places[i] = wr_map_get(&sums->places, sums->keys[i]);
		if (wr_unlikely(!places[i])) {
			wr_vec_add(&sums->list)->key = sums->keys[i];
			places[i] = (uint32_t)sums->list.count;
			wr_map_set(&sums->places, sums->keys[i], places[i]);
		}
		__builtin_prefetch(&sums->list.data[places[i] - 1].stats);
	}
	for (size_t i = 0; i < count; i++)
		wr_stats_prefetch(&sums->list.data[places[i] - 1].stats, sums->values[i]);
	for (size_t i = 0; i < count; i++)
		wr_stats_add(&sums->list.data[places[i] - 1].stats, sums->values[i]);
}

void wr_sums_free(struct wr_sums *sums)
{
	wr_vec_each(sum, &sums->list)
		wr_stats_free(&sum->stats);
	wr_vec_free(&sums->list);
	wr_map_free(&sums->places);
	sums->waiting = 0;
}
