/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Records grouped by thread. A thread's records resemble each other far more than those of the
 * threads that ran beside it, so zstd takes a third less time for them, and gives a third less.
 *
 * Readers sort by time anyway, since perf writes each CPU's records in turn. What they get from
 * sorting is just what it would have been without the grouping, also among equal times.
 */
#pragma once

#include "base/bytes.h"

/** All zeroes is a new one. */
struct wr_grouper {
	struct wr_bytes grouped;
	/** For each record, the offset of the next one in its group. */
	WR_VEC(uint32_t) links;
};

/**
 * Put the records into `grouped`, in place of what was there. They must come from an encoder, be
 * in our byte order, have times, and take less than 4 GiB.
 */
void wr_group_by_thread(struct wr_grouper *grouper, const struct wr_bytes *records);
void wr_grouper_free(struct wr_grouper *grouper);
