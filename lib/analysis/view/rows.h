/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Rows are the form in which every view gives its result. A table declares its columns as data.
 * A view then puts one cell for each column into a row, in that order, and ends the row, which
 * hands it to whoever is listening. Nothing is kept, so a table can be of any length.
 *
 * Rows are checked against the columns, so a table and the code that fills it cannot drift
 * apart unnoticed.
 */
#pragma once

#include <assert.h>

#include "analysis/common/scope.h"
#include "analysis/common/stats.h"
#include "analysis/view/figures.h"

enum {
	WR_MOST_COLUMNS = 40,
	/** The same code fills every row, so checking all of a long listing would only slow it. */
	WR_ROWS_CHECKED = 4096,
};

struct wr_column {
	const char *name;
	enum wr_type type;
	/** It only helps to lay the row out as text, and is no part of CSV, JSON or the API. Such
	 * columns come last. */
	bool internal;
};

/** How many rows a table has, and the sum of their times. */
struct wr_extent {
	uint64_t rows, total;
};

struct wr_table {
	const char *name;
	/** The list ends with a column that has no name. */
	const struct wr_column *columns;
	/**
	 * Put the rows of a finished view. It is NULL for a table that is streamed: the view puts
	 * those rows into its reading's `stream` as they become known.
	 */
	void (*put_rows)(const void *state, struct wr_row *row);
	/** For a reader that takes only the first rows, such as the page. May be NULL. */
	struct wr_extent (*measure)(const void *state);
	/** It holds what only the view's text needs, such as totals, and is no part of the API. */
	bool internal;
};

struct wr_cell {
	/** The column's type, or WR_TYPE_NONE if the cell is empty. */
	enum wr_type type;
	union {
		/** Also a flag, a named chain, and the number that a text stands for. */
		uint64_t number;
		int64_t integer;
		double real;
	};
	/** Set for WR_TYPE_TEXT alone. */
	const char *text;
};

struct wr_row {
	const struct wr_table *table;
	struct wr_name_table *names;
	/** The listener, which may be NULL. Once it has asked to stop, it gets no more rows. */
	wr_row_fn *take;
	void *arg;
	bool stopped;
	/** Internal tables leave out or sum what has a smaller share; see wr_is_large(). */
	double percent_limit;

	/** No member of a cell has its type, so the compiler can keep it in a register. */
	uint16_t filled;
	uint16_t checked;
	struct wr_cell cells[WR_MOST_COLUMNS];
};

/** The place of a column, internal ones included. The table must have it. */
size_t wr_column_index(const struct wr_table *table, const char *name);

/** Whether a part is large enough to have a line of its own in text. */
static inline bool wr_is_large(const struct wr_row *row, uint64_t part, uint64_t whole)
{
	return wr_percent_of(part, whole) >= row->percent_limit;
}

/** Whether a part of a time is large enough to be given as a reason for it. */
static inline bool wr_explains(uint64_t part, uint64_t whole)
{
	return part && part >= whole / 20;
}

/**
 * A row is empty anyway when it is begun. Saying so lets the compiler work out each cell's place,
 * up to the next call of a function, which is worth it in a long listing.
 */
static inline void wr_begin_row(struct wr_row *row)
{
	row->filled = 0;
}

static inline struct wr_cell *wr_next_cell(struct wr_row *row, enum wr_type type)
{
	struct wr_cell *cell = &row->cells[row->filled];

	assert(row->filled < WR_MOST_COLUMNS);
	row->filled++;
	cell->type = type;
	return cell;
}

static inline void wr_put_nothing(struct wr_row *row)
{
	wr_next_cell(row, WR_TYPE_NONE)->number = 0;
}

static inline void wr_put_unsigned(struct wr_row *row, uint64_t value)
{
	wr_next_cell(row, WR_TYPE_UNSIGNED)->number = value;
}

static inline void wr_put_unsigned_if(struct wr_row *row, bool known, uint64_t value)
{
	wr_next_cell(row, known ? WR_TYPE_UNSIGNED : WR_TYPE_NONE)->number = known ? value : 0;
}

/** A pid, tid, CPU or descriptor. A negative one leaves the cell empty. */
static inline void wr_put_id(struct wr_row *row, int32_t id)
{
	wr_put_unsigned_if(row, id >= 0, (uint64_t)id);
}

static inline void wr_put_signed(struct wr_row *row, int64_t value)
{
	wr_next_cell(row, WR_TYPE_SIGNED)->integer = value;
}

static inline void wr_put_real(struct wr_row *row, double value)
{
	wr_next_cell(row, WR_TYPE_REAL)->real = value;
}

static inline void wr_put_flag(struct wr_row *row, bool value)
{
	wr_next_cell(row, WR_TYPE_FLAG)->number = value;
}

static inline void wr_put_chain(struct wr_row *row, uint32_t named_chain)
{
	wr_next_cell(row, WR_TYPE_CHAIN)->number = named_chain;
}

/** A word with the number that it stands for, such as a state. NULL leaves the cell empty. */
static inline void wr_put_word(struct wr_row *row, const char *word, uint64_t number)
{
	struct wr_cell *cell = wr_next_cell(row, word ? WR_TYPE_TEXT : WR_TYPE_NONE);

	cell->text = word;
	cell->number = number;
}

/** The string must last until the row is ended. NULL leaves the cell empty. */
static inline void wr_put_string(struct wr_row *row, const char *string)
{
	wr_put_word(row, string, 0);
}

/** A text of the name table. */
static inline void wr_put_text(struct wr_row *row, uint32_t text)
{
	wr_put_word(row, wr_name_table_text(row->names, text), text);
}

static inline void wr_put_state(struct wr_row *row, enum wr_state state)
{
	wr_put_word(row, wr_state_name(state), state);
}

/** The cell's number is the set of bounds, also for a single one. */
static inline void wr_put_bounds(struct wr_row *row, wr_bounds bounds)
{
	wr_put_word(row, wr_bounds_name(bounds), bounds);
}

static inline void wr_put_bound(struct wr_row *row, enum wr_bound bound)
{
	wr_put_word(row, wr_bound_name(bound), wr_bounds_of(bound));
}

/* Groups of columns that several tables share, each with the function that fills it. */

// clang-format off
#define WR_WHO_COLUMNS \
	{ "comm", WR_TYPE_TEXT }, \
	{ "pid", WR_TYPE_UNSIGNED }, \
	{ "tid", WR_TYPE_UNSIGNED }

#define WR_WAKER_COLUMNS \
	{ "waker", WR_TYPE_TEXT }, \
	{ "waker_kind", WR_TYPE_TEXT }, \
	{ "waker_tid", WR_TYPE_UNSIGNED }, \
	{ "waker_inferred", WR_TYPE_FLAG }, \
	{ "waker_callchain", WR_TYPE_CHAIN }
// clang-format on

static inline void wr_put_who(struct wr_row *row, struct wr_who who)
{
	wr_put_text(row, who.comm);
	wr_put_id(row, who.pid);
	wr_put_id(row, who.tid);
}

/** The thread of the WR_WHO_COLUMNS that start at a cell. */
static inline struct wr_who wr_who_in(const struct wr_cell *cells)
{
	return (struct wr_who){ (uint32_t)cells[0].number,
				cells[1].type ? (int32_t)cells[1].number : -1,
				cells[2].type ? (int32_t)cells[2].number : -1 };
}

void wr_put_waker(struct wr_row *row, const struct wr_named_waker *waker);

/** Assert that the cells are those of the table's columns. */
void wr_check_row(struct wr_row *row);

/** Hand the row over, and make it ready for the next. False if no more rows are wanted. */
static inline bool wr_end_row(struct wr_row *row)
{
	if (wr_unlikely(row->checked < WR_ROWS_CHECKED))
		wr_check_row(row);
	row->filled = 0;
	if (row->take && !row->stopped)
		row->stopped = row->take(row, row->arg) != 0;
	return !row->stopped;
}

/** The columns of a table that lists single facts, one to a row. */
extern const struct wr_column wr_fact_columns[];
