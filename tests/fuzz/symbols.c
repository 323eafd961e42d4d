/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A text table of symbols, read both as kallsyms and as a JIT compiler's perf-PID.map. */
#include "fuzz.h"
#include "stacks/demangle.h"
#include "stacks/kallsyms.h"

static void look_up(const struct wr_symbols *symbols, uint64_t address)
{
	const struct wr_symbol *found = wr_symbols_find(symbols, address);

	require(!found || (found->name && address - found->address < found->size));
}

static void look_up_all(const struct wr_symbols *symbols)
{
	wr_vec_each(symbol, &symbols->all) {
		look_up(symbols, symbol->address - 1);
		look_up(symbols, symbol->address);
		look_up(symbols, symbol->address + symbol->size);
		if (symbol->name)
			free(wr_demangle(symbol->name));
	}
}

void fuzz(const uint8_t *bytes, size_t size)
{
	const char *path = input_file(bytes, size);
	struct wr_kallsyms kallsyms = { 0 };
	struct wr_symbols map = { 0 };

	wr_kallsyms_read(&kallsyms, path);
	look_up_all(&kallsyms.core);
	look_up_all(&kallsyms.modules);
	wr_kallsyms_free(&kallsyms);

	require(wr_symbols_read_jit_map(&map, path));
	look_up_all(&map);
	wr_symbols_free(&map);
}
