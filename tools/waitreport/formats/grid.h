/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A table in text, with each column as wide as its cells need. Give the columns, then the cells row
 * by row, then print it. Only `text`, and perhaps `indent`, have to be set first.
 */
#pragma once

#include "formats/text.h"

struct grid {
	const struct text *text;
	int indent;

	WR_VEC(struct grid_column {
		size_t width;
		bool to_left;
	}) columns;
	/** The titles come first. */
	WR_VEC(struct grid_cell) cells;
};

/** Cells are aligned to the right; or to the left, if the title starts with '<'. */
void grid_column(struct grid *grid, const char *format, ...) WR_PRINTF(2, 3);
/** Several, up to a NULL. */
void grid_columns(struct grid *grid, const char *const *titles);
#define GRID_COLUMNS(grid, ...) grid_columns(grid, (const char *const[]){ __VA_ARGS__, NULL })

void grid_cell(struct grid *grid, const char *format, ...) WR_PRINTF(2, 3);
/** A cell that a function prints, to give it colours. It must fill just the words' width. */
void grid_painted(struct grid *grid, const char *words,
		  void (*paint)(const struct text *text, const char *words));
/** Print it, unless it has no rows, and free it. */
void grid_print(struct grid *grid);
