/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A line of output that is put together in memory and then written at once. A listing has
 * millions of short cells, and a call to stdio for each would take most of its time.
 */
#pragma once

#include <stdio.h>

#include "analysis/view/figures.h"
#include "base/vec.h"

/** All zeroes is an empty line. Free it with wr_vec_free(). */
typedef WR_VEC(char) line_buffer;

/** Where up to `size` more bytes may be written. Tell line_extend() how far they went. */
static inline char *line_room(line_buffer *line, size_t size)
{
	wr_vec_reserve(line, line->count + size + 1);
	return line->data + line->count;
}

static inline void line_extend(line_buffer *line, const char *end)
{
	line->count = (size_t)(end - line->data);
}

static inline void line_add(line_buffer *line, const char *bytes, size_t size)
{
	memcpy(line_room(line, size), bytes, size);
	line->count += size;
}

/** For our own words. Names from a recording go through line_add_safe(). */
static inline void line_add_words(line_buffer *line, const char *words)
{
	line_add(line, words, strlen(words));
}

static inline void line_add_unsigned(line_buffer *line, uint64_t value)
{
	line_extend(line, wr_write_digits(line_room(line, sizeof(struct wr_word)), value));
}

static inline void line_add_signed(line_buffer *line, int64_t value)
{
	if (value < 0)
		line_add_words(line, "-");
	line_add_unsigned(line, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/*
 * The next two copy a whole word's room and then keep only a part of it, because the compiler turns
 * a copy of a fixed size into a few instructions.
 */

/** At most as many as a word holds. */
static inline void line_add_spaces(line_buffer *line, size_t count)
{
	memset(line_room(line, sizeof(struct wr_word)), ' ', sizeof(struct wr_word));
	line->count += wr_min(count, sizeof(struct wr_word));
}

/** A figure that ends at `end`, aligned to the right in at least `width` columns. */
static inline void line_add_figure(line_buffer *line, const struct wr_word *figure, const char *end,
				   size_t width)
{
	const size_t size = (size_t)(end - figure->text);

	line_add_spaces(line, wr_minus(width, size));
	memcpy(line_room(line, sizeof(*figure)), figure, sizeof(*figure));
	line->count += size;
}

/** Any bytes, made fit for a terminal as put_safe() does. */
void line_add_safe(line_buffer *line, const char *text);
/** The `index`th function of a chain whose functions are joined by ";". One in a name becomes ":".
 */
void line_add_frame(line_buffer *line, const char *function, size_t index);

/** End the line, write it and start the next. */
static inline void line_write(line_buffer *line, FILE *file)
{
	line_add_words(line, "\n");
	fwrite_unlocked(line->data, 1, line->count, file);
	line->count = 0;
}
