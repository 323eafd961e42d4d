/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/intern.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t wr_hash(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}

uint64_t wr_lasting_hash(const char *text)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		hash = (hash ^ (uint8_t)*text) * UINT64_C(0x100000001b3);
	return hash;
}

static struct wr_pool_slot *find_slot(const struct wr_pool *pool, uint32_t hash, const void *bytes,
				      size_t size)
{
	for (size_t i = hash & pool->mask;; i = (i + 1) & pool->mask) {
		struct wr_pool_slot *slot = &pool->slots[i];

		if (!slot->id)
			return slot;
		if (slot->hash == hash && wr_pool_size(pool, slot->id) == size &&
		    memcmp(wr_pool_bytes(pool, slot->id), bytes, size) == 0)
			return slot;
	}
}

static void grow(struct wr_pool *pool)
{
	const size_t size = pool->slots ? (pool->mask + 1) * 2 : 16;

	if (size > INT32_MAX)
		wr_out_of_memory();

	struct wr_pool_slot *slots = wr_alloc(size, sizeof(*slots));

	for (size_t i = 0; pool->slots && i <= pool->mask; i++) {
		size_t to = pool->slots[i].hash & (size - 1);

		if (!pool->slots[i].id)
			continue;
		while (slots[to].id)
			to = (to + 1) & (size - 1);
		slots[to] = pool->slots[i];
	}
	free(pool->slots);
	pool->slots = slots;
	pool->mask = size - 1;
}

static const char *store(struct wr_pool *pool, const void *bytes, size_t size)
{
	const size_t padded = (size + 8) & ~(size_t)7;

	if (padded > pool->free_size) {
		const size_t chunk_size = wr_max(padded, 1024U << wr_min(pool->chunks.count, 10));
		char **chunk = wr_vec_add(&pool->chunks);

		*chunk = wr_realloc(NULL, chunk_size, 1);
		pool->free_bytes = *chunk;
		pool->free_size = chunk_size;
	}

	char *copy = memcpy(pool->free_bytes, bytes, size);

	copy[size] = '\0';
	pool->free_bytes += padded;
	pool->free_size -= padded;
	return copy;
}

uint32_t wr_intern(struct wr_pool *pool, const void *bytes, size_t size)
{
	if (!size)
		return 0;
	if (wr_unlikely(pool->items.count * 2 >= pool->mask))
		grow(pool);

	const uint32_t hash = (uint32_t)XXH3_64bits(bytes, size);
	struct wr_pool_slot *slot = find_slot(pool, hash, bytes, size);

	if (wr_unlikely(!slot->id)) {
		wr_vec_push(&pool->items, (struct wr_pool_item){ store(pool, bytes, size), size });
		*slot = (struct wr_pool_slot){ hash, wr_pool_count(pool) };
	}
	return slot->id;
}

uint32_t wr_pool_find(const struct wr_pool *pool, const void *bytes, size_t size)
{
	if (!size || !pool->slots)
		return 0;
	return find_slot(pool, (uint32_t)XXH3_64bits(bytes, size), bytes, size)->id;
}

void wr_pool_free(struct wr_pool *pool)
{
	wr_vec_each(chunk, &pool->chunks)
		free(*chunk);
	wr_vec_free(&pool->chunks);
	wr_vec_free(&pool->items);
	free(pool->slots);
	*pool = (struct wr_pool){ 0 };
}
