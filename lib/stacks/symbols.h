/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table from addresses to names. Fill it, finish it once, then look addresses up. */
#pragma once

#include "model/machine.h"

/** Among names for one address that look equally good, the higher binding wins. */
enum wr_binding {
	WR_BINDING_LOCAL,
	WR_BINDING_WEAK,
	WR_BINDING_GLOBAL,
};

struct wr_symbol {
	uint64_t address;
	/** Borrowed. NULL marks a place where the symbol before it ends. */
	const char *name;
	uint32_t size;
	/** A kernel module's number, or 0. */
	uint16_t module;
	uint8_t binding;
	/** Its size is not known: it ends at the next symbol, and `size` is only a limit. */
	bool open_ended;
};

/** All zeroes is an empty table. */
struct wr_symbols {
	WR_VEC(struct wr_symbol) all;
	/** The text that the names point into, if the table owns it. */
	char *text;
};

/** Add the symbols that a recording carries for a file. */
void wr_symbols_add_embedded(struct wr_symbols *symbols, const struct wr_embedded_file *file);
/** Sort, keep the best of each address's names, and close the open ends. */
void wr_symbols_finish(struct wr_symbols *symbols);
/** The symbol whose extent contains an address, or NULL. */
const struct wr_symbol *wr_symbols_find(const struct wr_symbols *symbols, uint64_t address);
void wr_symbols_free(struct wr_symbols *symbols);

/** Fill and finish a table from a JIT compiler's perf-PID.map. False if it cannot be read. */
bool wr_symbols_read_jit_map(struct wr_symbols *symbols, const char *path);

/** For text tables: cut the next line off *text, without its CR or LF. NULL at `end`. */
char *wr_cut_line(char **text, char *end);
/** Read a hex number and the blanks after it. False unless both are there. */
bool wr_cut_hex(char **text, uint64_t *ret);
