/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A meter follows one cgroup for the snapshot: its limit, and while it has one, each rise of its
 * counters of throttling. All zeroes but for the two pointers is a set without any.
 */
#pragma once

#include "model/snapshot.h"
#include "record/cgroups/hierarchy.h"

struct wr_quota_meters {
	const struct wr_cgroup_hierarchy *hierarchy;
	struct wr_snapshot *snapshot;
	/** The cgroups that have been looked at, and their meters by the same numbers. */
	struct wr_pool cgroups;
	WR_VEC(struct wr_quota_meter) list;
};

/**
 * Look for limits on a cgroup and on its ancestors. `round` is not 0; a cgroup that was looked at
 * in the same round is passed over. `since` is when the process that is in it was last known not
 * to be, or 0.
 */
void wr_quota_meters_look(struct wr_quota_meters *meters, const char *cgroup, uint64_t round,
			  uint64_t since);
/** Read the counters of the cgroups that have a limit. */
void wr_quota_meters_read(struct wr_quota_meters *meters);
/** The shortest period of those cgroups; 0 if there are none. */
uint64_t wr_quota_meters_period(const struct wr_quota_meters *meters);
void wr_quota_meters_free(struct wr_quota_meters *meters);
