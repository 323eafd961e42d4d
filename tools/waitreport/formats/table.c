/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/table.h"

#include <inttypes.h>
#include <unistd.h>

#include "formats/safe.h"

void table_begin_in(struct table *table, struct json *json, struct wr_name_table *names,
		    const char *const *columns)
{
	*table = (struct table){ names, columns, .json = json, .file = json->file };
}

void table_begin(struct table *table, FILE *file, enum format format, struct wr_name_table *names,
		 const char *const *columns)
{
	*table = (struct table){ names, columns, .own_json = { file, 1 }, .file = file };
	table->to_terminal = isatty(fileno(file));
	if (format == FORMAT_JSON)
		table->json = &table->own_json;
}

static void start(struct table *table)
{
	table->started = true;
	if (table->json) {
		json_open(table->json, '[');
		return;
	}
	for (const char *const *name = table->columns; *name; name++)
		fprintf(table->file, "%s%s", *name, name[1] ? "," : "\n");
}

static void begin_cell(struct table *table)
{
	if (!table->started)
		start(table);
	if (!table->json)
		return;
	if (!table->column)
		json_open(table->json, '{');
	json_key(table->json, table->columns[table->column]);
}

static void end_cell(struct table *table)
{
	if (!table->columns[++table->column])
		table->column = 0;
	if (!table->json)
		putc_unlocked(table->column ? ',' : '\n', table->file);
	else if (!table->column)
		json_close(table->json, '}');
}

void table_free(struct table *table)
{
	wr_vec_each(cell, &table->chain_cells)
		free(*cell);
	wr_vec_free(&table->chain_cells);
}

void table_end(struct table *table)
{
	if (!table->started)
		start(table);
	if (table->json)
		json_close(table->json, ']');
	table_free(table);
}

/** A spreadsheet would run a cell that starts with one of these. */
static bool looks_like_formula(const char *value)
{
	return *value && strchr("=+-@\t\r", *value);
}

/** Whether it can be written as it is, in quotes if *has_comma. */
static bool is_plain(const char *value, bool *has_comma)
{
	for (const char *at = value; *at; at++) {
		if (*at < ' ' || *at > '~' || *at == '"')
			return false;
		*has_comma |= *at == ',';
	}
	return !looks_like_formula(value);
}

/** RFC 4180 has room for line breaks, but for no other control; a terminal gets none. */
static char *csv_cell(const struct table *table, const char *value)
{
	WR_AUTO_FREE char *safe = safe_copy(value, table->to_terminal ? "" : "\t\r\n");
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

void table_string(struct table *table, const char *value)
{
	bool quoted = false;

	begin_cell(table);
	if (table->json) {
		json_string(table->json, value);
	} else if (value && is_plain(value, &quoted)) {
		if (quoted)
			putc_unlocked('"', table->file);
		while (*value)
			putc_unlocked(*value++, table->file);
		if (quoted)
			putc_unlocked('"', table->file);
	} else if (value) {
		WR_AUTO_FREE char *cell = csv_cell(table, value);

		fputs_unlocked(cell, table->file);
	}
	end_cell(table);
}

void table_text(struct table *table, uint32_t text)
{
	table_string(table, wr_name_table_text(table->names, text));
}

void table_nothing(struct table *table)
{
	table_string(table, NULL);
}

void table_number(struct table *table, uint64_t value)
{
	begin_cell(table);
	if (table->json)
		json_number(table->json, value);
	else
		put_number(table->file, value);
	end_cell(table);
}

void table_signed(struct table *table, int64_t value)
{
	begin_cell(table);
	if (table->json)
		json_signed(table->json, value);
	else if (value >= 0)
		put_number(table->file, (uint64_t)value);
	else
		fprintf(table->file, "%" PRId64, value);
	end_cell(table);
}

void table_real(struct table *table, double value)
{
	begin_cell(table);
	if (table->json)
		json_real(table->json, value);
	else
		fprintf(table->file, "%.4f", value);
	end_cell(table);
}

void table_bool(struct table *table, bool value)
{
	begin_cell(table);
	if (table->json)
		json_bool(table->json, value);
	else
		fputs_unlocked(value ? "true" : "false", table->file);
	end_cell(table);
}

void table_id(struct table *table, int32_t id)
{
	if (id < 0)
		table_nothing(table);
	else
		table_number(table, (uint64_t)id);
}

static const char *label_at(const struct wr_name_table *names, struct wr_named_chain named_chain,
			    size_t index)
{
	return wr_name_table_text(names,
				  wr_name_table_frame(names, named_chain.frames[index])->label);
}

char *joined_chain(const struct wr_name_table *names, uint32_t id)
{
	const struct wr_named_chain named_chain = wr_name_table_chain(names, id);
	WR_VEC(char) joined = { 0 };

	for (size_t i = 0; i < named_chain.count; i++) {
		if (i)
			wr_vec_push(&joined, ';');
		for (const char *at = label_at(names, named_chain, i); *at; at++)
			wr_vec_push(&joined, *at == ';' ? ':' : *at);
	}
	wr_vec_push(&joined, '\0');
	return joined.data;
}

static char *named_chain_cell(const struct table *table, uint32_t named_chain)
{
	WR_AUTO_FREE char *joined = joined_chain(table->names, named_chain);

	return csv_cell(table, joined);
}

void table_chain(struct table *table, uint32_t named_chain)
{
	const struct wr_named_chain list = wr_name_table_chain(table->names, named_chain);

	if (table->number_chain) {
		table_number(table, table->number_chain(table->number_chain_arg, named_chain));
		return;
	}
	begin_cell(table);
	if (table->json) {
		json_open(table->json, '[');
		for (size_t i = 0; i < list.count; i++)
			json_string(table->json, label_at(table->names, list, i));
		json_close(table->json, ']');
	} else {
		char **cell = wr_vec_at(&table->chain_cells, named_chain);

		if (!*cell)
			*cell = named_chain_cell(table, named_chain);
		fputs_unlocked(*cell, table->file);
	}
	end_cell(table);
}

void table_who(struct table *table, struct wr_who who)
{
	table_text(table, who.comm);
	table_id(table, who.pid);
	table_id(table, who.tid);
}

void table_waker(struct table *table, const struct wr_named_waker *waker)
{
	table_text(table, wr_named_waker_text(table->names, waker));
	table_string(table, wr_waker_kind_name(waker->kind));
	table_id(table, waker->kind == WR_WAKER_THREAD ? waker->who.tid : -1);
	table_bool(table, waker->inferred);
	table_chain(table, waker->named_chain);
}
