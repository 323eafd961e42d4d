/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/watch/stalls.h"

#include "model/span.h"

/** A stall is given this long to end, so that the recording shows what ended it. */
#define GRACE WR_SECOND

enum {
	/** Fewer waits than this do not show what is usual. */
	LEAST_VISITS = 8,
	/** A sleep that is this many times the longest before is not a ticker's. */
	UNUSUAL_FACTOR = 4,
};

void wr_stalls_free(struct wr_stalls *stalls)
{
	wr_live_purposes_free(&stalls->purposes);
	wr_vec_free(&stalls->habits);
}

static struct wr_habits *habits_of(struct wr_stalls *stalls, const struct wr_whereabout *thread)
{
	struct wr_habits *habits =
		wr_vec_at(&stalls->habits, (size_t)(thread - stalls->whereabouts->all.data));

	if (habits->serial != thread->serial)
		*habits = (struct wr_habits){ thread->serial };
	return habits;
}

/** The user part of the wait's chain, as a number that is not 0. */
static uint64_t place_of(const struct wr_snapshot_thread *seen)
{
	size_t first = seen->addresses.count;

	while (first && seen->addresses.data[first - 1] != WR_CONTEXT_USER)
		first--;
	return seen->addresses.count ? wr_hash(seen->addresses.data + first,
					       (seen->addresses.count - first) * sizeof(uint64_t)) |
					       1
				     : 1;
}

/** NULL if it has no habits yet. */
static const struct wr_habit *home_of(const struct wr_habits *habits)
{
	const struct wr_habit *home = NULL;

	for (const struct wr_habit *habit = habits->all; habit < habits->all + WR_MOST_HABITS;
	     habit++)
		if (habit->count >= LEAST_VISITS &&
		    (!home || habit->purpose > home->purpose ||
		     (habit->purpose == home->purpose && habit->time > home->time)))
			home = habit;
	return home;
}

/** A program's only thread keeps time for nobody, so its sleep is what the program does. */
static bool is_alone(const struct wr_stalls *stalls, const struct wr_whereabout *thread)
{
	const struct wr_whereabouts *whereabouts = stalls->whereabouts;

	if (whereabouts->tasks->description->target.system_wide)
		return false;
	wr_vec_each(other, &whereabouts->all)
		if (other != thread && other->seen.tid && other->seen.pid == thread->seen.pid)
			return false;
	return true;
}

static bool is_idle(struct wr_stalls *stalls, const struct wr_whereabout *thread, uint64_t length)
{
	const enum wr_live_purpose purpose = wr_live_purpose_of(&stalls->purposes, thread, true);
	const struct wr_habit *home = home_of(habits_of(stalls, thread));

	if (purpose == WR_LIVE_WORK || purpose >= WR_LIVE_IDLENESS)
		return purpose != WR_LIVE_WORK;
	if (purpose == WR_LIVE_SLEEP && is_alone(stalls, thread))
		return false;
	if (!home || purpose > home->purpose)
		return true;
	return home->place == place_of(&thread->seen) &&
	       (purpose != WR_LIVE_SLEEP || length < UNUSUAL_FACTOR * home->longest);
}

static void judge(struct wr_stalls *stalls, const struct wr_whereabout *thread, uint64_t now)
{
	const struct wr_snapshot_thread *seen = &thread->seen;
	const uint64_t length = wr_minus(now, seen->time);

	if (wr_likely(length < stalls->least_length) || stalls->found_at ||
	    seen->pid == stalls->own_pid || habits_of(stalls, thread)->excused == seen->time)
		return;
	if (is_idle(stalls, thread, length)) {
		habits_of(stalls, thread)->excused = seen->time;
		return;
	}
	stalls->first = (struct wr_stall){ seen->pid, seen->tid, seen->time };
	stalls->found_at = now;
}

/** A new place takes over from the one that has had the least time. */
static void learn(struct wr_habits *habits, uint64_t place, enum wr_live_purpose purpose,
		  uint64_t length)
{
	struct wr_habit *found = habits->all;

	for (struct wr_habit *habit = found;
	     habit < habits->all + WR_MOST_HABITS && found->place != place; habit++)
		if (habit->place == place || habit->time < found->time)
			found = habit;
	if (found->place != place)
		*found = (struct wr_habit){ place, purpose };
	found->count++;
	found->time += length;
	found->longest = wr_max(found->longest, length);
}

void wr_stalls_note_wait(void *arg, const struct wr_whereabout *thread, uint64_t end)
{
	struct wr_stalls *stalls = arg;
	const struct wr_snapshot_thread *seen = &thread->seen;
	const enum wr_live_purpose purpose = wr_live_purpose_of(&stalls->purposes, thread, false);

	judge(stalls, thread, end);
	if (stalls->found_at && stalls->first.tid == seen->tid && !stalls->first.end)
		stalls->first.end = end;
	if (purpose != WR_LIVE_WORK && purpose != WR_LIVE_DELEGATED)
		learn(habits_of(stalls, thread), place_of(seen), purpose,
		      wr_minus(end, seen->time));
}

bool wr_stalls_look(struct wr_stalls *stalls, uint64_t now)
{
	wr_vec_each(thread, &stalls->whereabouts->all)
		if (thread->seen.tid && wr_is_wait(thread->seen.state))
			judge(stalls, thread, now);
	return stalls->found_at &&
	       (stalls->first.end || now >= stalls->found_at + wr_max(GRACE, stalls->least_length));
}
