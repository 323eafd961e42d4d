/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Names that the recording itself carries: the tables that simpleperf stores for each binary, and
 * single kernel functions that an event names, such as BPF programs.
 */
#include "stacks/symbols/provider.h"

/* Such a table may hold only the functions that were sampled, so it is never complete. */
static struct wr_symbol_reading read_embedded(struct wr_symbol_query *query,
					      struct wr_symbols *table)
{
	const struct wr_embedded_file *file =
		wr_binary_embedded_file(query->context->binaries, query->binary);

	if (!file)
		return (struct wr_symbol_reading){ WR_PROBLEM_NOT_FOUND };
	wr_symbols_add_embedded(table, file);
	return (struct wr_symbol_reading){ 0 };
}

static struct wr_symbol_name find_function(struct wr_symbol_query *query, uint64_t address)
{
	const char *name = query->binary->wanted.path;

	return (struct wr_symbol_name){ .text = *name ? name : NULL, .verbatim = true };
}

const struct wr_provider wr_embedded_symbols_provider = {
	.serves = WR_SERVES_ELF,
	.read = read_embedded,
};

const struct wr_provider wr_embedded_function_provider = {
	.serves = WR_SERVES(WR_BINARY_KERNEL_FUNCTION),
	.find = find_function,
};
