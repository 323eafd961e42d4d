/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/writer/grouper.h"

#include "sources/perf/writer/encoder.h"

enum {
	/** Threads share these. More would give a reader more to merge, and save little. */
	GROUPS = 32,
	/** No record is smaller, so its offset in these units is the place of its link. */
	UNIT = 32,
};

/** Records that may change places, as lists that run through the grouper's links. */
struct stretch {
	/** The offsets of each group's first and last record. */
	uint32_t first[GROUPS], last[GROUPS];
	/** The groups that have records, by their first ones. */
	uint8_t order[GROUPS];
	size_t count;
};

static size_t size_of(const uint8_t *record)
{
	return wr_load16(record + 6, false);
}

/**
 * Link records from `offset` on, and give the offset of the first that must stay behind them all.
 * That is one that came late, or news of a loss, which a reader dates by what came before it.
 */
static size_t link_stretch(const struct wr_bytes *records, size_t offset, uint32_t *links,
			   struct stretch *ret)
{
	const uint8_t *const data = records->data;
	const size_t end = records->count;
	uint64_t latest = 0;
	uint32_t seen = 0;
	uint8_t group = 0;

	ret->count = 0;
	for (; offset < end; offset += size_of(data + offset)) {
		const struct wr_occasion occasion = wr_occasion_of_encoded(data + offset);

		if (wr_unlikely(occasion.time < latest ||
				(wr_load32(data + offset, false) == WR_PERF_LOST && seen)))
			break;
		// Records with one time stay in one group, and so in their order.
		group = occasion.time > latest ? (uint8_t)(occasion.tid % GROUPS) : group;
		latest = occasion.time;
		if (wr_likely(seen >> group & 1)) {
			links[ret->last[group] / UNIT] = (uint32_t)offset;
		} else {
			seen |= 1U << group;
			ret->order[ret->count++] = group;
			ret->first[group] = (uint32_t)offset;
		}
		ret->last[group] = (uint32_t)offset;
	}
	return offset;
}

static uint8_t *copy_group(uint8_t *to, const uint8_t *records, const uint32_t *links,
			   uint32_t first, uint32_t last)
{
	for (uint32_t offset = first;; offset = links[offset / UNIT]) {
		to = mempcpy(to, records + offset, size_of(records + offset));
		if (offset == last)
			return to;
	}
}

void wr_group_by_thread(struct wr_grouper *grouper, const struct wr_bytes *records)
{
	struct stretch stretch;

	wr_vec_reserve(&grouper->links, records->count / UNIT + 1);
	grouper->grouped.count = 0;

	uint8_t *to = wr_extend(&grouper->grouped, records->count);

	for (size_t offset = 0; offset < records->count;) {
		offset = link_stretch(records, offset, grouper->links.data, &stretch);
		for (size_t i = 0; i < stretch.count; i++)
			to = copy_group(to, records->data, grouper->links.data,
					stretch.first[stretch.order[i]],
					stretch.last[stretch.order[i]]);
	}
}

void wr_grouper_free(struct wr_grouper *grouper)
{
	wr_vec_free(&grouper->grouped);
	wr_vec_free(&grouper->links);
}
