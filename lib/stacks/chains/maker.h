/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From samples to chains.
 *
 * A sample has a list of addresses, or a stack dump to unwind, or both. Each address becomes a
 * site, and the sites are stored as a chain. This runs for every sample, so it names nothing.
 */
#pragma once

#include "stacks/chains/store.h"
#include "stacks/spaces/layout.h"

/** Set `layout` and `store`, and leave the rest zero. */
struct wr_chain_maker {
	struct wr_layout *layout;
	struct wr_chain_store *store;
	/** From the hash of a sample's addresses and its address space to the chain, plus one. */
	struct wr_map word_cache;
	struct wr_unwind_rules rules;
	struct wr_shortcuts shortcuts;
	/** The recorded machine's; NULL until it is known, or if we cannot unwind it. */
	const struct wr_arch *arch;
	/** Some stack dumps were of an architecture that we cannot unwind. */
	bool has_foreign_dumps;
	/** The largest stack dump that the recorder asked for. */
	size_t dump_size;
	/** Some chains were unwound before they were stored. */
	bool has_packed_chains;
	/** The addresses of the last sample that was flattened. */
	WR_VEC(uint64_t) flat;
};

void wr_chain_maker_deinit(struct wr_chain_maker *maker);

/** Call it when the kernel's mappings have changed: the same addresses may be another chain. */
void wr_chain_maker_forget(struct wr_chain_maker *maker);

/** See wr_stacks_flatten(). */
uint32_t wr_flatten_sample(struct wr_chain_maker *maker, int32_t pid,
			   const struct wr_sample *sample, bool sheds, struct wr_sample *ret);
/** See wr_stacks_chain(), wr_stacks_chain_of_words() and wr_stacks_chain_of_names(). */
uint32_t wr_chain_of_sample(struct wr_chain_maker *maker, int32_t pid,
			    const struct wr_sample *sample, uint64_t *cookie);
uint32_t wr_chain_of_words(struct wr_chain_maker *maker, int32_t pid, struct wr_words words);
uint32_t wr_chain_of_names(struct wr_chain_maker *maker, const char *const *names, size_t count);
/** Whether the code at a site is known to have its return address on the stack, and no frame
 * pointer. */
bool wr_chain_maker_lacks_frame(struct wr_chain_maker *maker, uint32_t site);
