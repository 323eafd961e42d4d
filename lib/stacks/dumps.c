/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sleeping thread's stack as /proc gives it, dressed as a sample. */
#include "stacks/arch.h"
#include "stacks/state.h"

void wr_stacks_dress(struct wr_stacks *stacks, int32_t pid, struct wr_dump *dump)
{
	const char *name = stacks->machine->arch;
	struct wr_sample *sample = &dump->sample;

	*sample = (struct wr_sample){
		.regs_abi = wr_stacks_is_32bit(stacks, pid) ? WR_REGS_32 : WR_REGS_64,
		.regs = { (const uint8_t *)dump->registers },
		.stack = dump->stack,
		.stack_size = dump->size,
		.stack_asked = dump->size,
	};

	const struct wr_arch *arch = wr_arch_of_sample(name ? wr_arch_by_name(name) : NULL, sample);

	if (!arch || !dump->size) {
		*sample = (struct wr_sample){ .chain = { (const uint8_t *)&dump->pc, 1 } };
		return;
	}
	for (size_t bit = 0; bit < arch->perf_count; bit++) {
		const uint8_t slot = arch->perf_slots[bit];

		if ((slot == arch->sp || slot == WR_SLOT_PC) &&
		    sample->regs.count < WR_COUNT(dump->registers)) {
			sample->regs_mask |= UINT64_C(1) << bit;
			dump->registers[sample->regs.count++] =
				slot == arch->sp ? dump->sp : dump->pc;
		}
	}
}
