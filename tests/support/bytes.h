/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A growing row of bytes, written in a chosen byte order. */
#pragma once

#include "base/vec.h"

struct bytes {
	uint8_t *data;
	size_t count, capacity;
	bool big_endian;
};

static inline void put_zeroes(struct bytes *out, size_t size)
{
	if (size)
		(void)wr_vec_at(out, out->count + size - 1);
}

static inline void put_bytes(struct bytes *out, const void *bytes, size_t size)
{
	put_zeroes(out, size);
	if (size)
		memcpy(out->data + out->count - size, bytes, size);
}

/** Overwrite a number that is there already. */
static inline void set_number(struct bytes *out, size_t offset, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		out->data[offset + (out->big_endian ? size - 1 - i : i)] =
			(uint8_t)(value >> 8 * i);
}

static inline void put_number(struct bytes *out, uint64_t value, size_t size)
{
	put_zeroes(out, size);
	set_number(out, out->count - size, value, size);
}

static inline void put16(struct bytes *out, uint16_t value)
{
	put_number(out, value, 2);
}

static inline void put32(struct bytes *out, uint32_t value)
{
	put_number(out, value, 4);
}

static inline void put64(struct bytes *out, uint64_t value)
{
	put_number(out, value, 8);
}

/** How many bytes are missing from a multiple of `unit`. */
static inline size_t padding(size_t size, size_t unit)
{
	return (unit - size % unit) % unit;
}

/** A string and its NUL, with more NULs up to a multiple of `unit`. */
static inline void put_text(struct bytes *out, const char *text, size_t unit)
{
	put_bytes(out, text, strlen(text) + 1);
	put_zeroes(out, padding(strlen(text) + 1, unit));
}

/** Move all of `part` to the end of `out`. */
static inline void put_and_free(struct bytes *out, struct bytes *part)
{
	put_bytes(out, part->data, part->count);
	wr_vec_free(part);
}
