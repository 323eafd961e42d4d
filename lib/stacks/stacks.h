/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Call chains: address spaces, unwinding and names.
 *
 * Feed it a recording's events in time order. A sample's stack then becomes a chain, a small
 * number that is the same for the same code positions, in whatever process and at whatever
 * address they were mapped. Names are looked up only when a chain's frames are asked for, which
 * may be at any time, even after its process has gone. Chain 0 is the empty chain.
 */
#pragma once

#include "base/diag.h"
#include "model/event.h"
#include "model/frame.h"
#include "model/machine.h"

struct wr_stacks;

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
};

/** Why a chain's user part ends where it does. */
enum wr_chain_end {
	/** It reached the thread's first frame, or the thread has no user part. */
	WR_CHAIN_WHOLE,
	/** The stack dump was too small. */
	WR_CHAIN_DUMP_TOO_SMALL,
	/** A binary, or its unwind table, is missing. */
	WR_CHAIN_NO_UNWIND_INFO,
	/** A frame-pointer chain went astray or stopped early, or an address is in no mapping. */
	WR_CHAIN_BROKEN,
	/** The kernel's depth limit or ours. */
	WR_CHAIN_TOO_DEEP,
	WR_CHAIN_END_COUNT,
};

/** `machine` and `diag` must outlive the stacks. `machine->build_ids` may grow meanwhile. */
void wr_stacks_create(const struct wr_machine *machine, const struct wr_stacks_options *options,
		      struct wr_diag *diag, struct wr_stacks **ret);
/** NULL is allowed, and so are stacks whose creation ran out of memory. */
void wr_stacks_destroy(struct wr_stacks *stacks);

/** Say that kernel names will be wanted, so that they can be loaded on another core meanwhile. */
void wr_stacks_prefetch(struct wr_stacks *stacks);

/** After the last event: use any time until the kernel's names are there to load the programs'. */
void wr_stacks_prepare_names(struct wr_stacks *stacks);

/** Follow an MMAP, COMM, FORK, EXIT or KSYMBOL event. Other events are ignored. */
void wr_stacks_apply(struct wr_stacks *stacks, const struct wr_event *event);

/**
 * The chain of a sample of process `pid`, from its call chain, registers and stack dump; 0 if it
 * has none of these. Where the user part is deferred, the result is the kernel part and *cookie
 * is set; else *cookie is 0.
 */
uint32_t wr_stacks_chain(struct wr_stacks *stacks, int32_t pid, const struct wr_sample *sample,
			 uint64_t *cookie);
/** The chain of bare addresses, innermost first. They are user addresses until a marker says. */
uint32_t wr_stacks_chain_of_words(struct wr_stacks *stacks, int32_t pid, struct wr_words words);
/** A chain of kernel functions that are known by name alone, outermost first. */
uint32_t wr_stacks_chain_of_names(struct wr_stacks *stacks, const char *const *names, size_t count);
/** The kernel part of one chain under the user part of another. */
uint32_t wr_stacks_join(struct wr_stacks *stacks, uint32_t kernel_chain, uint32_t user_chain);
/** The chain without its user part. Naming it opens no binary. */
uint32_t wr_stacks_kernel_part(struct wr_stacks *stacks, uint32_t chain);

/** Whether `chain` is a number that these stacks gave out. */
bool wr_stacks_has_chain(const struct wr_stacks *stacks, uint32_t chain);
/** A chain's frames, without those of the tracing machinery. */
struct wr_frames wr_stacks_frames(struct wr_stacks *stacks, uint32_t chain);
enum wr_chain_end wr_stacks_chain_end(struct wr_stacks *stacks, uint32_t chain);

/** A thread of which two registers are known, and perhaps its stack from `sp` up. */
struct wr_dump {
	uint64_t sp, pc;
	const uint8_t *stack;
	size_t size;
	/** wr_stacks_dress() sets these. The sample points into the dump. */
	struct wr_sample sample;
	uint64_t registers[2];
};

void wr_stacks_dress(struct wr_stacks *stacks, int32_t pid, struct wr_dump *dump);

/** What lies at a data address of a process. */
struct wr_datum {
	/** The global variable that contains it, demangled, or NULL. Lives as long as the stacks.
	 */
	const char *symbol;
	/** From the start of that variable. */
	uint64_t symbol_offset;
	/** In a recorded shared mapping, a number for the mapped object, else 0; and the offset in
	 * it. Together they are the same in every process. */
	uint64_t shared_object, shared_offset;
};

struct wr_datum wr_stacks_datum(struct wr_stacks *stacks, int32_t pid, uint64_t address);

/** Whether the process runs a 32-bit program, as far as its mappings and binaries tell. */
bool wr_stacks_is_32bit(struct wr_stacks *stacks, int32_t pid);

/** The `size` bytes at a user address, if they lie in the sample's stack dump; else NULL. */
const uint8_t *wr_stacks_peek(const struct wr_stacks *stacks, const struct wr_sample *sample,
			      uint64_t address, size_t size);

/** A binary that chains went through, but that gave no symbols. */
struct wr_missing_binary {
	const char *path;
	const char *build_id;
	/** Such as "not found" or "has another build id". */
	const char *reason;
};

/** The `index`th missing binary so far. The kernel counts as one. False past the last. */
bool wr_stacks_missing(const struct wr_stacks *stacks, size_t index, struct wr_missing_binary *ret);

/**
 * Add to the diagnostics why the chains whose frames were asked for are cut short or nameless,
 * and what to do about it. Call it once, after the frames.
 */
void wr_stacks_explain(struct wr_stacks *stacks);
