/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/spaces/maps.h"

enum {
	NODES_PER_BLOCK = 256
};

/* A treap: ordered by address, and balanced by being a heap of random priorities. */
struct wr_maps {
	struct wr_region region;
	struct wr_maps *low, *high;
	uint32_t priority, owners;
};

void wr_maps_store_free(struct wr_maps_store *store)
{
	wr_vec_each(block, &store->blocks)
		free(*block);
	wr_vec_free(&store->blocks);
}

static struct wr_maps *take_node(struct wr_maps_store *store)
{
	if (!store->spare) {
		struct wr_maps **block = wr_vec_add(&store->blocks);

		*block = wr_alloc(NODES_PER_BLOCK, sizeof(**block));
		for (size_t i = 1; i < NODES_PER_BLOCK; i++)
			(*block)[i - 1].low = &(*block)[i];
		store->spare = *block;
	}

	struct wr_maps *node = store->spare;

	store->spare = node->low;
	store->nodes_in_use++;
	return node;
}

static struct wr_maps *new_leaf(struct wr_maps_store *store, struct wr_region region)
{
	struct wr_maps *node = take_node(store);

	store->random = store->random * UINT64_C(6364136223846793005) + 1;
	*node = (struct wr_maps){ region, NULL, NULL, (uint32_t)(store->random >> 32), 1 };
	return node;
}

struct wr_maps *wr_maps_copy(struct wr_maps *maps)
{
	if (maps)
		maps->owners++;
	return maps;
}

void wr_maps_release(struct wr_maps_store *store, struct wr_maps *maps)
{
	if (!maps || --maps->owners)
		return;
	wr_maps_release(store, maps->low);
	wr_maps_release(store, maps->high);
	maps->low = store->spare;
	store->spare = maps;
	store->nodes_in_use--;
}

/* Give up one share in a node, and get a node with the same content that nobody else sees. */
static struct wr_maps *unshare(struct wr_maps_store *store, struct wr_maps *node)
{
	if (node->owners == 1)
		return node;

	struct wr_maps *own = take_node(store);

	*own = (struct wr_maps){ node->region, wr_maps_copy(node->low), wr_maps_copy(node->high),
				 node->priority, 1 };
	node->owners--;
	return own;
}

/* Divide a tree into the regions that start below an address, and the others. */
static void split(struct wr_maps_store *store, struct wr_maps *tree, uint64_t address,
		  struct wr_maps **low, struct wr_maps **high)
{
	while (tree) {
		struct wr_maps *node = unshare(store, tree);

		if (node->region.start < address) {
			*low = node;
			low = &node->high;
			tree = node->high;
		} else {
			*high = node;
			high = &node->low;
			tree = node->low;
		}
	}
	*low = *high = NULL;
}

/* Join two trees, where every region of `low` lies below those of `high`. */
static struct wr_maps *merge(struct wr_maps_store *store, struct wr_maps *low, struct wr_maps *high)
{
	if (!low || !high)
		return low ? low : high;
	if (low->priority > high->priority) {
		low = unshare(store, low);
		low->high = merge(store, low->high, high);
		return low;
	}
	high = unshare(store, high);
	high->low = merge(store, low, high->low);
	return high;
}

void wr_maps_insert(struct wr_maps_store *store, struct wr_maps **maps, struct wr_region region)
{
	if (region.end <= region.start)
		return;

	const struct wr_region *first = wr_maps_find(*maps, region.start);
	const struct wr_region *last = wr_maps_find(*maps, region.end - 1);
	struct wr_region head = first ? *first : region, tail = last ? *last : region;
	struct wr_maps *low, *covered, *high;

	split(store, *maps, head.start, &low, &high);
	split(store, high, region.end, &covered, &high);
	wr_maps_release(store, covered);
	// Put back the ends of older regions that stick out on either side.
	if (head.start < region.start) {
		head.end = region.start;
		low = merge(store, low, new_leaf(store, head));
	}
	if (tail.end > region.end) {
		tail.offset = wr_region_offset(&tail, region.end);
		tail.start = region.end;
		high = merge(store, new_leaf(store, tail), high);
	}
	*maps = merge(store, merge(store, low, new_leaf(store, region)), high);
}

const struct wr_region *wr_maps_floor(const struct wr_maps *maps, uint64_t address)
{
	const struct wr_region *best = NULL;

	while (maps) {
		if (address < maps->region.start) {
			maps = maps->low;
			continue;
		}
		best = &maps->region;
		maps = address < best->end ? NULL : maps->high;
	}
	return best;
}

const struct wr_region *wr_maps_find(const struct wr_maps *maps, uint64_t address)
{
	const struct wr_region *region = wr_maps_floor(maps, address);

	return region && address < region->end ? region : NULL;
}
