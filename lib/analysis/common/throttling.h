/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When threads were kept off the CPU by the quota of their cgroup. All zeroes is one that is not
 * attached yet.
 *
 * The snapshot says who was in which cgroup, and when the counters of throttling rose. The waits of
 * those threads are kept while the recording is read, and fitted to the counters at its end. If no
 * quota was hit, nothing is kept.
 */
#pragma once

#include "analysis/common/throttling_fit.h"
#include "analysis/common/throttling_signs.h"

/** A quota that was hit. */
struct wr_hit_quota {
	const struct wr_snapshot_quota *quota;
	wr_queue_waits waits;
	/** Some thread that is shown was under it. */
	bool is_shown;
	/** Once closed: the throttled time that it counted, and how much of that the waits show. */
	uint64_t counted, explained;
};

struct wr_throttling {
	struct wr_scope *scope;
	WR_VEC(struct wr_hit_quota) quotas;
	/** Among the threads that are shown, and are under none of those quotas. */
	struct wr_throttling_signs signs;

	/** The snapshot's members, by process and then by time. */
	WR_VEC(const struct wr_snapshot_member *) members;
	/** The cgroups that threads were found in; by their numbers, the quotas over each. */
	struct wr_pool cgroups;
	WR_VEC(struct wr_quotas_over) quotas_over;
	/** Once closed: by thread and then by time. They do not overlap. */
	wr_throttled_parts parts;
};

/** Some throttled parts of one thread, in order. The first and the last may stick out. */
struct wr_throttled_range {
	const struct wr_throttled_part *data;
	size_t count;
};

void wr_throttling_attach(struct wr_throttling *throttling, struct wr_scope *scope);
/** While the recording is read: whether some of a span may turn out to be throttled. */
bool wr_may_be_throttled(struct wr_throttling *throttling, const struct wr_span *span);
/** Once the recording has been read, and before any question. */
void wr_throttling_close(struct wr_throttling *throttling);
/** It is all zeroes afterwards. */
void wr_throttling_free(struct wr_throttling *throttling);

/** The parts that overlap a stretch of a thread's time. */
struct wr_throttled_range wr_throttled_parts_in(const struct wr_throttling *throttling,
						const struct wr_thread *thread, uint64_t start,
						uint64_t end);
/** Of a stretch in which a thread waited for a CPU: how long its cgroup was throttled. */
uint64_t wr_throttled_time(struct wr_throttling *throttling, const struct wr_thread *thread,
			   uint64_t start, uint64_t end);
/** A text that names one of `quotas` and its cgroup, such as "/web (0.5 CPUs)". */
uint32_t wr_quota_text(const struct wr_throttling *throttling, uint32_t quota);
/** The same for the quota that throttled a thread longest; 0 if none did. */
uint32_t wr_throttling_text(struct wr_throttling *throttling, const struct wr_thread *thread);
