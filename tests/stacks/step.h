/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the stepping program writes for each instruction: this, then `stack_size` bytes. */
#pragma once

#include <stdint.h>

enum {
	STEP_SP = 7,
	STEP_PC = 16,
	STEP_REGISTERS
};

struct step {
	/** x86-64's, by their DWARF numbers. */
	uint64_t registers[STEP_REGISTERS];
	uint64_t stack_size;
};
