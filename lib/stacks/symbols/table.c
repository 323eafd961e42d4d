/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/table.h"

/* How many symbols may lie inside another without hiding its remainder. */
enum {
	MOST_NESTED = 16
};

void wr_symbols_add_embedded(struct wr_symbols *symbols, const struct wr_embedded_file *file)
{
	wr_vec_each(symbol, &file->symbols)
		wr_vec_push(&symbols->all,
			    (struct wr_symbol){ symbol->address, symbol->name, symbol->size });
}

/* The kernel's linker script names the edges of its sections. */
static bool is_section_edge(const char *name)
{
	return name[0] == '_' && (wr_ends_with(name, "_text_start") ||
				  wr_ends_with(name, "_text_end") || wr_equal(name, "_text") ||
				  wr_equal(name, "_stext") || wr_equal(name, "_sinittext"));
}

/*
 * How bad a name is among those for one address; the lowest wins. The name that people write has
 * the fewest leading underscores, and is short.
 */
static uint64_t awkwardness(const struct wr_symbol *symbol)
{
	if (!symbol->name)
		return UINT64_MAX;

	const uint64_t underscores = wr_min(strspn(symbol->name, "_"), UINT8_MAX);
	const uint64_t length = wr_min(strcspn(symbol->name, "@"), UINT16_MAX);

	return (uint64_t)symbol->open_ended << 40 | (uint64_t)is_section_edge(symbol->name) << 32 |
	       underscores << 24 | (uint64_t)(symbol->binding == WR_BINDING_LOCAL) << 20 |
	       length << 4 | (uint64_t)(WR_BINDING_VERBATIM - symbol->binding);
}

/* Ties go by the alphabet, so that the order in the file does not matter. */
static bool is_better(const struct wr_symbol *a, const struct wr_symbol *b)
{
	const int order = wr_compare(awkwardness(a), awkwardness(b));

	return order ? order < 0 : a->name && strcmp(a->name, b->name) < 0;
}

static bool is_sorted(const struct wr_symbols *symbols)
{
	for (size_t i = 1; i < symbols->all.count; i++)
		if (symbols->all.data[i - 1].address > symbols->all.data[i].address)
			return false;
	return true;
}

/* A radix sort, because with tens of thousands of symbols qsort() costs more than reading them. */
static void sort_by_address(struct wr_symbols *symbols)
{
	const size_t count = symbols->all.count;
	WR_AUTO_FREE struct wr_symbol *spare = wr_realloc(NULL, count, sizeof(*spare));
	uint64_t differing = 0;

	wr_vec_each(symbol, &symbols->all)
		differing |= symbol->address ^ symbols->all.data[0].address;
	for (unsigned int shift = 0; shift < 64; shift += 8) {
		struct wr_symbol *from = symbols->all.data;
		size_t starts[257] = { 0 };

		if (!(uint8_t)(differing >> shift))
			continue;
		for (size_t i = 0; i < count; i++)
			starts[(uint8_t)(from[i].address >> shift) + 1]++;
		for (size_t digit = 1; digit < 256; digit++)
			starts[digit] += starts[digit - 1];
		for (size_t i = 0; i < count; i++)
			spare[starts[(uint8_t)(from[i].address >> shift)]++] = from[i];
		symbols->all.data = spare;
		symbols->all.capacity = count;
		spare = from;
	}
}

void wr_symbols_finish(struct wr_symbols *symbols)
{
	struct wr_symbol *last = NULL;
	uint64_t covered_up_to = 0;

	if (!is_sorted(symbols))
		sort_by_address(symbols);
	wr_vec_each(symbol, &symbols->all) {
		const uint64_t distance = last ? symbol->address - last->address : 0;

		if (last && !distance) {
			if (is_better(symbol, last))
				*last = *symbol;
			continue;
		}
		if (last && !last->open_ended)
			covered_up_to = wr_max(covered_up_to, last->address + last->size);
		if (symbol->open_ended && symbol->address < covered_up_to)
			continue; // A label inside a function.
		if (last && last->open_ended && distance < last->size)
			last->size = (uint32_t)distance;
		last = last ? last + 1 : symbols->all.data;
		*last = *symbol;
	}
	symbols->all.count = last ? (size_t)(last - symbols->all.data) + 1 : 0;
}

const struct wr_symbol *wr_symbols_find(const struct wr_symbols *symbols, uint64_t address)
{
	const size_t low = wr_vec_first(symbol, &symbols->all, symbol->address > address);

	for (size_t back = 1; back <= wr_min(low, MOST_NESTED); back++) {
		const struct wr_symbol *symbol = &symbols->all.data[low - back];

		if (symbol->name && address - symbol->address < symbol->size)
			return symbol;
	}
	return NULL;
}

void wr_symbols_free(struct wr_symbols *symbols)
{
	wr_vec_free(&symbols->all);
}
