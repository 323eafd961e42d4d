/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records to events. Each of a recording's event types is bound to a decoder once. */
#pragma once

#include "linux/task_state.h"
#include "model/description.h"
#include "model/event.h"
#include "sources/perf/header/meta.h"

struct wr_events;

/** Sets *ret at once. It fills `contents`, which must outlive it like `meta`. Formats that are of
 * no use are warnings. */
void wr_events_create(const struct wr_meta *meta, struct wr_contents *contents,
		      struct wr_events **ret);
void wr_events_destroy(struct wr_events *events);

/** Such as "sched:sched_switch". Never NULL. */
const char *wr_events_name(const struct wr_events *events, const struct wr_attr *attr);

/** *ret borrows from the record, and is valid until the next call. */
void wr_events_decode(struct wr_events *events, const struct wr_record *record,
		      struct wr_event *ret);

/** Whether to decode some records in advance, to learn how this kernel encodes task states. */
bool wr_events_want_preview(const struct wr_events *events);
/** Forget what the preview counted, and keep what it taught. */
void wr_events_end_preview(struct wr_events *events);
/** Add to the diagnostics what went wrong while decoding. */
void wr_events_explain(const struct wr_events *events);
