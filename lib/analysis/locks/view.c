/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The locks view: waits by lock, waiter and releaser. Its state is a `struct wr_locks`. */
#include <inttypes.h>

#include "analysis/locks/locks.h"
#include "analysis/view/notes.h"
#include "analysis/view/runtime_notes.h"
#include "analysis/view/view.h"

enum {
	NEEDS = WR_NEED_WAITS | WR_NEED_WAKERS | WR_NEED_SYSCALLS,
	/** Text shows no more of a lock's rows. */
	MOST_ROWS_OF_A_LOCK = 5,
};

static bool can_answer(const struct wr_scope *scope)
{
	const struct wr_contents *contents = scope->contents;

	return wr_scope_has_waits(scope) &&
	       (contents->switch_chains || contents->syscalls || contents->off_cpu);
}

static struct wr_error *attach(void *locks, struct wr_reading *reading)
{
	wr_locks_attach(locks, &reading->scope);
	if (can_answer(&reading->scope))
		return NULL;
	return wr_refuse(reading, NEEDS,
			 wr_scope_has_waits(&reading->scope)
				 ? "has neither call chains nor syscalls to tell waits for locks by"
				 : "has no events about waiting");
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_locks *locks = state;
	const struct wr_contents *contents = reading->scope.contents;

	wr_locks_collect(locks);
	locks->has_coroutines |=
		(wr_runtimes_shown(&reading->scope) & (WR_HAS_ASYNCIO | WR_HAS_NODE)) != 0;
	if (locks->lacks_addresses && !contents->syscalls)
		wr_note_lack(
			reading, NEEDS,
			"locks are told apart by call site, as their addresses were not recorded");
	else if (locks->sums.rows.count && !contents->wakeup_chains)
		wr_note_lack(reading, NEEDS,
			     "the chains that released the locks were not recorded");
	if (locks->suspects)
		wr_note(&reading->diag,
			"%" PRIu32
			" %s for a lock until the end, and without its owner a deadlock cannot be told from a long hold; %s",
			locks->suspects, locks->suspects > 1 ? "threads wait" : "thread waits",
			reading->scope.description->snapshot
				? "only the mutexes and write locks of glibc, musl's recursive and checking ones, and file locks name their owners"
				: "to have it read from the lock, record with: waitreport record -p PID --duration 1s");
	return wr_check_waits(reading);
}

static void keep_journal(void *state, struct wr_journal *journal)
{
	((struct wr_locks *)state)->journal = journal;
}

static void finish(void *locks, struct wr_reading *reading)
{
	wr_locks_finish(locks, &reading->names);
}

static void free_state(void *locks)
{
	wr_locks_free(locks);
}

static const struct wr_column columns[] = {
	// clang-format off
	{ "lock", WR_TYPE_TEXT },
	{ "kind", WR_TYPE_TEXT },
	{ "pid", WR_TYPE_UNSIGNED },
	{ "comm", WR_TYPE_TEXT },
	{ "count", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "max_ns", WR_TYPE_UNSIGNED },
	{ "p50_ns", WR_TYPE_UNSIGNED },
	{ "p99_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "waiter_callchain", WR_TYPE_CHAIN },
	{ "releaser", WR_TYPE_TEXT },
	{ "releaser_callchain", WR_TYPE_CHAIN },
	{ "releaser_wait_ns", WR_TYPE_UNSIGNED },
	{ "releaser_wait_state", WR_TYPE_TEXT },
	{ "releaser_wait_syscall", WR_TYPE_TEXT },
	{ "releaser_wait_callchain", WR_TYPE_CHAIN },
	{ "owner_tid", WR_TYPE_UNSIGNED },
	{ "idle", WR_TYPE_FLAG },
	// The rows of one lock have the same.
	{ "lock_number", WR_TYPE_UNSIGNED, .internal = true },
	{ "entry", WR_TYPE_UNSIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

static struct wr_extent measure(const void *state)
{
	const struct wr_locks *locks = state;
	struct wr_extent extent = { locks->sums.rows.count };

	wr_vec_each(sum, &locks->sums.rows)
		extent.total += sum->stats.total;
	return extent;
}

static bool put_row(struct wr_row *row, const struct wr_locks *locks, const struct wr_lock_row *sum)
{
	const struct wr_lock *lock = wr_pool_bytes(&locks->locks, sum->key.lock);

	wr_put_text(row, lock->name);
	wr_put_string(row, wr_lock_kind_name(lock->kind));
	wr_put_id(row, sum->key.waiter.pid);
	wr_put_text(row, sum->key.waiter.comm);
	wr_put_unsigned(row, sum->stats.count);
	wr_put_unsigned(row, sum->stats.total);
	wr_put_unsigned(row, sum->stats.max);
	wr_put_unsigned(row, wr_stats_percentile(&sum->stats, 50));
	wr_put_unsigned(row, wr_stats_percentile(&sum->stats, 99));
	wr_put_bounds(row, sum->bounds);
	wr_put_chain(row, sum->key.chain);
	wr_put_text(row, wr_named_waker_text(row->names, &sum->key.releaser));
	wr_put_chain(row, sum->key.releaser.named_chain);
	wr_put_unsigned(row, sum->releaser_waited);
	wr_put_word(row, sum->holdup_total ? wr_state_name(sum->holdup.state) : "",
		    sum->holdup.state);
	wr_put_text(row, sum->holdup.syscall_name);
	wr_put_chain(row, sum->holdup.chain);
	wr_put_unsigned_if(row, sum->key.owner.tid > 0, (uint64_t)sum->key.owner.tid);
	wr_put_flag(row, !wr_lock_has_holder(lock));
	wr_put_unsigned(row, sum->key.lock);
	wr_put_unsigned(row, wr_pool_find(&locks->sums.keys, &sum->key, sizeof(sum->key)));
	return wr_end_row(row);
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_locks *locks = state;

	wr_vec_each(sum, &locks->sums.rows)
		if (!put_row(row, locks, sum))
			break;
}

/*
 * Text is an outline of three tables: classes, their large locks, and the first rows of those. All
 * are in the same order, and a row says how many of the next table's belong to it.
 */

/** The rows of one lock, which follow each other. All zeroes comes before the first lock. */
struct lock_rows {
	const struct wr_lock_row *rows;
	size_t count, end;
	/** The total of all locks of its class. */
	uint64_t class_total;
};

static bool next_lock(const struct wr_locks *locks, struct lock_rows *lock)
{
	const size_t left = locks->outline.sums.rows.count - lock->end;

	if (!left)
		return false;

	const struct wr_lock_row *rows = &locks->outline.sums.rows.data[lock->end];

	if (!lock->rows || lock->rows->class != rows->class) {
		lock->class_total = 0;
		for (size_t i = 0; i < left && rows[i].class == rows->class; i++)
			lock->class_total += rows[i].stats.total;
	}
	lock->rows = rows;
	lock->count = 1;
	while (lock->count < left && rows[lock->count].key.lock == rows->key.lock)
		lock->count++;
	lock->end += lock->count;
	return true;
}

static bool is_large(const struct wr_row *row, const struct lock_rows *lock)
{
	return wr_is_large(row, lock->rows->lock_total, lock->class_total);
}

static const struct wr_column class_columns[] = {
	// clang-format off
	{ "title", WR_TYPE_TEXT },
	{ "is_contention", WR_TYPE_FLAG },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "large_locks", WR_TYPE_UNSIGNED },
	{ "small_locks", WR_TYPE_UNSIGNED },
	{ "small_ns", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_classes(const void *state, struct wr_row *row)
{
	static const char *const titles[] = {
		[WR_CONTENTION] = "Contention",
		[WR_OTHER_FUTEX] =
			"Barriers, and semaphores and futexes that were not seen to serve as locks",
		[WR_IDLENESS] =
			"Condition variables, joins and parked threads, which are mostly idleness",
	};
	struct lock_rows lock = { 0 };

	for (bool more = next_lock(state, &lock); more;) {
		const enum wr_lock_class class = lock.rows->class;
		uint64_t large = 0, small = 0, small_time = 0;
		wr_bounds bounds = 0;

		wr_put_string(row, titles[class]);
		wr_put_flag(row, class == WR_CONTENTION);
		wr_put_unsigned(row, lock.class_total);
		for (; more && lock.rows->class == class; more = next_lock(state, &lock)) {
			for (size_t i = 0; i < lock.count; i++)
				bounds |= lock.rows[i].bounds;
			if (is_large(row, &lock)) {
				large++;
			} else {
				small++;
				small_time += lock.rows->lock_total;
			}
		}
		wr_put_bounds(row, bounds);
		wr_put_unsigned(row, large);
		wr_put_unsigned(row, small);
		wr_put_unsigned(row, small_time);
		wr_end_row(row);
	}
}

static const struct wr_column lock_columns[] = {
	// clang-format off
	{ "lock", WR_TYPE_TEXT },
	{ "kind", WR_TYPE_TEXT },
	{ "is_gil", WR_TYPE_FLAG },
	{ "pid", WR_TYPE_UNSIGNED },
	{ "count", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "p50_ns", WR_TYPE_UNSIGNED },
	{ "max_ns", WR_TYPE_UNSIGNED },
	{ "first_rows", WR_TYPE_UNSIGNED },
	{ "other_rows", WR_TYPE_UNSIGNED },
	// For the sum of a call site's locks.
	{ "locks", WR_TYPE_UNSIGNED },
	{ "largest", WR_TYPE_TEXT },
	{ "largest_ns", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_lock(struct wr_row *row, const struct wr_lock_outline *outline,
		     const struct lock_rows *rows)
{
	const struct wr_lock *lock = wr_pool_bytes(&outline->locks, rows->rows->key.lock);
	const struct wr_lock_entry *entry = &outline->entries.data[rows->rows->key.lock];
	struct wr_stats sum = { 0 };
	wr_bounds bounds = 0;

	for (size_t i = 0; i < rows->count; i++) {
		wr_stats_merge(&sum, &rows->rows[i].stats);
		bounds |= rows->rows[i].bounds;
	}
	wr_put_text(row, lock->name);
	wr_put_string(row, wr_lock_kind_name(lock->kind));
	wr_put_flag(row, lock->kind == WR_LOCK_GIL);
	wr_put_id(row, lock->pid);
	wr_put_unsigned(row, sum.count);
	wr_put_unsigned(row, sum.total);
	wr_put_bounds(row, bounds);
	wr_put_unsigned(row, wr_stats_percentile(&sum, 50));
	wr_put_unsigned(row, sum.max);
	wr_put_unsigned(row, wr_min(rows->count, MOST_ROWS_OF_A_LOCK));
	wr_put_unsigned(row, wr_minus(rows->count, MOST_ROWS_OF_A_LOCK));
	wr_put_unsigned(row, entry->locks);
	wr_put_text(row, entry->largest);
	wr_put_unsigned(row, entry->largest_total);
	wr_stats_free(&sum);
	wr_end_row(row);
}

static void put_large_locks(const void *state, struct wr_row *row)
{
	for (struct lock_rows lock = { 0 }; next_lock(state, &lock);)
		if (is_large(row, &lock))
			put_lock(row, &((const struct wr_locks *)state)->outline, &lock);
}

static const struct wr_column outline_columns[] = {
	// clang-format off
	{ "comm", WR_TYPE_TEXT },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "waiter_place", WR_TYPE_TEXT },
	{ "owner", WR_TYPE_TEXT },
	{ "releaser", WR_TYPE_TEXT },
	{ "releaser_kind", WR_TYPE_TEXT },
	{ "releaser_place", WR_TYPE_TEXT },
	// The releaser's largest wait, and its wait for this lock; empty if too small to matter.
	{ "holdup_ns", WR_TYPE_UNSIGNED },
	{ "holdup_state", WR_TYPE_TEXT },
	{ "holdup_syscall", WR_TYPE_TEXT },
	{ "holdup_place", WR_TYPE_TEXT },
	{ "releaser_queued_ns", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_outline_row(struct wr_row *row, const struct wr_lock_row *sum)
{
	const struct wr_lock_key *key = &sum->key;

	wr_put_string(row, wr_who_text(row->names, (struct wr_who){ key->waiter.comm, -1, -1 }));
	wr_put_unsigned(row, sum->stats.total);
	wr_put_bounds(row, sum->bounds);
	wr_put_text(row, key->chain);
	wr_put_string(row, key->owner.tid ? wr_who_text(row->names, key->owner) : "");
	wr_put_text(row, wr_named_waker_text(row->names, &key->releaser));
	wr_put_word(row, wr_waker_kind_name(key->releaser.kind), key->releaser.kind);
	wr_put_text(row, key->releaser.named_chain);
	wr_put_unsigned_if(row, wr_explains(sum->holdup_total, sum->stats.total),
			   sum->holdup_total);
	wr_put_state(row, sum->holdup.state);
	wr_put_text(row, sum->holdup.syscall_name);
	wr_put_text(row, sum->holdup.chain);
	wr_put_unsigned_if(row, wr_explains(sum->releaser_queued, sum->stats.total),
			   sum->releaser_queued);
	wr_end_row(row);
}

static void put_first_rows(const void *state, struct wr_row *row)
{
	for (struct lock_rows lock = { 0 }; next_lock(state, &lock);)
		if (is_large(row, &lock))
			for (size_t i = 0; i < wr_min(lock.count, MOST_ROWS_OF_A_LOCK); i++)
				put_outline_row(row, &lock.rows[i]);
}

static const struct wr_column deadlock_columns[] = {
	// clang-format off
	{ "deadlock", WR_TYPE_UNSIGNED },
	{ "waiter", WR_TYPE_TEXT },
	{ "place", WR_TYPE_TEXT },
	{ "waited_ns", WR_TYPE_UNSIGNED },
	{ "lock", WR_TYPE_TEXT },
	{ "joins", WR_TYPE_FLAG },
	{ "owner", WR_TYPE_TEXT },
	{ "knows_owner", WR_TYPE_FLAG },
	{ NULL },
	// clang-format on
};

static void put_deadlocked(const void *state, struct wr_row *row)
{
	const struct wr_locks *locks = state;

	wr_vec_each(member, &locks->deadlocked) {
		wr_put_unsigned(row, member->deadlock);
		wr_put_string(row, wr_who_text(row->names, member->who));
		wr_put_text(row, wr_short_chain(&locks->outline.chains, member->named_chain));
		wr_put_unsigned(row, member->waited);
		wr_put_text(row, member->lock_text);
		wr_put_flag(row, member->joins);
		wr_put_string(row, wr_who_text(row->names, member->owner));
		wr_put_flag(row, member->owner.tid >= 0);
		wr_end_row(row);
	}
}

static const struct wr_column blind_spot_columns[] = {
	// clang-format off
	{ "has_goroutines", WR_TYPE_FLAG },
	{ "unexplained_ns", WR_TYPE_UNSIGNED },
	{ "has_unclear_locks", WR_TYPE_FLAG },
	{ "has_coroutines", WR_TYPE_FLAG },
	{ NULL },
	// clang-format on
};

/** Where contention may be that the rows do not show. */
static void put_blind_spots(const void *state, struct wr_row *row)
{
	const struct wr_locks *locks = state;
	bool has_unclear_locks = false;

	wr_vec_each(sum, &locks->sums.rows) {
		const struct wr_lock *lock = wr_pool_bytes(&locks->locks, sum->key.lock);

		has_unclear_locks |= lock->class == WR_OTHER_FUTEX && lock->kind != WR_LOCK_BARRIER;
	}
	wr_put_flag(row, locks->has_goroutines);
	wr_put_unsigned(row, locks->unexplained);
	wr_put_flag(row, has_unclear_locks);
	wr_put_flag(row, locks->has_coroutines);
	wr_end_row(row);
}

const struct wr_view wr_locks_view = {
	.name = "locks",
	.can_answer = can_answer,
	.needs = NEEDS,
	.size = sizeof(struct wr_locks),
	.attach = attach,
	.collect = collect,
	.keep_journal = keep_journal,
	.finish = finish,
	.free = free_state,
	.tables = {
		{ "rows", columns, put_rows, measure },
		{ "classes", class_columns, put_classes, .internal = true },
		{ "large_locks", lock_columns, put_large_locks, .internal = true },
		{ "first_rows", outline_columns, put_first_rows, .internal = true },
		{ "deadlocked", deadlock_columns, put_deadlocked, .internal = true },
		{ "blind_spots", blind_spot_columns, put_blind_spots, .internal = true },
	},
};
