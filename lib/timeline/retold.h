/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An event that was asked for twice, with different settings, may come first with a poor chain or
 * none, and then again with a better one. It counts once, and the better chain replaces the other.
 */
#pragma once

#include "timeline/state/state.h"

/** The handler of RETOLD events. Gives the thread on the CPU. */
struct wr_tracked_thread *wr_saw_retold(struct wr_timeline *timeline, const struct wr_event *event);
