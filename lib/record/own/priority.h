/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The priority of the thread that empties the rings.
 *
 * It must get its share of the CPUs however many threads it records, or events are lost. But the
 * kernel moves other threads away from one that far outweighs them, which slows the program beyond
 * the work itself. So it *hurries*, at the highest ordinary priority, only when it may need to.
 * Real-time priority would take the CPU from a recorded thread even while another is idle.
 */
#pragma once

#include "record/own/kernel/rings.h"

enum {
	WR_USUAL_NICENESS = -7,
	WR_HURRIED_NICENESS = -20,
	/**
	 * At the usual priority it weighs as much as five ordinary threads. In a storm of switches,
	 * it needs three tenths of the CPU time that the recorded ones have.
	 */
	WR_MOST_THREADS_WITHOUT_HURRY = 16,
	/** It also hurries once this part of a ring is unread. */
	WR_HURRYING_PART = 5,
};

/** Once it has had reason to hurry, it does so for this long. */
#define WR_LEAST_HURRY WR_SECOND

/** The niceness to have now, in a pass, with so many recorded threads. *hurry_until starts at 0. */
static inline int wr_niceness_for(const struct wr_rings *rings, size_t threads,
				  uint64_t *hurry_until)
{
	if (threads > WR_MOST_THREADS_WITHOUT_HURRY ||
	    rings->backlog > rings->size / WR_HURRYING_PART)
		*hurry_until = rings->until + WR_LEAST_HURRY;
	return rings->until < *hurry_until ? WR_HURRIED_NICENESS : WR_USUAL_NICENESS;
}
