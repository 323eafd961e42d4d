/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How many waits are shown, how many of them are exact, and how good their call chains are. */
#pragma once

#include "analysis/common/counting.h"
#include "analysis/common/scope.h"

struct wr_quality {
	/** In all, and by wr_bound. They are counted as counting.h says. */
	uint64_t waits, waits_by_bound[3];
	/** Waits, by how their chains end; those with none; those with a frame that has no name. */
	uint64_t by_end[WR_CHAIN_END_COUNT];
	uint64_t with_chain, without_chain, with_nameless_frame;

	struct wr_scope *scope;
	struct wr_wait_counter counter;
	WR_VEC(uint64_t) waits_by_chain;
};

void wr_quality_attach(struct wr_quality *quality, struct wr_scope *scope);
void wr_quality_collect(struct wr_quality *quality);
void wr_quality_free(struct wr_quality *quality);
