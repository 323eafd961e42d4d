/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names of Java methods, which the unwinder has read from running JVMs. */
#include "stacks/symbols/provider.h"

static bool has_methods(const struct wr_symbol_query *query)
{
	return query->binary == query->context->binaries->methods;
}

/* No file is about these addresses, so nobody else is to be asked. */
static struct wr_symbol_reading claim(struct wr_symbol_query *query, struct wr_symbols *table)
{
	return (struct wr_symbol_reading){ has_methods(query) ? WR_PROBLEM_NONE
							      : WR_PROBLEM_NOT_FOUND,
					   .complete = has_methods(query) };
}

static struct wr_symbol_name find(struct wr_symbol_query *query, uint64_t address)
{
	const struct wr_pool *names = &query->context->binaries->method_names;
	const uint64_t number = address - WR_FIRST_METHOD;

	if (!has_methods(query) || !number || number > wr_pool_count(names))
		return (struct wr_symbol_name){ 0 };
	return (struct wr_symbol_name){ wr_pool_text(names, (uint32_t)number), .verbatim = true };
}

const struct wr_provider wr_java_provider = {
	.serves = WR_SERVES(WR_BINARY_JIT),
	.read = claim,
	.find = find,
};
