/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A recorder that was killed leaves events whose types nobody can name. One of them is likely to be
 * sched_switch, which has the waits' chains. It gives itself away by coming just before each notice
 * of a switch-out.
 */
#pragma once

#include "timeline/state/state.h"

/** Keep the chain of an UNREADABLE event until the thread's next event shows what it was. */
void wr_saw_unreadable(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		       const struct wr_event *event);
/** A notice has told of a switch-out. Give it the chain that was kept, if that was its own. */
void wr_take_unreadable_chain(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			      uint64_t time);
