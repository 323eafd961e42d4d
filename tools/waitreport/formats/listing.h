/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A streamed table as text, written row by row as the rows come. Its columns therefore have fixed
 * widths. A view gives a layout, which names the cells that it shows and prints them.
 */
#pragma once

#include "analysis/common/short_chains.h"
#include "analysis/view/rows.h"
#include "formats/line.h"
#include "formats/text.h"

struct listing;

struct listing_layout {
	/** The columns that it reads, up to a NULL. listing_cell() takes a place in this list. */
	const char *const *columns;
	void (*print_titles)(const struct text *text);
	void (*print_row)(struct listing *listing);
	/** What to say if there are no rows. */
	const char *if_empty;
};

/** Set the first three members, and zero the others. */
struct listing {
	const struct listing_layout *layout;
	const struct text *text;
	const struct wr_settings *settings;

	/** The current row, and the places in it of the layout's columns. */
	const struct wr_row *row;
	size_t places[WR_MOST_COLUMNS];
	/** For the layout to build its line in. */
	line_buffer line;
	/** What listing_add_who() has made, by thread. */
	struct wr_map who_numbers;
	WR_VEC(struct safe_words) whos;
	/** What listing_add_text() has made, two places for each text: whole, and as a path. */
	WR_VEC(struct safe_words) texts;
	/** For listing_short_chain(): the chains so far, how many they are, and their texts by
	 * chain. */
	struct wr_short_chains neighbours;
	uint32_t neighbour_count;
	WR_VEC(struct short_chain) short_chains;
};

/** A wr_row_fn whose argument is a `struct listing`. */
int listing_row(const struct wr_row *row, void *listing);
void listing_end(const struct listing *listing);
void listing_free(struct listing *listing);

static inline const struct wr_cell *listing_cell(const struct listing *listing, size_t column)
{
	return &listing->row->cells[listing->places[column]];
}

/** Add a text of the name table to the line; or, if `is_path`, only its last part. */
void listing_add_text(struct listing *listing, const struct wr_cell *cell, bool is_path);
/** Add a thread's name and id to the line, and fill up to `width` columns. */
void listing_add_who(struct listing *listing, struct wr_who who, size_t width);
/**
 * A chain's `innermost` callers, which must always be as many, and those that tell it from the
 * chains of the rows so far.
 */
const char *listing_short_chain(struct listing *listing, uint32_t named_chain, size_t innermost);
