/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A piece of an address space, and what tells the file behind it from others. */
#pragma once

#include "base/util.h"

struct wr_build_id {
	/** 0 if there is none. Old recorders pad shorter ids with zeroes to 20 bytes. */
	uint8_t size;
	uint8_t bytes[20];
};

struct wr_mapping {
	/** For the kernel's own mapping, `offset` is the reference symbol's run-time address. */
	uint64_t start, size, offset;
	const char *path;
	struct wr_build_id build_id;
	/** 0 if not recorded. */
	uint64_t device, inode;
	bool executable;
	bool shared;
	/** It tells apart the files that have had one inode number in turn; 0 if not recorded. */
	uint32_t generation;
};

/** Code that the kernel has made or dropped while running, such as a BPF program. */
struct wr_kernel_symbol {
	uint64_t address;
	uint32_t size;
	bool removed;
	const char *name;
};
