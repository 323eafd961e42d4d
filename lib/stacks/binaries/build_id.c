/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/binaries/build_id.h"

#include "base/cursor.h"

#include <elf.h>

#include "base/alloc.h"
#include "base/file.h"

struct wr_build_id wr_build_id_of(const void *bytes, size_t size)
{
	struct wr_build_id id = { .size = (uint8_t)wr_min(size, sizeof(id.bytes)) };

	if (size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

bool wr_build_ids_match(const struct wr_build_id *a, const struct wr_build_id *b)
{
	const struct wr_build_id padded_a = wr_build_id_of(a->bytes, a->size);
	const struct wr_build_id padded_b = wr_build_id_of(b->bytes, b->size);

	return a->size && b->size && memcmp(padded_a.bytes, padded_b.bytes, sizeof(a->bytes)) == 0;
}

bool wr_build_ids_conflict(const struct wr_build_id *a, const struct wr_build_id *b)
{
	return a->size && b->size && !wr_build_ids_match(a, b);
}

struct wr_build_id_text wr_build_id_text(const struct wr_build_id *id)
{
	static const char digits[] = "0123456789abcdef";
	struct wr_build_id_text text = { 0 };

	for (size_t i = 0; i < wr_min(id->size, sizeof(id->bytes)); i++) {
		text.hex[2 * i] = digits[id->bytes[i] >> 4];
		text.hex[2 * i + 1] = digits[id->bytes[i] & 15];
	}
	return text;
}

struct wr_build_id wr_build_id_of_notes(const char *path)
{
	size_t size = 0;
	WR_AUTO_FREE char *notes = wr_read_file(path, WR_MIB, &size);
	struct wr_cursor cursor = wr_cursor_over(notes, size, false);

	while (cursor.left) {
		const uint64_t name_size = wr_take32(&cursor), id_size = wr_take32(&cursor);
		const uint32_t type = wr_take32(&cursor);
		const uint8_t *name = wr_take(&cursor, (name_size + 3) / 4 * 4);
		const uint8_t *id = wr_take(&cursor, (id_size + 3) / 4 * 4);

		if (!cursor.failed && type == NT_GNU_BUILD_ID && name_size == sizeof("GNU") &&
		    memcmp(name, "GNU", sizeof("GNU")) == 0)
			return wr_build_id_of(id, id_size);
	}
	return (struct wr_build_id){ 0 };
}
