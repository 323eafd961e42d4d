/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The header sections of a packed file. */
#pragma once

#include "sources/perf/writer/encoder.h"

/** What is known only once the records have been written. All zeroes will do until then. */
struct wr_ending_of_file {
	struct wr_packing packing;
	struct wr_kept_names names;
	/** The ids of the binaries that the names are from, by path; they are not owned. */
	WR_VEC(struct wr_file_build_id) build_ids;
	uint64_t first_sample, last_sample;
};

/** Whether the file has the section of this feature. That does not depend on the ending. */
bool wr_has_section(const struct wr_meta *meta, unsigned int feature);
/** Whether the section does. */
bool wr_section_needs_ending(unsigned int feature);
/** Add the content of a section that the file has. */
void wr_add_section(const struct wr_encoder *encoder, const struct wr_ending_of_file *ending,
		    unsigned int feature, struct wr_bytes *out);
