/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warnings about filters that match nothing, which say what the recordings have instead. */
#pragma once

#include "analysis/common/matches.h"

/** Call it once all recordings are in `matches`: what any one of them has is no miss. */
void wr_warn_of_misses(const struct wr_matches *matches, const struct wr_filter *filter,
		       struct wr_diag *diag);
