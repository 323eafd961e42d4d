/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/view/rows.h"

const struct wr_column wr_fact_columns[] = {
	{ "key", WR_TYPE_TEXT },
	{ "value", WR_TYPE_ANY },
	{ NULL },
};

size_t wr_column_index(const struct wr_table *table, const char *name)
{
	size_t index = 0;

	while (table->columns[index].name && !wr_equal(table->columns[index].name, name))
		index++;
	assert(table->columns[index].name);
	return index;
}

void wr_check_row(struct wr_row *row)
{
	const struct wr_column *column = row->table->columns;

	for (const struct wr_cell *cell = row->cells; cell < row->cells + row->filled;
	     cell++, column++)
		assert(column->name && (cell->type == column->type || cell->type == WR_TYPE_NONE ||
					column->type == WR_TYPE_ANY));
	assert(!column->name);
	row->checked++;
}

void wr_put_waker(struct wr_row *row, const struct wr_named_waker *waker)
{
	wr_put_text(row, wr_named_waker_text(row->names, waker));
	wr_put_word(row, wr_waker_kind_name(waker->kind), waker->kind);
	wr_put_id(row, waker->kind == WR_WAKER_THREAD ? waker->who.tid : -1);
	wr_put_flag(row, waker->inferred);
	wr_put_chain(row, waker->named_chain);
}
