/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The spool puts compressed records into the file for as long as there is room: within --max-size,
 * within the limit on the size of a file, and short of filling the disk. It keeps room for the
 * file's tail, whose size is known only at the end. If that was too little, it gives up records.
 */
#pragma once

#include "record/pack/packer.h"
#include "sources/perf/writer/file.h"

enum wr_obstacle {
	WR_NO_OBSTACLE,
	WR_MAX_SIZE,
	WR_FILE_SIZE_LIMIT,
	WR_FULL_DISK,
};

/** All zeroes is one that is not open. The functions that write give 0 or an errno. */
struct wr_spool {
	struct wr_packed_file file;
	/** The file's largest size, and what sets it. */
	uint64_t limit;
	enum wr_obstacle limited_by;
	/** So much of the disk is left free. It is looked at again once the file has this size. */
	uint64_t disk_margin, next_look;
	/** Why it takes no more records. */
	enum wr_obstacle met;
	/** The file has all records up to this time. */
	uint64_t time;
	/** The latest places at which the records could be cut. */
	WR_VEC(struct wr_spool_mark {
		uint64_t offset;
		uint64_t time;
	}) marks;
};

/** A `max_size` of 0 is none. */
int wr_spool_open(struct wr_spool *spool, const char *path, const struct wr_encoder *encoder,
		  uint64_t max_size);
/** How many more bytes the file may have. */
uint64_t wr_spool_room(struct wr_spool *spool);
/** Add the records up to a time, if that leaves `reserve` bytes of room. Else it sets `met`. */
int wr_spool_put(struct wr_spool *spool, const struct wr_bytes *records, uint64_t time,
		 uint64_t reserve);
/** Write the tail and close the file. If records are missing, the snapshot's stop is moved back. */
int wr_spool_end(struct wr_spool *spool, struct wr_packer *packer, struct wr_snapshot *snapshot);
void wr_spool_free(struct wr_spool *spool);
