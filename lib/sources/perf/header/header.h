/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The start of a perf.data file or pipe, and the sections that a file's header points to. */
#pragma once

#include "sources/perf/header/input.h"
#include "sources/perf/header/meta.h"

struct wr_header {
	bool swap, pipe;
	/** The records of this file are only the first of a folder's. */
	bool in_folder;
	/** Where the records are. */
	uint64_t data_start, data_end;
	/** perf never finished the file, or its end is gone. Reading goes on as far as it can. */
	bool unfinished, cut;
};

bool wr_is_perf_magic(const uint8_t *eight_bytes);

/** Read the header into `meta`, and leave the input at the first record. */
struct wr_error *wr_header_read(struct wr_input *input, struct wr_meta *meta,
				struct wr_header *ret);
