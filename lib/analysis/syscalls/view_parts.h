/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The columns and the notes that all views of syscalls share, the files view among them. */
#pragma once

#include "analysis/syscalls/waits.h"
#include "analysis/view/notes.h"

enum {
	WR_SYSCALLS_NEEDS = WR_NEED_WAITS | WR_NEED_SYSCALLS
};

/** The `can_answer` of these views. */
bool wr_scope_has_syscalls(const struct wr_scope *scope);
/** For `attach`: refuse a recording that has no syscall events. `needs` are the view's. */
struct wr_error *wr_need_syscalls(const struct wr_reading *reading, unsigned int needs);
/** For `collect`: note what the recorded events leave out. */
void wr_note_syscall_limits(struct wr_reading *reading, unsigned int needs);
/** For `finish`: note the time that may have been in syscalls which left no event. */
void wr_note_unseen_syscalls(struct wr_reading *reading, const struct wr_syscall_waits *waits);

/** These split the time of syscalls into waiting and running. */
// clang-format off
#define WR_SYSCALL_TIME_COLUMNS \
	{ "wait_ns", WR_TYPE_UNSIGNED }, \
	{ "runqueue_ns", WR_TYPE_UNSIGNED }, \
	{ "run_ns", WR_TYPE_UNSIGNED }, \
	{ "bound", WR_TYPE_TEXT }, \
	{ "wait_bound", WR_TYPE_TEXT }
// clang-format on

static WR_ALWAYS_INLINE void wr_put_syscall_times(struct wr_row *row,
						  const struct wr_syscall_sums *sums)
{
	wr_put_unsigned_if(row, sums->has_wait, sums->waited);
	wr_put_unsigned_if(row, sums->has_wait, sums->queued);
	wr_put_unsigned_if(row, !sums->lacks_run, sums->stats.total - sums->waited);
	wr_put_bounds(row, sums->bounds);
	if (sums->has_wait)
		wr_put_bounds(row, wr_syscall_sums_wait_bounds(sums));
	else
		wr_put_nothing(row);
}
