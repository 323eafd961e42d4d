/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/demangle.h"

// Without this, libiberty declares a basename() that conflicts with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "base/util.h"

/*
 * The demangler recurses, so its input must be bounded. Its own limit would refuse many real
 * templates.
 */
enum {
	LONGEST_SYMBOL = 4096
};

/* libiberty has no option to leave out a D function's parameters, so cut them off. */
static char *demangle_d(const char *symbol)
{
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
	char *name = rust_demangle(symbol, DMGL_NO_OPTS);

	return name ? name : cplus_demangle_v3(symbol, DMGL_NO_RECURSE_LIMIT);
}
