/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which binary lies at which address, in each process and in the kernel.
 *
 * The layout follows a recording's events. It decides what a mapping is (a file, the vDSO, JIT
 * code, a kernel module), and keeps the address spaces up to date.
 */
#pragma once

#include "model/event.h"
#include "stacks/binaries/binaries.h"
#include "stacks/spaces/spaces.h"

/** What the kernel's own mapping says. All zeroes if it has not come. */
struct wr_kernel_position {
	/** The address of the symbol _text, or else of _stext; 0 if neither was recorded. */
	uint64_t reference;
	bool reference_is_stext;
	/** The address at which the mapping ends. */
	uint64_t end;
	struct wr_build_id build_id;
};

struct wr_layout {
	const struct wr_machine *machine;
	struct wr_binaries *binaries;
	struct wr_spaces spaces;
	/** Modules and BPF programs. Any other kernel address is in `kernel_binary`. */
	struct wr_maps *kernel_maps;
	struct wr_binary *kernel_binary;
	struct wr_kernel_position kernel_position;
};

/** `layout` must be all zeroes. */
void wr_layout_init(struct wr_layout *layout, const struct wr_machine *machine,
		    struct wr_binaries *binaries);
void wr_layout_deinit(struct wr_layout *layout);

/** Follow an event. True if it has changed `kernel_maps`, which no space's stamp covers. */
bool wr_layout_apply(struct wr_layout *layout, const struct wr_event *event);

/** Whether the process runs a 32-bit program, as far as its mappings and binaries tell. */
bool wr_layout_is_32bit(struct wr_layout *layout, int32_t pid);

/** "[name]" for the path of a kernel module's mapping, for the caller to free. */
char *wr_module_label(const char *path);
/** Whether a mapped path is that of a jitdump file, which is no code. */
bool wr_is_jitdump(const char *path);
