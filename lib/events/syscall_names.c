/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "events/syscall_names.h"

#include <seccomp.h>

/** By the start of uname's word; the first match counts. The tables are libseccomp's. */
static const struct {
	const char *arch, *table, *table_32bit;
} tables[] = {
	{ "x86_64", "x86_64", "x86" },
	{ "amd64", "x86_64", "x86" },
	{ "i", "x86", "x86" },
	{ "x86", "x86", "x86" },
	{ "aarch64", "aarch64", "arm" },
	{ "arm64", "aarch64", "arm" },
	{ "arm", "arm", "arm" },
	{ "s390x", "s390x", "s390" },
	{ "s390", "s390", "s390" },
	{ "ppc64", "ppc64", "ppc" },
	{ "ppc", "ppc", "ppc" },
	{ "riscv64", "riscv64", "riscv64" },
	// It has the generic table, like riscv64.
	{ "loongarch64", "riscv64", "riscv64" },
	{ "mips64", "mips64", "mips" },
	{ "mips", "mips", "mips" },
	{ "parisc64", "parisc64", "parisc" },
	{ "parisc", "parisc", "parisc" },
};

char *wr_syscall_name(const char *arch, bool task_is_32bit, int64_t number)
{
	for (size_t i = 0; arch && number >= 0 && number <= INT32_MAX && i < WR_COUNT(tables);
	     i++) {
		if (!wr_starts_with(arch, tables[i].arch))
			continue;

		const uint32_t table = seccomp_arch_resolve_name(
			task_is_32bit ? tables[i].table_32bit : tables[i].table);

		return table ? seccomp_syscall_resolve_num_arch(table, (int)number) : NULL;
	}
	return NULL;
}
