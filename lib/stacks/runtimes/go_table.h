/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Go's own table of functions, the "pclntab". The runtime needs it, so stripping leaves it. It has
 * each function's name, and the size of its frame at each instruction. This reads the formats of
 * Go 1.16 and later, in place. Nothing in the table is trusted.
 */
#pragma once

#include "base/cursor.h"

struct wr_go_table {
	/** The parts, each to the end of the table. */
	struct wr_cursor names, values, functions;
	uint64_t count;
	/** The address that entries count from; 0 if the table does not say, or has addresses. */
	uint64_t text;
	/** 16, 18 or 20: the version of Go that brought its format. */
	uint8_t format;
	uint8_t word_size, instruction_size;
};

struct wr_go_function {
	uint64_t start, end;
	const char *name;
	/** No frame of the same stack lies beyond it. */
	bool is_outermost;
	uint32_t frame_sizes_at;
};

/** False if the bytes do not start with such a table. */
bool wr_go_table_parse(struct wr_cursor bytes, struct wr_go_table *ret);
/** False if it is damaged. They are in the order of their addresses. */
bool wr_go_function_at(const struct wr_go_table *table, uint64_t index, struct wr_go_function *ret);
bool wr_go_function_of(const struct wr_go_table *table, uint64_t address,
		       struct wr_go_function *ret);
/** How far the function has moved the stack pointer at an address. False if that is not told. */
bool wr_go_frame_size(const struct wr_go_table *table, const struct wr_go_function *function,
		      uint64_t address, uint32_t *ret);
