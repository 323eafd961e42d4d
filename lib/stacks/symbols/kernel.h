/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recorded kernel's symbols: which kallsyms or vmlinux to believe, and loading it.
 *
 * The first usable table is taken, and it may be of another boot of the same kernel. The recording
 * says where one symbol was, which gives the distance by which all have moved. Unless a build id
 * proves the table, it must also stand up to the recording's witnesses. Reading
 * /proc/kallsyms takes as long as a small report, so it can run on a thread of its own.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "stacks/spaces/layout.h"
#include "stacks/symbols/kallsyms.h"
#include "stacks/symbols/lines.h"
#include "stacks/symbols/witnesses.h"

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
	/** The table was refuted only after it had given names. */
	bool withdrawn;
};

enum wr_table_origin {
	/** It came with the recording, or was found by the recorded build id. */
	WR_TABLE_PROVEN,
	WR_TABLE_OF_KALLSYMS_OPTION,
	WR_TABLE_OF_VMLINUX_OPTION,
	/** It lay under --symfs, or on a machine with the recorded host name and release. */
	WR_TABLE_PRESUMED,
};

/** The loader's input and its result. While the loader's thread runs, all of it belongs to that. */
struct wr_kernel_load {
	const struct wr_stacks_options *options;
	const struct wr_folders *folders;
	/** Copies of what the recording says, because the originals may change meanwhile. */
	char *release, *recorded_kallsyms;
	bool runs_here;
	/** The content of --kallsyms if that is a pipe, else NULL. */
	const struct wr_pipe_copy *piped;

	struct wr_kernel_symbols symbols;
	struct wr_image *vmlinux;
	/** The table is this machine's /proc/kallsyms. */
	bool is_live;
	enum wr_table_origin origin;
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
	/** For options that have no place for a pipe's content. */
	struct wr_pipe_copy kallsyms_copy;

	struct wr_witnesses witnesses;
	/** A table that was refuted. Names that it gave before may still be in use. */
	struct wr_kallsyms refuted;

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

/** Whether the table may turn out to be one that no build id proves. */
bool wr_kernel_may_need_witnesses(struct wr_kernel *kernel);
/** Try the table on an event's kernel chain, now or once it is loaded. False if no more are wanted.
 */
bool wr_kernel_witness(struct wr_kernel *kernel, const struct wr_event *event);

/** The first call loads the symbols, or waits for the loader. Only a witness can change them. */
const struct wr_kernel_symbols *wr_kernel_symbols(struct wr_kernel *kernel);
/** The lines and inlined calls at a recorded address, if there is a vmlinux with DWARF. */
void wr_kernel_lines(struct wr_kernel *kernel, uint64_t address, struct wr_line_places *ret);
