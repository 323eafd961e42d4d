/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/sheet.h"

static void take_rows(const struct answer *answer, const char *name, wr_row_fn *take, void *arg)
{
	struct wr_row row = { wr_view_table(answer->view, name), answer->text->names, take, arg,
			      .percent_limit = answer->percent_limit };

	assert(row.table);
	row.table->put_rows(answer->state, &row);
}

struct visitor {
	void (*visit)(struct sheet_row row, void *arg);
	void *arg;
	size_t count;
};

static int visit_row(const struct wr_row *row, void *arg)
{
	struct visitor *visitor = arg;

	visitor->visit((struct sheet_row){ row->table, row->cells }, visitor->arg);
	visitor->count++;
	return 0;
}

size_t answer_visit(const struct answer *answer, const char *table,
		    void (*visit)(struct sheet_row row, void *arg), void *arg)
{
	struct visitor visitor = { visit, arg };

	take_rows(answer, table, visit_row, &visitor);
	return visitor.count;
}

static int stop_at_row(const struct wr_row *row, void *found)
{
	*(bool *)found = true;
	return 1;
}

bool answer_has_rows(const struct answer *answer, const char *table)
{
	bool found = false;

	take_rows(answer, table, stop_at_row, &found);
	return found;
}

static int hold_row(const struct wr_row *row, void *arg)
{
	struct sheet *sheet = arg;

	sheet->table = row->table;
	sheet->count++;
	for (sheet->width = 0; row->table->columns[sheet->width].name; sheet->width++) {
		struct wr_cell cell = row->cells[sheet->width];

		// A row's strings need not outlast it, so the name table keeps them.
		if (cell.type == WR_TYPE_TEXT)
			cell.text = wr_name_table_text(
				row->names, wr_name_table_add_text(row->names, cell.text));
		wr_vec_push(&sheet->cells, cell);
	}
	return 0;
}

struct sheet sheet_of(const struct answer *answer, const char *table)
{
	struct sheet sheet = { 0 };

	take_rows(answer, table, hold_row, &sheet);
	return sheet;
}

void sheet_free(struct sheet *sheet)
{
	wr_vec_free(&sheet->cells);
}

const struct wr_cell *sheet_fact(const struct sheet *facts, const char *key)
{
	size_t index = 0;

	while (!wr_equal(string_of(sheet_row(facts, index), "key"), key))
		index++;
	return cell_of(sheet_row(facts, index), "value");
}

struct wr_word time_of(const struct text *text, struct sheet_row row, const char *column,
		       const char *bounds_column)
{
	const struct wr_cell *time = cell_of(row, column);

	if (!time->type)
		return (struct wr_word){ "-" };
	return bounded_text(text, time->number,
			    bounds_column ? (wr_bounds)number_of(row, bounds_column) : 0);
}

const char *who_of(const struct text *text, struct sheet_row row)
{
	return wr_who_text(text->names, wr_who_in(cell_of(row, "comm")));
}
