/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the packer's records go: compressed, and then to the file or into the flight recorder. */
#pragma once

#include "record/own/flight/flight.h"
#include "record/own/spool.h"
#include "record/setup.h"
#include "sources/perf/writer/compressor.h"

/** All zeroes is one that is not open. The functions that write give 0 or an errno. */
struct wr_output {
	struct wr_packer *packer;
	struct wr_compressor compressor;
	struct wr_bytes chunk;
	struct wr_spool spool;
	/** It is in use if it has a length. */
	struct wr_flight flight;

	/** When the recording started; 0 until that is known. */
	uint64_t start;
	/** The time of the records up to the last flush, and up to the end of the last round. */
	uint64_t flushed_at, round_ended_at;
	bool is_in_round;
	/** About what the snapshot adds to the file. */
	uint64_t snapshot_size;
};

int wr_output_open(struct wr_output *output, struct wr_packer *packer, const struct wr_setup *setup,
		   const char *path);
void wr_output_free(struct wr_output *output);
/** The size of the file, or of what is held for it. */
uint64_t wr_output_size(const struct wr_output *output);

/** Take in the first snapshot, once it is flattened. */
void wr_output_begin(struct wr_output *output, const struct wr_snapshot *snapshot);
/** Take away the packer's records, which are all those up to a time, if that is due. */
int wr_output_flush(struct wr_output *output, const struct wr_whereabouts *whereabouts,
		    uint64_t time);
/** Take away the last of them. */
int wr_output_flush_last(struct wr_output *output, uint64_t time);
/** Complete the file, and make the snapshot fit what that holds. */
int wr_output_end(struct wr_output *output, struct wr_snapshot *snapshot);
