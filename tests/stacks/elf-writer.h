/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small ELF files for any architecture, with symbols and unwind tables but no real code. */
#pragma once

#include <elf.h>

#include "rig.h"

/** The code lies at these offsets in the file, and ELF_BIAS higher in memory. .bss follows it. */
enum {
	ELF_CODE = 0x1000,
	ELF_CODE_END = 0x2000,
	ELF_BIAS = 0x10000,
	ELF_BSS_SIZE = 0x200000
};

struct elf_symbol {
	/** NULL ends the list. */
	const char *name;
	/** Without ELF_BIAS. */
	uint64_t offset, size;
	/** 0 stands for a global function. */
	uint8_t info;
	/** Its DW_CFA instructions, which count in bytes. Without them it has no unwind entry. */
	const uint8_t *cfi;
	size_t cfi_size;
};

#define CFI(...)                                                                                   \
	.cfi = (const uint8_t[]){ __VA_ARGS__ },                                                   \
	.cfi_size = sizeof((const uint8_t[]){ __VA_ARGS__ })
#define SYMBOLS(...)                                                                               \
	.symbols = (const struct elf_symbol[])                                                     \
	{                                                                                          \
		__VA_ARGS__,                                                                       \
		{                                                                                  \
			0                                                                          \
		}                                                                                  \
	}

struct elf_file {
	const struct elf_symbol *symbols;
	/** x86-64 if 0. s390x is big-endian, and i386 has 32 bits. */
	uint16_t machine;
	uint8_t return_column;
	/** As for build_id(). */
	uint8_t id;
	/** The symbols go into .dynsym. */
	bool stripped;
	/** The unwind entries go into .debug_frame. */
	bool debug_frame;
	/** A file, written before, to name in .gnu_debuglink. */
	const char *debug_link;
};

void write_elf(const char *path, struct elf_file file);
