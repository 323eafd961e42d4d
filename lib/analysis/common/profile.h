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

/** The part of an owner's running time that falls to one name and chain. */
struct wr_share {
	uint32_t owner, comm, chain;
	uint64_t samples, time;
};

/** Add running time, as the switches measured it. */
void wr_profile_run(struct wr_profile *profile, uint32_t owner, uint64_t time);
/** Add a CPU sample. */
void wr_profile_tick(struct wr_profile *profile, uint32_t owner, uint32_t comm, uint32_t chain,
		     uint64_t weight);
/** Whether an owner has samples. If not, wr_profile_spread() leaves its time out. */
bool wr_profile_has_ticks(const struct wr_profile *profile, uint32_t owner);
/** Give each share to `take`. Call it once, after the last run and tick. */
void wr_profile_spread(struct wr_profile *profile,
		       void (*take)(void *arg, const struct wr_share *share), void *arg);
void wr_profile_free(struct wr_profile *profile);
