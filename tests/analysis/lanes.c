/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's journals, and what is left of the spans when there are too many. */
#include "analysis/lanes/lanes.h"
#include "support/suite.h"

static const uint64_t origin = 1000 * WR_MS;

TEST(entries_come_back_as_they_went_in_with_rows_for_items)
{
	struct wr_roster roster = { &origin };
	struct wr_journal journal = { &roster, 2 };
	struct wr_entry entry;

	wr_journal_add(&journal, 7,
		       (struct wr_entry){ origin + 500, origin + 900, 1, { UINT64_MAX, 128, 0 } });
	wr_journal_add(&journal, 7, (struct wr_entry){ origin - 300, origin, 2 });
	wr_journal_resolve(&journal, 1, 40);
	wr_journal_settle(&journal);

	struct wr_track_reader reader = { &journal.tracks.data[wr_roster_lane(&roster, 7)] };

	ck_assert(wr_track_next(&reader, &entry));
	ck_assert(entry.start == 500 && entry.end == 900 && entry.item == 40);
	ck_assert(entry.values[0] == UINT64_MAX && entry.values[1] == 128);
	ck_assert(wr_track_next(&reader, &entry));
	ck_assert((int64_t)entry.start == -300 && entry.end == 0 && entry.item == 0);
	ck_assert(!wr_track_next(&reader, &entry));

	wr_journal_add(&journal, 7, entry);
	ck_assert(!wr_journal_is_whole(&journal) && !journal.tracks.count);
	wr_journal_free(&journal);
	wr_vec_free(&roster.lanes);
}

static void add_span(struct wr_lanes *lanes, uint64_t *now, uint64_t length, enum wr_state state)
{
	const struct wr_lane_kind kind = { .state = state, .named_chain = 1 };

	wr_journal_add(&lanes->spans, 1,
		       (struct wr_entry){ *now, *now + length,
					  wr_intern(&lanes->kinds, &kind, sizeof(kind)) });
	*now += length;
}

TEST(merging_loses_no_time_and_leaves_a_long_wait_as_it_is)
{
	struct wr_lanes lanes = { .roster.origin = &origin,
				  .spans = { &lanes.roster, UINT64_MAX } };
	uint64_t now = origin, times[WR_STATE_COUNT] = { 0 }, spans = 0, whole = 0, end = 0;

	for (int i = 0; i < 10000; i++) {
		add_span(&lanes, &now, 3 * WR_US, WR_STATE_RUNNING);
		add_span(&lanes, &now, i == 5000 ? 50 * WR_MS : 7 * WR_US, WR_STATE_SLEEP);
	}
	ck_assert(wr_lanes_coarsen(&lanes, 500));
	ck_assert_uint_le(lanes.spans.tracks.data->count, 500);

	struct wr_track_reader reader = { lanes.spans.tracks.data };

	for (struct wr_entry entry; wr_track_next(&reader, &entry); end = entry.end) {
		const struct wr_lane_kind *kind = wr_pool_bytes(&lanes.kinds, entry.item);

		ck_assert_uint_eq(entry.start, end);
		times[kind->state] += entry.end - entry.start;
		spans += kind->is_merged ? entry.values[1] : 1;
		whole = kind->is_merged ? whole : wr_max(whole, entry.end - entry.start);
	}
	ck_assert_uint_eq(times[WR_STATE_RUNNING], 30 * WR_MS);
	ck_assert_uint_eq(times[WR_STATE_SLEEP], 120 * WR_MS - 7 * WR_US);
	ck_assert_uint_eq(spans, 20000);
	ck_assert_uint_eq(whole, 50 * WR_MS);
	wr_lanes_free(&lanes);
}
