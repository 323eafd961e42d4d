/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How good the call chains of the shown waits are. */
#pragma once

#include "analysis/common/scope.h"

struct wr_quality {
	/** Waits, by how their chains end; those with none; those with a frame that has no name. */
	uint64_t by_end[WR_CHAIN_END_COUNT];
	uint64_t with_chain, without_chain, with_nameless_frame;

	struct wr_scope *scope;
	WR_VEC(uint64_t) waits_by_chain;
};

void wr_quality_attach(struct wr_quality *quality, struct wr_scope *scope);
void wr_quality_collect(struct wr_quality *quality);
void wr_quality_free(struct wr_quality *quality);
