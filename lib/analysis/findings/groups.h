/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A group sums the parts that a person would call one thing: the threads of one name or pool, in
 * one state, at one place in the program, waiting for one thing.
 */
#pragma once

#include "analysis/common/short_chains.h"
#include "analysis/why/parts.h"

enum {
	WR_MOST_LEADERS = 3
};

/** Something that the parts of a group differ in. */
enum wr_aspect {
	WR_BY_TID,
	WR_BY_COMM,
	WR_BY_ROUTE,
	/** For running time that has chains: the program's function. */
	WR_BY_FUNCTION,
	WR_BY_WAKER,
	WR_BY_TARGET,
	WR_BY_HELD_LOCK,
	WR_BY_RIVAL,
	WR_ASPECT_COUNT
};

/** The largest shares of a group, by one aspect. Parts that have no value for it do not count. */
struct wr_leaders {
	/** How many different values there are. */
	size_t count;
	struct wr_leader {
		/** The largest part that has the value. */
		const struct wr_path_part *part;
		uint64_t total;
	} top[WR_MOST_LEADERS];
};

struct wr_group {
	/** Its largest part. */
	const struct wr_path_part *part;
	uint64_t total, queued;
	/** If its time is that of a throttling, the text of the quota; else 0. */
	uint32_t quota;
	/** A text: what its parts wait for. */
	uint32_t object;
	wr_bounds bounds;
	struct wr_leaders by[WR_ASPECT_COUNT];
	/** From 1, in the order in which the groups were made. */
	uint32_t number;
};

/** By part: the numbers of the groups that have its time, and its throttled time; or 0. */
typedef WR_VEC(struct wr_membership {
	uint32_t plain;
	uint32_t throttled;
}) wr_memberships;

struct wr_groups {
	wr_memberships of_parts;
	/** Section by section. In each the largest come first, but idle ones last. */
	WR_VEC(struct wr_group) list;
	/** The chains of the larger waits, to tell them apart by. */
	struct wr_short_chains chains;
};

/** The parts must be sorted, and outlive the groups. *ret must be all zeroes. */
void wr_groups_make(const struct wr_parts *parts, const struct wr_pools *pools,
		    struct wr_name_table *names, struct wr_groups *ret);
void wr_groups_free(struct wr_groups *groups);
