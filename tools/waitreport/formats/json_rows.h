/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Any table as JSON: an array with an object for each row, whose keys are the columns' names. It
 * knows rows only through the public header. Nothing is written before the first row or the end.
 */
#pragma once

#include "base/vec.h"
#include "formats/json.h"

/** Set the first member, and zero the others. The array becomes the next value of `json`. */
struct json_rows {
	struct json *json;

	/** The columns' names, from the first row on. */
	WR_VEC(const char *) keys;
};

/** A wr_row_fn whose argument is a `struct json_rows`. A row of one column is its bare value. */
int json_row(const struct wr_row *row, void *rows);
void json_rows_end(struct json_rows *rows);
void json_rows_free(struct json_rows *rows);

/** A wr_row_fn for a table of keys and values: each becomes a member of the open object. */
int json_fact(const struct wr_row *row, void *rows);
