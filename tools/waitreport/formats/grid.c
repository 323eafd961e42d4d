/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/grid.h"

#include "formats/safe.h"

struct grid_cell {
	char *words;
	/** May be NULL. */
	void (*paint)(const struct text *text, const char *words);
	size_t width;
};

static void add(struct grid *grid, struct grid_cell cell)
{
	struct grid_column *column = &grid->columns.data[grid->cells.count % grid->columns.count];

	cell.width = safe_width(cell.words);
	column->width = wr_max(column->width, cell.width);
	wr_vec_push(&grid->cells, cell);
}

void grid_column(struct grid *grid, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	WR_AUTO_FREE char *title = wr_vformat(format, args);

	va_end(args);
	wr_vec_push(&grid->columns, (struct grid_column){ .to_left = *title == '<' });
	grid_cell(grid, "%s", title + (*title == '<'));
}

void grid_columns(struct grid *grid, const char *const *titles)
{
	for (; *titles; titles++)
		grid_column(grid, "%s", *titles);
}

void grid_cell(struct grid *grid, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(grid, (struct grid_cell){ wr_vformat(format, args) });
	va_end(args);
}

void grid_painted(struct grid *grid, const char *words,
		  void (*paint)(const struct text *text, const char *words))
{
	add(grid, (struct grid_cell){ wr_strdup(words), paint });
}

static void print_row(const struct grid *grid, const struct grid_cell *cells, enum style style)
{
	// Spaces are owed until something follows them, so that no line ends in any.
	size_t owed = (size_t)grid->indent;

	for (size_t i = 0; i < grid->columns.count; i++) {
		const struct grid_column *column = &grid->columns.data[i];
		const size_t spare = column->width - cells[i].width;

		owed += column->to_left ? 0 : spare;
		if (cells[i].width) {
			text_padded(grid->text, "", (int)owed);
			owed = 0;
			if (cells[i].paint)
				cells[i].paint(grid->text, cells[i].words);
			else
				text_styled(grid->text, style, "%s", cells[i].words);
		}
		owed += 2 + (column->to_left ? spare : 0);
	}
	text_newline(grid->text);
}

void grid_print(struct grid *grid)
{
	const size_t width = grid->columns.count;

	for (size_t i = 0; grid->cells.count > width && i + width <= grid->cells.count; i += width)
		print_row(grid, &grid->cells.data[i], i ? STYLE_PLAIN : STYLE_FAINT);
	wr_vec_each(cell, &grid->cells)
		free(cell->words);
	wr_vec_free(&grid->cells);
	wr_vec_free(&grid->columns);
}
