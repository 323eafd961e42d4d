/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/listing.h"

#include "formats/safe.h"

/** A name that comes again and again, made safe for a terminal once. */
struct safe_words {
	char *words;
	size_t size, width;
};

/** A chain's text, and how many neighbours there were when it was made. */
struct short_chain {
	uint32_t text, neighbour_count;
};

static struct safe_words safe_words_of(const char *name)
{
	char *words = safe_copy(name, "");

	return (struct safe_words){ words, strlen(words), safe_width(name) };
}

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
	wr_vec_each(text, &listing->texts)
		free(text->words);
	wr_vec_free(&listing->whos);
	wr_vec_free(&listing->texts);
	wr_map_free(&listing->who_numbers);
	wr_vec_free(&listing->line);
	wr_short_chains_free(&listing->neighbours);
	wr_vec_free(&listing->short_chains);
}

void listing_add_text(struct listing *listing, const struct wr_cell *cell, bool is_path)
{
	struct safe_words *text = wr_vec_at(&listing->texts, (size_t)cell->number * 2 + is_path);

	if (wr_unlikely(!text->words))
		*text = safe_words_of(is_path ? wr_basename(cell->text) : cell->text);
	line_add(&listing->line, text->words, text->size);
}

void listing_add_who(struct listing *listing, struct wr_who who, size_t width)
{
	// A row is about one thread, which its name and its id are enough to tell.
	const uint64_t key =
		wr_pair(who.comm, who.tid < 0 ? (uint32_t)who.pid | 1U << 31 : (uint32_t)who.tid);
	uint32_t number = wr_map_get(&listing->who_numbers, key);

	if (!number) {
		wr_vec_push(&listing->whos, safe_words_of(wr_who_text(listing->text->names, who)));
		number = (uint32_t)listing->whos.count;
		wr_map_set(&listing->who_numbers, key, number);
	}

	const struct safe_words *listed = &listing->whos.data[number - 1];

	line_add(&listing->line, listed->words, listed->size);
	line_add_spaces(&listing->line, wr_minus(width, listed->width));
}

const char *listing_short_chain(struct listing *listing, uint32_t named_chain, size_t innermost)
{
	struct short_chain *known = wr_vec_at(&listing->short_chains, named_chain);

	listing->neighbours.names = listing->text->names;
	if (!known->neighbour_count) {
		wr_short_chains_add(&listing->neighbours, named_chain);
		listing->neighbour_count++;
	}
	if (known->neighbour_count != listing->neighbour_count)
		*known = (struct short_chain){ wr_short_chain_group(&listing->neighbours,
								    named_chain, innermost),
					       listing->neighbour_count };
	return wr_name_table_text(listing->text->names, known->text);
}
