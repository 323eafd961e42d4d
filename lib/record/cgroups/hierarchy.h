/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The hierarchy of cgroups that has the CPU controller, in version 1 or 2. A cgroup is named by its
 * path as /proc gives it, which starts at the root of our own cgroup namespace.
 */
#pragma once

#include "record/host/system.h"

struct wr_cgroup_hierarchy {
	const struct wr_system *system;
	bool is_v1;
	/** There are none if the machine has no such hierarchy, or we cannot see it. */
	WR_VEC(struct wr_cgroup_mount {
		/** A container may be shown only its own cgroup, and those below it. */
		char *cgroup;
		char *folder;
	}) mounts;
};

/** In ns. Both are 0 if there is no limit. */
struct wr_cpu_limit {
	uint64_t allowance, period;
};

struct wr_throttle_counters {
	/** The periods at whose end a cgroup was throttled, and its throttled time in ns. */
	uint64_t periods, time;
	/** All the periods in which it wanted a CPU, and a few after each time. */
	uint64_t active_periods;
};

void wr_cgroup_hierarchy_init(struct wr_cgroup_hierarchy *hierarchy,
			      const struct wr_system *system);
void wr_cgroup_hierarchy_free(struct wr_cgroup_hierarchy *hierarchy);

/** A process's cgroup, for the caller to free; NULL if the process is gone. */
char *wr_cgroup_of(const struct wr_cgroup_hierarchy *hierarchy, int32_t pid);
/** The cgroup's own limit, whatever its ancestors have. */
struct wr_cpu_limit wr_cgroup_limit(const struct wr_cgroup_hierarchy *hierarchy,
				    const char *cgroup);
/** False if the cgroup is gone. */
bool wr_cgroup_counters(const struct wr_cgroup_hierarchy *hierarchy, const char *cgroup,
			struct wr_throttle_counters *ret);
