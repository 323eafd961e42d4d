/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reader's limits, each far above real use. docs/inputs.md lists them for users. */
#pragma once

#include "base/util.h"

enum {
	WR_MOST_ATTRS = 16384,
	WR_MOST_ATTR_SIZE = 4096,
	WR_MOST_IDS = 1 << 23,
	WR_MOST_CPUS = 65536,
	WR_MOST_FOLDER_PARTS = 16384,
	/** How many times larger than itself a gzip or zstd file may turn out. */
	WR_MOST_EXPANSION = 5000,
};

/** A header section, such as the tracepoint formats. */
#define WR_MOST_SECTION_SIZE (256 * WR_MIB)
/** What one compressed record may hold. */
#define WR_MOST_DECOMPRESSED (256 * WR_MIB)
/** Records held in memory count as a round at this size, even without a marker. */
#define WR_MOST_ROUND_SIZE (256 * WR_MIB)
