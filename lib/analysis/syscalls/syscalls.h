/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Syscalls summed by name, in wall time. restart_syscall counts under the syscall that it resumes.
 */
#pragma once

#include "analysis/syscalls/waits.h"

struct wr_syscall_row {
	/** The threads, as a number in `waits.groups`; and a text of the name table. */
	uint32_t group, syscall_name;
	struct wr_syscall_sums sums;
	/** The total of all its group's rows; set by wr_syscalls_sort(). */
	uint64_t group_total;
};

struct wr_syscalls {
	/** Set its grouping before the first recording. */
	struct wr_syscall_waits waits;
	/** After wr_syscalls_sort(): each group's rows together, largest first. */
	WR_VEC(struct wr_syscall_row) rows;

	struct wr_map places;
};

void wr_syscalls_attach(struct wr_syscalls *syscalls, struct wr_scope *scope);
void wr_syscalls_collect(struct wr_syscalls *syscalls);
/** After the last recording. */
void wr_syscalls_sort(struct wr_syscalls *syscalls);
void wr_syscalls_free(struct wr_syscalls *syscalls);
