/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/jitdump.h"

#include "base/cursor.h"
#include "base/map.h"

#define MAGIC UINT32_C(0x4a695444)

enum {
	CODE_LOAD = 0,
	CODE_MOVE = 1,
	/** A record's type, size and time. */
	RECORD_HEADER_SIZE = 16,
};

/** `by_index` has the place in the table, plus one, of each piece of code. */
static void read_record(uint32_t type, struct wr_cursor body, struct wr_symbols *table,
			struct wr_map *by_index)
{
	wr_take(&body, type == CODE_LOAD ? 16 : 24); // ids, and addresses that it is not run at

	const uint64_t address = wr_take64(&body), size = wr_take64(&body),
		       index = wr_take64(&body);
	const uint32_t moved = type == CODE_MOVE ? wr_map_get(by_index, index) : 0;
	const char *name = type == CODE_LOAD ? wr_take_text(&body)
			   : moved           ? table->all.data[moved - 1].name
					     : "";

	if (body.failed || !*name || !size || size > UINT32_MAX || table->all.count >= UINT32_MAX)
		return;
	wr_vec_push(&table->all, (struct wr_symbol){ address, name, (uint32_t)size,
						     .binding = WR_BINDING_VERBATIM });
	wr_map_set(by_index, index, (uint32_t)table->all.count);
}

bool wr_jitdump_parse(const uint8_t *bytes, size_t size, struct wr_symbols *table)
{
	const bool swap = size >= 4 && wr_load32(bytes, true) == MAGIC;
	struct wr_cursor rest = wr_cursor_over(bytes, size, swap), header = rest;
	struct wr_map by_index = { 0 };

	if (wr_take32(&header) != MAGIC)
		return false;
	wr_take32(&header); // version
	wr_take(&rest, wr_max(wr_take32(&header), RECORD_HEADER_SIZE));
	while (!rest.failed && rest.left) {
		const uint32_t type = wr_take32(&rest), length = wr_take32(&rest);

		wr_take64(&rest); // time

		const struct wr_cursor body =
			wr_take_cursor(&rest, wr_minus(length, RECORD_HEADER_SIZE));

		if (length < RECORD_HEADER_SIZE)
			break;
		if (!rest.failed && (type == CODE_LOAD || type == CODE_MOVE))
			read_record(type, body, table, &by_index);
	}
	wr_map_free(&by_index);
	return true;
}
