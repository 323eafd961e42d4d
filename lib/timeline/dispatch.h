/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each kind of event says about which thread: one handler for each, in a table. */
#pragma once

#include "timeline/state/state.h"

/** Takes an event in. Gives the thread that the sinks are told it is about, or NULL. */
typedef struct wr_tracked_thread *wr_event_handler(struct wr_timeline *timeline,
						   const struct wr_event *event);

/** By the event's kind. NULL for a kind that says nothing about any thread. */
extern wr_event_handler *const wr_event_handlers[WR_EVENT_KIND_COUNT];
