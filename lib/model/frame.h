/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One function of a call chain, once it has been given its name. */
#pragma once

#include "base/util.h"

struct wr_frame {
	/** Demangled, without offset or symbol version. Without a symbol, the binary's name in
	 * brackets, such as "[libc.so.6]" or "[kernel]"; outside any mapping, "[unknown]". */
	const char *function;
	/** The mapped path, "[kernel]" or a module's name in brackets; "" outside any mapping. */
	const char *binary;
	/** In hex; "" if not known. */
	const char *build_id;
	/** With the `lines` option, where it is known; else NULL and 0. */
	const char *source;
	uint32_t line;
	/** The offset in the binary, or the address in the kernel. Within the call instruction. */
	uint64_t offset;
	bool kernel, inlined, named;
};

/** Outermost first. The array and the frames live as long as the stacks. */
struct wr_frames {
	const struct wr_frame *const *frames;
	size_t count;
};
