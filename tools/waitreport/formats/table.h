/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Rows as CSV, or as a JSON array of objects with the columns' names as keys. Give the cells in
 * order; a row ends with its last. Nothing is written before the first cell or the end.
 */
#pragma once

#include "analysis/common/scope.h"
#include "formats/json.h"
#include "options.h"

struct table {
	struct wr_name_table *names;
	/** Ends with NULL. */
	const char *const *columns;
	size_t column;
	bool started, to_terminal;
	/** NULL for CSV. */
	struct json *json;
	struct json own_json;
	FILE *file;
	/** The CSV cells of stacks, which come again and again. */
	WR_VEC(char *) chain_cells;
	/** If set, a named chain is written as the number that this gives. */
	uint32_t (*number_chain)(void *arg, uint32_t named_chain);
	void *number_chain_arg;
};

/** `format` is FORMAT_CSV or FORMAT_JSON. */
void table_begin(struct table *table, FILE *file, enum format format, struct wr_name_table *names,
		 const char *const *columns);
/** The table is the next value of a larger JSON document. */
void table_begin_in(struct table *table, struct json *json, struct wr_name_table *names,
		    const char *const *columns);
/** Finish the table and free it. */
void table_end(struct table *table);
/** Only free it: there is no result after all. */
void table_free(struct table *table);

void table_string(struct table *table, const char *value);
/** A text of the name table. */
void table_text(struct table *table, uint32_t text);
void table_number(struct table *table, uint64_t value);
void table_signed(struct table *table, int64_t value);
void table_real(struct table *table, double value);
void table_bool(struct table *table, bool value);
/** An empty cell, or null. */
void table_nothing(struct table *table);
/** A pid, tid, CPU or descriptor; nothing if it is negative. */
void table_id(struct table *table, int32_t id);
/** Outermost first: joined by ";" in CSV, an array in JSON. */
void table_chain(struct table *table, uint32_t named_chain);
/** The text of that CSV cell, before any quoting; to be freed. */
char *joined_chain(const struct wr_name_table *names, uint32_t id);

#define WHO_COLUMNS "comm", "pid", "tid"
void table_who(struct table *table, struct wr_who who);

#define WAKER_COLUMNS "waker", "waker_kind", "waker_tid", "waker_inferred", "waker_callchain"
void table_waker(struct table *table, const struct wr_named_waker *waker);
