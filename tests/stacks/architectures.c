/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The unwinder on hand-made stacks of a few words, for each architecture's table. */
#include <dwarf.h>

#include "elf-writer.h"
#include "stacks/unwind/expression.h"
#include "stacks/unwind/shortcuts.h"

/* Where things are mapped, and the functions of the program. A call is 8 bytes into its caller. */
enum {
	PROGRAM = 0x40000000,
	JIT = 0x50000000,
	VDSO = 0x60000000,
	SP = 0x70000000
};
enum {
	LEAF = 0x1000,
	MIDDLE = 0x1100,
	START = 0x1200,
	BARE = 0x1300
};
#define IN(function) (PROGRAM + (function) + 8)

/* An architecture's facts, from its ABI and from asm/perf_regs.h. */
struct cpu {
	const char *name;
	uint16_t elf_machine;
	uint64_t mask;
	/** Bits of the mask. `link` is 0 if there is no such register. */
	uint8_t pc, sp, fp, link;
	/** DWARF numbers. */
	uint8_t dwarf_sp, dwarf_fp, return_column;
	/** The CFA less the stack pointer, at a function's first instruction. */
	uint8_t entry_cfa;
};

static const struct cpu cpus[] = {
	{ "x86_64", EM_X86_64, 0xff0fff, 8, 7, 6, 0, 7, 6, 16, 8 },
	{ "i686", EM_386, 0xffff, 8, 7, 6, 0, 4, 5, 8, 4 },
	{ "aarch64", EM_AARCH64, 0x1ffffffff, 32, 31, 29, 30, 31, 29, 30, 0 },
	{ "riscv64", EM_RISCV, 0xffffffff, 0, 2, 8, 1, 2, 8, 1, 0 },
	{ "ppc64le", EM_PPC64, 0xfffffffffff, 32, 1, 31, 36, 1, 31, 65, 0 },
	{ "s390x", EM_S390, 0x3ffffffff, 33, 15, 11, 14, 15, 11, 14, 160 },
};
static const struct cpu *const x86_64 = &cpus[0], *const x86_32 = &cpus[1], *const arm64 = &cpus[2],
			       *const riscv64 = &cpus[3], *const ppc64le = &cpus[4];

static const struct cpu *cpu;
static uint64_t registers[64];
static uint8_t stack[1024];
static size_t stack_size = sizeof(stack);

static uint8_t word_size(void)
{
	return cpu->elf_machine == EM_386 ? 4 : 8;
}

static void store(size_t offset, uint64_t value)
{
	for (size_t i = 0; i < word_size(); i++)
		stack[offset + (machine.big_endian ? word_size() - 1 - i : i)] =
			(uint8_t)(value >> 8 * i);
}

/* `leaf` has no frame. `middle` has a frame pointer, 32 below its CFA. `bare` has no CFI. */
static void write_program(const char *path, bool debug_frame)
{
	const uint8_t ra = cpu->return_column;
	const uint8_t leaf_ra = cpu->link ? DW_CFA_same_value : DW_CFA_offset_extended;

	write_elf(path,
		  (struct elf_file){
			  SYMBOLS({ "leaf", LEAF, 16,
				    CFI(DW_CFA_def_cfa, cpu->dwarf_sp, cpu->entry_cfa | 0x80,
					cpu->entry_cfa >> 7, leaf_ra, ra,
					cpu->link ? DW_CFA_nop : word_size()) },
				  { "middle", MIDDLE, 16,
				    CFI(DW_CFA_def_cfa, cpu->dwarf_fp, 32, DW_CFA_offset_extended,
					ra, 8, DW_CFA_offset_extended, cpu->dwarf_fp, 16) },
				  { "_start", START, 16,
				    CFI(DW_CFA_def_cfa, cpu->dwarf_sp, 0, DW_CFA_undefined, ra) },
				  { "bare", BARE, 16 }),
			  .machine = cpu->elf_machine, .return_column = ra,
			  .debug_frame = debug_frame, .id = 0x11 });
}

static void restart(void)
{
	start();
	map_code(1, PROGRAM, "/program");
	map_code(1, JIT, "//anon");
	map_code(1, VDSO, "[vdso]");
}

/* A thread in leaf, called by middle, called by middle, called by _start. */
static void set_up(const struct cpu *which)
{
	cpu = which;
	machine.arch = text("%s", cpu->name);
	machine.big_endian = cpu->elf_machine == EM_S390;
	options.symfs = "root";
	write_program("root/program", false);
	restart();
	registers[cpu->pc] = PROGRAM + LEAF;
	registers[cpu->sp] = SP;
	registers[cpu->fp] = SP + 800;
	if (cpu->link)
		registers[cpu->link] = IN(MIDDLE);
	else
		store(0, IN(MIDDLE));
	store(816, SP + 900);
	store(824, IN(MIDDLE));
	store(924, IN(START));
}

static struct wr_sample sample(void)
{
	static uint64_t packed[64];
	size_t count = 0;

	for (size_t bit = 0; bit < 64; bit++)
		if (cpu->mask >> bit & 1)
			packed[count++] = registers[bit];
	return (struct wr_sample){ .regs_abi = word_size() == 4 ? WR_REGS_32 : WR_REGS_64,
				   .regs_mask = cpu->mask,
				   .regs = { (const uint8_t *)packed, count },
				   .stack = stack,
				   .stack_size = stack_size,
				   .stack_asked = stack_size };
}

static uint32_t chain_of(struct wr_sample taken)
{
	uint64_t cookie;

	return wr_stacks_chain(stacks, 1, &taken, &cookie);
}

/* Often enough for the unwinder to make shortcuts, and then to follow them. */
#define assert_unwinds(expected, end)                                                              \
	for (int walk = 0; walk <= WR_WALKS_WITHOUT_SHORTCUTS / 2; walk++) {                       \
		ck_assert_str_eq(functions(chain_of(sample())), expected);                         \
		ck_assert_int_eq(wr_stacks_chain_end(stacks, chain_of(sample())), end);            \
	}

TEST_EACH(cfi_leads_to_the_first_frame, cpus)
{
	set_up(row);
	assert_unwinds("_start;middle;middle;leaf", WR_CHAIN_WHOLE);
	ck_assert(wr_stacks_is_32bit(stacks, 1));
}

TEST(what_was_unwound_at_an_address_is_forgotten_when_another_file_is_mapped_there)
{
	set_up(x86_64);
	assert_unwinds("_start;middle;middle;leaf", WR_CHAIN_WHOLE);
	write_elf("root/other",
		  (struct elf_file){ SYMBOLS({ "other", LEAF, 16,
					       CFI(DW_CFA_def_cfa, cpu->dwarf_sp, 0,
						   DW_CFA_undefined, cpu->return_column) }),
				     .machine = cpu->elf_machine,
				     .return_column = cpu->return_column, .id = 0x22 });
	map_code(1, PROGRAM, "/other");
	assert_unwinds("other", WR_CHAIN_WHOLE);
}

TEST_EACH(a_recording_need_not_name_its_architecture, cpus)
{
	set_up(row);
	machine.arch = NULL;
	assert_unwinds("_start;middle;middle;leaf", WR_CHAIN_WHOLE);
}

TEST_EACH(debug_frame_may_be_in_the_debug_file, cpus)
{
	set_up(row);
	write_program(
		"root/usr/lib/debug/.build-id/11/11111111111111111111111111111111111111.debug",
		true);
	write_elf("root/program",
		  (struct elf_file){ SYMBOLS({ "other", BARE, 1 }), .machine = cpu->elf_machine,
				     .id = 0x11, .stripped = true });
	assert_unwinds("_start;middle;middle;leaf", WR_CHAIN_WHOLE);
}

TEST_EACH(a_gap_in_the_table_is_taken_for_a_leaf, cpus)
{
	set_up(row);
	registers[cpu->pc] = PROGRAM + BARE;
	assert_unwinds("_start;middle;middle;bare", WR_CHAIN_WHOLE);
}

TEST_EACH(a_short_dump_is_explained, cpus)
{
	set_up(row);
	stack_size = 896;
	assert_unwinds("middle;middle;leaf", WR_CHAIN_DUMP_TOO_SMALL);
	assert_contains(notes(), "--call-graph dwarf,3584");
}

TEST_EACH(a_stack_that_loops_is_broken, cpus)
{
	set_up(row);
	store(816, SP + 800);
	assert_unwinds("middle;middle;leaf", WR_CHAIN_BROKEN);
}

/** A list of one descriptor has eight bytes. */
static bool has_poll_list_at(const struct wr_sample *taken, uint64_t address)
{
	const struct wr_descriptor_syscall poll = wr_descriptor_syscall_of("poll");
	struct wr_pointee pointee;

	return wr_stacks_pointee(stacks, taken, &poll,
				 (const uint64_t[WR_SYSCALL_ARGS]){ address, 1 }, false, &pointee);
}

TEST_EACH(the_dump_can_be_read_by_address, cpus)
{
	set_up(row);

	const struct wr_sample taken = sample();

	ck_assert(has_poll_list_at(&taken, SP + 1016));
	ck_assert(!has_poll_list_at(&taken, SP + 1017));
	ck_assert(!has_poll_list_at(&taken, SP - 1));
}

/* Where a frame record has the caller's frame pointer and the return address. */
static const struct {
	const struct cpu *cpu;
	int saved_fp, return_address;
} frame_records[] = {
	{ &cpus[0], 0, 8 }, { &cpus[1], 0, 4 }, { &cpus[2], 0, 8 }, { &cpus[3], -16, -8 }
};

TEST_EACH(frame_pointers_lead_through_jit_code, frame_records)
{
	set_up(row->cpu);
	registers[cpu->pc] = JIT;
	registers[cpu->fp] = SP + 96;
	store((size_t)96 + (size_t)row->saved_fp, SP + 900);
	assert_unwinds("[JIT]", WR_CHAIN_NO_UNWIND_INFO);
	store((size_t)96 + (size_t)row->return_address, IN(MIDDLE));
	assert_unwinds("_start;middle;[JIT]", WR_CHAIN_WHOLE);
}

TEST(ppc64le_follows_the_back_chain)
{
	set_up(ppc64le);
	registers[cpu->pc] = JIT;
	store(0, SP + 96);
	store(96 + 16, IN(START));
	assert_unwinds("_start;[JIT]", WR_CHAIN_WHOLE);
}

TEST(a_32_bit_task_waits_in_the_vdso_of_a_64_bit_kernel)
{
	struct cpu compat = *x86_32;

	compat.name = x86_64->name;
	compat.mask = x86_64->mask;
	set_up(&compat);
	registers[cpu->pc] = VDSO + 0x579;
	registers[cpu->fp] = SP;
	store(0, SP + 900);
	store(12, IN(MIDDLE));
	assert_unwinds("_start;middle;[vdso32]", WR_CHAIN_WHOLE);

	// A signal frame is not guessed at, though a frame pointer would lead somewhere.
	registers[cpu->pc] = PROGRAM + LEAF;
	registers[cpu->fp] = SP + 8;
	store(0, VDSO + 0x590);
	assert_unwinds("[vdso32];leaf", WR_CHAIN_NO_UNWIND_INFO);
}

TEST(arm64_return_addresses_lose_their_signatures)
{
	set_up(arm64);
	registers[cpu->link] |= 0x002d000000000000;
	store(824, IN(MIDDLE) | 0x0071ab8000000000);
	assert_unwinds("_start;middle;middle;leaf", WR_CHAIN_WHOLE);
}

TEST(arm64_frame_pointers_get_the_caller_of_a_leaf)
{
	struct cpu link_only = *arm64;

	link_only.mask = UINT64_C(1) << link_only.link;
	set_up(&link_only);
	stack_size = 0;

	struct wr_sample taken = sample();

	taken.chain = WORDS(WR_CONTEXT_USER, PROGRAM + LEAF, IN(START));
	ck_assert_str_eq(functions(chain_of(taken)), "_start;middle;leaf");
	taken.chain = WORDS(WR_CONTEXT_USER, PROGRAM + MIDDLE, IN(START));
	ck_assert_str_eq(functions(chain_of(taken)), "_start;middle");
}

/* Where the kernel's struct rt_sigframe has the registers. */
static const struct {
	const struct cpu *cpu;
	size_t offset;
} signal_frames[] = { { &cpus[2], 128 + 184 }, { &cpus[3], 128 + 176 }, { &cpus[4], 128 + 232 } };

TEST_EACH(a_signal_frame_is_passed_without_the_vdso_image, signal_frames)
{
	set_up(row->cpu);
	for (size_t i = 0; i <= 36; i++)
		store(row->offset + 8 * i, registers[i]);
	map_code(1, 0x7f00000000, "[vdso]");
	registers[cpu->link] = 0x7f00000800;
	registers[cpu->fp] = 0;
	assert_unwinds("_start;middle;middle;leaf;[vdso];leaf", WR_CHAIN_WHOLE);
}

TEST(an_architecture_without_a_table_gets_a_warning)
{
	set_up(riscv64);
	machine.arch = text("mips64");
	ck_assert_uint_eq(chain_of(sample()), 0);
	assert_contains(warnings(), "cannot be unwound");
}

TEST_TIMES(a_damaged_binary_costs_only_its_own_frames, 4)
{
	uint64_t seed = (uint64_t)turn;
	size_t size;

	set_up(turn % 2 ? x86_64 : &cpus[5]);
	options.inlines = true;

	const char *sound = read_file("root/program", &size);
	char *damaged = keep(wr_alloc(size, 1));

	for (int round = 0; round < 500; round++) {
		memcpy(damaged, sound, size);
		// Headers lie at the start, symbols after the code, and the other tables at the
		// end.
		damaged[random_below(&seed, 200)] ^=
			(char)(round % 4 ? 0 : random_below(&seed, 256));
		damaged[ELF_CODE_END + random_below(&seed, 200)] = (char)random_below(&seed, 256);
		damaged[size - 1 - random_below(&seed, 600)] = (char)random_below(&seed, 256);
		write_file("root/program", damaged, round % 10 ? size : random_below(&seed, size));
		restart();

		const struct wr_frames frames = wr_stacks_frames(stacks, chain_of(sample()));

		ck_assert_str_eq(frames.frames[frames.count - 1]->binary, "/program");
	}
}

#define OPERATIONS(...)                                                                            \
	(const struct wr_dwarf_operation[]){ __VA_ARGS__ },                                        \
		sizeof((const struct wr_dwarf_operation[]){ __VA_ARGS__ }) /                       \
			sizeof(struct wr_dwarf_operation)

static const struct {
	const struct wr_dwarf_operation *operations;
	size_t count;
	/** 0 if it must fail. */
	uint64_t value;
} expressions[] = {
	{ OPERATIONS({ DW_OP_lit7 }, { DW_OP_lit2 }, { DW_OP_minus }), 5 },
	{ OPERATIONS({ DW_OP_lit2 }, { DW_OP_lit7 }, { DW_OP_swap }, { DW_OP_shl }), 28 },
	{ OPERATIONS({ DW_OP_lit1 }, { DW_OP_neg }, { DW_OP_lit0 }, { DW_OP_lt }), 1 },
	{ OPERATIONS({ DW_OP_lit9, 0 }, { DW_OP_dup, 1 }, { DW_OP_bra, 2, 1 }, { DW_OP_neg, 5 }),
	  9 },
	{ OPERATIONS({ DW_OP_lit1, 0 }, { DW_OP_skip, 1, (uint64_t)-3 }) },
	{ OPERATIONS({ DW_OP_lit1, 0 }, { DW_OP_skip, 1, (uint64_t)-4 }) },
	{ OPERATIONS({ DW_OP_plus }) },
	{ OPERATIONS({ DW_OP_lit8 }, { DW_OP_deref }) },
	{ OPERATIONS({ DW_OP_bregx, 0, 999 }) },
};

TEST_EACH(expressions_give_a_value_or_fail, expressions)
{
	struct wr_unwind_state state = { .word_size = 8 };
	uint64_t value;

	ck_assert(wr_dwarf_evaluate(row->operations, row->count, &state, &value) ==
		  (row->value != 0));
	if (row->value)
		ck_assert_uint_eq(value, row->value);
}
