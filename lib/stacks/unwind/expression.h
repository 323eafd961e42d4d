/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * DWARF expressions: small programs that call frame information uses where a register plus an
 * offset is not enough, as in signal frames, PLT stubs and realigned stacks.
 */
#pragma once

#include "stacks/unwind/rule.h"

/** One operation, as libdw decodes it. */
struct wr_dwarf_operation {
	uint32_t code;
	/** Its place in the encoded expression, which is what branches count in. */
	uint32_t position;
	uint64_t first, second;
};

/** False if it needs something that was not recorded, is malformed, or runs too long. */
bool wr_dwarf_evaluate(const struct wr_dwarf_operation *operations, size_t count,
		       struct wr_unwind_state *state, uint64_t *ret);
