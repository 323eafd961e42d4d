/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A packed file while it is being written.
 *
 *     header, events, sections, early table, mark | records ... | table, late sections
 *
 * perf wants the table of sections after the records. So that a file is of use even if its writer
 * is killed, all that is known at the start goes before them, with a table of its own.
 */
#pragma once

#include "sources/perf/writer/sections.h"

/** All zeroes is one that is not open. The functions that write give 0 or an errno. */
struct wr_packed_file {
	const struct wr_encoder *encoder;
	int fd;
	bool is_open;
	uint64_t data_start, data_end;
	/** Where each feature's section is. */
	struct wr_extent_in_file {
		uint64_t offset, size;
	} sections[WR_FEATURE_BITS];
	/** What is to follow the records. */
	struct wr_bytes tail;
};

/** Create it, readable by its owner alone, and write all that comes before the records. */
int wr_packed_file_create(struct wr_packed_file *file, const char *path,
			  const struct wr_encoder *encoder);
/** After a failure, the records end where they did before. */
int wr_packed_file_append(struct wr_packed_file *file, const struct wr_bytes *records);
/** Make the tail, and give its size. `data_end` may be lowered before this. */
uint64_t wr_packed_file_prepare_end(struct wr_packed_file *file,
				    const struct wr_ending_of_file *ending);
/** Write that tail, and then the header that makes the file whole. It may be tried again. */
int wr_packed_file_end(struct wr_packed_file *file);
int wr_packed_file_close(struct wr_packed_file *file);
