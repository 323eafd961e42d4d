/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Where the files of a recording are now, and whether they may be believed.
 *
 * A build id decides wherever the recording has one. Without it, a file of this machine must have
 * the recorded inode, and must not have changed since it was mapped. A copy under --symfs has an
 * inode and dates of its own, so it only has to be large enough.
 */
#pragma once

#include "base/intern.h"
#include "model/machine.h"
#include "stacks/binaries/image.h"
#include "stacks/binaries/problem.h"
#include "stacks/values.h"

/** What recordings call the kernel. */
#define WR_KERNEL_PATH "[kernel.kallsyms]"

/** The folders to look in. They never change, so any thread may use them. */
struct wr_folders {
	/** NULL if not given. */
	const char *symfs;
	/** Folders that are laid out like perf's build-id cache. */
	WR_VEC(char *) caches;
};

struct wr_finder {
	const struct wr_machine *machine;
	struct wr_folders folders;
	/** An index of the first `indexed` entries of machine->build_ids, which may still grow. */
	struct wr_pool paths;
	WR_VEC(size_t) index_of_path;
	size_t indexed;
};

/** A file as a recording describes it. */
struct wr_wanted_file {
	const char *path;
	struct wr_build_id build_id;
	/** perf took that id from whatever file it found at the path, which a container's is not.
	 */
	bool has_id_by_path;
	/** 0 if not recorded. */
	uint64_t inode;
	uint32_t generation;
	/** The time at which it was first mapped; 0 if that was before the recording. */
	uint64_t first_mapped;
	/** The highest offset that was mapped as code; 0 if not known. */
	uint64_t code_end;
};

/** The result of a search for a binary. */
struct wr_found_file {
	/** NULL if there is none to believe; `problem` then says why. */
	struct wr_image *image;
	enum wr_problem problem;
	bool under_symfs;
	/** A file was turned down because of its build id or checksum. */
	bool met_mismatch;
};

void wr_finder_init(struct wr_finder *finder, const struct wr_machine *machine,
		    const struct wr_stacks_options *options);
void wr_finder_deinit(struct wr_finder *finder);

/** Whether the recording has this machine's host name and kernel release. */
bool wr_recorded_here(const struct wr_finder *finder);
/** Empty if this machine does not tell. */
struct wr_build_id wr_running_kernel_id(void);
/** Whether the recorded kernel, whose id may be empty, is the very build that runs here. */
bool wr_kernel_runs_here(const struct wr_finder *finder, const struct wr_build_id *id);
/** The id that the recording's header has for a path; empty if none. */
struct wr_build_id wr_recorded_build_id(struct wr_finder *finder, const char *path);

/** Look under --symfs, at the recorded path, and in perf's build-id caches. */
struct wr_found_file wr_find_binary(const struct wr_finder *finder,
				    const struct wr_wanted_file *wanted);
/** Look through a thread that is running here, and that has it mapped. NULL if that fails. */
struct wr_image *wr_find_in_process(const struct wr_finder *finder,
				    const struct wr_wanted_file *wanted, int32_t tid,
				    const struct wr_mapping *mapping);
/** Look in the caches. Else take our own vDSO, if it is that of the recorded kernel. */
struct wr_found_file wr_find_vdso(struct wr_finder *finder, const struct wr_wanted_file *wanted);
/** A binary's separate debug file. `image` is the binary, or NULL if that is missing. */
struct wr_found_file wr_find_debug_file(const struct wr_folders *folders,
					const struct wr_wanted_file *wanted,
					const struct wr_image *image);
/** The file that holds what several debug files share (dwz's), or NULL. */
struct wr_image *wr_find_shared_debug_file(const struct wr_folders *folders,
					   struct wr_image *debug);
/** A kernel image with symbols and this id, from the places where distributions put it. */
struct wr_image *wr_find_vmlinux(const struct wr_folders *folders, const struct wr_build_id *id,
				 const char *release);
