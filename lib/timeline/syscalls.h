/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairs each thread's syscall entries with their returns. Either may be missing. */
#pragma once

#include "timeline/state/state.h"

void wr_saw_syscall_entry(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			  const struct wr_event *event);
void wr_saw_syscall_return(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			   const struct wr_event *event);
/** The kernel has fetched a path. The first belongs to the current syscall. */
void wr_saw_syscall_path(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			 struct wr_text path);
/** The thread leaves the CPU. The event's kernel chain may correct the name of its syscall. */
void wr_check_syscall_name(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			   const struct wr_event *event);
/** The thread has been in the syscall that its snapshot shows since before the recording. */
void wr_presume_syscall(struct wr_timeline *timeline, struct wr_tracked_thread *thread);
/** The evidence about the thread stops at `time`, and resumes at `resume`. */
void wr_cut_syscall(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time,
		    uint64_t resume);
/** An exec by `caller` returns in `heir`, which has the id of the process's main thread. */
void wr_pass_syscall_on(struct wr_tracked_thread *caller, struct wr_tracked_thread *heir);
