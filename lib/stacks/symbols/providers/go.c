/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names from Go's own table, which a stripped Go program still has. */
#include "stacks/symbols/provider.h"

/* It is not complete: C code that is linked in is not in it. */
static struct wr_symbol_reading read_table(struct wr_symbol_query *query, struct wr_symbols *table)
{
	struct wr_image *image = wr_binary_image(query->context->binaries, query->binary);
	const struct wr_go_table *go = image ? wr_image_go_table(image) : NULL;
	struct wr_go_function function;

	for (uint64_t i = 0; go && i < go->count; i++)
		if (wr_go_function_at(go, i, &function))
			wr_vec_push(
				&table->all,
				(struct wr_symbol){
					function.start, function.name,
					(uint32_t)wr_min(function.end - function.start, UINT32_MAX),
					.binding = WR_BINDING_VERBATIM });
	return (struct wr_symbol_reading){ go      ? WR_PROBLEM_NONE
					   : image ? WR_PROBLEM_NO_SYMBOLS
						   : query->binary->file.problem };
}

const struct wr_provider wr_go_provider = {
	.serves = WR_SERVES(WR_BINARY_FILE),
	.read = read_table,
};
