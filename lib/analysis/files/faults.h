/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a page fault waited for, in words. A sink that asks must want chains and WR_WANT_FAULTS. */
#pragma once

#include "analysis/common/scope.h"
#include "linux/file_kinds.h"

struct wr_fault_target {
	/** A text: the mapped file's path, or what stands in for one. 0 if the span is no such
	 * wait. */
	uint32_t text;
	enum wr_file_kind kind;
	/** It is a file whose name the recording does not tell. */
	bool is_unknown;
};

/** For a sleep in a fault on a file or on swap, and for its time in the run queue. */
struct wr_fault_target wr_fault_target_of(struct wr_scope *scope, const struct wr_span *span);
