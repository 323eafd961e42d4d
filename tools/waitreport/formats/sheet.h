/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The tables of a finished view, as its text reads them: cells by the names of their columns,
 * internal ones included. A table that may be long is visited row by row. A short one, such as
 * totals, can be held in a sheet, where its rows are at hand in any order.
 */
#pragma once

#include "analysis/view/view.h"
#include "formats/text.h"

/** A finished view, and where its text goes. */
struct answer {
	const struct text *text;
	const struct wr_reading *reading;
	/** The variant that was run, and its state, which only its tables look into. */
	const struct wr_view *view;
	const void *state;
	double percent_limit;
};

struct sheet_row {
	const struct wr_table *table;
	const struct wr_cell *cells;
};

struct sheet {
	const struct wr_table *table;
	size_t count, width;
	WR_VEC(struct wr_cell) cells;
};

/** Call `visit` for each row of a table, and give their number. A row lasts only for its call. */
size_t answer_visit(const struct answer *answer, const char *table,
		    void (*visit)(struct sheet_row row, void *arg), void *arg);
bool answer_has_rows(const struct answer *answer, const char *table);

/** Hold all rows of a table. Declare the result as an AUTO_SHEET, which frees it. */
struct sheet sheet_of(const struct answer *answer, const char *table);
void sheet_free(struct sheet *sheet);
#define AUTO_SHEET __attribute__((cleanup(sheet_free))) struct sheet

static inline struct sheet_row sheet_row(const struct sheet *sheet, size_t index)
{
	assert(index < sheet->count);
	return (struct sheet_row){ sheet->table, &sheet->cells.data[index * sheet->width] };
}

/** The value of a key in a table of facts, which must have it. */
const struct wr_cell *sheet_fact(const struct sheet *facts, const char *key);

static inline const struct wr_cell *cell_of(struct sheet_row row, const char *column)
{
	return &row.cells[wr_column_index(row.table, column)];
}

static inline bool is_filled(struct sheet_row row, const char *column)
{
	return cell_of(row, column)->type != WR_TYPE_NONE;
}

/** Also a flag, and the number that a word stands for. An empty cell gives 0. */
static inline uint64_t number_of(struct sheet_row row, const char *column)
{
	return cell_of(row, column)->number;
}

/** An empty cell gives -1. */
static inline int32_t id_of(struct sheet_row row, const char *column)
{
	return is_filled(row, column) ? (int32_t)number_of(row, column) : -1;
}

/** The cell must not be empty. */
static inline const char *string_of(struct sheet_row row, const char *column)
{
	return cell_of(row, column)->text;
}

/** A time in words, marked by the bounds in another column, if that is not NULL; "-" if empty. */
struct wr_word time_of(const struct text *text, struct sheet_row row, const char *column,
		       const char *bounds_column);
/** The row's WR_WHO_COLUMNS, as wr_who_text() gives them. */
const char *who_of(const struct text *text, struct sheet_row row);
