/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Who or what ended a wait. A wake-up event says so. Where none was recorded, the waker is
 * inferred: from the wait's chain, from an exit just before its end, or from its syscall's result.
 */
#pragma once

#include "timeline/state/state.h"

/** Nothing is known of such an interrupt, so it may have been a timer's. */
static inline bool wr_is_unnamed_interrupt(const struct wr_waker *waker)
{
	return (waker->kind == WR_WAKER_DEVICE || waker->kind == WR_WAKER_SOFTIRQ) && !waker->name;
}

/** Whether later evidence may still name the waker, or a better one. */
static inline bool wr_waker_is_open(const struct wr_waker *waker)
{
	return !waker->kind || waker->inferred || wr_is_unnamed_interrupt(waker);
}

/** What a wake-up event tells. `current` is the thread that was on the CPU, or NULL. */
struct wr_wakeup wr_wakeup_of(struct wr_timeline *timeline, const struct wr_event *event,
			      const struct wr_tracked_thread *current);
/** The thread whose exit a futex() waits for, if it is a join; else NULL. */
const struct wr_thread *wr_joined_thread(const struct wr_timeline *timeline,
					 const struct wr_syscall *syscall);
/** Infer the waker of a wait that has none, or only an interrupt without a name. */
void wr_infer_waker(struct wr_timeline *timeline, struct wr_span *span);
/** Correct an inferred waker, now that the wait's syscall has returned. */
void wr_revise_waker(struct wr_timeline *timeline, struct wr_span *span,
		     const struct wr_syscall *syscall);
