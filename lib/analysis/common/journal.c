/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/journal.h"

uint32_t wr_roster_lane(struct wr_roster *roster, uint32_t thread)
{
	uint32_t *lane = wr_vec_at(&roster->lanes, thread);

	if (!*lane)
		*lane = roster->count += roster->count < WR_MOST_LANES;
	return *lane - 1;
}

void wr_track_add(struct wr_journal_track *track, const struct wr_entry *entry)
{
	const uint64_t gap = entry->start - track->end;
	const uint64_t numbers[WR_TRACK_COLUMNS] = {
		gap << 1 ^ -(gap >> 63), entry->end - entry->start, entry->item,
		entry->values[0],        entry->values[1],          entry->values[2]
	};

	for (size_t i = 0; i < WR_TRACK_COLUMNS; i++) {
		uint64_t number = numbers[i];

		for (; number >= 0x80; number >>= 7)
			wr_vec_push(&track->columns[i], (uint8_t)(number | 0x80));
		wr_vec_push(&track->columns[i], (uint8_t)number);
	}
	track->end = entry->end;
	track->count++;
}

bool wr_track_next(struct wr_track_reader *reader, struct wr_entry *ret)
{
	uint64_t numbers[WR_TRACK_COLUMNS] = { 0 };

	if (reader->places[0] == reader->track->columns[0].count)
		return false;
	for (size_t i = 0; i < WR_TRACK_COLUMNS; i++) {
		uint8_t byte = 0x80;

		for (unsigned int shift = 0; byte & 0x80; shift += 7) {
			byte = reader->track->columns[i].data[reader->places[i]++];
			numbers[i] |= (uint64_t)(byte & 0x7f) << shift;
		}
	}

	const uint64_t start = reader->end + (numbers[0] >> 1 ^ -(numbers[0] & 1));

	reader->end = start + numbers[1];
	*ret = (struct wr_entry){
		start, reader->end, (uint32_t)numbers[2], { numbers[3], numbers[4], numbers[5] }
	};
	return true;
}

void wr_track_free(struct wr_journal_track *track)
{
	for (size_t i = 0; i < WR_TRACK_COLUMNS; i++)
		wr_vec_free(&track->columns[i]);
}

static void free_tracks(struct wr_journal *journal)
{
	wr_vec_each(track, &journal->tracks)
		wr_track_free(track);
	wr_vec_free(&journal->tracks);
}

void wr_journal_add(struct wr_journal *journal, uint32_t thread, struct wr_entry entry)
{
	journal->count++;
	if (!wr_journal_is_whole(journal)) {
		free_tracks(journal);
		return;
	}
	entry.start -= *journal->roster->origin;
	entry.end -= *journal->roster->origin;
	wr_track_add(wr_vec_at(&journal->tracks, wr_roster_lane(journal->roster, thread)), &entry);
}

void wr_journal_settle(struct wr_journal *journal)
{
	wr_vec_each(track, &journal->tracks) {
		struct wr_track_reader reader = { track };
		struct wr_journal_track settled = { 0 };

		for (struct wr_entry entry; wr_track_next(&reader, &entry);) {
			entry.item = entry.item < journal->rows.count
					     ? journal->rows.data[entry.item]
					     : 0;
			wr_track_add(&settled, &entry);
		}
		wr_track_free(track);
		*track = settled;
	}
	wr_vec_free(&journal->rows);
}

void wr_journal_free(struct wr_journal *journal)
{
	free_tracks(journal);
	wr_vec_free(&journal->rows);
}
