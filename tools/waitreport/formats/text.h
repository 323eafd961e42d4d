/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text for people. Whatever goes through here is made safe for a terminal. */
#pragma once

#include <stdio.h>

#include "analysis/common/scope.h"
#include "analysis/common/stats.h"
#include "analysis/view/figures.h"

struct text {
	FILE *file;
	struct wr_name_table *names;
	bool colour;
	/** Times are given in nanoseconds (--ns). */
	bool exact_times;
};

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_HOT,
	STYLE_WARM,
};

/** Whether the environment allows colours on a terminal. */
bool terminals_have_colour(void);
/** The escape sequences around a styled text. STYLE_PLAIN has none, and gives NULL. */
const char *style_start(enum style style);
#define STYLE_END "\033[m"

/** The width of a column of times. */
static inline int time_width(const struct text *text)
{
	return text->exact_times ? 17 : 10;
}

/** Three digits and a unit, such as "10.2 ms"; with --ns, every digit. */
static inline struct wr_word duration_text(const struct text *text, uint64_t ns)
{
	return wr_duration_text(ns, text->exact_times);
}

/** The same after "<= ", ">= " or "~ " if it is a bound. */
struct wr_word bounded_text(const struct text *text, uint64_t ns, wr_bounds bounds);
/** The same, written as wr_write_duration() does. */
char *write_bounded(char *at, const struct text *text, uint64_t ns, wr_bounds bounds);

/** A newline in the result is escaped like any control character: end lines with text_newline(). */
void text_printf(const struct text *text, const char *format, ...) WR_PRINTF(2, 3);
void text_styled(const struct text *text, enum style style, const char *format, ...)
	WR_PRINTF(3, 4);
/** text_printf() and text_newline(). */
void text_line(const struct text *text, const char *format, ...) WR_PRINTF(2, 3);
void text_newline(const struct text *text);
/** Fill at least `width` columns: to the right if it is negative, as in printf. */
void text_padded(const struct text *text, const char *cell, int width);
/** A state's name in its colour, padded to the right. */
void text_state(const struct text *text, enum wr_state state, int width);
/** Anything in a state's colour. */
void text_in_state_colour(const struct text *text, enum wr_state state, const char *words);
/** A named chain in brief, from the program's own innermost function out: "nap <- work <- main". */
void text_callers(const struct text *text, uint32_t named_chain, size_t most);
