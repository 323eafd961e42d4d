/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Questions to CSV output, such as total(under(where(rows, "state", "sleep"), "main"), "total_ns").
 * Asking for a column or a row that is not there fails the test. Tables live until the test ends.
 */
#pragma once

#include "base/util.h"

struct table {
	/** `columns` cells each. */
	const char **header;
	const char ***rows;
	size_t columns, count;
};

/** Fails the test if the text breaks RFC 4180, or its rows differ in length. */
struct table parse_csv(const char *csv);

const char *cell(struct table table, size_t row, const char *column);
uint64_t number(struct table table, size_t row, const char *column);
uint64_t total(struct table table, const char *column);

/** The rows that have this value. */
struct table where(struct table table, const char *column, const char *value);
/** The rows that have this function in a column of call chains. */
struct table with_frame(struct table table, const char *column, const char *function);
/** The same for the column "callchain". */
struct table under(struct table table, const char *function);

/** A column's different values, sorted, with spaces between them. */
const char *distinct(struct table table, const char *column);
