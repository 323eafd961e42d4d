/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A flat table from a number to a non-zero number, for look-ups per record. Zeroes are empty. */
#pragma once

#include "base/util.h"

struct wr_map {
	struct wr_map_slot {
		uint64_t key;
		uint32_t value;
	} * slots;
	size_t count, mask;
};

static inline size_t wr_map_home(const struct wr_map *map, uint64_t key)
{
	return (size_t)(((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & map->mask;
}

/** The key's value, or 0. */
static inline uint32_t wr_map_get(const struct wr_map *map, uint64_t key)
{
	if (!map->slots)
		return 0;
	for (size_t i = wr_map_home(map, key);; i = (i + 1) & map->mask)
		if (map->slots[i].key == key || !map->slots[i].value)
			return map->slots[i].value;
}

/** Set the key's value; 0 removes the key. */
void wr_map_set(struct wr_map *map, uint64_t key, uint32_t value);
void wr_map_free(struct wr_map *map);

/** One key from two numbers. */
static inline uint64_t wr_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}
