/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Whether a chain reaches its thread's first frame, and what to tell the user when many do not.
 *
 * Our unwinder knows why it stopped. The kernel follows frame pointers and does not say, so such a
 * chain is judged by the names of its outermost frames.
 */
#pragma once

#include "stacks/chains/frames.h"
#include "stacks/chains/maker.h"

enum wr_chain_end wr_end_of_part(struct wr_namer *namer, struct wr_chain_part user);

/** Add to the diagnostics how many of the chains that were given frames end early, and why. */
void wr_explain_ends(const struct wr_frame_lists *lists, struct wr_chain_maker *maker,
		     struct wr_diag *diag);
