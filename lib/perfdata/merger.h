/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A recording's streams, scanned and merged into batches of records in time order.
 *
 * This half of the reading touches every page of the file but decodes almost nothing, so it can run
 * ahead on another core. A batch only points at its records.
 */
#pragma once

#include "perfdata/scanner.h"

struct wr_batch {
	struct wr_taken taken;
	/** In place of records, it tells of a hole. */
	bool has_hole;
	struct wr_hole hole;
	/** Nothing comes after it: because of `error`, if that is set. */
	bool is_last;
	struct wr_error *error;
	/** Of the whole recording so far. */
	uint64_t lost, bytes_read;
};

struct wr_merger {
	/** Side by side in time: one, or one for each file of a folder. */
	WR_VEC(struct wr_scanner) scanners;
	struct wr_scan scan;
	struct wr_sorter sorter;
	struct wr_holes holes;
	/** Records up to here are in order; the next hole starts at `hole_time`. */
	uint64_t safe_time, hole_time;
	uint64_t bytes_read;
};

/** Once the scanners have their sources: read as far as the recording describes itself. */
struct wr_error *wr_merger_begin(struct wr_merger *merger, struct wr_meta *meta);
/** Fill a batch, which is all zeroes or has been used up. It may come out without records. */
void wr_merger_fill(struct wr_merger *merger, struct wr_batch *batch);
/** Whether no source is a pipe. */
bool wr_merger_is_seekable(const struct wr_merger *merger);
void wr_merger_free(struct wr_merger *merger);
