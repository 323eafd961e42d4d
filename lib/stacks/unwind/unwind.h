/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The unwinder: from a thread's registers and a dump of its stack to the sites of its frames.
 *
 * It steps from each frame to its caller by that site's rule. Where a binary has no rule, it
 * guesses from the architecture's conventions, and believes the guess only if it leads to code.
 */
#pragma once

#include "stacks/spaces/maps.h"
#include "stacks/unwind/cfi.h"
#include "stacks/unwind/shortcuts.h"

/** What the unwinder works with. `maps` are those of the sampled process. */
struct wr_unwinder {
	struct wr_binaries *binaries;
	struct wr_unwind_rules *rules;
	const struct wr_arch *arch;
	const struct wr_maps *maps;
	/** They are used only with the stamp of `maps`. It is 0 if those have none. */
	struct wr_shortcuts *shortcuts;
	uint32_t stamp;
};

/** The site of a user address; 0 if no code is mapped there. */
uint32_t wr_user_site(struct wr_binaries *binaries, const struct wr_maps *maps, uint64_t address);

/**
 * `state` must have a program counter. `dump_is_full` says that the dump is as large as was asked
 * for, so that the stack may go on past it.
 */
void wr_unwind(const struct wr_unwinder *unwinder, struct wr_unwind_state *state, bool dump_is_full,
	       struct wr_part_draft *ret);

/**
 * Frame pointers skip the caller of a function that has not saved its link register. Give that
 * return address, from the register's value, if the function at `site` is such a one; else 0.
 */
uint64_t wr_leaf_caller(const struct wr_unwinder *unwinder, uint32_t site, uint64_t link);
