/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What tells one run of perf from any other. */
#include <inttypes.h>

#include "sources/perf/header/meta.h"

uint64_t wr_meta_id_sum(const struct wr_meta *meta)
{
	const struct wr_map *ids = &meta->attrs.by_id;
	uint64_t sum = 0;

	for (size_t i = 0; ids->slots && i <= ids->mask; i++)
		sum += ids->slots[i].value ? ids->slots[i].key : 0;
	return sum;
}

/**
 * Sample ids are never used twice in a boot, and the time of day tells boots apart. perf lists the
 * ids before it writes anything else, so even a killed one leaves them.
 */
uint64_t wr_meta_key(const struct wr_meta *meta)
{
	WR_AUTO_FREE char *text =
		wr_format("%" PRIu64 " %" PRIu64 " %" PRIu64, wr_meta_id_sum(meta),
			  meta->time_of_day, meta->first_sample);

	wr_vec_each(word, &meta->command_line)
		wr_append(&text, " %s", *word);
	return wr_lasting_hash(text);
}
