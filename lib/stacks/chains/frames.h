/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From a chain to the list of its frames, made when it is first asked for.
 *
 * The innermost kernel frames of a sample belong to the tracing code that took it. They say nothing
 * about the program, and are left out.
 */
#pragma once

#include "stacks/chains/store.h"
#include "stacks/symbols/namer.h"

struct wr_frame_list {
	/** NULL until the chain's frames are asked for. */
	const struct wr_frame **frames;
	uint32_t count;
};

/** Set `store` and `namer`, and leave the rest zero. */
struct wr_frame_lists {
	const struct wr_chain_store *store;
	struct wr_namer *namer;
	WR_VEC(struct wr_frame_list) by_chain;
	/** Lists that were forgotten, but that a caller may still hold. */
	WR_VEC(const struct wr_frame **) retired;
};

void wr_frame_lists_deinit(struct wr_frame_lists *lists);

/** Have every list made afresh, because the kernel's symbols have changed. */
void wr_frame_lists_forget(struct wr_frame_lists *lists);

struct wr_frames wr_frames_of_chain(struct wr_frame_lists *lists, uint32_t chain);
