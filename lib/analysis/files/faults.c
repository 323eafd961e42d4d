/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/faults.h"

/** The binary of the instruction that the thread was about to run, or "". */
static const char *running_binary(struct wr_scope *scope, uint32_t chain)
{
	const struct wr_frames frames = wr_stacks_frames(scope->stacks, chain);

	for (size_t i = frames.count; i--;)
		if (!frames.frames[i]->kernel)
			return frames.frames[i]->binary;
	return "";
}

struct wr_fault_target wr_fault_target_of(struct wr_scope *scope, const struct wr_span *span)
{
	if (!span->chain || !wr_is_wait(span->state) || span->state == WR_STATE_PREEMPTED)
		return (struct wr_fault_target){ 0 };

	const struct wr_fault_clue clue = wr_timeline_fault(scope->timeline, span->chain);

	if (!clue.page)
		return (struct wr_fault_target){ 0 };
	if (clue.page == WR_PAGE_SWAP_IN)
		return (struct wr_fault_target){ wr_name_table_add_text(scope->names,
									"anonymous memory in swap"),
						 WR_FILE_OTHER };

	const char *path = span->faulted_file
				   ? wr_timeline_text(scope->timeline, span->faulted_file)
			   : clue.fetches_instruction ? running_binary(scope, span->chain)
						      : "";
	const bool is_unknown = *path != '/';

	return (struct wr_fault_target){ wr_name_table_add_text(scope->names,
								is_unknown ? "unknown file" : path),
					 WR_FILE_REGULAR, is_unknown };
}
