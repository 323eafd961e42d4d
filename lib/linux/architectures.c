/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/architectures.h"

/** The first match counts. */
static const struct wr_architecture architectures[] = {
	// clang-format off
	{ "x86_64",      "x86_64",   "x86",     true,  .mixes_tables = true },
	{ "amd64",       "x86_64",   "x86",     true,  .mixes_tables = true },
	{ "i",           "x86",      "x86",     false },
	{ "x86",         "x86",      "x86",     false },
	{ "aarch64",     "aarch64",  "arm",     true,  WR_ABI_ARM },
	{ "arm64",       "aarch64",  "arm",     true,  WR_ABI_ARM },
	{ "arm",         "arm",      "arm",     false, WR_ABI_ARM },
	{ "s390x",       "s390x",    "s390",    true,  WR_ABI_S390 },
	{ "s390",        "s390",     "s390",    false, WR_ABI_S390 },
	{ "ppc64",       "ppc64",    "ppc",     true,  WR_ABI_POWER },
	{ "ppc",         "ppc",      "ppc",     false, WR_ABI_POWER },
	{ "riscv64",     "riscv64",  "riscv64", true },
	// It has the generic table, like riscv64.
	{ "loongarch64", "riscv64",  "riscv64", true },
	{ "mips64",      "mips64",   "mips",    true,  WR_ABI_OTHER, .numbers_per_abi = 1000 },
	{ "mips",        "mips",     "mips",    false, WR_ABI_OTHER, .numbers_per_abi = 1000 },
	{ "parisc64",    "parisc64", "parisc",  true,  WR_ABI_OTHER, 010000000 },
	{ "parisc",      "parisc",   "parisc",  false, WR_ABI_OTHER, 010000000 },
	{ "sparc64",     NULL,       NULL,      true,  WR_ABI_OTHER, 020000000 },
	{ "sparc",       NULL,       NULL,      false, WR_ABI_OTHER, 020000000 },
	{ "alpha",       NULL,       NULL,      true,  WR_ABI_OTHER, 010000000, 110 },
	// clang-format on
};

const struct wr_architecture *wr_architecture_of(const char *arch)
{
	// A recording that names none is likeliest to be from a machine like this one.
	static const struct wr_architecture unknown = { "", .is_64bit = sizeof(long) == 8 };

	for (size_t i = 0; arch && i < WR_COUNT(architectures); i++)
		if (wr_starts_with(arch, architectures[i].name))
			return &architectures[i];
	return &unknown;
}
