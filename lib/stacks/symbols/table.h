/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A table from addresses to names. Fill it in any order, finish it once, then look addresses up.
 *
 * Finishing settles what symbol tables leave open: which of an address's several names is shown,
 * and where a symbol without a size ends.
 */
#pragma once

#include "model/machine.h"

enum wr_symbol_kind {
	WR_FUNCTIONS,
	WR_VARIABLES,
	WR_SYMBOL_KIND_COUNT,
};

/** Among names for one address that look equally good, the higher binding wins. */
enum wr_symbol_binding {
	WR_BINDING_LOCAL,
	WR_BINDING_WEAK,
	WR_BINDING_GLOBAL,
	/** The name is not a linker's symbol, so it is shown as it is and never demangled. */
	WR_BINDING_VERBATIM,
};

struct wr_symbol {
	uint64_t address;
	/** The table does not own it. NULL marks a place where the symbol before it ends. */
	const char *name;
	uint32_t size;
	/** A kernel module's number, or 0. */
	uint16_t module;
	/** An enum wr_symbol_binding. */
	uint8_t binding;
	/** Its size is not known: it ends at the next symbol, and `size` is only a limit. */
	bool open_ended;
};

/** All zeroes is an empty table. */
struct wr_symbols {
	WR_VEC(struct wr_symbol) all;
};

/** Add the symbols that a recording carries for a file. */
void wr_symbols_add_embedded(struct wr_symbols *symbols, const struct wr_embedded_file *file);
/** Sort, keep the best of each address's names, and give each symbol an end. */
void wr_symbols_finish(struct wr_symbols *symbols);
/** The symbol whose extent contains an address, or NULL. */
const struct wr_symbol *wr_symbols_find(const struct wr_symbols *symbols, uint64_t address);
void wr_symbols_free(struct wr_symbols *symbols);
