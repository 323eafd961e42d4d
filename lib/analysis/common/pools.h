/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Threads named pool-1, pool-2 and so on do one job, and a cause that they share must not be split
 * among them. Related threads whose names differ only in their numbers are a pool, which goes by
 * a name such as "pool-*". All zeroes is a table that has not looked at any recording.
 */
#pragma once

#include "analysis/common/scope.h"

struct wr_pools {
	/** From the text of a thread's name to that of its pool. */
	struct wr_map by_name;
};

/** Add the pools of a recording that has been read. */
void wr_pools_find(struct wr_pools *pools, struct wr_scope *scope);
void wr_pools_free(struct wr_pools *pools);

/** The name of the pool that a thread of this name is in, or else the name itself. Both are texts.
 */
static inline uint32_t wr_pool_name(const struct wr_pools *pools, uint32_t comm)
{
	const uint32_t pool = wr_map_get(&pools->by_name, comm);

	return pool ? pool : comm;
}
