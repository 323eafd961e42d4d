/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recorded kernel's symbols: which kallsyms or vmlinux to believe, and loading it.
 *
 * The first usable table is taken, and it may be of another boot of the same kernel. The recording
 * says where one symbol was, which gives the distance by which all have moved. Reading
 * /proc/kallsyms takes as long as a small report, so it can run on a thread of its own.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "stacks/spaces/layout.h"
#include "stacks/symbols/kallsyms.h"
#include "stacks/symbols/lines.h"

/** What was loaded, or why nothing was. */
struct wr_kernel_symbols {
	/** The recorded kernel's; empty if the recording does not say. */
	struct wr_build_id build_id;
	struct wr_kallsyms table;
	/** Subtract this from a recorded address to get the table's address. */
	uint64_t shift;
	/** Why the table is empty, if it is. */
	enum wr_problem problem;
	/** Why --kallsyms and --vmlinux were not used, if they were given. */
	enum wr_problem kallsyms_problem, vmlinux_problem;
};

/** The loader's input and its result. While the loader's thread runs, all of it belongs to that. */
struct wr_kernel_load {
	const struct wr_stacks_options *options;
	const struct wr_folders *folders;
	/** Copies of what the recording says, because the originals may change meanwhile. */
	char *release, *recorded_kallsyms;
	bool runs_here;

	struct wr_kernel_symbols symbols;
	struct wr_image *vmlinux;
	/** The table is this machine's /proc/kallsyms. */
	bool is_live;
};

/** Set the first three, and leave the rest zero. */
struct wr_kernel {
	struct wr_finder *finder;
	const struct wr_stacks_options *options;
	const struct wr_kernel_position *position;

	struct wr_kernel_load load;
	pthread_t loader;
	/** The loader's thread has been started and not joined; the symbols are final. */
	bool loading, ready;
	atomic_bool loader_is_done;

	/** Subtract this from a recorded address to get the address in the vmlinux. */
	uint64_t vmlinux_shift;
	struct wr_line_index lines;
	bool tried_lines;
};

void wr_kernel_deinit(struct wr_kernel *kernel);

/** Start to load the symbols on another thread. */
void wr_kernel_prefetch(struct wr_kernel *kernel);

/** Whether asking for the symbols now would mean waiting for the loader. */
static inline bool wr_kernel_is_loading(struct wr_kernel *kernel)
{
	return kernel->loading && !atomic_load(&kernel->loader_is_done);
}

/** The first call loads the symbols, or waits for the loader. They never change after that. */
const struct wr_kernel_symbols *wr_kernel_symbols(struct wr_kernel *kernel);
/** The lines and inlined calls at a recorded address, if there is a vmlinux with DWARF. */
void wr_kernel_lines(struct wr_kernel *kernel, uint64_t address, struct wr_line_places *ret);
