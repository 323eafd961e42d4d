/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's symbols, as of some boot: those of the kernel itself, and those of its modules. */
#pragma once

#include "base/intern.h"
#include "stacks/finder.h"

/** All zeroes is an empty table. */
struct wr_kallsyms {
	struct wr_symbols core, modules;
	/** Such as "[ext4]". A symbol's `module` is a number of this pool. */
	struct wr_pool module_names;
	/** By that number, the lowest address of the module's code. */
	WR_VEC(uint64_t) module_starts;
	/** The addresses of _text and _stext, by which perf tells where the kernel was; or 0. */
	uint64_t text, stext;
};

/** Parse the format of /proc/kallsyms or System.map. The table takes over `text`. */
enum wr_problem wr_kallsyms_parse(struct wr_kallsyms *table, char *text, size_t size);
enum wr_problem wr_kallsyms_read(struct wr_kallsyms *table, const char *path);
/** The image must outlive the table. */
enum wr_problem wr_kallsyms_of_vmlinux(struct wr_kallsyms *table, const struct wr_image *vmlinux);
/** Leaves it empty. */
void wr_kallsyms_free(struct wr_kallsyms *table);
