/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/profile.h"

/** Periods come from the file, and their sum must not overflow. */
#define HEAVIEST_TICK (UINT64_C(1) << 34)

struct wr_profile_owner {
	uint64_t time, weight;
};

struct wr_profile_place {
	uint64_t samples, weight;
};

struct key {
	uint32_t owner, comm, chain;
};

void wr_profile_run(struct wr_profile *profile, uint32_t owner, uint64_t time)
{
	wr_vec_at(&profile->owners, owner)->time += time;
}

void wr_profile_tick(struct wr_profile *profile, uint32_t owner, uint32_t comm, uint32_t chain,
		     uint64_t weight)
{
	const struct key key = { owner, comm, chain };
	struct wr_profile_place *place =
		wr_vec_at(&profile->sums, wr_intern(&profile->places, &key, sizeof(key)));

	weight = wr_min(weight, HEAVIEST_TICK);
	place->samples++;
	place->weight += weight;
	wr_vec_at(&profile->owners, owner)->weight += weight;
}

bool wr_profile_has_ticks(const struct wr_profile *profile, uint32_t owner)
{
	return owner < profile->owners.count && profile->owners.data[owner].weight;
}

void wr_profile_spread(struct wr_profile *profile,
		       void (*take)(void *arg, const struct wr_share *share), void *arg)
{
	for (uint32_t id = 1; id < profile->sums.count; id++) {
		const struct key *key = wr_pool_bytes(&profile->places, id);
		const struct wr_profile_place *place = &profile->sums.data[id];
		struct wr_profile_owner *left = &profile->owners.data[key->owner];
		// Each takes its part of what is left, so that the last takes up all rounding.
		const double part =
			(double)left->time * (double)place->weight / (double)left->weight + 0.5;
		const uint64_t time = place->weight == left->weight || part >= (double)left->time
					      ? left->time
					      : (uint64_t)part;

		left->time -= time;
		left->weight -= place->weight;
		if (time)
			take(arg, &(struct wr_share){ key->owner, key->comm, key->chain,
						      place->samples, time });
	}
}

void wr_profile_free(struct wr_profile *profile)
{
	wr_vec_free(&profile->owners);
	wr_pool_free(&profile->places);
	wr_vec_free(&profile->sums);
}
