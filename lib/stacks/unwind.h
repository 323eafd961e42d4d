/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a thread's registers and a dump of its stack to the sites of its frames. */
#pragma once

#include "stacks/cfi.h"
#include "stacks/maps.h"

enum {
	WR_MOST_FRAMES = 1024
};

/** The kernel's or the user's part of a chain, being built. */
struct wr_trace {
	uint32_t count;
	/** An enum wr_chain_end, or WR_END_UNJUDGED. */
	uint32_t end;
	/** Innermost first. */
	uint32_t sites[WR_MOST_FRAMES];
};

/** The kernel does not say why it stopped following frame pointers; only names can tell. */
#define WR_END_UNJUDGED WR_CHAIN_END_COUNT

struct wr_unwinder {
	struct wr_binaries *binaries;
	struct wr_rules *rules;
	const struct wr_arch *arch;
	const struct wr_maps *maps;
};

/** The site of a user address; 0 if no code is mapped there. */
uint32_t wr_user_site(struct wr_binaries *binaries, const struct wr_maps *maps, uint64_t address);

/** `state` must have a program counter. `dump_is_full` says that the stack goes on past the dump.
 */
void wr_unwind(const struct wr_unwinder *unwinder, struct wr_thread_state *state, bool dump_is_full,
	       struct wr_trace *ret);

/**
 * Frame pointers skip the caller of a function that has not saved its link register. Give that
 * caller's site, from the register's value, if the function at `site` is such a one; else 0.
 */
uint32_t wr_leaf_caller(const struct wr_unwinder *unwinder, uint32_t site, uint64_t link);
