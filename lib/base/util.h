/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define WR_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define WR_PRINTF(format_index, first_index)                                                       \
	__attribute__((format(printf, format_index, first_index)))
#define WR_ALWAYS_INLINE inline __attribute__((always_inline))
#define wr_likely(condition) __builtin_expect(!!(condition), 1)
#define wr_unlikely(condition) __builtin_expect(!!(condition), 0)

#define WR_US UINT64_C(1000)
#define WR_MS UINT64_C(1000000)
#define WR_SECOND UINT64_C(1000000000)
#define WR_MIB ((size_t)1 << 20)

static inline uint64_t wr_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t wr_max(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/** a - b, or 0 if b is larger. */
static inline uint64_t wr_minus(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/** -1, 0 or 1, for qsort. */
static inline int wr_compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static inline bool wr_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool wr_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool wr_ends_with(const char *text, const char *suffix)
{
	const size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && wr_equal(text + length - tail, suffix);
}

/** The part of a path after its last slash. */
static inline const char *wr_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/** "" for one, "s" for any other count. */
static inline const char *wr_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
