/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/binaries/dates.h"

#include "base/file.h"

/* File systems take their dates from a clock that moves in ticks. */
#define TICKS (20 * WR_MS)
/* How far apart the kernel's clocks may have started. */
#define BOOT_SLACK WR_SECOND

/* How far two clocks may drift apart over a length of time. */
static uint64_t drift(uint64_t length)
{
	return length / 1000;
}

static uint64_t now(clockid_t clock)
{
	struct timespec time = { 0 };

	clock_gettime(clock, &time);
	return wr_date_of(time);
}

/* The date of a time, if it is of this boot and counts as `clock` does. */
static uint64_t date_in_this_boot(clockid_t clock, uint64_t time)
{
	return wr_minus(now(CLOCK_REALTIME), now(clock)) + time;
}

uint64_t wr_latest_date(const struct wr_calendar *calendar, bool here, uint64_t time)
{
	uint64_t latest = calendar->written ? calendar->written : UINT64_MAX;

	if (!time || time > INT64_MAX)
		return latest;
	if (calendar->date) {
		const uint64_t since = wr_minus(time, calendar->time);

		return wr_min(latest, calendar->date + since + drift(since) + TICKS);
	}
	if (calendar->written && calendar->last_time > time) {
		const uint64_t before = calendar->last_time - time;

		latest = wr_minus(latest, wr_minus(before - drift(before), TICKS));
	}
	// An earlier boot only makes the true date earlier.
	if (here)
		latest = wr_min(latest, date_in_this_boot(CLOCK_MONOTONIC, time) + drift(time) +
						BOOT_SLACK);
	return latest;
}

uint64_t wr_earliest_date(const struct wr_calendar *calendar, bool here, uint64_t time)
{
	if (!time || time > INT64_MAX)
		return 0;
	if (calendar->date && time >= calendar->time) {
		const uint64_t since = time - calendar->time;

		return wr_minus(calendar->date + since, drift(since) + TICKS);
	}

	const uint64_t date =
		wr_minus(date_in_this_boot(CLOCK_BOOTTIME, time), drift(time) + BOOT_SLACK);

	// A date after the recording was written shows that it is of another boot or clock.
	return here && date <= calendar->written ? date : 0;
}
