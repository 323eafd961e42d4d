/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Everything that code can be mapped from, and the sites in it.
 *
 * A binary is only a description until something asks for its file, its symbols or its DWARF.
 * A site is a position in a binary, with a number that stands for it in chains. What is learnt
 * about a site is learnt once, however many processes map the binary.
 */
#pragma once

#include "base/map.h"
#include "stacks/rule.h"
#include "stacks/source.h"

enum wr_binary_kind {
	/** No mapping, or one that cannot hold code. */
	WR_BINARY_NONE,
	WR_BINARY_FILE,
	WR_BINARY_VDSO,
	/** A process's anonymous code. Its path is that of the map file; offsets are addresses. */
	WR_BINARY_JIT,
	/** In this kind and those after it, offsets are addresses too. */
	WR_BINARY_KERNEL,
	WR_BINARY_MODULE,
	/** One function of the kernel that is known by name, such as a BPF program. That is its
	 * path. */
	WR_BINARY_KERNEL_FUNCTION,
};

struct wr_binary {
	uint32_t number;
	enum wr_binary_kind kind;
	struct wr_wanted wanted;
	/** The lowest offset at which it was mapped as code; UINT64_MAX if it never was. */
	uint64_t code_offset;
	/** From an offset to its site. */
	struct wr_map sites;

	struct wr_found file;
	struct wr_image *debug;
	const struct wr_embedded_file *embedded;
	struct wr_symbols symbols[2];
	struct wr_source_index source;
	bool tried_file, tried_debug, tried_source, tried_symbols[2];
	/** Its symbols are only those that it exports. */
	bool stripped;

	/** Kept by the namer: it is on the list of missing binaries; a frame in it got no name. */
	bool listed, has_nameless;
};

struct wr_site {
	struct wr_binary *binary;
	uint64_t offset;
	/** NULL until the unwinder has come by. */
	const struct wr_rule *rule;
};

struct wr_binaries {
	struct wr_finder finder;
	struct wr_pool paths, keys;
	WR_VEC(struct wr_binary *) all;
	/** Site 0 stands for every address outside the mappings. */
	WR_VEC(struct wr_site) sites;
};

void wr_binaries_init(struct wr_binaries *binaries, const struct wr_machine *machine,
		      const struct wr_stacks_options *options);
void wr_binaries_deinit(struct wr_binaries *binaries);

/** The binary of a mapping, by its path, build id, device and inode. It never moves. */
struct wr_binary *wr_binaries_get(struct wr_binaries *binaries, enum wr_binary_kind kind,
				  const struct wr_mapping *mapping);

uint32_t wr_binaries_add_site(struct wr_binaries *binaries, struct wr_binary *binary,
			      uint64_t offset);

static inline uint32_t wr_binaries_site(struct wr_binaries *binaries, struct wr_binary *binary,
					uint64_t offset)
{
	const uint32_t site = wr_map_get(&binary->sites, offset);

	return wr_likely(site) ? site : wr_binaries_add_site(binaries, binary, offset);
}

static inline bool wr_binary_in_kernel(const struct wr_binary *binary)
{
	return binary->kind >= WR_BINARY_KERNEL;
}

/** The binary's own file, or its separate debug file. NULL if there is none to believe. */
struct wr_image *wr_binary_image(struct wr_binaries *binaries, struct wr_binary *binary);
struct wr_image *wr_binary_debug_file(struct wr_binaries *binaries, struct wr_binary *binary);

/** An offset as the address that the binary's symbols and DWARF use. False if nothing tells. */
bool wr_binary_address(struct wr_binaries *binaries, struct wr_binary *binary, uint64_t offset,
		       uint64_t *ret);
const struct wr_symbols *wr_binary_symbols(struct wr_binaries *binaries, struct wr_binary *binary,
					   enum wr_symbol_kind kind);
const struct wr_source_index *wr_binary_source(struct wr_binaries *binaries,
					       struct wr_binary *binary);
