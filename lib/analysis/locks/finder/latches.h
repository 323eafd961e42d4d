/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Processes that keep their locks in shared memory may wait for them in a poll, which the holder
 * ends with a poke: a signal, or a write that is too small to be a message. Their idle waits are
 * polls too. A place in the code is a latch if pokes from processes of the waiter's own kind end
 * most of the waits there. All zeroes has seen nothing.
 */
#pragma once

#include "analysis/files/wait_targets.h"
#include "analysis/locks/finder/table.h"

struct wr_latches {
	/** By chain, and by thread id. */
	WR_VEC(struct wr_poll_place) places;
	WR_VEC(struct wr_poller) pollers;
	/** The different ones of a chain, a waiter and who poked it; and how often each came. */
	struct wr_pool pokes;
	WR_VEC(uint64_t) poke_counts;
};

/** For a span that is asleep in a poll: the latch that it may turn out to wait on, or 0. */
uint32_t wr_latch_of(struct wr_latches *latches, struct wr_lock_table *table,
		     struct wr_wait_targets *targets, const struct wr_span *span);
/** Give it each syscall that polls, writes or sends a signal. */
void wr_latches_add_syscall(struct wr_latches *latches, const struct wr_syscall *syscall);
/** Once `targets` is closed. Those that are no latches become WR_LOCK_NONE. */
void wr_latches_settle(struct wr_latches *latches, struct wr_lock_table *table,
		       const struct wr_wait_targets *targets);
void wr_latches_free(struct wr_latches *latches);
