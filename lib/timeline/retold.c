/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/retold.h"

#include "timeline/glimpses.h"
#include "timeline/identity.h"
#include "timeline/pairing.h"
#include "timeline/wakers.h"

static void retell_wakeup(struct wr_timeline *timeline, const struct wr_event *event,
			  const struct wr_tracked_thread *current)
{
	struct wr_tracked_thread *woken = wr_thread_mentioned(timeline, &event->subject);
	struct wr_event original = *event;

	if (!wr_is_followed(woken))
		return;
	original.kind = event->retold_kind;

	struct wr_wakeup *known =
		woken->phase == WR_ON_CPU ? &woken->early_wakeup : &woken->absence.wakeup;
	const struct wr_wakeup told = wr_wakeup_of(timeline, &original, current);

	if (known->time && told.time - known->time <= WR_LONGEST_COPYING &&
	    told.from_waking == known->from_waking) {
		known->waker = told.waker;
		known->cookie = told.cookie;
	}
}

static void retell_syscall(struct wr_timeline *timeline, const struct wr_event *event,
			   struct wr_tracked_thread *thread)
{
	const struct wr_open_chain chain = wr_chain_of(timeline, event, thread);

	thread->syscall.latest.chain = chain.chain;
	thread->syscall.cookie = chain.cookie;
}

struct wr_tracked_thread *wr_saw_retold(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_tracked_thread *thread = wr_thread_on_cpu(timeline, event);

	switch (event->retold_kind) {
	case WR_EVENT_SWITCH:
		if (!wr_is_followed(thread) || thread->phase != WR_OFF_CPU)
			break;
		thread->absence.chain = wr_chain_of(timeline, event, thread);
		wr_glimpse_syscall(timeline, thread, event);
		break;
	case WR_EVENT_WAKING:
	case WR_EVENT_WAKEUP:
	case WR_EVENT_WAKEUP_NEW:
	case WR_EVENT_DELAY:
		retell_wakeup(timeline, event, thread);
		break;
	case WR_EVENT_SYSCALL_ENTER:
		if (wr_is_followed(thread) && thread->syscall.phase == WR_SYSCALL_INSIDE &&
		    timeline->sinks.wants & WR_WANT_SYSCALL_CHAINS)
			retell_syscall(timeline, event, thread);
		break;
	default:
		break;
	}
	return thread;
}
