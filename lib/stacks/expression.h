/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The DWARF expressions of call frame information: signal frames, PLTs, realigned stacks. */
#pragma once

#include "stacks/rule.h"

/** One operation, as libdw decodes it. */
struct wr_operation {
	uint32_t code;
	/** Its place in the encoded expression, which is what branches count in. */
	uint32_t position;
	uint64_t first, second;
};

/** False if it needs something that was not recorded, is malformed, or runs too long. */
bool wr_evaluate(const struct wr_operation *operations, size_t count, struct wr_thread_state *state,
		 uint64_t *ret);
