/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names from a separate debug file, for a binary that was stripped or that is gone. */
#include "stacks/symbols/elf_symbols.h"
#include "stacks/symbols/provider.h"

static struct wr_symbol_reading read_debug_file(struct wr_symbol_query *query,
						struct wr_symbols *table)
{
	const struct wr_image *debug =
		wr_binary_debug_file(query->context->binaries, query->binary);

	if (!debug)
		return (struct wr_symbol_reading){ WR_PROBLEM_NOT_FOUND };
	if (!wr_image_has_symtab(debug))
		return (struct wr_symbol_reading){ WR_PROBLEM_NO_SYMBOLS };
	wr_elf_symbols_read(debug, query->kind, table);
	return (struct wr_symbol_reading){ .complete = true };
}

const struct wr_provider wr_debug_file_provider = {
	.serves = WR_SERVES_ELF,
	.has_variables = true,
	.read = read_debug_file,
};
