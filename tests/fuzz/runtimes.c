/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What runtimes keep: the input as Go's table, as a jitdump file, and as all of a JVM's memory. */
#include "fuzz.h"
#include "stacks/runtimes/go_table.h"
#include "stacks/runtimes/jvm.h"
#include "stacks/symbols/jitdump.h"

static void read_as_go_table(struct wr_cursor bytes)
{
	struct wr_go_function function, found;
	struct wr_go_table table;
	uint32_t size;

	if (!wr_go_table_parse(bytes, &table))
		return;
	for (uint64_t i = 0; i < wr_min(table.count, 64); i++) {
		if (!wr_go_function_at(&table, i, &function))
			continue;
		require((const uint8_t *)function.name + strlen(function.name) <
			bytes.at + bytes.left);
		if (wr_go_function_of(&table, function.end - 1, &found))
			wr_go_frame_size(&table, &found, function.end - 1, &size);
	}
}

static void read_as_jitdump(struct wr_cursor bytes)
{
	struct wr_symbols table = { 0 };

	wr_jitdump_parse(bytes.at, bytes.left, &table);
	wr_vec_each(symbol, &table.all)
		require((const uint8_t *)symbol->name + strlen(symbol->name) <
			bytes.at + bytes.left);
	wr_symbols_free(&table);
}

/** Addresses wrap around, so that most pointers lead somewhere. */
static bool read_memory(void *arg, uint64_t address, void *bytes, size_t size)
{
	const struct wr_cursor *memory = arg;
	const size_t at = address % memory->left;

	return size <= memory->left - at && memcpy(bytes, memory->at + at, size);
}

/** The first bytes stand in for what the tables would say, and the stack is the memory too. */
static void read_as_jvm(struct wr_cursor memory)
{
	struct wr_pool names = { 0 };
	struct wr_jvm jvm = { { { read_memory, NULL, &memory } }, &names };
	struct wr_unwind_state state = { .known = UINT64_MAX, memory.at, 0, memory.left, 8 };
	struct wr_cursor layout = memory;

	for (size_t i = 0; i < WR_JVM_ENTRY_COUNT; i++) {
		const uint8_t byte = wr_take8(&layout);

		jvm.tables.entries[i] = (struct wr_jvm_value){
			byte / 4U,
			(uint8_t)(i >= WR_JVM_FIRST_OPTIONAL && byte == 255 ? 0 : 1 << byte % 4)
		};
	}
	state.slots[WR_SLOT_PC] = wr_take16(&layout);
	for (const struct wr_java_frame *frame;
	     !layout.failed && (frame = wr_jvm_frame(&jvm, &state)) && wr_jvm_step(frame, &state);)
		require(frame->count && frame->count <= WR_MOST_INLINED_METHODS);
	wr_jvm_forget(&jvm);
	wr_pool_free(&names);
}

void fuzz(const uint8_t *bytes, size_t size)
{
	read_as_go_table(wr_cursor_over(bytes, size, false));
	read_as_jitdump(wr_cursor_over(bytes, size, false));
	read_as_jvm(wr_cursor_over(bytes, size, false));
}
