/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A text table of symbols, read both as kallsyms and as a JIT compiler's perf-PID.map. */
#include "fuzz.h"
#include "stacks/symbols/demangle.h"
#include "stacks/symbols/kallsyms.h"
#include "stacks/symbols/providers/list.h"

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

/** Have each provider of JIT names read the file "input". */
static void read_as_jit_code(void)
{
	const struct wr_stacks_options options = { .symfs = "." };
	const struct wr_machine machine = { 0 };
	struct wr_binaries binaries = { 0 };
	const struct wr_provider_context context = { &options, &binaries };

	wr_binaries_init(&binaries, &machine, &options);

	struct wr_binary *binary =
		wr_binaries_get(&binaries, WR_BINARY_JIT, &(struct wr_mapping){ .path = "/input" });
	size_t readers = 0;

	for (size_t i = 0; i < wr_all_providers.count; i++) {
		const struct wr_provider *provider = wr_all_providers.all[i];
		struct wr_symbol_query query = { &context, binary, WR_FUNCTIONS };
		struct wr_symbols table = { 0 };

		if (!provider->read || !(provider->serves & WR_SERVES(WR_BINARY_JIT)))
			continue;
		readers += !provider->read(&query, &table).problem;
		wr_symbols_finish(&table);
		look_up_all(&table);
		wr_symbols_free(&table);
		if (query.kept && provider->release)
			provider->release(query.kept);
	}
	require(readers > 0);
	wr_binaries_deinit(&binaries);
}

void fuzz(const uint8_t *bytes, size_t size)
{
	const char *path = input_file(bytes, size);
	struct wr_kallsyms kallsyms = { 0 };

	wr_kallsyms_read(&kallsyms, path);
	look_up_all(&kallsyms.core);
	look_up_all(&kallsyms.modules);
	wr_kallsyms_free(&kallsyms);
	read_as_jit_code();
}
