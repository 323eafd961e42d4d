/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/json_rows.h"

static void put_chain(const struct json_rows *rows, const struct wr_row *row, size_t column)
{
	const char *function;

	json_open(rows->json, '[');
	for (size_t i = 0; (function = wr_row_function(row, column, i)); i++)
		json_string(rows->json, function);
	json_close(rows->json, ']');
}

static void put_cell(const struct json_rows *rows, const struct wr_row *row, size_t column)
{
	switch (wr_row_type(row, column)) {
	case WR_TYPE_UNSIGNED:
		json_number(rows->json, wr_row_unsigned(row, column));
		break;
	case WR_TYPE_SIGNED:
		json_signed(rows->json, wr_row_signed(row, column));
		break;
	case WR_TYPE_REAL:
		json_real(rows->json, wr_row_real(row, column));
		break;
	case WR_TYPE_FLAG:
		json_bool(rows->json, wr_row_unsigned(row, column));
		break;
	case WR_TYPE_CHAIN:
		put_chain(rows, row, column);
		break;
	case WR_TYPE_TEXT:
	case WR_TYPE_NONE:
	case WR_TYPE_ANY:
		json_string(rows->json, wr_row_text(row, column));
		break;
	}
}

static void begin(struct json_rows *rows, const struct wr_table *table)
{
	for (size_t column = 0; column < wr_table_width(table); column++)
		wr_vec_push(&rows->keys, wr_table_column(table, column));
	json_open(rows->json, '[');
}

int json_row(const struct wr_row *row, void *arg)
{
	struct json_rows *rows = arg;

	if (!rows->keys.count)
		begin(rows, wr_row_table(row));
	if (rows->keys.count == 1) {
		put_cell(rows, row, 0);
		return 0;
	}
	json_open(rows->json, '{');
	for (size_t column = 0; column < rows->keys.count; column++) {
		json_key(rows->json, rows->keys.data[column]);
		put_cell(rows, row, column);
	}
	json_close(rows->json, '}');
	return 0;
}

void json_rows_end(struct json_rows *rows)
{
	if (!rows->keys.count)
		json_open(rows->json, '[');
	json_close(rows->json, ']');
}

void json_rows_free(struct json_rows *rows)
{
	wr_vec_free(&rows->keys);
}

int json_fact(const struct wr_row *row, void *arg)
{
	const struct json_rows *rows = arg;

	json_key(rows->json, wr_row_text(row, 0));
	put_cell(rows, row, 1);
	return 0;
}
