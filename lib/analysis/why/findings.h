/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The critical path in brief. A finding sums the parts that a person would call one thing: threads
 * of one name, in one state, at one place in the program, ended in one way.
 */
#pragma once

#include "analysis/why/why.h"

enum {
	WR_MOST_LEADERS = 3
};

/** The largest shares of a finding, by something that its parts differ in. */
struct wr_leaders {
	/** How many different values there are. */
	size_t count;
	struct wr_leader {
		/** The largest part that has the value. */
		const struct wr_path_part *part;
		uint64_t total;
	} top[WR_MOST_LEADERS];
};

struct wr_finding {
	/** Its largest part. */
	const struct wr_path_part *part;
	uint64_t total;
	wr_bounds bounds;
	/** By thread; by route; and for running time that has chains, by the program's function. */
	struct wr_leaders threads, routes, functions;
};

/** Largest first. */
typedef WR_VEC(struct wr_finding) wr_findings;

/** `why` must be sorted, and outlive the result, which the caller frees. */
wr_findings wr_findings_of(const struct wr_why *why, const struct wr_name_table *names);
