/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames that have been found so far. */
#pragma once

#include "model/sample.h"

enum {
	WR_MOST_FRAMES = 1024
};

/** The kernel part or the user part of a chain, while it is being built. */
struct wr_part_draft {
	uint32_t count;
	/** An enum wr_chain_end, or WR_END_UNJUDGED. */
	uint32_t end;
	/** Innermost first. */
	uint32_t sites[WR_MOST_FRAMES];
	/** From the unwinder: where in the process each site lay. */
	uint64_t addresses[WR_MOST_FRAMES];
};

/**
 * The end of a part that the kernel found by frame pointers. It does not say why it stopped; the
 * frames' names tell that later.
 */
#define WR_END_UNJUDGED WR_CHAIN_END_COUNT
