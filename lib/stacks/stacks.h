/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Call chains: address spaces, unwinding and names. Other layers include only this header.
 *
 * Feed it a recording's events in time order. A sample then becomes a chain, a small number that is
 * the same for the same code positions, in whatever process and at whatever address they were
 * mapped. Names are looked up only when a chain's frames are asked for, which may be at any time,
 * even after its process has gone. Chain 0 is the empty chain.
 *
 * Behind it, binaries/ finds the files that were mapped, spaces/ knows what lies at which address,
 * unwind/ walks stack dumps, symbols/ names code, and chains/ puts these together.
 */
#pragma once

#include "base/diag.h"
#include "linux/pointees.h"
#include "model/event.h"
#include "model/machine.h"
#include "stacks/values.h"

struct wr_stacks;

/** `machine` and `diag` must outlive the stacks. `machine->build_ids` may grow meanwhile. */
void wr_stacks_create(const struct wr_machine *machine, const struct wr_stacks_options *options,
		      struct wr_diag *diag, struct wr_stacks **ret);
/** NULL is allowed, and so are stacks whose creation ran out of memory. */
void wr_stacks_destroy(struct wr_stacks *stacks);

/** Add the build id of the kernel that runs here to a machine's, if it has one. */
void wr_note_running_kernel(struct wr_machine *machine);

/** Say that kernel names will be wanted, so that they can be loaded on another core meanwhile. */
void wr_stacks_prefetch(struct wr_stacks *stacks);

/**
 * Call it after the last event. While the kernel's names are still loading, it loads the programs'.
 */
void wr_stacks_prepare_names(struct wr_stacks *stacks);

/** Wait until the kernel's names are there. */
void wr_stacks_await_kernel(struct wr_stacks *stacks);

/** Follow an MMAP, COMM, FORK, EXIT or KSYMBOL event. Other events are ignored. */
void wr_stacks_apply(struct wr_stacks *stacks, const struct wr_event *event);

/** With the option `are_live`: what could not be had from the processes. */
const struct wr_diag *wr_stacks_live_problems(const struct wr_stacks *stacks);
/** Bits of `enum wr_runtime`, for what a process has mapped. */
unsigned int wr_stacks_runtimes(struct wr_stacks *stacks, int32_t pid);

/**
 * Show an observation before its chain is made, so that another kernel's symbols can be told from
 * its addresses. Returns false once no more are wanted.
 */
bool wr_stacks_witness(struct wr_stacks *stacks, const struct wr_event *event);
/** Whether it is worth reading ahead, to show observations before any name is asked for. */
bool wr_stacks_want_preview(struct wr_stacks *stacks);

/**
 * The chain of a sample of process `pid`, from its addresses, registers and stack dump; 0 if it has
 * none of these. The kernel may defer the user part to a later event. Then the result is the kernel
 * part, and *cookie identifies that event; else *cookie is 0.
 */
uint32_t wr_stacks_chain(struct wr_stacks *stacks, int32_t pid, const struct wr_sample *sample,
			 uint64_t *cookie);
/**
 * The chain of bare addresses, innermost first. They are user addresses until a marker says
 * otherwise.
 */
uint32_t wr_stacks_chain_of_words(struct wr_stacks *stacks, int32_t pid, struct wr_words words);
/** A chain of kernel functions that are known by name alone, outermost first. */
uint32_t wr_stacks_chain_of_names(struct wr_stacks *stacks, const char *const *names, size_t count);
/** The chain that has the kernel part of one chain and the user part of another. */
uint32_t wr_stacks_join(struct wr_stacks *stacks, uint32_t kernel_chain, uint32_t user_chain);
/** The chain without its user part. Naming it opens no binary. */
uint32_t wr_stacks_kernel_part(struct wr_stacks *stacks, uint32_t chain);

/** Whether the chain's user part is seen to start just after x86-64's `syscall` instruction. */
bool wr_stacks_follows_syscall(struct wr_stacks *stacks, uint32_t chain);
/**
 * Make a sample without a stack dump, which has the same chain. Its addresses are valid until the
 * next call. With `sheds` the dump is not unwound. Gives the kernel part of that chain.
 */
uint32_t wr_stacks_flatten(struct wr_stacks *stacks, int32_t pid, const struct wr_sample *sample,
			   bool sheds, struct wr_sample *ret);
/** How many different places in code have been met. */
size_t wr_stacks_site_count(const struct wr_stacks *stacks);
/**
 * The names of all of those, and of the variables that were asked about. *ret must be all zeroes.
 * Its texts live as long as the stacks.
 */
void wr_stacks_keep_names(struct wr_stacks *stacks, struct wr_kept_names *ret);
/** The path and build id of the `index`th binary; no id unless it was opened. False past the last.
 */
bool wr_stacks_opened_binary(const struct wr_stacks *stacks, size_t index,
			     struct wr_file_build_id *ret);

/** Whether `chain` is a number that these stacks gave out. */
bool wr_stacks_has_chain(const struct wr_stacks *stacks, uint32_t chain);
/** A chain's frames, without those of the tracing machinery. */
struct wr_frames wr_stacks_frames(struct wr_stacks *stacks, uint32_t chain);
/** Whether a chain reaches its thread's first frame, and why not. */
enum wr_chain_end wr_stacks_chain_end(struct wr_stacks *stacks, uint32_t chain);

/** Make a sample of a dump, so that wr_stacks_chain() and wr_stacks_pointee() can take it. */
void wr_stacks_dress(struct wr_stacks *stacks, int32_t pid, struct wr_dump *dump);

/** What lies at a data address of a process. */
struct wr_datum wr_stacks_datum(struct wr_stacks *stacks, int32_t pid, uint64_t address);

/**
 * The path of what a process has mapped at an address, as the kernel gives it; or NULL. It lives as
 * long as the stacks.
 */
const char *wr_stacks_mapped_path(struct wr_stacks *stacks, int32_t pid, uint64_t address);

/** Whether the process runs a 32-bit program, as far as its mappings and binaries tell. */
bool wr_stacks_is_32bit(struct wr_stacks *stacks, int32_t pid);

/**
 * What a syscall's arguments point at, if that lies in the sample's stack dump. `narrow` if they
 * have 32 bits. *ret is valid until the next call.
 */
bool wr_stacks_pointee(struct wr_stacks *stacks, const struct wr_sample *sample,
		       const struct wr_descriptor_syscall *operation,
		       const uint64_t args[WR_SYSCALL_ARGS], bool narrow, struct wr_pointee *ret);

/** The `index`th missing binary so far. The kernel counts as one. False past the last. */
bool wr_stacks_missing(const struct wr_stacks *stacks, size_t index, struct wr_missing_binary *ret);

/**
 * Add to the diagnostics why the chains whose frames were asked for are cut short or nameless,
 * and what to do about it. Call it once, after the frames.
 */
void wr_stacks_explain(struct wr_stacks *stacks);
