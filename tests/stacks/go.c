/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Go's table of functions, in each of its formats. */
#include "base/bytes.h"
#include "stacks/runtimes/go_table.h"
#include "support/suite.h"

enum {
	TEXT = 0x401000,
	NAMES_AT = 80,
	VALUES_AT = 128,
	FUNCTIONS_AT = 160,
};

static const uint8_t formats[] = { 16, 18, 20 };

static void add_field(struct wr_bytes *out, uint8_t format, uint64_t value)
{
	if (format == 16)
		wr_add64(out, value);
	else
		wr_add32(out, (uint32_t)value);
}

/** main.work is at 0 to 0x100, and has a frame of 200 bytes from 4 to 0xf0. runtime.goexit follows.
 */
static struct wr_cursor table_in(uint8_t format, bool swap)
{
	static const uint8_t sizes[] = { 0, 2, 4, 0x90, 0x03, 0xec, 0x01, 0x8f, 0x03, 0x10, 0 };
	static const uint32_t starts[] = { 0, 0x100, 0x110 };
	struct wr_bytes out = { .swap = swap };

	wr_add32(&out, format == 16 ? 0xfffffffa : format == 18 ? 0xfffffff0 : 0xfffffff1);
	wr_add_bytes(&out, "\0\0\1\10", 4);
	wr_add64(&out, 2);
	wr_add64(&out, 0);
	if (format > 16)
		wr_add64(&out, TEXT);
	wr_add64(&out, NAMES_AT);
	wr_add_zeroes(&out, 16);
	wr_add64(&out, VALUES_AT);
	wr_add64(&out, FUNCTIONS_AT);
	wr_pad(&out, 0, NAMES_AT);
	wr_add_bytes(&out, "main.work\0runtime.goexit", 25);
	wr_pad(&out, 0, VALUES_AT);
	wr_add_bytes(&out, sizes, sizeof(sizes));
	wr_pad(&out, 0, FUNCTIONS_AT);
	for (size_t i = 0; i < 3; i++) {
		add_field(&out, format, starts[i] + (format == 16 ? TEXT : 0));
		add_field(&out, format, 64 + 64 * i);
	}
	for (uint32_t i = 0; i < 2; i++) {
		wr_pad(&out, FUNCTIONS_AT, 64);
		add_field(&out, format, 0);
		wr_add32(&out, i * 10);
		wr_add_zeroes(&out, 8);
		wr_add32(&out, !i);
		wr_add_zeroes(&out, format == 20 ? 21 : 17);
		wr_add8(&out, (uint8_t)i);
	}
	return wr_cursor_over(keep(out.data), out.count, swap);
}

TEST_EACH(functions_have_their_names_and_frames, formats)
{
	static const uint32_t frames[][2] = { { 0, 0 },      { 3, 0 },    { 4, 200 },
					      { 0xef, 200 }, { 0xf0, 0 }, { 0xff, 0 } };
	struct wr_go_function function;
	struct wr_go_table table;
	uint32_t size;

	ck_assert(wr_go_table_parse(table_in(*row, *row == 18), &table));
	for (size_t i = 0; i < WR_COUNT(frames); i++) {
		ck_assert(wr_go_function_of(&table, TEXT + frames[i][0], &function) &&
			  !function.is_outermost);
		ck_assert_str_eq(function.name, "main.work");
		ck_assert(wr_go_frame_size(&table, &function, TEXT + frames[i][0], &size));
		ck_assert_uint_eq(size, frames[i][1]);
	}
	ck_assert(wr_go_function_of(&table, TEXT + 0x100, &function) && function.is_outermost);
	ck_assert_str_eq(function.name, "runtime.goexit");
	ck_assert(!wr_go_frame_size(&table, &function, TEXT + 0x100, &size));
	ck_assert(!wr_go_function_of(&table, TEXT - 1, &function));
	ck_assert(!wr_go_function_of(&table, TEXT + 0x110, &function));
}

TEST_EACH(a_table_that_is_cut_or_damaged_is_read_within_its_bounds, formats)
{
	const struct wr_cursor sound = table_in(*row, false);
	uint64_t seed = 1;
	size_t named = 0;

	for (size_t i = 0; i < 4000; i++) {
		const size_t size = i < sound.left ? i : sound.left;
		WR_AUTO_FREE uint8_t *bytes = memcpy(wr_alloc(size + !size, 1), sound.at, size);
		struct wr_go_function function;
		struct wr_go_table table;
		uint32_t frame;

		for (size_t hits = i < sound.left ? 0 : 3; hits; hits--)
			bytes[random_below(&seed, size)] = (uint8_t)random_below(&seed, 256);
		if (!wr_go_table_parse(wr_cursor_over(bytes, size, false), &table) ||
		    !wr_go_function_of(&table, TEXT + 8, &function))
			continue;
		ck_assert((const uint8_t *)function.name + strlen(function.name) < bytes + size);
		wr_go_frame_size(&table, &function, TEXT + 8, &frame);
		named++;
	}
	assert_between(named, 1000, 3800);
}
