/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps a history small, for a reader who will ask only about some stretches of time. */
#pragma once

#include "analysis/why/history.h"

typedef WR_VEC(struct wr_interval) wr_intervals;

/** Sort them, and join those that overlap. */
void wr_intervals_join(wr_intervals *intervals);
/** Whether any of the joined intervals touches another. */
bool wr_intervals_touch(const wr_intervals *intervals, struct wr_interval other);

/**
 * While the recording is being read: forget what lies outside the joined intervals. Each run of
 * spans there becomes one of unknown state. Gives the number of spans that are left.
 */
size_t wr_history_thin(struct wr_history *history, const wr_intervals *wanted);
