/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Whom a thread was really waiting for at each moment of a wait. That is its waker, unless the wait
 * is for a lock, whose cause is the holder of the moment, or a rule of claims.h has claimed it.
 *
 * The rules look at a thread only once something is asked about it. Set `history`, which must be
 * closed, and zero the rest.
 */
#pragma once

#include "analysis/why/rules/claims.h"

struct wr_cause {
	/** Its id; 0 if no recorded thread is the cause. */
	uint32_t thread;
	/** When it did what let the waiter go on. */
	uint64_t acted;
	/** It is the cause until then, which may be before the wait's end. */
	uint64_t until;
	/** The address of the peer whose answer was waited for, as a text; or 0. */
	uint32_t peer;
	/** It holds the lock that is waited for. */
	bool holds_lock;
	/** It is a conclusion, and not what a wake-up event said. */
	bool inferred;
};

struct wr_causes {
	struct wr_history *history;
	/** By thread id. One without a history has not been looked at. */
	WR_VEC(struct wr_claims) claims;
	bool has_releases, has_sorted_exchanges;
};

/**
 * `time` must be within the span, which must be asleep. `acted` is when the thread did what the
 * caller wants explained: a child that ended only after that has no part in it.
 */
struct wr_cause wr_cause_at(struct wr_causes *causes, uint32_t thread, size_t span, uint64_t time,
			    uint64_t acted);
/** Whether a wait is for the answer of a peer. */
bool wr_waits_for_peer(struct wr_causes *causes, uint32_t thread, size_t span);
void wr_causes_free(struct wr_causes *causes);
