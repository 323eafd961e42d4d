/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * HotSpot exports tables for debuggers, gHotSpotVMStructs and gHotSpotVMTypes, that say where its
 * own structures keep what. This reads the few entries that it takes to walk and name Java frames.
 * The process's memory is input like any other: each read is checked, and each loop is bounded.
 */
#pragma once

#include "base/util.h"

/** A running 64-bit JVM, in our byte order. */
struct wr_jvm_process {
	/** False if any of the bytes cannot be read. */
	bool (*read)(void *arg, uint64_t address, void *bytes, size_t size);
	/** Where a variable that libjvm.so exports is in the process, or 0. */
	uint64_t (*locate)(void *arg, const char *symbol);
	void *arg;
};

/** Each is a member's offset, a static member's address, or a type's size. */
enum wr_jvm_entry {
	WR_JVM_VERSION,
	WR_JVM_INTERPRETER,
	WR_JVM_QUEUE_BUFFER,
	WR_JVM_QUEUE_LIMIT,

	WR_JVM_METHOD_CONST,
	WR_JVM_CONST_POOL,
	WR_JVM_CONST_NAME,
	WR_JVM_POOL_HOLDER,
	WR_JVM_POOL_SIZE,
	WR_JVM_CLASS_NAME,
	WR_JVM_SYMBOL_LENGTH,
	WR_JVM_SYMBOL_BODY,

	WR_JVM_HEAP_MEMORY,
	WR_JVM_HEAP_MAP,
	WR_JVM_HEAP_SHIFT,
	WR_JVM_SPACE_LOW,
	WR_JVM_SPACE_HIGH,
	WR_JVM_BLOCK_SIZE,
	WR_JVM_BLOB_NAME,
	WR_JVM_BLOB_FRAME_SIZE,
	WR_JVM_BLOB_METHOD,

	/** Those from here on depend on the version, and may be missing. */
	WR_JVM_FIRST_OPTIONAL,
	WR_JVM_ONLY_HEAP = WR_JVM_FIRST_OPTIONAL,
	WR_JVM_HEAPS,
	WR_JVM_ARRAY_LENGTH,
	WR_JVM_ARRAY_DATA,
	WR_JVM_CODE_BEGIN,
	WR_JVM_CODE_OFFSET,
	WR_JVM_DATA_OFFSET,
	WR_JVM_PLACES_OFFSET,
	WR_JVM_PLACES_END_OFFSET,
	WR_JVM_SCOPES_BEGIN,
	WR_JVM_SCOPES_OFFSET,
	WR_JVM_METADATA_OFFSET,
	WR_JVM_IMMUTABLE_DATA,
	WR_JVM_MUTABLE_DATA,
	WR_JVM_RELOCATION_SIZE,
	WR_JVM_PLACE_SIZE,
	WR_JVM_PLACE_PC,
	WR_JVM_PLACE_SCOPE,
	WR_JVM_ENTRY_COUNT
};

struct wr_jvm_tables {
	struct wr_jvm_process process;
	struct wr_jvm_value {
		uint64_t value;
		/** The member's size, as its type tells; 0 if the entry is missing. */
		uint8_t size;
	} entries[WR_JVM_ENTRY_COUNT];
};

/** Set `process` first. Gives NULL, or the name of what is needed and missing. */
const char *wr_jvm_tables_read(struct wr_jvm_tables *tables);

static inline bool wr_jvm_has(const struct wr_jvm_tables *tables, enum wr_jvm_entry entry)
{
	return tables->entries[entry].size;
}

/** A number of up to 8 bytes; 0 if it cannot be read. */
uint64_t wr_jvm_peek(const struct wr_jvm_tables *tables, uint64_t address, size_t size);
/** A member of the object at an address, or with 0 a static one; 0 if it cannot be read. */
uint64_t wr_jvm_member(const struct wr_jvm_tables *tables, uint64_t object,
		       enum wr_jvm_entry entry);
/** The start of a C string, in `text`, which is "" if it cannot be read. */
void wr_jvm_text(const struct wr_jvm_tables *tables, uint64_t address, char *text, size_t size);
