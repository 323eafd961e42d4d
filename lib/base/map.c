/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/map.h"

#include "base/alloc.h"

static struct wr_map_slot *find_slot(const struct wr_map *map, uint64_t key)
{
	size_t i = wr_map_home(map, key);

	while (map->slots[i].value && map->slots[i].key != key)
		i = (i + 1) & map->mask;
	return &map->slots[i];
}

static void grow(struct wr_map *map)
{
	const size_t size = map->slots ? (map->mask + 1) * 2 : 8;
	const struct wr_map larger = { wr_alloc(size, sizeof(*map->slots)), map->count, size - 1 };

	for (size_t i = 0; map->slots && i <= map->mask; i++)
		if (map->slots[i].value)
			*find_slot(&larger, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = larger;
}

/** Close the gap by moving back the entries that had probed past it. */
static void remove_slot(struct wr_map *map, size_t gap)
{
	for (size_t i = (gap + 1) & map->mask; map->slots[i].value; i = (i + 1) & map->mask) {
		const size_t home = wr_map_home(map, map->slots[i].key);

		if (((i - home) & map->mask) >= ((i - gap) & map->mask)) {
			map->slots[gap] = map->slots[i];
			gap = i;
		}
	}
	map->slots[gap].value = 0;
	map->count--;
}

void wr_map_set(struct wr_map *map, uint64_t key, uint32_t value)
{
	if (!map->slots || map->count * 2 > map->mask)
		grow(map);

	struct wr_map_slot *slot = find_slot(map, key);

	if (value) {
		map->count += !slot->value;
		*slot = (struct wr_map_slot){ key, value };
	} else if (slot->value) {
		remove_slot(map, (size_t)(slot - map->slots));
	}
}

void wr_map_free(struct wr_map *map)
{
	free(map->slots);
	*map = (struct wr_map){ 0 };
}
