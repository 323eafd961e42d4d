/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/cgroups/meters.h"

enum {
	/** The kernel counts up to this many periods more than a cgroup has been in use. */
	SPARE_PERIODS = 3
};

struct wr_quota_meter {
	uint64_t round;
	struct wr_cpu_limit limit;
	/** The rest holds only while there is a limit: its place among the snapshot's quotas. */
	size_t quota;
	/** The last reading, and the time just before it. */
	struct wr_throttle_counters counters;
	uint64_t read_at;
};

static void read_meter(struct wr_quota_meters *meters, struct wr_quota_meter *meter)
{
	const struct wr_system *system = meters->hierarchy->system;
	struct wr_snapshot_quota *quota = &meters->snapshot->quotas.data[meter->quota];
	const struct wr_throttle_counters old = meter->counters;
	const uint64_t before = wr_system_now(system);

	if (!wr_cgroup_counters(meters->hierarchy, quota->cgroup, &meter->counters)) {
		meter->limit = (struct wr_cpu_limit){ 0 };
		return;
	}

	const struct wr_throttle_counters new = meter->counters;
	// Counters that fall are those of another cgroup, which was made under the same name.
	const bool rose = new.periods >= old.periods &&new.time >= old.time &&
			  (new.periods > old.periods || new.time > old.time);

	if (meter->read_at && rose)
		wr_vec_push(&quota->rises,
			    (struct wr_quota_rise){ meter->read_at, wr_system_now(system),
						    new.periods - old.periods,
						    new.time - old.time });
	meter->read_at = before;
}

/**
 * A cgroup that was made for the process may have been throttled before it was found. If it has
 * been in use for no longer than the process can have been in it, its counters rose from 0 in that
 * time.
 */
static void add_first_rise(struct wr_quota_meters *meters, const struct wr_quota_meter *meter,
			   uint64_t since)
{
	const struct wr_throttle_counters *counters = &meter->counters;
	const uint64_t now = wr_system_now(meters->hierarchy->system);

	if (counters->time &&
	    counters->active_periods <= (now - since) / meter->limit.period + SPARE_PERIODS)
		wr_vec_push(
			&meters->snapshot->quotas.data[meter->quota].rises,
			(struct wr_quota_rise){ since, now, counters->periods, counters->time });
}

static void look_at(struct wr_quota_meters *meters, const char *cgroup, uint64_t round,
		    uint64_t since)
{
	struct wr_snapshot *snapshot = meters->snapshot;
	struct wr_quota_meter *meter =
		wr_vec_at(&meters->list, wr_intern_text(&meters->cgroups, cgroup));

	if (meter->round == round)
		return;

	const bool is_new = !meter->round;

	meter->round = round;

	const struct wr_cpu_limit limit = wr_cgroup_limit(meters->hierarchy, cgroup);

	if (limit.allowance == meter->limit.allowance && limit.period == meter->limit.period)
		return;
	if (meter->limit.period)
		read_meter(meters, meter);
	*meter = (struct wr_quota_meter){ round, limit, snapshot->quotas.count };
	if (!limit.period)
		return;
	wr_vec_push(&snapshot->quotas,
		    (struct wr_snapshot_quota){ wr_snapshot_text(snapshot, cgroup), limit.allowance,
						limit.period });
	read_meter(meters, meter);
	if (is_new && since && meter->limit.period)
		add_first_rise(meters, meter, since);
}

void wr_quota_meters_look(struct wr_quota_meters *meters, const char *cgroup, uint64_t round,
			  uint64_t since)
{
	WR_AUTO_FREE char *path = wr_strdup(cgroup);

	// The cgroups outside our namespace are hidden, and its root is no ancestor of theirs.
	if (!wr_cgroup_below("/", cgroup))
		return;
	while (!wr_equal(path, "/")) {
		char *slash = strrchr(path, '/');

		look_at(meters, path, round, since);
		slash[slash == path] = '\0';
	}
	// In a cgroup namespace, the root is a cgroup like any other.
	look_at(meters, "/", round, since);
}

void wr_quota_meters_read(struct wr_quota_meters *meters)
{
	wr_vec_each(meter, &meters->list)
		if (meter->limit.period)
			read_meter(meters, meter);
}

uint64_t wr_quota_meters_period(const struct wr_quota_meters *meters)
{
	uint64_t shortest = 0;

	wr_vec_each(meter, &meters->list)
		if (meter->limit.period && (!shortest || meter->limit.period < shortest))
			shortest = meter->limit.period;
	return shortest;
}

void wr_quota_meters_free(struct wr_quota_meters *meters)
{
	wr_pool_free(&meters->cgroups);
	wr_vec_free(&meters->list);
}
