/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A recording's streams, scanned, merged and decoded into batches of records in time order.
 *
 * This part of the work touches every page of the file and needs nothing from the later layers, so
 * it can run ahead on another core.
 */
#pragma once

#include "sources/perf/records/reader.h"
#include "sources/perf/records/scanner.h"

/** All zeroes is an empty one. */
struct wr_batch {
	WR_VEC(struct wr_record) records;
	/** What those borrow: the file's bytes, and numbers that were put in our byte order. */
	struct wr_taken taken;
	WR_VEC(uint64_t) swapped;
	/** Nothing comes after it: because of `error`, if that is set. */
	bool is_last;
	struct wr_error *error;
	/** Of the whole recording, up to its end. */
	struct wr_totals totals;
};

void wr_batch_free(struct wr_batch *batch);

struct wr_merger {
	/** Side by side in time: one, or one for each file of a folder. */
	WR_VEC(struct wr_scanner) scanners;
	struct wr_scan scan;
	struct wr_sorter sorter;
	struct wr_hole_finder holes;
	/** Records up to here are in order; the next hole starts at `hole_time`. */
	uint64_t safe_time, hole_time;
	/** The time of the last record that was given out. */
	uint64_t latest;
	struct wr_totals totals;
};

/** Once the scanners have their streams: read as far as the recording describes itself. */
struct wr_error *wr_merger_begin(struct wr_merger *merger, struct wr_meta *meta);
/** Fill a batch, which is all zeroes or has been used up. It may come out without records. */
void wr_merger_fill(struct wr_merger *merger, struct wr_batch *batch);
/** Whether no stream is a pipe. */
bool wr_merger_is_seekable(const struct wr_merger *merger);
void wr_merger_free(struct wr_merger *merger);
