/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From a position in a binary to its symbol, by asking providers.
 *
 * This is the only caller of providers, and it knows none of them by name. It has each binary read
 * once, keeps the table that results, and remembers who failed and why.
 */
#pragma once

#include "stacks/symbols/provider.h"

struct wr_binary_symbols;

/** Set `context` and `providers`, and leave the rest zero. It must not move afterwards. */
struct wr_lookup {
	struct wr_provider_context context;
	struct wr_provider_list providers;
	/** For each kind of symbol, by the binary's number; NULL until the binary is read. */
	WR_VEC(struct wr_binary_symbols *) by_binary[WR_SYMBOL_KIND_COUNT];
	/** By the provider's place in the list. */
	WR_VEC(struct wr_provider_failures) failures;
};

void wr_lookup_deinit(struct wr_lookup *lookup);

/** Read a binary's functions ahead of time. Its failures count only once a name is wanted. */
void wr_lookup_prepare(struct wr_lookup *lookup, struct wr_binary *binary);

/** The function at an offset of a binary, as a site gives it. */
struct wr_symbol_name wr_lookup_function(struct wr_lookup *lookup, struct wr_binary *binary,
					 uint64_t offset);
/** The variable at an address of the binary's own: a variable need not lie in the file. */
struct wr_symbol_name wr_lookup_variable(struct wr_lookup *lookup, struct wr_binary *binary,
					 uint64_t address);

/** Add to the diagnostics why functions got no names or doubtful ones, and what to do about it. */
void wr_lookup_explain(struct wr_lookup *lookup);
