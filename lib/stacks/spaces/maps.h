/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The mappings of one address space, as a tree whose nodes are shared between spaces.
 *
 * A copy costs nothing, and a change to either copy duplicates only the nodes on its path. So a
 * fork is cheap however many mappings the parent has. NULL is the empty tree.
 */
#pragma once

#include "base/vec.h"

struct wr_binary;

/** A range of addresses that is mapped from one binary. */
struct wr_region {
	/** `end` is the first address after it. */
	uint64_t start, end;
	/** Where `start` lies in the binary. */
	uint64_t offset;
	struct wr_binary *binary;
	bool executable, shared;
};

struct wr_maps;

/** Owns the nodes of any number of trees. All zeroes is an empty one. */
struct wr_maps_store {
	WR_VEC(struct wr_maps *) blocks;
	struct wr_maps *spare;
	uint64_t random;
	size_t nodes_in_use;
};

void wr_maps_store_free(struct wr_maps_store *store);

/** Add a region, in place of whatever it overlaps. */
void wr_maps_insert(struct wr_maps_store *store, struct wr_maps **maps, struct wr_region region);
/** A second owner's share in a tree. Each owner releases its own. */
struct wr_maps *wr_maps_copy(struct wr_maps *maps);
void wr_maps_release(struct wr_maps_store *store, struct wr_maps *maps);

/** The last region that starts at or below an address, or NULL. Valid until the next change. */
const struct wr_region *wr_maps_floor(const struct wr_maps *maps, uint64_t address);
/** The region that contains an address, or NULL. */
const struct wr_region *wr_maps_find(const struct wr_maps *maps, uint64_t address);

/** The region before another, or NULL. */
static inline const struct wr_region *wr_maps_before(const struct wr_maps *maps,
						     const struct wr_region *region)
{
	return region->start ? wr_maps_floor(maps, region->start - 1) : NULL;
}

static inline uint64_t wr_region_offset(const struct wr_region *region, uint64_t address)
{
	return address - region->start + region->offset;
}
