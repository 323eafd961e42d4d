/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A short chain names a call chain in a line of text: the program's own innermost functions, such
 * as "nap <- work <- main". In a large program many chains share those, so a short chain goes on to
 * the frame that tells it from its neighbours, the other chains of the same text:
 *
 *     wait_for_set <- wait_latch <- wait <- ... <- lock_row
 *     wait_for_set <- wait_latch <- wait <- ... <- read_command
 *
 * Set `names` and zero the rest. Add all the neighbours, and then ask for texts.
 */
#pragma once

#include "analysis/common/name_table.h"

struct wr_short_chains {
	struct wr_name_table *names;
	/** The chains as a tree, from their innermost frames out: each node is a parent and a
	 * label. */
	struct wr_pool nodes;
	/** By node: how many different callers it has. */
	WR_VEC(uint32_t) callers;
};

void wr_short_chains_add(struct wr_short_chains *chains, uint32_t named_chain);
/** A text of the name table; 0 for a chain without frames. The chain need not have been added. */
uint32_t wr_short_chain(const struct wr_short_chains *chains, uint32_t named_chain);
/**
 * The same with another number of frames that are always shown. Two chains share it if their
 * `innermost` frames are the same, and no neighbour tells them apart further out.
 */
uint32_t wr_short_chain_group(const struct wr_short_chains *chains, uint32_t named_chain,
			      size_t innermost);
void wr_short_chains_free(struct wr_short_chains *chains);
