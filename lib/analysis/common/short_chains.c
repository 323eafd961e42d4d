/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/short_chains.h"

enum {
	/** So many of the innermost frames are always shown. */
	ALWAYS_SHOWN = 3,
	/** Of the frames beyond those that tell a chain from others, so many are. */
	MOST_TELLING = 2,
	/** Chains that differ only further out than this count as the same. */
	DEEPEST = 24,
};

struct node {
	uint32_t parent, label;
};

void wr_short_chains_add(struct wr_short_chains *chains, uint32_t named_chain)
{
	const struct wr_named_frame *frames[DEEPEST];
	const size_t count = wr_name_table_callers(chains->names, named_chain, frames, DEEPEST);
	uint32_t parent = 0;

	for (size_t i = 0; i < count; i++) {
		const uint32_t known = wr_pool_count(&chains->nodes);
		const uint32_t node =
			wr_intern(&chains->nodes, &(struct node){ parent, frames[i]->brief },
				  sizeof(struct node));

		wr_vec_at(&chains->callers, node);
		chains->callers.data[parent] += node > known;
		parent = node;
	}
}

/** The `innermost` frames, and those further out at which the chain parts from a neighbour. */
static uint32_t shorten(const struct wr_short_chains *chains, uint32_t named_chain,
			size_t innermost)
{
	const struct wr_named_frame *frames[DEEPEST];
	const size_t count = wr_name_table_callers(chains->names, named_chain, frames, DEEPEST);
	WR_AUTO_FREE char *text = NULL;
	size_t telling = 0, last_shown = 0;
	uint32_t node = 0;

	for (size_t i = 0; i < count && telling < MOST_TELLING; i++) {
		const bool is_fork = node && chains->callers.data[node] > 1;

		if (!i || node)
			node = wr_pool_find(&chains->nodes,
					    &(struct node){ node, frames[i]->brief },
					    sizeof(struct node));
		if (i >= innermost && !(is_fork && node))
			continue;
		wr_append(&text, "%s%s",
			  !i                   ? ""
			  : i > last_shown + 1 ? " <- ... <- "
					       : " <- ",
			  wr_name_table_text(chains->names, frames[i]->brief));
		telling += i >= innermost;
		last_shown = i;
	}
	return text ? wr_name_table_add_text(chains->names, text) : 0;
}

uint32_t wr_short_chain(const struct wr_short_chains *chains, uint32_t named_chain)
{
	return shorten(chains, named_chain, ALWAYS_SHOWN);
}

uint32_t wr_short_chain_group(const struct wr_short_chains *chains, uint32_t named_chain,
			      size_t innermost)
{
	return shorten(chains, named_chain, innermost);
}

void wr_short_chains_free(struct wr_short_chains *chains)
{
	wr_pool_free(&chains->nodes);
	wr_vec_free(&chains->callers);
}
