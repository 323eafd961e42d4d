/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the unwinder needs to know of each architecture: one table for each. */
#pragma once

#include "model/sample.h"
#include "stacks/rule.h"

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
	/** A frame record may lie anywhere in its frame, and so tells nothing of the stack pointer.
	 */
	bool floating_frame_record;
	/** Where a signal frame keeps the registers, in perf's order; 0 if its CFI must tell. */
	uint16_t signal_registers;
	/** For code without CFI: a function that has not touched the stack, one that keeps a frame
	 * pointer, and the vDSO's system call entry. WR_RULE_NO_TABLE where there is no such. */
	struct wr_rule leaf, frame_pointer, vdso_syscall;
	/** What 32-bit tasks run, or NULL. */
	const struct wr_arch *compat;
};

/** Each gives NULL for an architecture without a table. `name` is uname's word. */
const struct wr_arch *wr_arch_by_name(const char *name);
const struct wr_arch *wr_arch_by_elf(uint16_t machine, bool is_32bit);
/** By the registers that `perf record --call-graph dwarf` asks for. */
const struct wr_arch *wr_arch_by_mask(uint64_t regs_mask);

/** The table for a sample, given that of the machine, which may be NULL. */
const struct wr_arch *wr_arch_of_sample(const struct wr_arch *arch, const struct wr_sample *sample);

/** The slot of a DWARF register, or WR_SLOT_NONE. */
uint8_t wr_arch_slot(const struct wr_arch *arch, uint64_t dwarf_register);

/** One register of a sample. False if it was not recorded. */
bool wr_arch_register(const struct wr_arch *arch, const struct wr_sample *sample, unsigned slot,
		      uint64_t *ret);
/** A sample's registers and stack. `swap` says that the stack has the other byte order. */
void wr_arch_load_state(const struct wr_arch *arch, const struct wr_sample *sample, bool swap,
			struct wr_thread_state *ret);
