/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Splits a stream of bytes into records, a round at a time.
 *
 * The tool's own records go into the recording's description at once, compressed ones are
 * unpacked, and the kernel's go to the sorter as runs.
 *
 * A round is one pass of perf over the ring buffers. A record of the next round can be older than
 * one of this round, but not older than any of the round before:
 *
 *     round 1: times up to 10 | round 2: 8 to 20 | round 3: 11 and later
 *
 * So after round 2, everything up to 10 is safe to hand out.
 */
#pragma once

#include <zstd.h>

#include "sources/perf/header/header.h"
#include "sources/perf/records/hole_finder.h"
#include "sources/perf/records/sorter.h"

/** One file or pipe of a recording. */
struct wr_stream {
	struct wr_input input;
	struct wr_header header;
};

struct wr_scanner {
	/** Read one after the other: the pieces of a recording. */
	WR_VEC(struct wr_stream) streams;
	size_t current;
	/** This many bytes count as a round, for streams that mark none. */
	uint64_t round_limit;

	/** No record still to come is older than this. UINT64_MAX once all are read. */
	uint64_t safe_time;
	uint64_t latest, latest_before_round;
	/** If the file stopped here, it would still have all records up to this time. */
	uint64_t whole_until;
	uint64_t round_bytes, round_heap_bytes;
	/** Whether timed records have come since the last marker. */
	bool in_round;
	/** The last step did not finish its round. */
	bool paused;

	struct wr_run run;
	uint64_t last_time;

	ZSTD_DStream *zstd;
	/** The compressed record at the input's window, and what has come out of it. */
	ZSTD_inBuffer packed;
	size_t packed_record_size;
	uint64_t unpacked_size;
	struct wr_window unpacked;
};

/** Where a scan puts what it finds. */
struct wr_scan {
	struct wr_meta *meta;
	/** Whether to take in the tool's records and to warn: true in one pass only. */
	bool describe;
	/** Each may be NULL. */
	struct wr_sorter *sorter;
	struct wr_hole_finder *holes;
	/** The file says that nothing was lost, so only records that say otherwise are noted. */
	bool expects_no_holes;
	/** If not 0, a step pauses within its round after this many bytes of records. */
	uint64_t pause_size;
	/** If set, called before `meta` or its diagnostics change, as others may be reading them.
	 */
	void (*before_change)(void *arg);
	void *arg;
};

/** Read one round, and so raise `safe_time`. Damage ends a stream with a warning. */
struct wr_error *wr_scanner_step(struct wr_scanner *scanner, const struct wr_scan *scan);
/** Start again. Every stream must be seekable. */
void wr_scanner_rewind(struct wr_scanner *scanner);
void wr_scanner_free(struct wr_scanner *scanner);

static inline bool wr_scanner_done(const struct wr_scanner *scanner)
{
	return scanner->current >= scanner->streams.count;
}
