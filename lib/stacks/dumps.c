/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sleeping thread's stack as /proc gives it, dressed as a sample for the unwinder. */
#include "stacks/arch.h"
#include "stacks/state.h"

uint32_t wr_stacks_chain_of_dump(struct wr_stacks *stacks, int32_t pid, uint64_t sp, uint64_t pc,
				 const uint8_t *stack, size_t size)
{
	const char *name = stacks->machine->arch;
	uint64_t registers[2], cookie;
	struct wr_sample sample = {
		.regs_abi = wr_stacks_is_32bit(stacks, pid) ? WR_REGS_32 : WR_REGS_64,
		.regs = { (const uint8_t *)registers },
		.stack = stack,
		.stack_size = size,
		.stack_asked = size,
	};
	const struct wr_arch *arch =
		wr_arch_of_sample(name ? wr_arch_by_name(name) : NULL, &sample);

	if (!arch || !size)
		return wr_stacks_chain_of_words(stacks, pid,
						(struct wr_words){ (const uint8_t *)&pc, 1 });
	for (size_t bit = 0; bit < arch->perf_count && sample.regs.count < WR_COUNT(registers);
	     bit++) {
		const uint8_t slot = arch->perf_slots[bit];

		if (slot == arch->sp || slot == WR_SLOT_PC) {
			sample.regs_mask |= UINT64_C(1) << bit;
			registers[sample.regs.count++] = slot == WR_SLOT_PC ? pc : sp;
		}
	}
	return wr_stacks_chain(stacks, pid, &sample, &cookie);
}
