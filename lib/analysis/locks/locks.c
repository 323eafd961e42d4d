/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/locks.h"

#include "analysis/common/counting.h"

/** How many of a thread's latest waits are kept, in case it turns out to have held a lock. */
enum {
	MOST_RECENT = 256
};

struct recent_wait {
	uint64_t start, end;
	uint32_t state, syscall_name, chain;
	/** The lock that it was for, or 0. */
	uint32_t lock;
};

struct wr_locker {
	/**
	 * The thread's latest waits. Once it is full, it is a ring in which `next` is the oldest.
	 */
	WR_VEC(struct recent_wait) recent;
	size_t next;
	/** The row of its last wait, plus one, while that may still get time in the run queue. */
	uint32_t open_row;
	uint64_t open_time;
	/** Whether that wait began in the window. */
	bool open_counts;
	/** The lock of its last wait, if that ended before the window: its time in the run queue
	 * may not. */
	uint32_t early_lock;
};

static void remember(struct wr_locker *locker, const struct wr_span *span, uint32_t lock)
{
	*wr_vec_at(&locker->recent, locker->next) =
		(struct recent_wait){ span->start,        span->end,   span->state,
				      span->syscall_name, span->chain, lock };
	locker->next = (locker->next + 1) % MOST_RECENT;
}

struct holdup_key {
	uint32_t row, state, syscall_name, named_chain;
};

/** The releaser of a row spent `time` in another wait while the lock was wanted. */
static void add_holdup(struct wr_locks *locks, uint32_t row, const struct recent_wait *wait,
		       uint64_t time)
{
	struct wr_scope *scope = locks->scope;
	const struct holdup_key key = {
		row,
		wait->state,
		wr_scope_text(scope, wr_timeline_syscall_name(scope->timeline, wait->syscall_name,
							      wait->state, wait->chain)),
		wr_scope_named_chain(scope, wait->chain),
	};
	uint64_t *total =
		wr_vec_at(&locks->holdup_totals, wr_intern(&locks->holdup_keys, &key, sizeof(key)));
	struct wr_lock_row *sum = &locks->rows.data[row];

	*total += time;
	sum->releaser_waited += time;
	if (*total > sum->holdup.total)
		sum->holdup =
			(struct wr_holdup){ key.state, key.syscall_name, key.named_chain, *total };
}

/** Go back through the releaser's waits, as far as its own wait for the lock. */
static void follow_releaser(struct wr_locks *locks, uint32_t row, const struct wr_thread *releaser,
			    const struct wr_span *span, struct wr_interval waited)
{
	const struct wr_locker *locker = wr_vec_at(&locks->lockers, releaser->id);
	const size_t count = locker->recent.count;

	for (size_t back = 1; back <= count; back++) {
		const struct recent_wait *wait =
			&locker->recent.data[(locker->next + count - back) % count];
		const uint64_t overlap =
			wr_minus(wr_min(wait->end, waited.end), wr_max(wait->start, waited.start));

		if (wait->end <= waited.start)
			return;
		// One that is still going when ours ends began after the release.
		if (wait->start == wait->end || wait->end > span->end)
			continue;
		if (wait->lock == locks->rows.data[row].key.lock) {
			locks->rows.data[row].releaser_queued += overlap;
			return;
		}
		if (overlap)
			add_holdup(locks, row, wait, overlap);
	}
}

static uint32_t row_of(struct wr_locks *locks, const struct wr_span *span, uint32_t lock)
{
	struct wr_scope *scope = locks->scope;
	struct wr_lock_key key = { lock, wr_scope_who(scope, span->thread, span->comm),
				   wr_scope_named_chain(scope, span->chain),
				   wr_scope_waker(scope, &span->waker) };

	key.waiter.tid = key.releaser.who.tid = -1;

	const uint32_t row = wr_intern(&locks->keys, &key, sizeof(key)) - 1;

	wr_vec_at(&locks->rows, row)->key = key;
	return row;
}

static void close_wait(struct wr_locks *locks, struct wr_locker *locker)
{
	if (locker->open_row)
		(locker->open_counts ? wr_stats_add : wr_stats_carry)(
			&locks->rows.data[locker->open_row - 1].stats, locker->open_time);
	locker->open_row = locker->early_lock = 0;
	locker->open_time = 0;
	locker->open_counts = false;
}

static void add_queue_time(struct wr_locks *locks, struct wr_locker *locker,
			   const struct wr_span *span)
{
	struct wr_interval shown = { span->start, span->end };

	if (!wr_scope_shows_state(locks->scope, span->state) ||
	    !wr_scope_clip(locks->scope, &shown))
		return;
	if (locker->early_lock)
		locker->open_row = row_of(locks, span, locker->early_lock) + 1;
	locker->open_time += shown.end - shown.start;
	locks->rows.data[locker->open_row - 1].bounds |= wr_bounds_of(span->bound);
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_locks *locks = arg;
	struct wr_locker *locker = wr_vec_at(&locks->lockers, span->thread->id);
	struct wr_interval shown;

	if ((locker->open_row || locker->early_lock) && wr_span_joins_wait(span))
		add_queue_time(locks, locker, span);
	close_wait(locks, locker);
	if (!wr_is_wait(span->state))
		return;

	const uint32_t lock = wr_lock_of(&locks->finder, locks->scope, span);

	if (!span->summed)
		remember(locker, span, lock);
	if (!lock)
		return;
	if (!wr_scope_shows_span(locks->scope, span, &shown)) {
		locker->early_lock = wr_scope_picks_span(locks->scope, span) ? lock : 0;
		return;
	}

	const uint32_t row = row_of(locks, span, lock);
	const struct wr_lock *about = wr_locks_lock(locks, lock);

	locker->open_row = row + 1;
	locker->open_counts = shown.start == span->start;
	locker->open_time = shown.end - shown.start;
	locks->rows.data[row].bounds |= wr_bounds_of(span->bound);
	locks->lacks_addresses |= !about->address && !about->shared_object;
	if (span->waker.thread && wr_lock_class_of(about) == WR_CONTENTION)
		follow_releaser(locks, row, span->waker.thread, span, shown);
}

/** A thread's waits are of no more use once a few others have exited after it. */
static void end_thread(void *arg, const struct wr_thread *thread)
{
	struct wr_locks *locks = arg;
	uint32_t *oldest = &locks->last_ended[locks->ended++ % WR_COUNT(locks->last_ended)];

	close_wait(locks, wr_vec_at(&locks->lockers, thread->id));
	wr_vec_free(&locks->lockers.data[*oldest].recent);
	*oldest = thread->id;
}

void wr_locks_attach(struct wr_locks *locks, struct wr_scope *scope)
{
	locks->scope = scope;
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ locks, WR_WANT_CHAINS | WR_WANT_WAKER_CHAINS,
					       .span = add_span, .thread_end = end_thread });
}

void wr_locks_collect(struct wr_locks *locks)
{
	wr_vec_each(locker, &locks->lockers) {
		close_wait(locks, locker);
		wr_vec_free(&locker->recent);
	}
	wr_vec_free(&locks->lockers);
	wr_lock_finder_reset(&locks->finder);
	memset(locks->last_ended, 0, sizeof(locks->last_ended));
}

static int in_order(const void *left, const void *right)
{
	const struct wr_lock_row *a = left, *b = right;

	if (a->class != b->class)
		return wr_compare(a->class, b->class);
	if (a->lock_total != b->lock_total)
		return wr_compare(b->lock_total, a->lock_total);
	if (a->key.lock != b->key.lock)
		return wr_compare(a->key.lock, b->key.lock);
	if (a->stats.total != b->stats.total)
		return wr_compare(b->stats.total, a->stats.total);
	return memcmp(&a->key, &b->key, sizeof(a->key));
}

void wr_locks_sort(struct wr_locks *locks)
{
	WR_AUTO_FREE uint64_t *totals =
		wr_alloc(wr_pool_count(&locks->finder.locks) + 1, sizeof(*totals));

	wr_vec_each(row, &locks->rows)
		totals[row->key.lock] += row->stats.total;
	wr_vec_each(row, &locks->rows) {
		row->lock_total = totals[row->key.lock];
		row->class = wr_lock_class_of(wr_locks_lock(locks, row->key.lock));
	}
	wr_vec_sort(&locks->rows, in_order);
}

void wr_locks_free(struct wr_locks *locks)
{
	wr_vec_each(locker, &locks->lockers)
		locker->open_row = 0;
	wr_locks_collect(locks);
	wr_vec_each(row, &locks->rows)
		wr_stats_free(&row->stats);
	wr_vec_free(&locks->rows);
	wr_vec_free(&locks->holdup_totals);
	wr_pool_free(&locks->holdup_keys);
	wr_lock_finder_free(&locks->finder);
	wr_pool_free(&locks->keys);
}
