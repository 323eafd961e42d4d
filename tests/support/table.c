/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/table.h"

#include "base/vec.h"
#include "support/suite.h"

/* Copy one cell to *to, without its quotes. Returns what follows it. */
static const char *parse_cell(const char *from, char **to)
{
	if (*from != '"') {
		while (!strchr(",\"\r\n", *from))
			*(*to)++ = *from++;
	} else {
		for (from++; from[0] != '"' || from[1] == '"'; from += *from == '"' ? 2 : 1) {
			if (!*from)
				ck_abort_msg("a quoted CSV cell does not end");
			*(*to)++ = *from;
		}
		from++;
	}
	*(*to)++ = '\0';
	return from;
}

static const char **parse_row(const char **from, char **to, size_t *columns)
{
	WR_VEC(const char *) cells = { 0 };

	do {
		wr_vec_push(&cells, *to);
		*from = parse_cell(*from, to);
	} while (**from == ',' && ++*from);
	*from += **from == '\r';
	if (**from != '\n')
		ck_abort_msg("a CSV row should end before \"%.40s\"", *from);
	++*from;
	*columns = cells.count;
	return keep(cells.data);
}

struct table parse_csv(const char *csv)
{
	char *storage = keep(wr_alloc(strlen(csv) + 1, 1));
	WR_VEC(const char **) rows = { 0 };
	struct table table = { 0 };

	table.header = parse_row(&csv, &storage, &table.columns);
	while (*csv) {
		size_t columns;

		wr_vec_push(&rows, parse_row(&csv, &storage, &columns));
		if (columns != table.columns)
			ck_abort_msg("CSV row %zu has %zu cells", rows.count, columns);
	}
	table.rows = keep(rows.data);
	table.count = rows.count;
	return table;
}

static size_t find_column(struct table table, const char *column)
{
	for (size_t i = 0; i < table.columns; i++)
		if (wr_equal(table.header[i], column))
			return i;
	fail_at(__FILE__, __LINE__, "there is no column %s", column);
}

const char *cell(struct table table, size_t row, const char *column)
{
	if (row >= table.count)
		ck_abort_msg("there is no row %zu to take %s from", row, column);
	return table.rows[row][find_column(table, column)];
}

uint64_t number(struct table table, size_t row, const char *column)
{
	const char *digits = cell(table, row, column);

	if (!*digits || digits[strspn(digits, "0123456789")])
		ck_abort_msg("%s is \"%s\", not a whole number", column, digits);
	return strtoull(digits, NULL, 10);
}

uint64_t total(struct table table, const char *column)
{
	uint64_t sum = 0;

	for (size_t row = 0; row < table.count; row++)
		sum += number(table, row, column);
	return sum;
}

static struct table pick(struct table table, const char *column,
			 bool (*matches)(const char *cell, const char *wanted), const char *wanted)
{
	const size_t index = find_column(table, column);
	struct table picked = table;

	picked.rows = keep(wr_alloc(table.count, sizeof(*table.rows)));
	picked.count = 0;
	for (size_t row = 0; row < table.count; row++)
		if (matches(table.rows[row][index], wanted))
			picked.rows[picked.count++] = table.rows[row];
	return picked;
}

struct table where(struct table table, const char *column, const char *value)
{
	return pick(table, column, wr_equal, value);
}

static bool has_frame(const char *chain, const char *function)
{
	return strstr(text(";%s;", chain), text(";%s;", function));
}

struct table with_frame(struct table table, const char *column, const char *function)
{
	return pick(table, column, has_frame, function);
}

struct table under(struct table table, const char *function)
{
	return with_frame(table, "callchain", function);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *distinct(struct table table, const char *column)
{
	const char **values = keep(wr_alloc(table.count, sizeof(*values)));
	char *joined = wr_strdup("");

	for (size_t row = 0; row < table.count; row++)
		values[row] = cell(table, row, column);
	qsort(values, table.count, sizeof(*values), compare_texts);
	for (size_t i = 0; i < table.count; i++)
		if (i == 0 || !wr_equal(values[i], values[i - 1]))
			wr_append(&joined, "%s%s", i ? " " : "", values[i]);
	return keep(joined);
}
