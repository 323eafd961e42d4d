/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the stepping program writes for each instruction: this, then `stack_size` bytes. */
#pragma once

#include <stdint.h>

enum {
	SNAPSHOT_SP = 7,
	SNAPSHOT_PC = 16,
	SNAPSHOT_REGISTERS
};

struct snapshot {
	/** x86-64's, by their DWARF numbers. */
	uint64_t registers[SNAPSHOT_REGISTERS];
	uint64_t stack_size;
};
