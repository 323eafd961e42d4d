/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/runtimes/jvm_tables.h"

#include "base/alloc.h"
#include "base/name_list.h"

enum {
	/** Real tables have about a thousand. */
	MOST_ROWS = 8192,
	LONGEST_NAME = 64,
	PAGE = 4096,
};

/** A member has moved from class to class over the versions. Without one, it is a type's size. */
// clang-format off
static const struct wanted {
	const char *types, *member;
} wanted[WR_JVM_ENTRY_COUNT] = {
	[WR_JVM_VERSION] = { "Abstract_VM_Version", "_vm_major_version" },
	[WR_JVM_INTERPRETER] = { "AbstractInterpreter", "_code" },
	[WR_JVM_QUEUE_BUFFER] = { "StubQueue", "_stub_buffer" },
	[WR_JVM_QUEUE_LIMIT] = { "StubQueue", "_buffer_limit" },
	[WR_JVM_METHOD_CONST] = { "Method", "_constMethod" },
	[WR_JVM_CONST_POOL] = { "ConstMethod", "_constants" },
	[WR_JVM_CONST_NAME] = { "ConstMethod", "_name_index" },
	[WR_JVM_POOL_HOLDER] = { "ConstantPool", "_pool_holder" },
	[WR_JVM_POOL_SIZE] = { "ConstantPool" },
	[WR_JVM_CLASS_NAME] = { "Klass", "_name" },
	[WR_JVM_SYMBOL_LENGTH] = { "Symbol", "_length" },
	[WR_JVM_SYMBOL_BODY] = { "Symbol", "_body" },
	[WR_JVM_HEAP_MEMORY] = { "CodeHeap", "_memory" },
	[WR_JVM_HEAP_MAP] = { "CodeHeap", "_segmap" },
	[WR_JVM_HEAP_SHIFT] = { "CodeHeap", "_log2_segment_size" },
	[WR_JVM_SPACE_LOW] = { "VirtualSpace", "_low" },
	[WR_JVM_SPACE_HIGH] = { "VirtualSpace", "_high" },
	[WR_JVM_BLOCK_SIZE] = { "HeapBlock" },
	[WR_JVM_BLOB_NAME] = { "CodeBlob", "_name" },
	[WR_JVM_BLOB_FRAME_SIZE] = { "CodeBlob", "_frame_size" },
	[WR_JVM_BLOB_METHOD] = { "nmethod CompiledMethod", "_method" },
	[WR_JVM_ONLY_HEAP] = { "CodeCache", "_heap" },
	[WR_JVM_HEAPS] = { "CodeCache", "_heaps" },
	[WR_JVM_ARRAY_LENGTH] = { "GrowableArrayBase GenericGrowableArray", "_len" },
	[WR_JVM_ARRAY_DATA] = { "GrowableArray<int>", "_data" },
	[WR_JVM_CODE_BEGIN] = { "CodeBlob", "_code_begin" },
	[WR_JVM_CODE_OFFSET] = { "CodeBlob", "_code_offset" },
	[WR_JVM_DATA_OFFSET] = { "CodeBlob", "_data_offset" },
	[WR_JVM_PLACES_OFFSET] = { "nmethod", "_scopes_pcs_offset" },
	[WR_JVM_PLACES_END_OFFSET] = { "nmethod", "_dependencies_offset" },
	[WR_JVM_SCOPES_BEGIN] = { "CompiledMethod", "_scopes_data_begin" },
	[WR_JVM_SCOPES_OFFSET] = { "nmethod", "_scopes_data_offset" },
	[WR_JVM_METADATA_OFFSET] = { "nmethod", "_metadata_offset" },
	[WR_JVM_IMMUTABLE_DATA] = { "nmethod", "_immutable_data" },
	[WR_JVM_MUTABLE_DATA] = { "CodeBlob nmethod", "_mutable_data" },
	[WR_JVM_RELOCATION_SIZE] = { "CodeBlob nmethod", "_relocation_size" },
	[WR_JVM_PLACE_SIZE] = { "PcDesc" },
	[WR_JVM_PLACE_PC] = { "PcDesc", "_pc_offset" },
	[WR_JVM_PLACE_SCOPE] = { "PcDesc", "_scope_decode_offset" },
};
// clang-format on

uint64_t wr_jvm_peek(const struct wr_jvm_tables *tables, uint64_t address, size_t size)
{
	uint64_t value = 0;

	// Only little-endian JVMs are read.
	return tables->process.read(tables->process.arg, address, &value, size) ? value : 0;
}

uint64_t wr_jvm_member(const struct wr_jvm_tables *tables, uint64_t object, enum wr_jvm_entry entry)
{
	return wr_jvm_has(tables, entry)
		       ? wr_jvm_peek(tables, object + tables->entries[entry].value,
				     tables->entries[entry].size)
		       : 0;
}

void wr_jvm_text(const struct wr_jvm_tables *tables, uint64_t address, char *text, size_t size)
{
	const struct wr_jvm_process *process = &tables->process;
	// It may end just before a page that is not mapped.
	const size_t first = wr_min(size - 1, PAGE - address % PAGE);

	memset(text, 0, size);
	if (!process->read(process->arg, address, text, first) ||
	    (strlen(text) == first && first < size - 1 &&
	     !process->read(process->arg, address + first, text + first, size - 1 - first)))
		*text = '\0';
}

static uint64_t exported(const struct wr_jvm_tables *tables, const char *table, const char *what)
{
	WR_AUTO_FREE char *symbol = wr_format("gHotSpotVM%s%s", table, what);
	const uint64_t address = tables->process.locate(tables->process.arg, symbol);

	return address ? wr_jvm_peek(tables, address, sizeof(uint64_t)) : 0;
}

static uint8_t size_of_type(const char *type)
{
	if (wr_name_in(type, "u2 uint16_t short int16_t") || wr_equal(type, "unsigned short"))
		return 2;
	return wr_name_in(type, "int u4 uint int32_t uint32_t") ? 4 : 8;
}

/** Read the text that a row points at. */
static void text_in_row(const struct wr_jvm_tables *tables, uint64_t place, char text[LONGEST_NAME])
{
	wr_jvm_text(tables, wr_jvm_peek(tables, place, sizeof(uint64_t)), text, LONGEST_NAME);
}

static void read_members(struct wr_jvm_tables *tables)
{
	const uint64_t stride = exported(tables, "StructEntry", "ArrayStride"),
		       type_at = exported(tables, "StructEntry", "TypeNameOffset"),
		       member_at = exported(tables, "StructEntry", "FieldNameOffset"),
		       kind_at = exported(tables, "StructEntry", "TypeStringOffset"),
		       static_at = exported(tables, "StructEntry", "IsStaticOffset"),
		       offset_at = exported(tables, "StructEntry", "OffsetOffset"),
		       address_at = exported(tables, "StructEntry", "AddressOffset");
	char type[LONGEST_NAME], member[LONGEST_NAME], kind[LONGEST_NAME];
	uint64_t row = exported(tables, "Structs", "");

	for (int i = 0;
	     row && stride && i < MOST_ROWS && (text_in_row(tables, row + type_at, type), *type);
	     i++, row += stride) {
		*member = '\0';
		for (enum wr_jvm_entry entry = 0; entry < WR_JVM_ENTRY_COUNT; entry++) {
			if (!wanted[entry].member || !wr_name_in(type, wanted[entry].types))
				continue;
			if (!*member)
				text_in_row(tables, row + member_at, member);
			if (!wr_equal(member, wanted[entry].member))
				continue;
			text_in_row(tables, row + kind_at, kind);
			tables->entries[entry] = (struct wr_jvm_value){
				wr_jvm_peek(tables,
					    row + (wr_jvm_peek(tables, row + static_at, 4)
							   ? address_at
							   : offset_at),
					    sizeof(uint64_t)),
				size_of_type(kind)
			};
		}
	}
}

static void read_sizes(struct wr_jvm_tables *tables)
{
	const uint64_t stride = exported(tables, "TypeEntry", "ArrayStride"),
		       type_at = exported(tables, "TypeEntry", "TypeNameOffset"),
		       size_at = exported(tables, "TypeEntry", "SizeOffset");
	char type[LONGEST_NAME];
	uint64_t row = exported(tables, "Types", "");

	for (int i = 0;
	     row && stride && i < MOST_ROWS && (text_in_row(tables, row + type_at, type), *type);
	     i++, row += stride)
		for (enum wr_jvm_entry entry = 0; entry < WR_JVM_ENTRY_COUNT; entry++)
			if (!wanted[entry].member && wr_equal(type, wanted[entry].types))
				tables->entries[entry] =
					(struct wr_jvm_value){ wr_jvm_peek(tables, row + size_at,
									   sizeof(uint64_t)),
							       sizeof(uint64_t) };
}

const char *wr_jvm_tables_read(struct wr_jvm_tables *tables)
{
	if (!exported(tables, "Structs", ""))
		return "gHotSpotVMStructs";
	read_members(tables);
	read_sizes(tables);
	for (enum wr_jvm_entry entry = 0; entry < WR_JVM_FIRST_OPTIONAL; entry++)
		if (!wr_jvm_has(tables, entry))
			return wanted[entry].member ? wanted[entry].member : wanted[entry].types;
	return wr_jvm_has(tables, WR_JVM_ONLY_HEAP) || (wr_jvm_has(tables, WR_JVM_HEAPS) &&
							wr_jvm_has(tables, WR_JVM_ARRAY_LENGTH) &&
							wr_jvm_has(tables, WR_JVM_ARRAY_DATA))
		       ? NULL
		       : wanted[WR_JVM_HEAPS].member;
}
