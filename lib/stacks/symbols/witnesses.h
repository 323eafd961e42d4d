/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a recording can say against a table of kernel symbols.
 *
 * A kallsyms has no build id. So it is tried on the recording: the kernel's mapping must end where
 * the table says that it does, and the first kernel chains, the witnesses, must make sense under
 * its names. A table is never proved in this way, only refuted.
 */
#pragma once

#include "stacks/spaces/layout.h"
#include "stacks/symbols/kallsyms.h"

/** All zeroes is an empty set. */
struct wr_witnesses {
	/** Each is an event's kind, and then its kernel addresses. */
	struct wr_pool chains;
	/** How many events had a kernel chain, and how many distinct chains have been judged. */
	uint32_t events, judged;
	/** One of those has an address in the kernel for which the table has no name. */
	bool incomplete;
};

/** Keep an event's kernel chain. False once there are enough. */
bool wr_witnesses_add(struct wr_witnesses *witnesses, const struct wr_event *event);

/**
 * Whether the chains that were added since the last call make sense. Subtracting `shift` from a
 * recorded address gives the table's.
 */
bool wr_witnesses_agree(struct wr_witnesses *witnesses, const char *arch,
			const struct wr_kernel_position *position, const struct wr_kallsyms *table,
			uint64_t shift);

/** Whether the kernel's own mapping can be that of the table's kernel. */
bool wr_position_agrees(const struct wr_kernel_position *position, const struct wr_kallsyms *table,
			uint64_t shift);
