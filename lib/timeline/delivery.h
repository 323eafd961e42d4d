/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Results on their way to the sinks. Most go at once. A few are completed by what their thread
 * does next, and are held until then, with all that follows them:
 *
 * - a deferred user chain comes when the thread returns to user mode;
 * - a syscall's result tells which child or timeout ended a wait;
 * - the end of a page fault tells which file its waits were for;
 * - a return names the syscall that a thread was in when the recording began.
 */
#pragma once

#include "timeline/state/state.h"

/** The cookies are those of the span's chain and of its waker's. This adds the span's syscall. */
void wr_deliver_span(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		     struct wr_span *span, uint64_t cookie, uint64_t waker_cookie);
/** The thread's latest syscall has ended. */
void wr_deliver_syscall(struct wr_timeline *timeline, struct wr_tracked_thread *thread);
/** A CPU sample has caught the thread. */
/** A page fault that waited is over, and was at this address. */
void wr_deliver_fault(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		      uint64_t address);
/** The thread's `glimpse` has got its end. */
void wr_deliver_glimpse(struct wr_timeline *timeline, struct wr_tracked_thread *thread);
void wr_deliver_tick(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		     const struct wr_event *event);
/** Give out all that is held for the thread, complete or not. */
void wr_deliver_held(struct wr_timeline *timeline, struct wr_tracked_thread *thread);
/** Give out the spans that were put off for the kernel's symbols, and put off no more. */
void wr_deliver_put_off(struct wr_timeline *timeline);
