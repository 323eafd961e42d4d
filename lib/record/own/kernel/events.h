/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plan of a recording, in the form that the kernel takes and in the form that its file has. */
#pragma once

#include <linux/perf_event.h>

#include "record/backend.h"
#include "sources/perf/header/meta.h"

/** The fields that every record has. They put its time and its id at fixed places. */
#define WR_COMMON_FIELDS                                                                           \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/** All zeroes is an empty one. */
struct wr_kernel_events {
	/**
	 * The first takes no samples. It brings the bookkeeping: tasks, names and mappings. Each
	 * has the same place in the attrs of `meta`.
	 */
	WR_VEC(struct wr_kernel_event {
		struct perf_event_attr attr;
		/** A filter for its tracepoint, or NULL. */
		char *filter;
	}) list;
	struct wr_meta meta;
};

/** `diag` must outlive them. Free them either way. */
struct wr_error *wr_kernel_events_choose(struct wr_kernel_events *events,
					 const struct wr_backend_job *job, struct wr_diag *diag);
void wr_kernel_events_free(struct wr_kernel_events *events);

/** An event that is off, that counts nothing, and that has the fields and the clock of all ours. */
struct perf_event_attr wr_blank_attr(void);
/** perf_event_open(): a descriptor, or -1 with errno. A `tid` of -1 stands for all threads. */
int wr_open_event(const struct perf_event_attr *attr, int32_t tid, int32_t cpu);
