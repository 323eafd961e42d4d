/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv.h"

#include "formats/safe.h"

enum {
	SHORT_CELL = sizeof(struct wr_word)
};

struct csv_chain {
	char *cell;
	size_t size;
};

enum byte_kind {
	/** The end of a text, or a byte that may need an escape. */
	SPECIAL,
	BARE,
	/** The comma, which needs only quotes around its cell. */
	QUOTED,
};

/** Listings have so many bytes that a table is worth having. */
__extension__ static const uint8_t byte_kinds[256] = {
	[' ' ... '!'] = BARE,
	['#' ... '+'] = BARE,
	[','] = QUOTED,
	['-' ... '~'] = BARE,
};

static void write_header(struct csv *csv, const struct wr_table *table)
{
	csv->width = wr_table_width(table);
	for (size_t i = 0; i < csv->width; i++) {
		wr_vec_push(&csv->types, wr_table_type(table, i));
		fprintf(csv->file, "%s%c", wr_table_column(table, i),
			i + 1 < csv->width ? ',' : '\n');
	}
}

/** A spreadsheet would run a cell that starts with one of these. */
static bool looks_like_formula(const char *value)
{
	return *value == '=' || *value == '+' || *value == '-' || *value == '@' || *value == '\t' ||
	       *value == '\r';
}

/** RFC 4180 has room for line breaks, but for no other control; a terminal gets none. */
static char *quoted_cell(const struct csv *csv, const char *value)
{
	WR_AUTO_FREE char *safe = safe_copy(value, csv->to_terminal ? "" : "\t\r\n");
	const bool quoted = strpbrk(safe, "\",\t\r\n");
	char *cell = wr_alloc(strlen(safe) + 2, 2), *end = cell;

	if (quoted)
		*end++ = '"';
	if (looks_like_formula(value))
		*end++ = '\'';
	for (const char *at = safe; *at; *end++ = *at++)
		if (*at == '"')
			*end++ = '"';
	if (quoted)
		*end = '"';
	return cell;
}

/*
 * A row is written through a bare pointer, `at`. Whenever a cell starts, the line has room for a
 * short cell in every column, so only a longer one has to ask for more.
 */

static char *make_room(struct csv *csv, const char *at, size_t size)
{
	if (at)
		line_extend(&csv->line, at);
	return line_room(&csv->line, size + csv->width * (SHORT_CELL + sizeof("\"\",")));
}

static char *write_long(struct csv *csv, const char *at, const char *cell, size_t size)
{
	return mempcpy(make_room(csv, at, size), cell, size);
}

/** Nearly every text needs no more than quotes. Its first `size` bytes need nothing. */
static char *write_any_text(struct csv *csv, char *at, const char *value, size_t size)
{
	unsigned int kinds = 0;

	for (unsigned int kind; (kind = byte_kinds[(uint8_t)value[size]]); size++)
		kinds |= kind;
	if (wr_unlikely(value[size] || looks_like_formula(value))) {
		WR_AUTO_FREE char *cell = quoted_cell(csv, value);

		return write_long(csv, at, cell, strlen(cell));
	}
	if (wr_unlikely(size > SHORT_CELL))
		at = make_room(csv, at, size);
	if (kinds & QUOTED)
		return stpcpy(mempcpy(stpcpy(at, "\""), value, size), "\"");
	return mempcpy(at, value, size);
}

/** Most texts are short words, which are copied while they are checked. */
static WR_ALWAYS_INLINE char *write_text(struct csv *csv, char *at, const char *value)
{
	size_t size = 0;

#pragma GCC unroll 48
	for (; size < SHORT_CELL; size++) {
		const char byte = value[size];

		if (byte_kinds[(uint8_t)byte] != BARE)
			break;
		at[size] = byte;
	}
	// All the signs that start a formula come before the letters.
	if (!value[size] && (*value >= 'A' || !size))
		return at + size;
	return write_any_text(csv, at, value, size);
}

static char *write_chain(struct csv *csv, const char *at, const struct wr_row *row, size_t column)
{
	struct csv_chain *chain = wr_vec_at(&csv->chains, wr_row_unsigned(row, column));

	if (!chain->cell) {
		line_buffer joined = { 0 };
		const char *function;

		for (size_t i = 0; (function = wr_row_function(row, column, i)); i++)
			line_add_frame(&joined, function, i);
		wr_vec_push(&joined, '\0');
		chain->cell = quoted_cell(csv, joined.data);
		chain->size = strlen(chain->cell);
		wr_vec_free(&joined);
	}
	return write_long(csv, at, chain->cell, chain->size);
}

static char *write_signed(char *at, int64_t value)
{
	return value < 0 ? wr_write_digits(stpcpy(at, "-"), -(uint64_t)value)
			 : wr_write_digits(at, (uint64_t)value);
}

static char *write_any_cell(struct csv *csv, char *at, const struct wr_row *row, size_t column)
{
	switch (wr_row_type(row, column)) {
	case WR_TYPE_UNSIGNED:
		return wr_write_digits(at, wr_row_unsigned(row, column));
	case WR_TYPE_SIGNED:
		return write_signed(at, wr_row_signed(row, column));
	case WR_TYPE_REAL:
		return stpcpy(at, wr_word_of("%.4f", wr_row_real(row, column)).text);
	case WR_TYPE_FLAG:
		return wr_row_unsigned(row, column) ? stpcpy(at, "true") : stpcpy(at, "false");
	case WR_TYPE_TEXT:
		return write_any_text(csv, at, wr_row_text(row, column), 0);
	case WR_TYPE_CHAIN:
		return write_chain(csv, at, row, column);
	case WR_TYPE_NONE:
	case WR_TYPE_ANY:
		break;
	}
	return at;
}

/** Most cells are texts or numbers, for which one call to the library tells all. */
static char *write_cell(struct csv *csv, char *at, const struct wr_row *row, size_t column)
{
	const enum wr_type type = csv->types.data[column];

	if (type == WR_TYPE_TEXT) {
		const char *text = wr_row_text(row, column);

		return text ? write_text(csv, at, text) : at;
	}

	// An empty cell gives 0 too.
	const uint64_t number = type == WR_TYPE_UNSIGNED ? wr_row_unsigned(row, column) : 0;

	return number ? wr_write_digits(at, number) : write_any_cell(csv, at, row, column);
}

int csv_row(const struct wr_row *row, void *arg)
{
	struct csv *csv = arg;

	if (!csv->width)
		write_header(csv, wr_row_table(row));

	const size_t width = csv->width;
	char *at = make_room(csv, NULL, 0);

	for (size_t column = 0; column < width; column++) {
		at = write_cell(csv, at, row, column);
		*at++ = ',';
	}
	line_extend(&csv->line, at - 1);
	line_write(&csv->line, csv->file);
	return 0;
}

void csv_end(struct csv *csv, const struct wr_table *table)
{
	if (!csv->width)
		write_header(csv, table);
}

void csv_free(struct csv *csv)
{
	wr_vec_each(chain, &csv->chains)
		free(chain->cell);
	wr_vec_free(&csv->chains);
	wr_vec_free(&csv->types);
	wr_vec_free(&csv->line);
}
