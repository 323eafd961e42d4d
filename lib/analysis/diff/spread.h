/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The statistics of repeated runs. A series is one figure, such as a chain's wait time, as each run
 * of one side gave it. Its spread is how much those runs differ from each other.
 */
#pragma once

#include "base/util.h"

/** At least one value, the lowest first. */
struct wr_series {
	const uint64_t *values;
	size_t count;
};

struct wr_spread {
	/** Of an even number of values, the median is halfway between the middle two. */
	uint64_t low, median, high;
};

/** It sorts the values in place, and refers to them. */
struct wr_series wr_series_of(uint64_t *values, size_t count);
struct wr_spread wr_spread_of(struct wr_series series);

/** Whether more than three quarters of the values are above a level. */
static inline bool wr_is_mostly_above(struct wr_series series, uint64_t level)
{
	return series.values[(series.count - 1) / 4] > level;
}

/**
 * The chance that noise alone puts `after` this far above `before`, from 0 to 1. The noise is
 * judged from the spread of both, so they need three values between them.
 */
double wr_chance_of_growth(struct wr_series before, struct wr_series after);
