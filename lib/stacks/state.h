/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files that implement stacks.h share. */
#pragma once

#include "stacks/names.h"
#include "stacks/spaces.h"
#include "stacks/unwind.h"

/** Two parts, each a number in `parts`, or 0 if the chain has no such part. */
struct wr_chain {
	uint32_t kernel, user;
};

/** What is known of a chain once its frames have been asked for. */
struct wr_named_chain {
	const struct wr_frame **frames;
	uint32_t count;
	enum wr_chain_end end;
};

struct wr_stacks {
	const struct wr_machine *machine;
	struct wr_stacks_options options;
	struct wr_diag *diag;

	struct wr_spaces spaces;
	/** Modules and BPF programs. Any other kernel address is in `kernel_binary`. */
	struct wr_maps *kernel_maps;
	struct wr_binary *kernel_binary;
	struct wr_binaries binaries;
	struct wr_kernel kernel;
	struct wr_namer namer;

	struct wr_rules rules;
	/** The recorder's architecture; NULL until it is known, or if it has no table. */
	const struct wr_arch *arch;
	/** Stack dumps came that no table fits. */
	bool has_foreign_dumps;
	/** The largest stack dump that perf asked for. */
	size_t dump_size;

	/** Each is the used start of a struct wr_trace. */
	struct wr_pool parts;
	/** Each is a struct wr_chain; its number is the chain's. */
	struct wr_pool chains;
	/* From the hash of a sample's addresses and its address space to the chain, plus one. */
	struct wr_map word_cache;
	WR_VEC(struct wr_named_chain) named_chains;
};

static inline struct wr_chain wr_stacks_parts(const struct wr_stacks *stacks, uint32_t chain)
{
	struct wr_chain parts;

	memcpy(&parts, wr_pool_bytes(&stacks->chains, chain), sizeof(parts));
	return parts;
}

/** A part of a chain. Part 0 has no sites, and is whole. */
struct wr_part {
	uint32_t count, end;
	const uint32_t *sites;
};

static inline struct wr_part wr_stacks_part(const struct wr_stacks *stacks, uint32_t part)
{
	const uint32_t *words = wr_pool_bytes(&stacks->parts, part);

	return part ? (struct wr_part){ words[0], words[1], words + 2 } : (struct wr_part){ 0 };
}
