/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/demangle.h"

// Without this, libiberty declares a basename() that conflicts with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "base/alloc.h"

/*
 * The demangler recurses, so its input must be bounded. Its own limit would refuse many real
 * templates.
 */
enum {
	LONGEST_SYMBOL = 4096,
	D_DEMANGLER_MEMORY = 16 * LONGEST_SYMBOL,
};

/* libiberty has no option to leave out a D function's parameters, so cut them off. */
static char *demangle_d(const char *symbol)
{
	// This demangler ends the process when an allocation fails.
	wr_require_memory(D_DEMANGLER_MEMORY);

	char *name = dlang_demangle(symbol, DMGL_DLANG);
	size_t depth = 0;

	if (!name || !wr_ends_with(name, ")"))
		return name;
	for (char *at = name + strlen(name) - 1; at > name; at--) {
		depth += *at == ')';
		if (*at == '(' && !--depth) {
			*at = '\0';
			break;
		}
	}
	return name;
}

char *wr_demangle(const char *symbol)
{
	if (symbol[0] != '_' || strlen(symbol) > LONGEST_SYMBOL)
		return NULL;
	if (symbol[1] == 'D')
		return demangle_d(symbol);

	// Rust's older symbols are valid C++ too, but end in a hash that is better left out.
	char *name = WR_WATCH_MEMORY(rust_demangle(symbol, DMGL_NO_OPTS));

	return name ? name : WR_WATCH_MEMORY(cplus_demangle_v3(symbol, DMGL_NO_RECURSE_LIMIT));
}
