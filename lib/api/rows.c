/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The wr_table and wr_row functions. They only read, and they accept any column number. */
#include "analysis/view/rows.h"

static bool is_public(const struct wr_column *column)
{
	return column->name && !column->internal;
}

size_t wr_table_width(const struct wr_table *table)
{
	size_t count = 0;

	while (is_public(&table->columns[count]))
		count++;
	return count;
}

const char *wr_table_column(const struct wr_table *table, size_t column)
{
	return column < wr_table_width(table) ? table->columns[column].name : NULL;
}

enum wr_type wr_table_type(const struct wr_table *table, size_t column)
{
	return column < wr_table_width(table) ? table->columns[column].type : WR_TYPE_NONE;
}

size_t wr_table_find(const struct wr_table *table, const char *name)
{
	size_t column = 0;

	while (is_public(&table->columns[column]) && !wr_equal(table->columns[column].name, name))
		column++;
	return column;
}

const struct wr_table *wr_row_table(const struct wr_row *row)
{
	return row->table;
}

/** Cells past the table's last are never filled, so only a filled one has a column to look at. */
static enum wr_type type_of(const struct wr_row *row, size_t column)
{
	if (column >= WR_MOST_COLUMNS || !row->cells[column].type ||
	    row->table->columns[column].internal)
		return WR_TYPE_NONE;
	return row->cells[column].type;
}

enum wr_type wr_row_type(const struct wr_row *row, size_t column)
{
	return type_of(row, column);
}

uint64_t wr_row_unsigned(const struct wr_row *row, size_t column)
{
	const enum wr_type type = type_of(row, column);

	return type == WR_TYPE_UNSIGNED || type == WR_TYPE_FLAG || type == WR_TYPE_CHAIN
		       ? row->cells[column].number
		       : 0;
}

int64_t wr_row_signed(const struct wr_row *row, size_t column)
{
	return type_of(row, column) == WR_TYPE_SIGNED ? row->cells[column].integer : 0;
}

double wr_row_real(const struct wr_row *row, size_t column)
{
	return type_of(row, column) == WR_TYPE_REAL ? row->cells[column].real : 0;
}

const char *wr_row_text(const struct wr_row *row, size_t column)
{
	return type_of(row, column) == WR_TYPE_TEXT ? row->cells[column].text : NULL;
}

const char *wr_row_function(const struct wr_row *row, size_t column, size_t index)
{
	if (type_of(row, column) != WR_TYPE_CHAIN)
		return NULL;

	const struct wr_name_table *names = row->names;
	const struct wr_named_chain chain =
		wr_name_table_chain(names, (uint32_t)row->cells[column].number);

	if (index >= chain.count)
		return NULL;
	return wr_name_table_text(names, wr_name_table_frame(names, chain.frames[index])->label);
}
