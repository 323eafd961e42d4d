/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/unwind/arch.h"

#include <elf.h>

#define NONE WR_SLOT_NONE
#define PC WR_SLOT_PC

// clang-format off
#define SLOTS_1_TO_15 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define SLOTS_16_TO_31 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define PERF_SLOTS(...) \
	.perf_slots = (const uint8_t[]){ __VA_ARGS__ }, \
	.perf_count = sizeof((const uint8_t[]){ __VA_ARGS__ })

#define CFA_IS(base, offset) { WR_SLOT_CFA, base, 0, offset }
#define SAVED_AT(slot, offset) { slot, WR_SLOT_CFA, WR_RECIPE_LOAD, offset }
#define RETURN_IN(slot) { PC, slot, 0, 0 }
#define CALL(cfa, pc) { WR_RULE_CALL, 0, cfa, pc, NULL }
#define CALL_SAVING(cfa, pc, saved) { WR_RULE_CALL, 1, cfa, pc, (const struct wr_recipe[]){ saved } }

static const struct wr_arch x86_32 = {
	.elf_machine = EM_386,
	.word_size = 4,
	PERF_SLOTS(0, 3, 1, 2, 6, 7, 5, 4, PC),
	.sp = 4,
	.link = NONE,
	.leaf = CALL(CFA_IS(4, 4), SAVED_AT(PC, -4)),
	.frame_pointer = CALL_SAVING(CFA_IS(5, 8), SAVED_AT(PC, -4), SAVED_AT(5, -8)),
	// __kernel_vsyscall pushes ecx, edx and ebp. Its image is seldom to be had.
	.vdso_syscall = CALL_SAVING(CFA_IS(4, 16), SAVED_AT(PC, -4), SAVED_AT(5, -16)),
};

static const struct wr_arch x86_64 = {
	.elf_machine = EM_X86_64,
	.word_size = 8,
	PERF_SLOTS(0, 3, 2, 1, 4, 5, 6, 7, PC, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
		   8, 9, 10, 11, 12, 13, 14, 15),
	.sp = 7,
	.link = NONE,
	.leaf = CALL(CFA_IS(7, 8), SAVED_AT(PC, -8)),
	.frame_pointer = CALL_SAVING(CFA_IS(6, 16), SAVED_AT(PC, -8), SAVED_AT(6, -16)),
	.python_trampoline = CALL(CFA_IS(7, 16), SAVED_AT(PC, -8)),
	.compat = &x86_32,
};

static const struct wr_arch arm64 = {
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	PERF_SLOTS(0, SLOTS_1_TO_15, SLOTS_16_TO_31, PC),
	.sp = 31,
	.link = 30,
	.signs_pointers = true,
	.floating_frame_record = true,
	.signal_registers = 312,
	.leaf = CALL(CFA_IS(31, 0), RETURN_IN(30)),
	.frame_pointer = CALL_SAVING(CFA_IS(29, 16), SAVED_AT(PC, -8), SAVED_AT(29, -16)),
	.python_trampoline = CALL_SAVING(CFA_IS(31, 16), SAVED_AT(PC, -8), SAVED_AT(29, -16)),
};

static const struct wr_arch s390x = {
	.elf_machine = EM_S390,
	.word_size = 8,
	// Leaf functions save general registers in floating-point ones, which DWARF shuffles.
	PERF_SLOTS(0, SLOTS_1_TO_15, 16, 20, 17, 21, 18, 22, 19, 23, 24, 28, 25, 29, 26, 30, 27, 31,
		   NONE, PC),
	.sp = 15,
	.link = 14,
	.cfa_bias = 160,
	.leaf = CALL(CFA_IS(15, 160), RETURN_IN(14)),
};

static const struct wr_arch riscv64 = {
	.elf_machine = EM_RISCV,
	.word_size = 8,
	PERF_SLOTS(PC, SLOTS_1_TO_15, SLOTS_16_TO_31),
	.sp = 2,
	.link = 1,
	.signal_registers = 304,
	.leaf = CALL(CFA_IS(2, 0), RETURN_IN(1)),
	.frame_pointer = CALL_SAVING(CFA_IS(8, 0), SAVED_AT(PC, -8), SAVED_AT(8, -16)),
};

static const struct wr_arch ppc64le = {
	.elf_machine = EM_PPC64,
	.word_size = 8,
	PERF_SLOTS(0, SLOTS_1_TO_15, SLOTS_16_TO_31, PC, NONE, NONE, NONE, WR_SLOT_LINK),
	.sp = 1,
	.link = WR_SLOT_LINK,
	.high_link = 65,
	.signal_registers = 360,
	.leaf = CALL(CFA_IS(1, 0), RETURN_IN(WR_SLOT_LINK)),
	// The back chain: a frame starts with the address of its caller's.
	.frame_pointer = { WR_RULE_CALL, 0, { WR_SLOT_CFA, 1, WR_RECIPE_LOAD, 0 }, SAVED_AT(PC, 16) },
};

/* Each name that uname gives, with the registers that `perf record --call-graph dwarf` asks for. */
static const struct {
	const char *name;
	uint64_t regs_mask;
	const struct wr_arch *arch;
} known[] = {
	{ "x86_64", 0xff0fff, &x86_64 },
	{ "i386", 0xffff, &x86_32 },
	{ "i486", 0xffff, &x86_32 },
	{ "i586", 0xffff, &x86_32 },
	{ "i686", 0xffff, &x86_32 },
	{ "aarch64", 0x1ffffffff, &arm64 },
	{ "arm64", 0x4001ffffffff, &arm64 },
	{ "s390x", 0x3ffffffff, &s390x },
	{ "riscv64", 0xffffffff, &riscv64 },
	{ "ppc64le", 0x1fffffffffff, &ppc64le },
};
// clang-format on

static const struct wr_arch *by_name(const char *name)
{
	for (size_t i = 0; i < WR_COUNT(known); i++)
		if (wr_equal(known[i].name, name))
			return known[i].arch;
	return NULL;
}

const struct wr_arch *wr_arch_by_elf(uint16_t machine, bool is_32bit)
{
	for (size_t i = 0; i < WR_COUNT(known); i++)
		if (known[i].arch->elf_machine == machine &&
		    (known[i].arch->word_size == 4) == is_32bit)
			return known[i].arch;
	return NULL;
}

static const struct wr_arch *by_mask(uint64_t regs_mask)
{
	// 32-bit Arm has the mask of i386, so that one proves nothing.
	for (size_t i = 0; i < WR_COUNT(known); i++)
		if (known[i].regs_mask == regs_mask && known[i].arch != &x86_32)
			return known[i].arch;
	return NULL;
}

const struct wr_arch *wr_arch_of_machine(const struct wr_machine *machine, uint64_t regs_mask)
{
	return machine->arch ? by_name(machine->arch) : by_mask(regs_mask);
}

const struct wr_arch *wr_arch_of_sample(const struct wr_arch *arch, const struct wr_sample *sample)
{
	if (!arch || sample->regs_abi == WR_REGS_NONE)
		return NULL;
	if (sample->regs_abi == WR_REGS_32)
		return arch->word_size == 4 ? arch : arch->compat;
	return arch == &x86_32 ? &x86_64 : arch;
}

uint8_t wr_arch_slot(const struct wr_arch *arch, uint64_t dwarf_register)
{
	if (dwarf_register < WR_SLOT_LINK)
		return (uint8_t)dwarf_register;
	return dwarf_register == arch->high_link ? WR_SLOT_LINK : WR_SLOT_NONE;
}

bool wr_arch_register(const struct wr_arch *arch, const struct wr_sample *sample, unsigned slot,
		      uint64_t *ret)
{
	const uint8_t *entry = memchr(arch->perf_slots, (int)slot, arch->perf_count);

	if (!entry || slot == WR_SLOT_NONE ||
	    !wr_sample_register(sample, (unsigned)(entry - arch->perf_slots), ret))
		return false;
	*ret &= arch->word_size == 8 ? UINT64_MAX : UINT32_MAX;
	return true;
}

void wr_arch_load_state(const struct wr_arch *arch, const struct wr_sample *sample, bool swap,
			struct wr_unwind_state *ret)
{
	const uint8_t *const slots = arch->perf_slots;
	const struct wr_words values = sample->regs;
	uint64_t mask = sample->regs_mask & ~(UINT64_MAX << arch->perf_count), filled = 0;

	*ret = (struct wr_unwind_state){ .word_size = arch->word_size, .swap = swap };
	// wr_state_set() would load and store `known` for each register.
	for (size_t i = 0; mask && i < values.count; i++, mask &= mask - 1) {
		const uint8_t slot = slots[__builtin_ctzll(mask)];

		ret->slots[slot] = wr_state_wrap(ret, wr_word(values, i));
		filled |= UINT64_C(1) << slot;
	}
	ret->known = filled;
	if (wr_state_get(ret, arch->sp, &ret->stack_start)) {
		ret->stack = sample->stack;
		ret->stack_size = sample->stack_size;
	}
}
