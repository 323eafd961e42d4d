/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The findings say in sentences what held a program up. This is the one place that decides them:
 * `why`, the summary after `record` and the page's headline all show this list from its start.
 */
#pragma once

#include "analysis/findings/groups.h"
#include "analysis/findings/writer.h"
#include "analysis/why/why.h"

struct wr_findings {
	/** A line to stand over the findings of each kind, or 0. That of MAIN stands over all. */
	uint32_t headings[WR_FINDING_KIND_COUNT];
	/** Kind by kind, each with the largest first. */
	wr_finding_list list;
	wr_memberships of_parts;
};

/** `why` must be sorted. *ret must be all zeroes. */
void wr_findings_make(const struct wr_why *why, const struct wr_pools *pools,
		      struct wr_reading *reading, struct wr_findings *ret);
void wr_findings_free(struct wr_findings *findings);
