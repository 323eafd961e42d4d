/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Figures in words, as both the views' notes and the command's text give them. */
#pragma once

#include "base/util.h"

/** A short string that is passed by value, so that several can be arguments of one call. */
struct wr_word {
	char text[48];
};

/** What does not fit is cut off. */
struct wr_word wr_word_of(const char *format, ...) WR_PRINTF(1, 2);
/** Three digits and a unit, such as "10.2 ms"; or, if `exact`, every digit. */
struct wr_word wr_duration_text(uint64_t ns, bool exact);
/** Seconds with nine decimals, which is how the time filter takes them. */
struct wr_word wr_timestamp_text(uint64_t ns);
/** Such as "3 waits". */
struct wr_word wr_count_text(uint64_t count, const char *noun);

/** A share of nothing is 0. */
static inline double wr_percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/*
 * These write the same figures at `at`, which has the room of a word, and give the place after
 * them. Listings have millions of figures, and printf would take most of their time.
 */
char *wr_write_digits(char *at, uint64_t value);
char *wr_write_duration(char *at, uint64_t ns, bool exact);
char *wr_write_timestamp(char *at, uint64_t ns);
/** Such as "12 kB" or "1.4 MB". */
struct wr_word wr_file_size_text(uint64_t bytes);
