/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A pool gives each distinct string of bytes a small number: 1, 2, 3... in order of arrival.
 * The empty string is 0. Sums and caches are then plain arrays indexed by that number.
 *
 * Stored copies never move, are aligned to 8 bytes, and end in a NUL. A struct used as a key must
 * have no padding. All zeroes is an empty pool.
 */
#pragma once

#include "base/vec.h"

struct wr_pool {
	WR_VEC(struct wr_pool_item {
		const char *bytes;
		size_t size;
	}) items;
	struct wr_pool_slot {
		uint32_t hash, id;
	} * slots;
	size_t mask;
	WR_VEC(char *) chunks;
	char *free_bytes;
	size_t free_size;
};

uint64_t wr_hash(const void *bytes, size_t size);
/** FNV-1a, for hashes that are stored in files, and so cannot follow wr_hash() if that changes. */
uint64_t wr_lasting_hash(const char *text);

uint32_t wr_intern(struct wr_pool *pool, const void *bytes, size_t size);
/** The number of bytes that are in the pool already, or 0. */
uint32_t wr_pool_find(const struct wr_pool *pool, const void *bytes, size_t size);
void wr_pool_free(struct wr_pool *pool);

static inline uint32_t wr_intern_text(struct wr_pool *pool, const char *text)
{
	return wr_intern(pool, text, strlen(text));
}

/** The largest number handed out. */
static inline uint32_t wr_pool_count(const struct wr_pool *pool)
{
	return (uint32_t)pool->items.count;
}

static inline const void *wr_pool_bytes(const struct wr_pool *pool, uint32_t id)
{
	static const uint64_t empty;

	return id ? (const void *)pool->items.data[id - 1].bytes : &empty;
}

static inline const char *wr_pool_text(const struct wr_pool *pool, uint32_t id)
{
	return wr_pool_bytes(pool, id);
}

static inline size_t wr_pool_size(const struct wr_pool *pool, uint32_t id)
{
	return id ? pool->items.data[id - 1].size : 0;
}

/**
 * wr_intern() for a pool whose items have one size, where a caller often has the same bytes as it
 * had last time. It keeps that number in *last, which starts as 0.
 */
static WR_ALWAYS_INLINE uint32_t wr_intern_again(struct wr_pool *pool, uint32_t *last,
						 const void *bytes, size_t size)
{
	if (!*last || memcmp(pool->items.data[*last - 1].bytes, bytes, size) != 0)
		*last = wr_intern(pool, bytes, size);
	return *last;
}
