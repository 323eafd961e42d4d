/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stack dumps, apart from unwinding them: making a sample of one, and reading data from one. */
#pragma once

#include "stacks/unwind/arch.h"
#include "stacks/values.h"

/**
 * Fill in the dump's sample, as the kernel would have recorded it on `machine`. Where that is NULL
 * or there is no stack, the sample has only the program counter, as a chain of one address.
 */
void wr_dump_to_sample(const struct wr_arch *machine, bool is_32bit, struct wr_dump *dump);

/** The `size` bytes at a user address, if they lie in the sample's stack dump; else NULL. */
const uint8_t *wr_dump_peek(const struct wr_arch *machine, const struct wr_sample *sample,
			    uint64_t address, size_t size);
