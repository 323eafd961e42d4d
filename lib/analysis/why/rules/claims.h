/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The thread that ends a wait need not be its cause. A claim says of one wait what it was really
 * for, and each rule in this folder makes claims on the waits of one thread. Where two rules claim
 * the same wait, the first to do so counts.
 */
#pragma once

#include "analysis/why/history.h"

struct wr_claim {
	size_t span;
	/** The thread that was waited for, or 0 if it was not recorded; and when it acted. */
	uint32_t thread;
	uint64_t acted;
	/** If it was the answer of a peer: that one's address, as a text. */
	uint32_t peer;
};

/** The claims on one thread's waits, while they are being made. */
struct wr_claims {
	struct wr_history *history;
	uint32_t thread;
	const struct wr_thread_history *kept;
	WR_VEC(struct wr_claim) list;
	/** From a span to its place in the list, plus one. */
	struct wr_map by_span;
};

/** NULL if the span has none. */
static inline const struct wr_claim *wr_claim_on(const struct wr_claims *claims, size_t span)
{
	const uint32_t place = wr_map_get(&claims->by_span, span);

	return place ? &claims->list.data[place - 1] : NULL;
}

static inline void wr_claims_add(struct wr_claims *claims, struct wr_claim claim)
{
	if (wr_claim_on(claims, claim.span))
		return;
	wr_vec_push(&claims->list, claim);
	wr_map_set(&claims->by_span, claim.span, (uint32_t)claims->list.count);
}

/** A wait for any of several descriptors is for the answer that took longest. `exchanges` are the
 * thread's. */
void wr_claim_for_peers(struct wr_claims *claims, struct wr_exchange *exchanges, size_t count);
/** A timed wait that is retried at one place is one wait for whatever ends the last try. */
void wr_claim_for_retries(struct wr_claims *claims);
/** Waits for children in a row are all for the child whose end lets the parent go on. */
void wr_claim_for_children(struct wr_claims *claims);
/** So are waits at one place for threads that each say that they are done, and then rest. */
void wr_claim_for_reports(struct wr_claims *claims);
