/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The names that a packed recording carries: those of the code that its chains go through, and of
 * the variables that its threads wait on. With them it reads the same where its binaries are not.
 */
#pragma once

#include "base/vec.h"
#include "model/mapping.h"

/** A place in a function, or in a call that was inlined into it. Unknown texts are NULL. */
struct wr_kept_place {
	const char *function, *file;
	uint32_t line;
};

struct wr_kept_site {
	uint64_t offset;
	/** As the linker has it, or NULL if it had no name; for kernel code, its module or NULL. */
	const char *symbol, *module;
	/** The symbol is not a linker's, and is never demangled. */
	bool verbatim;
	/** Among the names' `places`, outermost first. */
	uint32_t first_place, place_count;
};

struct wr_kept_variable {
	/** Where it would lie in the file if all of the binary were mapped as its code is. */
	uint64_t position;
	/** How many of its bytes are known to be its own. */
	uint64_t extent;
	const char *symbol;
};

struct wr_kept_binary {
	/** A hash of what its mappings say of it. */
	uint64_t identity;
	struct wr_build_id build_id;
	/** Why it gave no names at all, such as "not found"; or NULL. */
	const char *problem;
	bool is_32bit;
	/** By offset, and by position. */
	WR_VEC(struct wr_kept_site) sites;
	WR_VEC(struct wr_kept_variable) variables;
};

/** It owns none of its texts. All zeroes is an empty one. */
struct wr_kept_names {
	/** By identity. */
	WR_VEC(struct wr_kept_binary) binaries;
	WR_VEC(struct wr_kept_place) places;
	/** Lines and inlined calls were looked for. */
	bool has_places;
};

static inline void wr_kept_names_free(struct wr_kept_names *names)
{
	wr_vec_each(binary, &names->binaries) {
		wr_vec_free(&binary->sites);
		wr_vec_free(&binary->variables);
	}
	wr_vec_free(&names->binaries);
	wr_vec_free(&names->places);
}
