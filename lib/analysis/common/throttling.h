/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When threads were kept off the CPU by the quota of their cgroup. All zeroes is one that is not
 * attached yet.
 */
#pragma once

#include "analysis/common/scope.h"

struct wr_throttling {
	struct wr_scope *scope;
};

void wr_throttling_attach(struct wr_throttling *throttling, struct wr_scope *scope);
/** Once the recording has been read, and before any question. */
void wr_throttling_close(struct wr_throttling *throttling);
void wr_throttling_free(struct wr_throttling *throttling);

/** Of a stretch in which a thread waited for a CPU: how long its cgroup was throttled. */
uint64_t wr_throttled_time(struct wr_throttling *throttling, const struct wr_thread *thread,
			   uint64_t start, uint64_t end);
/** A text that names the thread's cgroup and its quota, such as "/web (0.5 CPUs)". */
uint32_t wr_throttling_text(struct wr_throttling *throttling, const struct wr_thread *thread);
