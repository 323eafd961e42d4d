/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waits summed by the part of the kernel that they were in, and within that by syscall. */
#pragma once

#include "analysis/report/report.h"

struct wr_subsystem_row {
	struct wr_who who;
	enum wr_subsystem subsystem;
	/** A text. */
	uint32_t syscall_name;
	struct wr_stats stats;
	wr_bounds bounds;
	/** The total of all rows with its `who`, and of those that have its subsystem too. */
	uint64_t group_total, subsystem_total;
	/** Which of the groups it is, in the order of their arrival. */
	uint32_t group;
};

/** Each group's rows together, and within it each subsystem's; largest first. */
typedef WR_VEC(struct wr_subsystem_row) wr_subsystem_rows;

/** Unless `grouped`, all of the report's threads are summed. *ret must be empty. */
void wr_subsystem_rows_of(const struct wr_report *report, bool grouped, wr_subsystem_rows *ret);
void wr_subsystem_rows_free(wr_subsystem_rows *rows);
