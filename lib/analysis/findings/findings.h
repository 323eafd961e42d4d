/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The findings say in sentences what held a program up. This is the one place that decides them:
 * `why`, the summary after `record` and the page's headline all show this list from its start.
 */
#pragma once

#include "analysis/view/reading.h"
#include "analysis/why/why.h"

enum {
	WR_MOST_DETAILS = 10
};

/** In the order of the list. */
enum wr_finding_kind {
	WR_FINDING_DEADLOCK,
	WR_FINDING_MAIN,
	/** What other threads did while the main thread slept. */
	WR_FINDING_MEANWHILE,
	WR_FINDING_IDLE,
	WR_FINDING_KIND_COUNT
};

/** Its words are texts of the name table. */
struct wr_finding {
	enum wr_finding_kind kind;
	/** Its time, and what that is a share of; `whole` is 0 if it is no share of anything. */
	uint64_t total, whole;
	wr_bounds bounds;
	enum wr_state state;
	/** The sentence in three pieces, such as "worker", "slept" and " in nap (timer)". */
	uint32_t who, verb, rest;
	/** Further lines. Those from `first_route` on are routes, with " <- " between their hops.
	 */
	uint32_t details[WR_MOST_DETAILS];
	size_t detail_count, first_route;
};

struct wr_findings {
	/** A line to stand over the findings of each kind, or 0. That of MAIN stands over all. */
	uint32_t headings[WR_FINDING_KIND_COUNT];
	/** Kind by kind, each with the largest first. */
	WR_VEC(struct wr_finding) list;
};

/** `why` must be sorted. *ret must be all zeroes, and the caller frees its list. */
void wr_findings_make(const struct wr_why *why, struct wr_reading *reading,
		      struct wr_findings *ret);
/** Such as "deadlock" or "idle". */
const char *wr_finding_kind_name(enum wr_finding_kind kind);
