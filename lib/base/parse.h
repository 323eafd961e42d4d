/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numbers and times as a user writes them. Each parser is false unless the whole text is one. */
#pragma once

#include "base/util.h"

/** Digits alone, up to `most`. */
bool wr_parse_count(const char *text, uint64_t most, uint64_t *ret);
/** A number and a unit, such as "1.5ms", in nanoseconds. Only 0 needs no unit. */
bool wr_parse_duration(const char *text, uint64_t *ret);
/** A number of bytes, with or without K, M or G for powers of 1024; B or iB may follow. */
bool wr_parse_size(const char *text, uint64_t *ret);
/** A number of seconds without a unit, such as "52.5", in nanoseconds. */
bool wr_parse_seconds(const char *text, uint64_t *ret);
/** A number from 0 up, with or without a final %. */
bool wr_parse_percent(const char *text, double *ret);

/** The place of a word among `count` words, or `count` if it is none of them. */
size_t wr_parse_choice(const char *text, const char *const *words, size_t count);
