/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing binary output in either byte order: the counterpart of cursor.h. */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

/** It is a vector, so wr_vec_free() frees it. All zeroes is an empty one in our byte order. */
struct wr_bytes {
	uint8_t *data;
	size_t count, capacity;
	bool swap;
};

/* These give the place after what they have stored. */

static inline uint8_t *wr_store16(uint8_t *at, uint16_t value, bool swap)
{
	value = swap ? __builtin_bswap16(value) : value;
	return mempcpy(at, &value, sizeof(value));
}

static inline uint8_t *wr_store32(uint8_t *at, uint32_t value, bool swap)
{
	value = swap ? __builtin_bswap32(value) : value;
	return mempcpy(at, &value, sizeof(value));
}

static inline uint8_t *wr_store64(uint8_t *at, uint64_t value, bool swap)
{
	value = swap ? __builtin_bswap64(value) : value;
	return mempcpy(at, &value, sizeof(value));
}

/** Add `size` bytes at the end, for the caller to fill. */
static inline uint8_t *wr_extend(struct wr_bytes *bytes, size_t size)
{
	wr_vec_reserve(bytes, bytes->count + size + 1);
	bytes->count += size;
	return bytes->data + bytes->count - size;
}

static inline void wr_add_bytes(struct wr_bytes *bytes, const void *from, size_t size)
{
	if (size)
		memcpy(wr_extend(bytes, size), from, size);
}

static inline void wr_add_zeroes(struct wr_bytes *bytes, size_t size)
{
	memset(wr_extend(bytes, size), 0, size);
}

static inline void wr_add8(struct wr_bytes *bytes, uint8_t value)
{
	*wr_extend(bytes, 1) = value;
}

static inline void wr_add16(struct wr_bytes *bytes, uint16_t value)
{
	wr_store16(wr_extend(bytes, 2), value, bytes->swap);
}

static inline void wr_add32(struct wr_bytes *bytes, uint32_t value)
{
	wr_store32(wr_extend(bytes, 4), value, bytes->swap);
}

static inline void wr_add64(struct wr_bytes *bytes, uint64_t value)
{
	wr_store64(wr_extend(bytes, 8), value, bytes->swap);
}

/** With its NUL. NULL is written as "". */
static inline void wr_add_text(struct wr_bytes *bytes, const char *text)
{
	wr_add_bytes(bytes, text ? text : "", text ? strlen(text) + 1 : 1);
}

/** Add zeroes until what was added from `start` on is a multiple of `unit`. */
static inline void wr_pad(struct wr_bytes *bytes, size_t start, size_t unit)
{
	wr_add_zeroes(bytes, (unit - (bytes->count - start) % unit) % unit);
}
