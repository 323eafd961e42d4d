/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/listing.h"

#include "formats/safe.h"

struct listed_who {
	/** Already safe for a terminal. */
	char *words;
	size_t size, width;
};

int listing_row(const struct wr_row *row, void *arg)
{
	struct listing *listing = arg;
	const struct listing_layout *layout = listing->layout;

	if (!listing->row) {
		for (size_t i = 0; layout->columns[i]; i++)
			listing->places[i] = wr_column_index(row->table, layout->columns[i]);
		layout->print_titles(listing->text);
	}
	listing->row = row;
	layout->print_row(listing);
	return 0;
}

void listing_end(const struct listing *listing)
{
	if (!listing->row)
		text_line(listing->text, "%s", listing->layout->if_empty);
}

void listing_free(struct listing *listing)
{
	wr_vec_each(who, &listing->whos)
		free(who->words);
	wr_vec_free(&listing->whos);
	wr_map_free(&listing->who_numbers);
	wr_vec_free(&listing->line);
}

void listing_add_who(struct listing *listing, struct wr_who who, size_t width)
{
	// A row is about one thread, which its name and its id are enough to tell.
	const uint64_t key =
		wr_pair(who.comm, who.tid < 0 ? (uint32_t)who.pid | 1U << 31 : (uint32_t)who.tid);
	uint32_t number = wr_map_get(&listing->who_numbers, key);

	if (!number) {
		const char *name = who_text(listing->text->names, who);
		struct listed_who *made = wr_vec_add(&listing->whos);

		made->words = safe_copy(name, "");
		made->size = strlen(made->words);
		made->width = safe_width(name);
		number = (uint32_t)listing->whos.count;
		wr_map_set(&listing->who_numbers, key, number);
	}

	const struct listed_who *listed = &listing->whos.data[number - 1];

	line_add(&listing->line, listed->words, listed->size);
	line_add_spaces(&listing->line, wr_minus(width, listed->width));
}
