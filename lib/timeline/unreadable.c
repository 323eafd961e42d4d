/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/unreadable.h"

/** How long before a switch notice an unreadable event may be that same switch. */
#define LONGEST_BEFORE_NOTICE (2 * WR_MS)
/** A notice can come late or get lost, so a switch may be without one once in this many times. */
#define RARELY 16

static struct wr_unreadable_tally *tally_of(struct wr_timeline *timeline,
					    const struct wr_tracked_thread *thread)
{
	return wr_vec_at(&timeline->unreadable_tallies, thread->unreadable_type);
}

void wr_saw_unreadable(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		       const struct wr_event *event)
{
	if (thread->unreadable_time &&
	    !wr_holes_any(&timeline->holes, thread->unreadable_time, event->time))
		tally_of(timeline, thread)->stayed++;
	thread->unreadable = wr_chain_of(timeline, event, thread);
	thread->unreadable_time = event->time;
	thread->unreadable_type = event->unreadable_type;
}

/** Where the kernel's frames have names, they settle it. Otherwise the event's habits must. */
static bool is_switch(struct wr_timeline *timeline, const struct wr_tracked_thread *thread)
{
	const struct wr_kernel_clues clues = wr_clues_of(timeline, thread->unreadable.chain);
	const struct wr_unreadable_tally *tally = tally_of(timeline, thread);

	return clues.has_names ? clues.switches : tally->stayed <= tally->left / RARELY;
}

void wr_take_unreadable_chain(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			      uint64_t time)
{
	const bool is_close = time - thread->unreadable_time <= LONGEST_BEFORE_NOTICE;

	thread->unreadable_time = 0;
	if (!is_close) {
		tally_of(timeline, thread)->stayed++;
		return;
	}
	tally_of(timeline, thread)->left++;
	if (!thread->absence.chain.chain && is_switch(timeline, thread))
		thread->absence.chain = thread->unreadable;
}
