/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The watcher notes in the snapshot which cgroups the recorded processes are in, and when a CPU
 * quota throttled those. The kernel has no event for either, so it polls: it *surveys* the
 * processes, most often while they are young, and *reads* the counters a few times in each period.
 */
#pragma once

#include "record/cgroups/meters.h"
#include "record/request.h"

typedef WR_VEC(struct wr_watched_process) wr_watched_processes;

/** All zeroes is one that has not been started, and does nothing. */
struct wr_cgroup_watcher {
	const struct wr_recorder_request *request;
	struct wr_snapshot *snapshot;
	struct wr_cgroup_hierarchy hierarchy;
	struct wr_quota_meters meters;
	/** All that the last survey found in /proc, in the order of their ids. */
	wr_watched_processes processes;
	/** When it was started, when the last survey began, and when each job is next due. */
	uint64_t start, last_survey, next_survey, next_reading;
};

/** Take the first survey. The snapshot must have its `command_pid`. */
void wr_cgroup_watcher_start(struct wr_cgroup_watcher *watcher, const struct wr_system *system,
			     const struct wr_recorder_request *request,
			     struct wr_snapshot *snapshot);
/** Do what is due, and say in how many ns to call again; UINT64_MAX for never. */
uint64_t wr_cgroup_watcher_poll(struct wr_cgroup_watcher *watcher);
/** Read the counters now. */
void wr_cgroup_watcher_read(struct wr_cgroup_watcher *watcher);
/** Read them a last time. If no quota was found, the snapshot says nothing of cgroups. */
void wr_cgroup_watcher_finish(struct wr_cgroup_watcher *watcher);
void wr_cgroup_watcher_free(struct wr_cgroup_watcher *watcher);
