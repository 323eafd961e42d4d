/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table of the kernel's symbols and its modules', at the addresses that they had in one boot. */
#pragma once

#include "base/intern.h"
#include "stacks/binaries/image.h"
#include "stacks/binaries/problem.h"
#include "stacks/symbols/table.h"

#define WR_LARGEST_KALLSYMS (256 * WR_MIB)

/** All zeroes is an empty table. */
struct wr_kallsyms {
	struct wr_symbols core, modules;
	/** Such as "[ext4]". A symbol's `module` is a number of this pool. */
	struct wr_pool module_names;
	/** By that number, the lowest address of the module's code. */
	WR_VEC(uint64_t) module_starts;
	/** The addresses of _text and _stext, by which perf tells where the kernel was; or 0. */
	uint64_t text, stext;
	/** The addresses of _etext and _edata, by which it tells where the kernel ended; or 0. */
	uint64_t etext, edata;
	/** The content of the file, into which the names point; NULL for a vmlinux. */
	char *file;
};

/** Parse the format of /proc/kallsyms or System.map. The table takes over `text`. */
enum wr_problem wr_kallsyms_parse(struct wr_kallsyms *table, char *text, size_t size);
enum wr_problem wr_kallsyms_read(struct wr_kallsyms *table, const char *path);
/** Fill the table from a vmlinux, which has no modules. The image must outlive the table. */
enum wr_problem wr_kallsyms_of_vmlinux(struct wr_kallsyms *table, const struct wr_image *vmlinux);
/** Leaves it empty. */
void wr_kallsyms_free(struct wr_kallsyms *table);
