/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Names for kernel addresses.
 *
 * The symbols come from the first usable source, and may be of another boot of the same kernel.
 * The recording says where one symbol was, which gives the distance by which all have moved.
 * Reading /proc/kallsyms takes as long as a small report, so it can run on a thread of its own.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "stacks/binaries.h"
#include "stacks/kallsyms.h"

/** While the loader's thread runs, all of this belongs to it. */
struct wr_kernel_load {
	const struct wr_stacks_options *options;
	const struct wr_folders *folders;
	/** Copies of what the recording says, which may change meanwhile. */
	struct wr_build_id build_id;
	char *release, *recorded_kallsyms;
	bool runs_here;

	struct wr_kallsyms table;
	struct wr_image *vmlinux;
	/** What was wrong with --kallsyms, with --vmlinux, and with the search as a whole. */
	enum wr_problem kallsyms_problem, vmlinux_problem, problem;
	/** The table is this machine's /proc/kallsyms. */
	bool is_live;
};

struct wr_kernel {
	struct wr_finder *finder;
	const struct wr_stacks_options *options;
	struct wr_kernel_load load;
	pthread_t loader;
	bool loading, ready;
	atomic_bool loader_is_done;

	/** From the kernel's MMAP record: the address of _text, or else of _stext; or 0. */
	uint64_t reference;
	bool reference_is_stext;
	struct wr_build_id mapped_build_id;

	/** A recorded address, less this, is one of the table or of the vmlinux. */
	uint64_t table_shift, vmlinux_shift;
	struct wr_source_index source;
	bool tried_source;
};

void wr_kernel_deinit(struct wr_kernel *kernel);

/** Take note of the kernel's own mapping. False if it is another, such as a module's. */
bool wr_kernel_set_mapping(struct wr_kernel *kernel, const struct wr_mapping *mapping);
/** "[name]" for the path of a module's mapping, for the caller to free. */
char *wr_module_label(const char *path);

void wr_kernel_prefetch(struct wr_kernel *kernel);

/** Whether asking for a name now would mean waiting for the loader. */
static inline bool wr_kernel_is_loading(struct wr_kernel *kernel)
{
	return kernel->loading && !atomic_load(&kernel->loader_is_done);
}

struct wr_kernel_name {
	/** NULL if there is none. Both live as long as the kernel. */
	const char *function;
	/** The module in which it was found, in brackets, or NULL. */
	const char *module;
};

/** `binary` is the kernel or a module. */
struct wr_kernel_name wr_kernel_name(struct wr_kernel *kernel, const struct wr_binary *binary,
				     uint64_t address);
/** Lines and inlined calls, if there is a vmlinux with DWARF. */
void wr_kernel_source(struct wr_kernel *kernel, uint64_t address, struct wr_source_places *ret);
