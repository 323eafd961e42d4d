/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/unwind/dumps.h"

void wr_dump_to_sample(const struct wr_arch *machine, bool is_32bit, struct wr_dump *dump)
{
	struct wr_sample *sample = &dump->sample;

	*sample = (struct wr_sample){
		.regs_abi = is_32bit ? WR_REGS_32 : WR_REGS_64,
		.regs = { (const uint8_t *)dump->registers },
		.stack = dump->stack,
		.stack_size = dump->size,
		.stack_asked = dump->size,
	};

	const struct wr_arch *arch = wr_arch_of_sample(machine, sample);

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

const uint8_t *wr_dump_peek(const struct wr_arch *machine, const struct wr_sample *sample,
			    uint64_t address, size_t size)
{
	const struct wr_arch *arch = wr_arch_of_sample(machine, sample);
	uint64_t sp;

	if (!arch || !wr_arch_register(arch, sample, arch->sp, &sp) ||
	    address - sp >= sample->stack_size || size > sample->stack_size - (address - sp))
		return NULL;
	return sample->stack + (address - sp);
}
