/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Folding deep recursion out of named chains, so that a call graph of them stays readable.
 *
 * A chain is deep if dozens of its frames are those of functions that it has again and again.
 * Those functions are recursive. Folding keeps the first frame of each, and the last of each run of
 * them, and puts one remark in the place of the rest of the run. Chains that differ only in how
 * deep they went thus become the same, whether or not the recursion has a regular pattern.
 */
#pragma once

#include "analysis/common/name_table.h"

/** Set `names`, and zero the rest. */
struct wr_recursion {
	struct wr_name_table *names;
	/** The frame that stands for those left out; 0 until a deep chain has been seen. */
	uint32_t remark;
	/** By label: how often it occurs in the chain of that visit, and whether it recurs. */
	WR_VEC(struct wr_recurrence {
		size_t visit;
		size_t count;
		bool is_recursive;
	}) labels;
	size_t visit;
	/** The folded chains, which it owns. */
	WR_VEC(uint32_t *) folded;
};

/** Learn which functions are recursive. Show it every chain before any is folded. */
void wr_recursion_study(struct wr_recursion *recursion, struct wr_named_chain chain);
/**
 * Fold a chain in place. Gives for each of its frames how many it stands for if it is the remark,
 * and else 0; or NULL if no chain is deep. Both last as long as `recursion`.
 */
const uint32_t *wr_recursion_fold(struct wr_recursion *recursion, struct wr_named_chain *chain);
void wr_recursion_free(struct wr_recursion *recursion);
