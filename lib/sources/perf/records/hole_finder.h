/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The stretches of time from which records are missing.
 *
 * The kernel reports a loss only when the ring buffer has room again, which is after the fact.
 * To pair nothing across a hole, the later layers must hear of it when it begins. So holes are
 * noted in the order of the file, ahead of the merge, and handed out in time order.
 *
 * A pause is a hole too, and no record tells of it. But perf must wake up to switch its events off,
 * and it then empties the buffers and marks the end of a round. So a pause can lie only where all
 * is silent from the last record before such a marker to the first one after it.
 */
#pragma once

#include "sources/perf/header/input.h"
#include "sources/perf/header/meta.h"

struct wr_found_hole {
	uint64_t start, end;
	/** -1 for any. */
	int32_t cpu;
	bool suspected, paused;
};

struct wr_ring {
	uint64_t first_time, last_time;
	uint64_t bytes, largest_record;
	/** As told when they happened, and as counted by perf at the end. */
	uint64_t lost, lost_in_all;
	int32_t cpu;
};

/** The times of the records that a pause would have stopped. Each is 0 while there is none. */
struct wr_silence {
	/** The latest before the last marker; the earliest and the latest since. */
	uint64_t before_marker, earliest, latest;
	/** The latest of the other records, if they came in a later round than all of those. */
	uint64_t bookkeeping;
	/** The earliest sample; and whether the pause before it has been noted. */
	uint64_t first_sample;
	bool start_noted;
};

struct wr_hole_finder {
	WR_VEC(struct wr_ring) rings;
	/** Of the record noted last; -1 if not known. */
	int32_t current_ring;
	/** Those not yet handed out, the earliest last once sorted. */
	WR_VEC(struct wr_found_hole) list;
	bool sorted;
	/** Events lost: perf's two ways of counting the same losses. */
	uint64_t lost, lost_in_all;
	struct wr_silence silence;
};

/** Note a kernel record. `safe_time` is a time before which the file is known to be complete. */
void wr_hole_finder_note(struct wr_hole_finder *holes, const struct wr_meta *meta,
			 const uint8_t *record, uint64_t time, uint64_t safe_time);
/** perf has marked the end of a round. */
void wr_hole_finder_note_marker(struct wr_hole_finder *holes, const struct wr_meta *meta);
/** The file stops within a round. It is known to have all records up to `whole_until`. */
void wr_hole_finder_note_cut(struct wr_hole_finder *holes, const struct wr_meta *meta,
			     uint64_t whole_until);
/** A dump of --overwrite rings has ended. The dump before it went up to `since`. */
void wr_hole_finder_note_overwritten(struct wr_hole_finder *holes, const struct wr_meta *meta,
				     uint64_t since);
/** The recording has ended. */
void wr_hole_finder_note_end(struct wr_hole_finder *holes, const struct wr_meta *meta);

/** The start of the earliest hole not yet taken, or UINT64_MAX. */
uint64_t wr_hole_finder_next_time(struct wr_hole_finder *holes);
struct wr_found_hole wr_hole_finder_take(struct wr_hole_finder *holes);
void wr_hole_finder_free(struct wr_hole_finder *holes);

/** Whether an input's last records show that nothing was lost, so that nobody need look. */
bool wr_hole_finder_ruled_out(const struct wr_meta *meta, struct wr_input *input,
			      uint64_t data_end);
