/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A fact is an event that perf has no record for, such as what a poll was given. A packed file
 * stores each as the payload of a sample, of an event that the kernel knows nothing of.
 */
#pragma once

#include "base/bytes.h"
#include "model/event.h"

/** The name of that event. */
#define WR_FACTS_EVENT "waitreport:facts"

/** What the event of the last fact points into. All zeroes is an empty one. */
struct wr_fact_store {
	/** Its list also holds a pointee's descriptors. */
	struct wr_snapshot_descriptor descriptor;
};

/**
 * Add the payload of an event of the kind POINTEE, DESCRIPTOR, ARGUMENTS or HOLE. Any other kind
 * becomes TIME.
 */
void wr_fact_write(const struct wr_event *event, struct wr_bytes *out);
/** Set an event's kind, and the member for it. False if the payload is damaged. */
bool wr_fact_read(struct wr_cursor payload, struct wr_fact_store *store, struct wr_event *event);

static inline void wr_fact_store_free(struct wr_fact_store *store)
{
	wr_vec_free(&store->descriptor.watched);
}
