/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/runtimes/go_table.h"

enum {
	/** A function's flags: it is the first of its stack; it switches to another. */
	TOP_FRAME = 1,
	WRITES_SP = 2,
	LARGEST_FRAME = 1 << 30,
	/** A longer name is a damaged one. Generic types make long ones. */
	LONGEST_NAME = 16384,
};

static struct wr_cursor from(struct wr_cursor bytes, uint64_t offset)
{
	wr_take(&bytes, offset);
	return bytes;
}

static uint64_t take_word(struct wr_cursor *bytes, size_t size)
{
	return size == 8 ? wr_take64(bytes) : wr_take32(bytes);
}

/** Of an entry's address, and of the other number in the list of functions. */
static size_t field_size(const struct wr_go_table *table)
{
	return table->format == 16 ? table->word_size : 4;
}

bool wr_go_table_parse(struct wr_cursor bytes, struct wr_go_table *ret)
{
	struct wr_cursor header = bytes;
	const uint32_t magic = wr_take32(&header);
	const uint16_t padding = wr_take16(&header);

	*ret = (struct wr_go_table){ .format = magic == 0xfffffffa   ? 16
					       : magic == 0xfffffff0 ? 18
					       : magic == 0xfffffff1 ? 20
								     : 0 };
	ret->instruction_size = wr_take8(&header);
	ret->word_size = wr_take8(&header);
	if (!ret->format || padding || (ret->word_size != 4 && ret->word_size != 8) ||
	    !ret->instruction_size || ret->instruction_size > 4)
		return false;
	ret->count = take_word(&header, ret->word_size);
	take_word(&header, ret->word_size); // the number of files
	ret->text = ret->format == 16 ? 0 : take_word(&header, ret->word_size);
	ret->names = from(bytes, take_word(&header, ret->word_size));
	wr_take_array(&header, 2, ret->word_size); // units and files
	ret->values = from(bytes, take_word(&header, ret->word_size));
	ret->functions = from(bytes, take_word(&header, ret->word_size));
	return !header.failed && !ret->names.failed && !ret->values.failed &&
	       !ret->functions.failed && ret->count &&
	       ret->count < ret->functions.left / (2 * field_size(ret));
}

/** One past the last gives the end of the last. */
static uint64_t start_of(const struct wr_go_table *table, uint64_t index)
{
	struct wr_cursor entry = from(table->functions, index * 2 * field_size(table));

	return table->text + take_word(&entry, field_size(table));
}

bool wr_go_function_at(const struct wr_go_table *table, uint64_t index, struct wr_go_function *ret)
{
	const size_t size = field_size(table);
	struct wr_cursor entry = from(table->functions, (index * 2 + 1) * size);
	struct wr_cursor fields = from(from(table->functions, take_word(&entry, size)), size);
	struct wr_cursor name = from(table->names, wr_take32(&fields));

	name.left = wr_min(name.left, LONGEST_NAME);
	*ret = (struct wr_go_function){ start_of(table, index), start_of(table, index + 1),
					wr_take_text(&name) };
	wr_take_array(&fields, 2,
		      4); // the size of its arguments, and where it returns after a panic
	ret->frame_sizes_at = wr_take32(&fields);
	wr_take_array(&fields, table->format == 20 ? 5 : 4, 4); // files, lines and the like
	wr_take8(&fields);                                      // its kind
	ret->is_outermost = wr_take8(&fields) & (TOP_FRAME | WRITES_SP);
	return !fields.failed && !name.failed && *ret->name && ret->start < ret->end;
}

bool wr_go_function_of(const struct wr_go_table *table, uint64_t address,
		       struct wr_go_function *ret)
{
	uint64_t low = 0, high = table->count;

	while (high - low > 1) {
		const uint64_t middle = low + (high - low) / 2;

		*(start_of(table, middle) <= address ? &low : &high) = middle;
	}
	return wr_go_function_at(table, low, ret) && ret->start <= address && address < ret->end;
}

static uint32_t take_varint(struct wr_cursor *bytes)
{
	uint32_t value = 0;

	for (unsigned int shift = 0; shift < 32; shift += 7) {
		const uint8_t byte = wr_take8(bytes);

		value |= (uint32_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return value;
}

/** The list is of pairs: a change of the value, and how many instructions it then holds for. */
bool wr_go_frame_size(const struct wr_go_table *table, const struct wr_go_function *function,
		      uint64_t address, uint32_t *ret)
{
	struct wr_cursor pairs = from(table->values, function->frame_sizes_at);
	uint32_t value = UINT32_MAX;

	for (uint64_t end = function->start; function->frame_sizes_at && end <= address;) {
		const uint32_t change = take_varint(&pairs);
		const uint64_t length = (uint64_t)take_varint(&pairs) * table->instruction_size;

		if (pairs.failed || !length || (!change && end > function->start))
			return false;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		end += length;
	}
	*ret = value;
	return value < LARGEST_FRAME;
}
