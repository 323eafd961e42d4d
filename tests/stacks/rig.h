/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One struct wr_stacks, fed by hand. Set `machine` and `options` first, then call start(). */
#pragma once

#include "stacks/stacks.h"
#include "support/suite.h"

extern struct wr_machine machine;
extern struct wr_stacks_options options;
extern struct wr_stacks *stacks;

/** Create the stacks, in place of any earlier ones. They are destroyed when the test ends. */
void start(void);
/** Give the recording this machine's host name and kernel release. */
void recorded_here(void);
/** An id of 20 equal bytes; none for 0. */
struct wr_build_id build_id(uint8_t byte);
void list_build_id(const char *path, struct wr_build_id id);

void map(int32_t pid, struct wr_mapping mapping);
/** Map 1 MiB of a file as code, from its first byte. */
void map_code(int32_t pid, uint64_t start, const char *path);
void map_kernel(uint64_t start, uint64_t size, uint64_t offset, const char *path);
void fork_task(int32_t parent_pid, int32_t pid, int32_t tid);
void exec_task(int32_t pid);
void exit_task(int32_t pid, int32_t tid);

#define WORDS(...)                                                                                 \
	((struct wr_words){ (const uint8_t *)(const uint64_t[]){ __VA_ARGS__ },                    \
			    sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t) })

/** A chain's functions, outermost first, joined by ";". */
const char *functions(uint32_t chain);
/** The only frame of a user address, or of a kernel address. */
const struct wr_frame *user_frame(int32_t pid, uint64_t address);
const struct wr_frame *kernel_frame(uint64_t address);

/** What wr_stacks_explain() says, one message a line. */
const char *warnings(void);
const char *notes(void);

/** Write text to a file, and make the folders that it needs. */
void write_text(const char *path, const char *content);
