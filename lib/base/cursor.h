/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reading binary input at any alignment and in either byte order.
 *
 * A cursor never reads past its end. An overrun gives zeroes and sets `failed`, which stays set:
 * read a whole structure, then check once.
 */
#pragma once

#include "base/util.h"

#define WR_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline uint16_t wr_load16(const void *at, bool swap)
{
	uint16_t value;

	memcpy(&value, at, sizeof(value));
	return swap ? __builtin_bswap16(value) : value;
}

static inline uint32_t wr_load32(const void *at, bool swap)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return swap ? __builtin_bswap32(value) : value;
}

static inline uint64_t wr_load64(const void *at, bool swap)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return swap ? __builtin_bswap64(value) : value;
}

struct wr_cursor {
	const uint8_t *at;
	size_t left;
	bool swap;
	bool failed;
};

static inline struct wr_cursor wr_cursor_over(const void *bytes, size_t size, bool swap)
{
	return (struct wr_cursor){ bytes, size, swap, false };
}

/** The next `size` bytes, or NULL. */
static inline const uint8_t *wr_take(struct wr_cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor->at;

	if (wr_unlikely(size > cursor->left)) {
		cursor->left = 0;
		cursor->failed = true;
		return NULL;
	}
	cursor->at += size;
	cursor->left -= size;
	return bytes;
}

/** The next `count` items, or NULL. The count may be anything that a file holds. */
static inline const uint8_t *wr_take_array(struct wr_cursor *cursor, uint64_t count, size_t size)
{
	uint64_t total;

	return wr_take(cursor, __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
}

/** A cursor over the next `size` bytes; a failed one if they are not there. */
static inline struct wr_cursor wr_take_cursor(struct wr_cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = wr_take(cursor, size);

	return (struct wr_cursor){ bytes ? bytes : cursor->at, bytes ? size : 0, cursor->swap,
				   !bytes };
}

static inline uint8_t wr_take8(struct wr_cursor *cursor)
{
	const uint8_t *bytes = wr_take(cursor, 1);

	return bytes ? *bytes : 0;
}

static inline uint16_t wr_take16(struct wr_cursor *cursor)
{
	const uint8_t *bytes = wr_take(cursor, 2);

	return bytes ? wr_load16(bytes, cursor->swap) : 0;
}

static inline uint32_t wr_take32(struct wr_cursor *cursor)
{
	const uint8_t *bytes = wr_take(cursor, 4);

	return bytes ? wr_load32(bytes, cursor->swap) : 0;
}

static inline uint64_t wr_take64(struct wr_cursor *cursor)
{
	const uint8_t *bytes = wr_take(cursor, 8);

	return bytes ? wr_load64(bytes, cursor->swap) : 0;
}

/** A string with its NUL; "" and failure if there is no NUL. */
static inline const char *wr_take_text(struct wr_cursor *cursor)
{
	const size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;
	const uint8_t *bytes = wr_take(cursor, length + 1);

	return bytes ? (const char *)bytes : "";
}
