/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Any table as CSV, by RFC 4180. It knows rows only through the public header. Nothing is written
 * before the first row or the end, so a recording that is refused leaves no header behind.
 */
#pragma once

#include "formats/line.h"

/** Set the first two members, and zero the others. */
struct csv {
	FILE *file;
	bool to_terminal;

	/** 0 until the header has been written. */
	size_t width;
	WR_VEC(enum wr_type) types;
	line_buffer line;
	/** The cells of call chains, which come again and again, by the chain's number. */
	WR_VEC(struct csv_chain) chains;
};

/** A wr_row_fn whose argument is a `struct csv`. */
int csv_row(const struct wr_row *row, void *csv);
/** Writes the header if there were no rows. */
void csv_end(struct csv *csv, const struct wr_table *table);
void csv_free(struct csv *csv);
