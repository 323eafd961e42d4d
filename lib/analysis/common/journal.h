/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A journal keeps the single things that an analysis sums, such as calls, in a few bytes each and
 * thread by thread. With it the page sums them again, for any threads and any window.
 *
 * An entry has an item, which is any number that the analysis chooses as it adds the entry. Once it
 * knows which row the item has gone into, it says so. Set `roster` and `most`, and zero the rest.
 */
#pragma once

#include "base/vec.h"

enum {
	/** All threads after this many share the last lane. */
	WR_MOST_LANES = 50000,
	WR_ENTRY_VALUES = 3,
	/** The gap before an entry, its length, its item, and its values. */
	WR_TRACK_COLUMNS = 3 + WR_ENTRY_VALUES,
};

/** Numbers the threads of all recordings, alike for all journals. All zeroes is an empty one. */
struct wr_roster {
	/** Of the current recording: when it starts, and by thread id, the lane plus one. */
	const uint64_t *origin;
	WR_VEC(uint32_t) lanes;
	uint32_t count;
};

/** A thread's lane, which is made if need be. Thread 0 stands for the program as a whole. */
uint32_t wr_roster_lane(struct wr_roster *roster, uint32_t thread);

struct wr_entry {
	/** In a track, they count from the start of its recording, modulo 2^64. */
	uint64_t start, end;
	uint32_t item;
	uint64_t values[WR_ENTRY_VALUES];
};

/** The entries of one lane. Each column is a row of LEB128 numbers; the gaps are zigzag coded. */
struct wr_journal_track {
	uint64_t count, end;
	WR_VEC(uint8_t) columns[WR_TRACK_COLUMNS];
};

void wr_track_add(struct wr_journal_track *track, const struct wr_entry *entry);
void wr_track_free(struct wr_journal_track *track);

/** Set `track`, and zero the rest. */
struct wr_track_reader {
	const struct wr_journal_track *track;
	size_t places[WR_TRACK_COLUMNS];
	uint64_t end;
};

/** False after the last. */
bool wr_track_next(struct wr_track_reader *reader, struct wr_entry *ret);

struct wr_journal {
	struct wr_roster *roster;
	/** With more entries than this, it gives them all up. */
	uint64_t most;

	uint64_t count;
	/** By lane. */
	WR_VEC(struct wr_journal_track) tracks;
	/** By item: the number of its row, which its view gives in the column "entry"; or 0. */
	WR_VEC(uint32_t) rows;
};

/** `entry` has the times of the recording. */
void wr_journal_add(struct wr_journal *journal, uint32_t thread, struct wr_entry entry);
/** The first of the items that have not been resolved or handed out yet. */
static inline uint32_t wr_journal_next_item(const struct wr_journal *journal)
{
	return (uint32_t)wr_max(journal->rows.count, 1);
}

/** `row` may be 0, to reserve the item. */
static inline void wr_journal_resolve(struct wr_journal *journal, uint32_t item, uint32_t row)
{
	*wr_vec_at(&journal->rows, item) = row;
}

static inline bool wr_journal_is_whole(const struct wr_journal *journal)
{
	return journal->count <= journal->most;
}

/** Once all is resolved: put the rows in place of the items. */
void wr_journal_settle(struct wr_journal *journal);
void wr_journal_free(struct wr_journal *journal);
