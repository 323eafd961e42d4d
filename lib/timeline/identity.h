/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which thread an event means. An event numbers its own task as the recorder's PID namespace does,
 * and the tasks that it mentions as the host does. Outside a container the two are the same. In
 * one, an event that has both numbers for its task ties them together.
 */
#pragma once

#include "timeline/state/state.h"

/** The thread that was on the CPU; NULL for the idle task, or if the event does not say. */
struct wr_tracked_thread *wr_thread_on_cpu(struct wr_timeline *timeline,
					   const struct wr_event *event);
/** A thread that an event mentions, with its name brought up to date; NULL for the idle task. */
struct wr_tracked_thread *wr_thread_mentioned(struct wr_timeline *timeline,
					      const struct wr_task_ref *ref);
/** The host's number for this thread has turned out to be `global_tid`. */
void wr_identify_thread(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			int32_t global_tid);
