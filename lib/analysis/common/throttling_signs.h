/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a CPU quota looks like where no counters were recorded. Other things can look the same, so
 * these signs only make a note, and never a figure. All zeroes is no sign.
 */
#pragma once

#include "analysis/common/scope.h"

struct wr_throttling_signs {
	/** Long waits that began with the CPU being taken from a thread and left idle. */
	uint64_t idle_waits;
	/** The most long waits of one thread that ended in a row, each a period after the last. */
	uint64_t regular_waits;
	/** By thread id. */
	WR_VEC(struct wr_rhythm) rhythms;
};

/** Take a span of any state, of a thread that is shown. */
void wr_throttling_signs_add(struct wr_throttling_signs *signs, const struct wr_scope *scope,
			     const struct wr_span *span);
/** Words for the clearest sign, for the caller to free; NULL if there is none. */
char *wr_throttling_signs_text(const struct wr_throttling_signs *signs);
void wr_throttling_signs_free(struct wr_throttling_signs *signs);
