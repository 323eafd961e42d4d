/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The page's data is one JSON object, which data.js unpacks. This is what its writers share.
 *
 * To keep a page small, each text, each frame and each link of a chain is listed once, at the end,
 * and is a number everywhere else. A chain is the number of its innermost link, which has a frame
 * and leads to its caller.
 */
#pragma once

#include "analysis/view/view.h"
#include "formats/json.h"

struct page_data {
	struct json *json;
	struct wr_name_table *names;
	/** From the name table's numbers, and from pairs of a link and a frame, to the page's. */
	struct wr_pool texts, frames, links;
	WR_VEC(uint32_t) chains_by_named_chain;
	/** The bytes of those texts; and how many chains have been left out for lack of room. */
	size_t text_bytes, chains_left_out;
};

/** The page's numbers for a text and a named chain of the name table; 0 stays 0. */
uint32_t page_data_text(struct page_data *data, uint32_t text);
uint32_t page_data_chain(struct page_data *data, uint32_t named_chain);
/** The chain that stands for all for which there is no room. */
uint32_t page_data_other_chains(struct page_data *data);
void page_data_numbers(struct page_data *data, const uint32_t *numbers, size_t count);
/**
 * An object with the first rows of a table, internal columns included. Each row is an array. If the
 * table has a `measure`, it also has the `total`, and how many rows are `left_out`.
 */
void page_data_table(struct page_data *data, const struct wr_table *table, const void *state,
		     size_t most);
/** The same with only the array of rows, whose columns another table has given. */
void page_data_rows(struct page_data *data, const struct wr_table *table, const void *state,
		    size_t most);
/** Write the lists that the numbers refer to, and free them. */
void page_data_end(struct page_data *data);
