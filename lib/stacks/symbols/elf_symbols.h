/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The symbol tables of an ELF file, be it a program, a debug file or a vmlinux. */
#pragma once

#include "stacks/binaries/image.h"
#include "stacks/symbols/table.h"

/**
 * Add the symbols of the full table, or the exported ones if the file has no other. The names live
 * as long as the image.
 */
void wr_elf_symbols_read(const struct wr_image *image, enum wr_symbol_kind kind,
			 struct wr_symbols *symbols);
/** The address of a symbol of any kind, or 0. It searches the whole table. */
uint64_t wr_elf_symbol_address(const struct wr_image *image, const char *name);
/** The same among the symbols that it exports. */
uint64_t wr_elf_export_address(const struct wr_image *image, const char *name);
