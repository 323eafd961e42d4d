/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a page fault waits for, told from the names in its kernel call chain. */
#pragma once

#include "model/frame.h"

enum wr_awaited_page {
	/** It is no fault, or one that waits for something else, such as a lock or free memory. */
	WR_PAGE_NONE,
	/** A page of a file is being read. The kernel counts such a fault as a major one. */
	WR_PAGE_FILE_READ,
	/** A page of a file is being made writable, which may wait for a journal or for writeback.
	 */
	WR_PAGE_FILE_WRITE,
	WR_PAGE_SWAP_IN,
};

struct wr_fault_clue {
	enum wr_awaited_page page;
	/** The page is that of the next instruction. Only arm64 and PowerPC show this in a chain.
	 */
	bool fetches_instruction;
};

/** Whether a kernel function is part of every page fault, or of asking for a page as one would. */
bool wr_handles_fault(const char *function);
struct wr_fault_clue wr_fault_clue_of(struct wr_frames kernel_frames);
