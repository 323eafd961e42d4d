/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the unwinder needs to know of each architecture, as one table for each: which register is
 * which, and how to step out of code that has no call frame information (CFI).
 */
#pragma once

#include "model/machine.h"
#include "model/sample.h"
#include "stacks/unwind/rule.h"

struct wr_arch {
	uint16_t elf_machine;
	uint8_t word_size;
	/** The slot of each of perf's registers, by its bit in the sample's mask. */
	const uint8_t *perf_slots;
	size_t perf_count;
	/** The slot of the stack pointer, and that of the link register or WR_SLOT_NONE. */
	uint8_t sp, link;
	/** How far the canonical frame address lies above the caller's stack pointer. */
	uint8_t cfa_bias;
	/** The DWARF number of the register in WR_SLOT_LINK, if there is one. */
	uint8_t high_link;
	/** Return addresses may carry a signature in their upper bits. */
	bool signs_pointers;
	/**
	 * The saved frame pointer may lie anywhere in its frame, so it tells nothing of the stack
	 * pointer.
	 */
	bool floating_frame_record;
	/** Where a signal frame keeps the registers, in perf's order; 0 if its CFI must tell. */
	uint16_t signal_registers;
	/**
	 * Rules for code without CFI: a function that has not touched the stack, one that keeps a
	 * frame pointer, the vDSO's syscall entry, and the stub that names a Python function. Their
	 * kind is WR_RULE_NO_TABLE where the architecture has none.
	 */
	struct wr_unwind_rule leaf, frame_pointer, vdso_syscall, python_trampoline;
	/** What 32-bit programs run on this architecture, or NULL. */
	const struct wr_arch *compat;
};

/**
 * The recorded machine's table; NULL if it has none. A perf that was killed has not written the
 * architecture's name, and then it is told by which registers a sample has.
 */
const struct wr_arch *wr_arch_of_machine(const struct wr_machine *machine, uint64_t regs_mask);
/** The table for an ELF file's code; NULL if it has none. */
const struct wr_arch *wr_arch_by_elf(uint16_t machine, bool is_32bit);

/** The table for a sample, which may be of a 32-bit program. `arch` is the machine's, or NULL. */
const struct wr_arch *wr_arch_of_sample(const struct wr_arch *arch, const struct wr_sample *sample);

/** The slot of a DWARF register, or WR_SLOT_NONE. */
uint8_t wr_arch_slot(const struct wr_arch *arch, uint64_t dwarf_register);

/** One register of a sample. False if it was not recorded. */
bool wr_arch_register(const struct wr_arch *arch, const struct wr_sample *sample, unsigned slot,
		      uint64_t *ret);
/** A sample's registers and stack. `swap` says that the stack has the other byte order. */
void wr_arch_load_state(const struct wr_arch *arch, const struct wr_sample *sample, bool swap,
			struct wr_unwind_state *ret);
