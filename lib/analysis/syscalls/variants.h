/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two other forms of the syscalls view, which settings select. */
#pragma once

#include "analysis/syscalls/subsystem_sums.h"
#include "analysis/view/view.h"

/** Single syscalls, streamed as they return; or only the slowest. */
extern const struct wr_view wr_each_syscall_view;

/** Waits by the part of the kernel that they were in. Its state is a `struct wr_by_subsystem`. */
extern const struct wr_view wr_by_subsystem_view;

struct wr_by_subsystem {
	/** If not, all threads are summed as one. */
	bool grouped;
	wr_subsystem_rows rows;

	struct wr_report report;
};
