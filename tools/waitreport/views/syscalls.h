/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The texts of the syscalls view's two variants, and what the files view shares with them. */
#pragma once

#include "analysis/syscalls/variants.h"
#include "analysis/syscalls/waits.h"
#include "views/command.h"

extern const struct listing_layout each_syscall_layout;
void print_subsystems(const struct app *app, const struct wr_by_subsystem *result);

/** The waiting time of some syscalls; "-" if it is not known. */
static inline struct wr_word syscall_wait_text(const struct text *text,
					       const struct wr_syscall_sums *sums)
{
	return sums->has_wait ? bounded_text(text, sums->waited, wr_syscall_sums_wait_bounds(sums))
			      : (struct wr_word){ "-" };
}
