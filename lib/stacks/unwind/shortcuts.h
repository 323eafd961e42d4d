/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A quicker way up a stack whose frames have all been unwound before. A shortcut holds what the
 * unwinder looked up for one address, cut down to the program counter, the stack pointer and the
 * frame pointer. A stack with any other frame is left to the unwinder, from its start.
 */
#pragma once

#include "stacks/unwind/arch.h"
#include "stacks/unwind/draft.h"

enum {
	/** Most processes of a build are unwound fewer times than this, and would only fill the
	 * table. */
	WR_WALKS_WITHOUT_SHORTCUTS = 16
};

/** All zeroes is a table that has none. */
struct wr_shortcuts {
	struct wr_shortcut *table;
	size_t count;
	/** How often the latest stamps have been asked about. */
	struct wr_stamp_use {
		uint32_t stamp, walks;
	} uses[256];
};

void wr_shortcuts_free(struct wr_shortcuts *shortcuts);

/** Call it once for each stack. Whether its mappings have been in use for long enough. */
bool wr_shortcuts_pay_off(struct wr_shortcuts *shortcuts, uint32_t stamp);

/** An address, in the mappings that have this stamp, which is not 0. */
struct wr_stamped_address {
	uint64_t address;
	uint32_t stamp;
};

/** Keep the site and the rule of an address, unless the rule is of an uncommon kind. */
void wr_shortcuts_add(struct wr_shortcuts *shortcuts, const struct wr_arch *arch,
		      struct wr_stamped_address where, uint32_t site,
		      const struct wr_unwind_rule *rule);

/**
 * False if shortcuts do not lead to the end of the stack. Where they lead past the end of the dump,
 * the draft ends with WR_CHAIN_DUMP_TOO_SMALL. The stack has words of 8 bytes in our own order.
 */
bool wr_shortcuts_follow(struct wr_shortcuts *shortcuts, const struct wr_arch *arch, uint32_t stamp,
			 const struct wr_unwind_state *state, struct wr_part_draft *ret);
