/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/registers.h"

/**
 * The arguments' bits in a sample's mask of registers, for each syscall table. RISC-V, LoongArch
 * and s390 are missing because their kernels overwrite the first argument's register on entry.
 */
static const struct convention {
	const char *table;
	uint8_t bits[WR_SYSCALL_ARGS];
} conventions[] = {
	// clang-format off
	{ "x86_64",  { 5, 4, 3, 18, 16, 17 } }, // di, si, dx, r10, r8, r9
	{ "x86",     { 1, 2, 3, 4, 5, 6 } },    // bx, cx, dx, si, di, bp
	{ "aarch64", { 0, 1, 2, 3, 4, 5 } },    // x0 gets the result only on return
	{ "arm",     { 0, 1, 2, 3, 4, 5 } },
	{ "ppc64",   { 34, 4, 5, 6, 7, 8 } },   // orig_r3, r4 to r8
	{ "ppc",     { 34, 4, 5, 6, 7, 8 } },
	// clang-format on
};

static const struct convention *convention_of(const char *table)
{
	for (size_t i = 0; table && i < WR_COUNT(conventions); i++)
		if (wr_equal(table, conventions[i].table))
			return &conventions[i];
	return NULL;
}

bool wr_arguments_in_registers(const struct wr_architecture *architecture, bool is_32bit,
			       const struct wr_sample *sample, uint64_t ret[WR_SYSCALL_ARGS])
{
	const struct convention *convention =
		convention_of(is_32bit ? architecture->table_32bit : architecture->table);

	if (!convention)
		return false;
	for (size_t i = 0; i < WR_SYSCALL_ARGS; i++) {
		if (!wr_sample_register(sample, convention->bits[i], &ret[i]))
			return false;
		if (is_32bit)
			ret[i] = (uint32_t)ret[i];
	}
	return true;
}

uint64_t wr_argument_registers(const struct wr_architecture *architecture)
{
	const struct convention *both[] = { convention_of(architecture->table),
					    convention_of(architecture->table_32bit) };
	uint64_t mask = 0;

	for (size_t i = 0; i < WR_COUNT(both); i++)
		for (size_t argument = 0; both[i] && argument < WR_SYSCALL_ARGS; argument++)
			mask |= UINT64_C(1) << both[i]->bits[argument];
	return mask;
}

uint64_t wr_registers_to_sample(const struct wr_architecture *architecture)
{
	static const struct {
		const char *table;
		uint64_t mask;
	} masks[] = {
		// clang-format off
		{ "x86_64",  0xff01ff },
		{ "x86",     0x1ff },
		{ "aarch64", 0x1ffffffff },
		{ "riscv64", 0xffffffff },
		{ "ppc64",   0x1fffffffff },
		{ "s390x",   0x30000ffff },
		// clang-format on
	};

	for (size_t i = 0; architecture->table && i < WR_COUNT(masks); i++)
		if (wr_equal(architecture->table, masks[i].table))
			return masks[i].mask;
	return 0;
}

bool wr_registers_keep_arguments(const struct wr_architecture *architecture)
{
	return convention_of(architecture->table);
}
