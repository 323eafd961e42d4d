/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv.h"

#include "formats/safe.h"

static void write_header(struct csv *csv, const struct wr_table *table)
{
	csv->width = wr_table_width(table);
	for (size_t i = 0; i < csv->width; i++)
		fprintf(csv->file, "%s%c", wr_table_column(table, i),
			i + 1 < csv->width ? ',' : '\n');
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

/** Nearly every text needs no more than quotes, and is copied without an allocation. */
static void add_text(struct csv *csv, const char *value)
{
	bool has_comma = false;
	size_t size = 0;

	for (; is_printable_ascii(value[size]) && value[size] != '"'; size++)
		has_comma |= value[size] == ',';
	if (wr_unlikely(value[size] || looks_like_formula(value))) {
		WR_AUTO_FREE char *cell = quoted_cell(csv, value);

		line_add_words(&csv->line, cell);
	} else if (has_comma) {
		line_add_words(&csv->line, "\"");
		line_add(&csv->line, value, size);
		line_add_words(&csv->line, "\"");
	} else if (size) {
		line_add(&csv->line, value, size);
	}
}

static void add_chain(struct csv *csv, const struct wr_row *row, size_t column)
{
	char **cell = wr_vec_at(&csv->chains, wr_row_unsigned(row, column));

	if (!*cell) {
		line_buffer joined = { 0 };
		const char *function;

		for (size_t i = 0; (function = wr_row_function(row, column, i)); i++)
			line_add_frame(&joined, function, i);
		wr_vec_push(&joined, '\0');
		*cell = quoted_cell(csv, joined.data);
		wr_vec_free(&joined);
	}
	line_add_words(&csv->line, *cell);
}

static void add_cell(struct csv *csv, const struct wr_row *row, size_t column)
{
	switch (wr_row_type(row, column)) {
	case WR_TYPE_UNSIGNED:
		line_add_unsigned(&csv->line, wr_row_unsigned(row, column));
		break;
	case WR_TYPE_SIGNED:
		line_add_signed(&csv->line, wr_row_signed(row, column));
		break;
	case WR_TYPE_REAL:
		line_add_words(&csv->line, wr_word_of("%.4f", wr_row_real(row, column)).text);
		break;
	case WR_TYPE_FLAG:
		line_add_words(&csv->line, wr_row_unsigned(row, column) ? "true" : "false");
		break;
	case WR_TYPE_TEXT:
		add_text(csv, wr_row_text(row, column));
		break;
	case WR_TYPE_CHAIN:
		add_chain(csv, row, column);
		break;
	case WR_TYPE_NONE:
	case WR_TYPE_ANY:
		break;
	}
}

int csv_row(const struct wr_row *row, void *arg)
{
	struct csv *csv = arg;

	if (!csv->width)
		write_header(csv, wr_row_table(row));
	for (size_t column = 0; column < csv->width; column++) {
		if (column)
			line_add_words(&csv->line, ",");
		add_cell(csv, row, column);
	}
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
	wr_vec_each(cell, &csv->chains)
		free(*cell);
	wr_vec_free(&csv->chains);
	wr_vec_free(&csv->line);
}
