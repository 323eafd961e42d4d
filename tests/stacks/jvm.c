/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Java frames, in a made-up JVM whose memory is one array. */
#include "stacks/runtimes/jvm.h"

#include "support/suite.h"

enum {
	BASE = 0x100000,
	/** The interpreter, and a heap of code in segments of 128 bytes. */
	INTERPRETER = 0x700000,
	HEAP = BASE + 0x8000,
	BLOB = HEAP + 128 + 16,
	CALL = BLOB + 300,
	STACK = 0x900000,
	FP = 6,
	SP = 7,
};

static uint8_t memory[0x10000];
static uint64_t next_free, exports[12], rows, type_rows, caller;
static struct wr_pool names;
static struct wr_jvm jvm;

static bool read_memory(void *arg, uint64_t address, void *bytes, size_t size)
{
	if (address < BASE || address - BASE > sizeof(memory) - size)
		return false;
	memcpy(bytes, memory + (address - BASE), size);
	return true;
}

static uint64_t locate(void *arg, const char *symbol)
{
	static const char *const known[] = { "Structs",
					     "StructEntryArrayStride",
					     "StructEntryTypeNameOffset",
					     "StructEntryFieldNameOffset",
					     "StructEntryTypeStringOffset",
					     "StructEntryIsStaticOffset",
					     "StructEntryOffsetOffset",
					     "StructEntryAddressOffset",
					     "Types",
					     "TypeEntryArrayStride",
					     "TypeEntryTypeNameOffset",
					     "TypeEntrySizeOffset" };

	for (size_t i = 0; i < WR_COUNT(known); i++)
		if (wr_equal(symbol + strlen("gHotSpotVM"), known[i]))
			return exports[i];
	return 0;
}

static uint64_t put_at(uint64_t address, const void *bytes, size_t size)
{
	memcpy(memory + (address - BASE), bytes, size);
	return address;
}

static uint64_t add(const void *bytes, size_t size)
{
	next_free += (size + 7) / 8 * 8;
	return put_at(next_free - (size + 7) / 8 * 8, bytes, size);
}

#define WORDS(...) (const uint64_t[]){ __VA_ARGS__ }, sizeof((const uint64_t[]){ __VA_ARGS__ })

static uint64_t add_text(const char *text)
{
	return add(text, strlen(text) + 1);
}

static uint64_t add_symbol(const char *text)
{
	const uint64_t symbol = add(WORDS(strlen(text)));

	add_text(text);
	return symbol;
}

static uint64_t add_method(const char *class, const char *name)
{
	const uint64_t pool = add(WORDS(add(WORDS(add_symbol(class))), 0, add_symbol(name)));

	return add(WORDS(add(WORDS(pool, 1))));
}

/** With `is_static`, `value` is that of the member; else its offset. */
static void declare(const char *type, const char *member, const char *kind, bool is_static,
		    uint64_t value)
{
	rows += 48;
	put_at(rows - 48, WORDS(add_text(type), add_text(member), add_text(kind), is_static, value,
				is_static ? add(WORDS(value)) : 0));
}

static void declare_size(const char *type, uint64_t size)
{
	type_rows += 16;
	put_at(type_rows - 16, WORDS(add_text(type), size));
}

static void declare_members(void)
{
	static const struct {
		const char *type, *member, *kind;
		uint64_t offset;
	} members[] = {
		{ "StubQueue", "_stub_buffer", "address", 0 },
		{ "StubQueue", "_buffer_limit", "int", 8 },
		{ "Method", "_constMethod", "ConstMethod*", 0 },
		{ "ConstMethod", "_constants", "ConstantPool*", 0 },
		{ "ConstMethod", "_name_index", "u2", 8 },
		{ "ConstantPool", "_pool_holder", "InstanceKlass*", 0 },
		{ "Klass", "_name", "Symbol*", 0 },
		{ "Symbol", "_length", "u2", 0 },
		{ "Symbol", "_body", "", 8 },
		{ "CodeHeap", "_memory", "VirtualSpace", 0 },
		{ "CodeHeap", "_segmap", "VirtualSpace", 16 },
		{ "CodeHeap", "_log2_segment_size", "int", 32 },
		{ "VirtualSpace", "_low", "char*", 0 },
		{ "VirtualSpace", "_high", "char*", 8 },
		{ "GrowableArrayBase", "_len", "int", 0 },
		{ "GrowableArray<int>", "_data", "int*", 8 },
		{ "CodeBlob", "_name", "const char*", 0 },
		{ "CodeBlob", "_frame_size", "int", 8 },
		{ "CompiledMethod", "_method", "Method*", 16 },
		{ "CodeBlob", "_code_begin", "address", 24 },
		{ "nmethod", "_scopes_pcs_offset", "int", 32 },
		{ "nmethod", "_dependencies_offset", "int", 40 },
		{ "CompiledMethod", "_scopes_data_begin", "address", 48 },
		{ "nmethod", "_metadata_offset", "int", 56 },
		{ "PcDesc", "_pc_offset", "int", 0 },
		{ "PcDesc", "_scope_decode_offset", "int", 8 },
	};

	for (size_t i = 0; i < WR_COUNT(members); i++)
		declare(members[i].type, members[i].member, members[i].kind, false,
			members[i].offset);
	declare_size("ConstantPool", 8);
	declare_size("HeapBlock", 16);
	declare_size("PcDesc", 16);
}

/** Its one compiled method, Shop.reserve, has a frame of four words. At CALL, Shop.ask is inlined.
 */
static void build_jvm(uint8_t version)
{
	const uint8_t zero = version >= 20;
	const uint64_t layout[] = {
		BASE + 0x4000, 48, 0, 8, 16, 24, 32, 40, BASE + 0x7000, 16, 0, 8
	};
	// Each scope is its caller's place and its method's number. The inner one is at 1.
	const uint8_t scopes[] = { 0, 3 + zero, 2 + zero, zero, 1 + zero };

	next_free = BASE + 8;
	rows = layout[0];
	type_rows = layout[8];
	for (size_t i = 0; i < WR_COUNT(layout); i++)
		exports[i] = add(&layout[i], sizeof(*layout));
	declare_members();
	declare("Abstract_VM_Version", "_vm_major_version", "int", true, version);
	declare("AbstractInterpreter", "_code", "StubQueue*", true,
		add(WORDS(INTERPRETER, 0x1000)));
	declare("CodeCache", "_heaps", "GrowableArray<CodeHeap*>*", true,
		add(WORDS(1, add(WORDS(add(WORDS(HEAP, HEAP + 1024, add("\377\0\1\2\3\377\377", 8),
						 0, 7)))))));

	const uint64_t outer = add_method("shop/Shop", "reserve");

	put_at(BLOB, WORDS(add_text("nmethod"), 4, outer, BLOB + 200, 64, 112,
			   add(scopes, sizeof(scopes)), 112));
	put_at(BLOB + 64, WORDS(UINT32_MAX, 0, 100, 1, 150, 0));
	put_at(BLOB + 112, WORDS(outer, add_method("shop/Shop", "ask")));
	caller = add_method("shop/Shop$$Lambda$1+0x00007f0100", "run");
	jvm = (struct wr_jvm){ { { read_memory, locate } }, &names };
}

/** The names from `pc` outwards. The compiled frame returns to the interpreter, and that to
 * 0x400000. */
static const char *walk_from(uint64_t pc)
{
	const uint64_t stack[] = { 0,      0, STACK + 64, INTERPRETER + 8, 0,
				   caller, 0, STACK + 96, STACK + 200,     0x400000 };
	struct wr_unwind_state state = { .stack = (const uint8_t *)stack, STACK, sizeof(stack), 8 };
	const char *all = "";

	wr_state_set(&state, WR_SLOT_PC, pc);
	wr_state_set(&state, SP, STACK);
	for (const struct wr_java_frame *frame; (frame = wr_jvm_frame(&jvm, &state));) {
		for (size_t i = 0; i < frame->count; i++)
			all = text("%s%s ", all, wr_pool_text(&names, frame->names[i]));
		if (!wr_jvm_step(frame, &state))
			break;
	}
	if (state.slots[WR_SLOT_PC] == 0x400000 && state.slots[SP] == STACK + 96 &&
	    state.slots[FP] == STACK + 200)
		all = text("%sand out", all);
	wr_jvm_forget(&jvm);
	wr_pool_free(&names);
	return all;
}

TEST_TIMES(compiled_inlined_and_interpreted_methods_have_names, 2)
{
	build_jvm(turn ? 21 : 17);
	ck_assert_ptr_null(wr_jvm_tables_read(&jvm.tables));
	ck_assert_str_eq(walk_from(CALL),
			 "shop.Shop.ask shop.Shop.reserve shop.Shop$$Lambda$1.run and out");
	ck_assert_str_eq(walk_from(CALL + 1), "shop.Shop.reserve shop.Shop$$Lambda$1.run and out");
	ck_assert_str_eq(walk_from(HEAP + 8), "");
}

TEST(scopes_that_do_not_end_in_their_method_are_not_believed)
{
	build_jvm(17);
	put_at(BLOB + 112, WORDS(caller));
	ck_assert_ptr_null(wr_jvm_tables_read(&jvm.tables));
	ck_assert_str_eq(walk_from(CALL), "shop.Shop.reserve shop.Shop$$Lambda$1.run and out");
}

TEST(tables_that_lack_an_entry_are_refused_by_its_name)
{
	build_jvm(17);
	*(char *)memmem(memory, sizeof(memory), "_name_index", 11) = 'x';
	ck_assert_str_eq(wr_jvm_tables_read(&jvm.tables), "_name_index");
	exports[0] = 0;
	ck_assert_str_eq(wr_jvm_tables_read(&jvm.tables), "gHotSpotVMStructs");
}

TEST(no_content_of_the_process_makes_it_crash_or_loop)
{
	uint64_t seed = 1;
	size_t whole = 0;

	for (int i = 0; i < 300; i++) {
		memset(memory, 0, sizeof(memory));
		build_jvm(17);
		for (int hits = 0; hits < 4; hits++)
			memory[hits % 2 ? random_below(&seed, next_free - BASE)
					: BLOB - BASE + random_below(&seed, 128)] =
				(uint8_t)random_below(&seed, 256);
		whole += !wr_jvm_tables_read(&jvm.tables) && strstr(walk_from(CALL), "and out");
	}
	assert_between(whole, 30, 290);
}
