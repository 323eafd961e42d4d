/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/finder/turns.h"

enum {
	/**
	 * A lock's first holder may never wait for it, however often it takes it again. So it is
	 * enough if other waiters ended this part of the time waited.
	 */
	LEAST_HANDED_OVER = 4,
	/** Of so many wake-ups at parking spots, one may be by a thread whose turn it was not. */
	TURNS_PER_STRAY = 8,
};

/** One thread at one lock, or at one place. */
struct wr_lock_part {
	uint32_t subject, thread;
	/** How often it waited; how often a thread woke it; how often it woke another. */
	uint64_t waits, woken, woke;
	/** How long those others had waited. */
	uint64_t time_ended;
};

static struct wr_lock_part *part_of(struct wr_lock_turns *turns, uint32_t subject, uint32_t thread)
{
	const uint64_t key = wr_pair(subject, thread);
	uint32_t place = wr_map_get(&turns->places, key);

	if (!place) {
		wr_vec_push(&turns->parts, (struct wr_lock_part){ subject, thread });
		wr_map_set(&turns->places, key, place = (uint32_t)turns->parts.count);
	}
	return &turns->parts.data[place - 1];
}

bool wr_lock_may_have_turns(const struct wr_found_lock *found)
{
	// A lock's word always has the same value for its waiters; a counter of events has not.
	return found->lock.class == WR_OTHER_FUTEX &&
	       (found->lock.kind == WR_LOCK_SEMAPHORE ||
		(found->lock.kind == WR_LOCK_FUTEX && found->value && !found->has_other_values));
}

void wr_lock_turns_add(struct wr_lock_turns *turns, uint32_t lock, const struct wr_span *span)
{
	const bool is_woken = span->waker.thread && !span->waker.inferred;
	struct wr_lock_part *part = part_of(turns, lock, span->thread->id);

	part->waits++;
	part->woken += is_woken;
	if (!is_woken)
		return;
	part = part_of(turns, lock, span->waker.thread->id);
	part->woke++;
	part->time_ended += wr_span_length(span);
}

/** Locks that several threads wait for. */
static void settle_shared(const struct wr_lock_turns *turns, struct wr_lock_table *table)
{
	WR_AUTO_FREE uint64_t *handed = wr_alloc(table->found.count + 1, sizeof(*handed));

	wr_vec_each(part, &turns->parts)
		handed[part->subject] += part->waits ? part->time_ended : 0;
	for (uint32_t lock = 1; lock <= table->found.count; lock++) {
		struct wr_found_lock *found = wr_found_lock(table, lock);

		// Locks that go by call site may be any number of different objects.
		if (handed[lock] && handed[lock] >= found->time / LEAST_HANDED_OVER &&
		    wr_lock_may_have_turns(found) &&
		    (found->lock.address || found->lock.shared_object))
			found->lock.class = WR_CONTENTION;
	}
}

struct place_sum {
	uint64_t wakeups, passed_on;
};

static bool may_be_parking_spot(const struct wr_found_lock *found)
{
	return found->place && !found->has_other_waiters && wr_lock_may_have_turns(found);
}

/**
 * Semaphores with one waiter each, at one place in the code. Where they stand for a lock, a thread
 * that is woken there goes on to wake another. In a pipeline, the first only wakes and the last is
 * only woken.
 */
static void settle_parked(const struct wr_lock_turns *turns, struct wr_lock_table *table)
{
	struct wr_lock_turns by_place = { 0 };
	WR_VEC(struct place_sum) sums = { 0 };

	wr_vec_each(part, &turns->parts) {
		const struct wr_found_lock *found = wr_found_lock(table, part->subject);

		if (!may_be_parking_spot(found))
			continue;

		struct wr_lock_part *sum = part_of(&by_place, found->place, part->thread);

		sum->woken += part->woken;
		sum->woke += part->woke;
	}
	wr_vec_each(part, &by_place.parts) {
		struct place_sum *sum = wr_vec_at(&sums, part->subject);

		sum->wakeups += part->woke;
		sum->passed_on += wr_min(part->woken, part->woke);
	}
	for (uint32_t lock = 1; lock <= table->found.count; lock++) {
		const struct wr_found_lock *found = wr_found_lock(table, lock);

		if (!may_be_parking_spot(found))
			continue;

		const struct place_sum sum = *wr_vec_at(&sums, found->place);

		// The first holder was woken by nobody.
		if (sum.passed_on &&
		    sum.wakeups - sum.passed_on <= 1 + sum.wakeups / TURNS_PER_STRAY)
			wr_lock_is_parking_spot(table, lock, WR_LOCK_SEMAPHORE);
	}
	wr_vec_free(&sums);
	wr_lock_turns_free(&by_place);
}

void wr_lock_turns_settle(struct wr_lock_turns *turns, struct wr_lock_table *table)
{
	settle_shared(turns, table);
	settle_parked(turns, table);
}

void wr_lock_turns_free(struct wr_lock_turns *turns)
{
	wr_vec_free(&turns->parts);
	wr_map_free(&turns->places);
}
