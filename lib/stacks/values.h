/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plain values that pass through stacks.h. The folders below use them, and not that header. */
#pragma once

#include "base/file.h"
#include "model/frame.h"
#include "model/sample.h"

struct wr_stacks_options {
	/** Each may be NULL. The strings must outlive the stacks. */
	const char *symfs, *kallsyms, *vmlinux;
	/** perf's build-id cache; by default $PERF_BUILDID_DIR or ~/.debug. */
	const char *buildid_dir;
	/** Give inlined calls frames of their own. */
	bool inlines;
	/** Find each frame's source file and line. */
	bool lines;
	/** Leave C++, Rust and D names as the linker has them. */
	bool mangled;
	/** The processes are running on this machine, and may be looked into. */
	bool are_live;
	/** Where to keep `kallsyms` if it is a pipe, so that several recordings can use it; or
	 * NULL. */
	struct wr_pipe_copy *kallsyms_copy;
};

/** A thread as /proc shows it: two registers, and perhaps its stack from `sp` up. */
struct wr_dump {
	uint64_t sp, pc;
	const uint8_t *stack;
	size_t size;
	/** wr_stacks_dress() sets these. The sample points into the dump. */
	struct wr_sample sample;
	uint64_t registers[2];
};

enum wr_runtime {
	WR_HAS_GO = 1 << 0,
	/** CPython, without the stubs that name its functions. */
	WR_HAS_NAMELESS_PYTHON = 1 << 1,
	WR_HAS_ASYNCIO = 1 << 2,
	WR_HAS_NODE = 1 << 3,
	/** No chain has passed through its JIT code. Its interpreter is in the binary itself. */
	WR_HAS_NAMELESS_NODE = 1 << 4,
};

/** For wr_name_in(). */
#define WR_NODE_BINARIES "node nodejs libnode"

/** What lies at a data address of a process. */
struct wr_datum {
	/** The global variable that contains it, demangled, or NULL. It lives as long as the
	 * stacks. */
	const char *symbol;
	/** From the start of that variable. */
	uint64_t symbol_offset;
	/** In a recorded shared mapping, a number for the mapped object, else 0; and the offset in
	 * it. Together they are the same in every process. */
	uint64_t shared_object, shared_offset;
};

/** A binary that chains went through, but that gave no symbols. */
struct wr_missing_binary {
	const char *path;
	const char *build_id;
	/** Such as "not found" or "has another build id". */
	const char *reason;
};
