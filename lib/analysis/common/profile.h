/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Running time, spread over the call chains of CPU samples.
 *
 * The switches say to the nanosecond how long something ran, and the samples say roughly where.
 * Each owner's time is shared out by the weights of its samples, so the total stays exact. An owner
 * is any small number. All zeroes is an empty profile.
 */
#pragma once

#include "base/intern.h"

struct wr_profile {
	WR_VEC(struct wr_profile_owner) owners;
	struct wr_pool places;
	WR_VEC(struct wr_profile_place) sums;
};

struct wr_share {
	uint32_t owner, comm, chain;
	uint64_t samples, time;
};

void wr_profile_run(struct wr_profile *profile, uint32_t owner, uint64_t time);
void wr_profile_tick(struct wr_profile *profile, uint32_t owner, uint32_t comm, uint32_t chain,
		     uint64_t weight);
/** If not, wr_profile_spread() says nothing of the owner's time. */
bool wr_profile_has_ticks(const struct wr_profile *profile, uint32_t owner);
/** Call it once, after the last run and tick. */
void wr_profile_spread(struct wr_profile *profile,
		       void (*take)(void *arg, const struct wr_share *share), void *arg);
void wr_profile_free(struct wr_profile *profile);
