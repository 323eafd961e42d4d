/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From sites to frames. Each site is named once, when it is first asked for. */
#pragma once

#include "stacks/kernel.h"

/** The frames of one site, outermost first: a function, then what was inlined into it. */
struct wr_site_frames {
	struct wr_frame *frames;
	size_t count;
};

struct wr_missing {
	const struct wr_binary *binary;
	const char *path, *build_id;
	enum wr_problem problem;
};

struct wr_namer {
	const struct wr_stacks_options *options;
	struct wr_binaries *binaries;
	struct wr_kernel *kernel;
	/** Every string that was made for a frame. */
	struct wr_pool texts;
	/** From the address of a symbol's name to its demangled form in `texts`. */
	struct wr_map shown;
	WR_VEC(struct wr_site_frames) by_site;
	/** The binaries in which frames lay, but that gave no symbols. */
	WR_VEC(struct wr_missing) missing;
};

void wr_namer_deinit(struct wr_namer *namer);

/** At least one frame. They live as long as the namer. */
struct wr_site_frames wr_name_site(struct wr_namer *namer, uint32_t site);
/** A symbol without its version, and demangled if that is wanted. `symbol` must stay in place. */
const char *wr_name_symbol(struct wr_namer *namer, const char *symbol);
