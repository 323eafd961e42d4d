/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/locks.h"

#include "analysis/common/counting.h"
#include "base/name_list.h"
#include "linux/file_locking.h"

/** How many of a thread's latest waits are kept, in case it turns out to have held a lock. */
enum {
	MOST_RECENT = 256
};

/** A thread that runs for less than this part of a wait before its next has only asked again. */
enum {
	MOST_WORK_BETWEEN_TRIES = 4
};

struct recent_wait {
	uint64_t start, end;
	struct wr_holdup what;
	/** The lock that it was for, or 0. */
	uint32_t lock;
};

/** A thread's latest wait for a lock. It is summed when the next begins, as it may still change. */
struct open_wait {
	/** Its lock is 0 if there is no such wait. */
	struct wr_lock_key key;
	uint32_t thread;
	/** Its row plus one, once that has been needed. */
	uint32_t row;
	/** The part of it that is in the window; and from where to where that is. */
	uint64_t time;
	struct wr_interval shown;
	wr_bounds bounds;
	/** It began in the window. */
	bool counts;
	/** The thread's latest span was part of it. */
	bool is_latest;
	/** It is a row of tries for a file lock, which more sleeps may be added to. */
	bool is_tried;
	/** It ended without the lock: for how much longer the thread may run and still only retry.
	 */
	uint64_t patience;
};

struct wr_locker {
	/** The thread's latest waits. Once it is full, it is a ring in which `next` is the oldest.
	 */
	WR_VEC(struct recent_wait) recent;
	size_t next;
	struct open_wait open;
};

static void remember(struct wr_locker *locker, const struct wr_span *span, uint32_t lock)
{
	*wr_vec_at(&locker->recent, locker->next) = (struct recent_wait){
		span->start, span->end, { span->state, span->syscall_name, span->chain }, lock
	};
	locker->next = (locker->next + 1) % MOST_RECENT;
}

static uint32_t row_of(struct wr_locks *locks, struct open_wait *wait)
{
	if (!wait->row)
		wait->row = wr_lock_sums_row(&locks->raw, &wait->key) + 1;
	return wait->row - 1;
}

/** Go back through the releaser's waits, as far as its own wait for the lock. */
static void follow_releaser(struct wr_locks *locks, struct open_wait *open,
			    const struct wr_thread *releaser, uint64_t released)
{
	if (releaser->id >= locks->lockers.count)
		return;

	const struct wr_locker *locker = &locks->lockers.data[releaser->id];
	const struct wr_interval waited = open->shown;
	const size_t count = locker->recent.count;

	for (size_t back = 1; back <= count; back++) {
		const struct recent_wait *wait =
			&locker->recent.data[(locker->next + count - back) % count];
		const uint64_t overlap =
			wr_minus(wr_min(wait->end, waited.end), wr_max(wait->start, waited.start));

		if (wait->end <= waited.start)
			return;
		// One that is still going when ours ends began after the release.
		if (wait->start == wait->end || wait->end > released)
			continue;

		const uint32_t row = row_of(locks, open);

		if (wr_locks_look_alike(&locks->finder, open->key.lock, wait->lock)) {
			locks->raw.rows.data[row].releaser_queued += overlap;
			return;
		}
		if (overlap)
			wr_lock_sums_add_holdup(&locks->raw, row, wait->what, overlap);
	}
}

static void close_wait(struct wr_locks *locks, struct open_wait *wait)
{
	if (wait->bounds) {
		const uint32_t row = row_of(locks, wait);
		struct wr_lock_row *sum = &locks->raw.rows.data[row];

		(wait->counts ? wr_stats_add : wr_stats_carry)(&sum->stats, wait->time);
		sum->bounds |= wait->bounds;
		if (locks->journal)
			wr_journal_add(
				locks->journal, wait->thread,
				(struct wr_entry){ wait->shown.start,
						   wait->shown.end,
						   locks->first_item + row,
						   { wait->counts, wait->bounds,
						     wr_minus(wait->shown.end - wait->shown.start,
							      wait->time) } });
	}
	*wait = (struct open_wait){ 0 };
}

static struct wr_named_waker raw_waker(const struct wr_waker *waker)
{
	const struct wr_thread *thread = waker->thread;

	return (struct wr_named_waker){ (uint16_t)waker->kind,
					waker->inferred,
					{ waker->name || !thread ? waker->name : thread->comm,
					  thread ? thread->pid : -1, -1 },
					waker->chain };
}

static void extend(struct open_wait *wait, const struct wr_span *span, struct wr_interval shown)
{
	wait->shown =
		(struct wr_interval){ wait->bounds ? wait->shown.start : shown.start, shown.end };
	wait->time += shown.end - shown.start;
	wait->bounds |= wr_bounds_of(span->bound);
}

/** Whether a wait ended without the lock, at its time limit or by the waiter's own alarm signal. */
static bool gave_up(const struct wr_lock *lock, const struct wr_span *span)
{
	return wr_lock_has_holder(lock) && !span->summed &&
	       (span->waker.kind == WR_WAKER_TIMER ||
		(lock->kind == WR_LOCK_LATCH && !span->waker.thread));
}

static void add_lock_wait(struct wr_locks *locks, struct open_wait *wait,
			  const struct wr_span *span, uint32_t lock)
{
	const struct wr_thread *thread = span->thread;
	const bool is_tried = wr_lock_finder_lock(&locks->finder, lock)->kind == WR_LOCK_FILE &&
			      span->syscall && !(span->syscall->classes & WR_SYSCALL_MAY_LOCK_FILE);
	struct wr_interval shown;
	const bool is_shown = wr_scope_shows_span(locks->scope, span, &shown);

	if (wait->patience && wait->key.lock == lock) {
		wait->key.releaser = raw_waker(&span->waker);
		wait->row = 0;
	} else if (!is_tried || !wait->is_tried) {
		close_wait(locks, wait);
		wait->key = (struct wr_lock_key){ lock,
						  { span->comm ? span->comm : thread->comm,
						    thread->pid, -1 },
						  span->chain,
						  raw_waker(&span->waker) };
		wait->thread = thread->id;
		wait->counts = is_shown && shown.start == span->start;
		wait->is_tried = is_tried;
	}
	wait->patience = !is_tried && gave_up(wr_lock_finder_lock(&locks->finder, lock), span)
				 ? wr_span_length(span) / MOST_WORK_BETWEEN_TRIES
				 : 0;
	// If it ended before the window, its time in the run queue may not have.
	wait->is_latest = is_shown || wr_scope_picks_span(locks->scope, span);
	if (!is_shown)
		return;
	extend(wait, span, shown);
	if (span->waker.thread && wr_lock_may_have_holder(&locks->finder, lock))
		follow_releaser(locks, wait, span->waker.thread, span->end);
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_locks *locks = arg;
	struct wr_locker *locker = wr_vec_at(&locks->lockers, span->thread->id);
	struct wr_interval shown = { span->start, span->end };

	if (locker->open.is_latest && wr_span_joins_wait(span) &&
	    wr_scope_shows_state(locks->scope, span->state) && wr_scope_clip(locks->scope, &shown))
		extend(&locker->open, span, shown);
	locker->open.is_latest = false;
	if (!wr_is_wait(span->state)) {
		locker->open.patience = wr_minus(locker->open.patience, wr_span_length(span));
		return;
	}

	const uint32_t lock = wr_lock_of(&locks->finder, span);

	if (!lock && wr_is_asleep(span->state))
		locker->open.patience = 0;
	if (!span->summed)
		remember(locker, span, lock);
	if (lock)
		add_lock_wait(locks, &locker->open, span, lock);
	else if (!span->chain && !span->syscall_name &&
		 (span->state == WR_STATE_SLEEP || span->state == WR_STATE_WAITING) &&
		 wr_scope_shows_span(locks->scope, span, &shown))
		locks->unexplained += shown.end - shown.start;
}

/** The timer ended each sleep between the tries, but it was the holder that they waited for. */
static void end_tries(void *arg, const struct wr_thread *thread, const struct wr_thread *holder,
		      uint64_t time)
{
	struct wr_locks *locks = arg;

	if (thread->id >= locks->lockers.count || !locks->lockers.data[thread->id].open.is_tried)
		return;

	struct open_wait *wait = &locks->lockers.data[thread->id].open;

	wait->key.releaser = raw_waker(&(struct wr_waker){
		holder ? WR_WAKER_THREAD : WR_WAKER_UNKNOWN, holder != NULL, .thread = holder });
	wait->row = 0;
	if (holder && wait->bounds)
		follow_releaser(locks, wait, holder, time);
	close_wait(locks, wait);
}

/** A thread's waits are of no more use once a few others have exited after it. */
static void end_thread(void *arg, const struct wr_thread *thread)
{
	struct wr_locks *locks = arg;
	uint32_t *oldest = &locks->last_ended[locks->ended++ % WR_COUNT(locks->last_ended)];

	wr_vec_at(&locks->lockers, thread->id);
	wr_vec_free(&locks->lockers.data[*oldest].recent);
	*oldest = thread->id;
}

void wr_locks_attach(struct wr_locks *locks, struct wr_scope *scope)
{
	locks->scope = scope;
	locks->first_item = locks->journal ? wr_journal_next_item(locks->journal) : 0;
	locks->finder.listener =
		(struct wr_holder_listener){ .on_tries_end = end_tries, .arg = locks };
	wr_wait_targets_attach(&locks->targets, scope);
	wr_lock_finder_attach(&locks->finder, scope, &locks->targets);
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ locks, WR_WANT_CHAINS | WR_WANT_WAKER_CHAINS,
					       .span = add_span, .thread_end = end_thread });
}

static bool has_function(struct wr_scope *scope, uint32_t chain, const char *list)
{
	const struct wr_frames frames = wr_stacks_frames(scope->stacks, chain);

	for (size_t i = 0; i < frames.count; i++)
		if (wr_name_in(frames.frames[i]->function, list))
			return true;
	return false;
}

/** A waker that ends the waiter's process, or that exits, releases nothing that is in memory. */
static bool is_release(struct wr_scope *scope, enum wr_lock_kind kind,
		       const struct wr_named_waker *waker)
{
	if (waker->kind != WR_WAKER_THREAD)
		return true;
	if (has_function(scope, waker->named_chain, "zap_other_threads zap_process"))
		return false;
	if (kind != WR_LOCK_LATCH &&
	    has_function(scope, waker->named_chain, "complete_signal signal_wake_up*"))
		return false;
	return kind == WR_LOCK_JOIN || kind == WR_LOCK_FILE ||
	       !(waker->inferred ||
		 has_function(scope, waker->named_chain, "do_exit do_group_exit"));
}

static bool is_gos_scheduler(const struct wr_name_table *names, uint32_t named_chain)
{
	const struct wr_named_chain chain = wr_name_table_chain(names, named_chain);

	for (size_t i = 0; i < chain.count; i++)
		if (wr_starts_with(
			    wr_name_table_text(
				    names, wr_name_table_frame(names, chain.frames[i])->function),
			    "runtime.futex"))
			return true;
	return false;
}

static bool name_key(void *arg, struct wr_lock_key *key, bool *keeps_holdups)
{
	struct wr_locks *locks = arg;
	struct wr_scope *scope = locks->scope;
	const struct wr_lock *lock = wr_lock_finder_lock(&locks->finder, key->lock);

	if (lock->kind == WR_LOCK_NONE)
		return false;
	if (!is_release(scope, lock->kind, &key->releaser))
		key->releaser = raw_waker(&(struct wr_waker){ WR_WAKER_UNKNOWN });
	*keeps_holdups = wr_lock_has_holder(lock) && key->releaser.kind == WR_WAKER_THREAD;
	key->lock = wr_intern(&locks->locks, lock, sizeof(*lock));
	key->waiter.comm = wr_scope_text(scope, key->waiter.comm);
	key->chain = wr_scope_named_chain(scope, key->chain);
	key->releaser.who.comm = wr_scope_text(scope, key->releaser.who.comm);
	key->releaser.named_chain = wr_scope_named_chain(scope, key->releaser.named_chain);
	locks->has_goroutines |= is_gos_scheduler(scope->names, key->chain);
	return true;
}

static void name_holdup(void *arg, struct wr_holdup *holdup)
{
	struct wr_scope *scope = ((struct wr_locks *)arg)->scope;

	holdup->syscall_name =
		wr_scope_text(scope, wr_timeline_syscall_name(scope->timeline, holdup->syscall_name,
							      holdup->state, holdup->chain));
	holdup->chain = wr_scope_named_chain(scope, holdup->chain);
}

static void resolve(void *arg, uint32_t from, uint32_t into)
{
	struct wr_locks *locks = arg;

	if (locks->journal)
		wr_journal_resolve(locks->journal, locks->first_item + from, into + 1);
}

static void close_last_waits(struct wr_locks *locks)
{
	for (uint32_t thread = 1; thread < locks->lockers.count; thread++) {
		const struct wr_thread *owner = wr_lock_finder_owner(&locks->finder, thread);
		struct open_wait *wait = &locks->lockers.data[thread].open;

		if (owner && wait->bounds &&
		    wr_lock_has_holder(wr_lock_finder_lock(&locks->finder, wait->key.lock))) {
			wait->key.owner = wr_scope_who(locks->scope, owner, 0);
			wait->row = 0;
		}
		close_wait(locks, wait);
	}
}

static void forget_recording(struct wr_locks *locks)
{
	wr_vec_each(locker, &locks->lockers)
		wr_vec_free(&locker->recent);
	wr_vec_free(&locks->lockers);
	wr_lock_sums_free(&locks->raw);
	wr_lock_finder_free(&locks->finder);
	wr_wait_targets_free(&locks->targets);
	memset(locks->last_ended, 0, sizeof(locks->last_ended));
}

void wr_locks_collect(struct wr_locks *locks)
{
	// Each recording numbers its deadlocks from 1.
	const uint32_t earlier =
		locks->deadlocked.count ? wr_vec_last(&locks->deadlocked)->deadlock : 0;

	wr_wait_targets_close(&locks->targets);
	wr_lock_finder_close(&locks->finder);
	close_last_waits(locks);
	if (locks->journal)
		wr_journal_resolve(locks->journal,
				   locks->first_item + (uint32_t)locks->raw.rows.count, 0);
	wr_lock_sums_merge(&locks->sums, &locks->raw,
			   (struct wr_lock_translation){ name_key, name_holdup, locks, resolve });
	wr_vec_each(member, &locks->finder.deadlocked) {
		wr_vec_push(&locks->deadlocked, *member);
		wr_vec_last(&locks->deadlocked)->deadlock += earlier;
	}
	locks->suspects = locks->finder.suspects;
	locks->lacks_addresses |= locks->finder.words.lacks_addresses;
	wr_pools_find(&locks->pools, locks->scope);
	forget_recording(locks);
}

void wr_locks_finish(struct wr_locks *locks, struct wr_name_table *names)
{
	wr_lock_outline_make(&locks->outline, &locks->sums, &locks->locks, &locks->pools, names);
	wr_lock_sums_sort(&locks->sums, &locks->locks);
}

void wr_locks_free(struct wr_locks *locks)
{
	forget_recording(locks);
	wr_lock_sums_free(&locks->sums);
	wr_pool_free(&locks->locks);
	wr_lock_outline_free(&locks->outline);
	wr_vec_free(&locks->deadlocked);
	wr_pools_free(&locks->pools);
}
