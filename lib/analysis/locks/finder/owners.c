/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/finder/owners.h"

#include "linux/file_locking.h"
#include "linux/futexes.h"

/** A thread that a signal kills is gone this soon. */
#define LONGEST_DEATH WR_SECOND
/** When several are killed together, one's death may end another's wait just before that dies too.
 */
#define LONGEST_REPRIEVE (20 * WR_MS)

void wr_lock_owners_add_wait(struct wr_lock_owners *owners, const struct wr_span *span,
			     uint32_t lock, const struct wr_futex_wait *futex)
{
	struct wr_last_wait *wait = wr_vec_at(&owners->waits, span->thread->id);

	wait->lock = span->summed ? 0 : lock;
	if (!wait->lock)
		return;
	*wait = (struct wr_last_wait){ lock,
				       span->chain,
				       span->comm,
				       span->start,
				       span->end,
				       futex->is_private ? futex->address : 0,
				       futex->is_endless ||
					       (span->syscall &&
						span->syscall->classes & WR_SYSCALL_MAY_LOCK_FILE),
				       span->ended_by == WR_ENDED_BY_END,
				       futex->value > WR_FUTEX_LARGEST_STATE ? span->joined : NULL,
				       span->end,
				       span->waker.inferred ? NULL : span->waker.thread };
}

static uint64_t key_of(const struct wr_thread *thread, uint64_t address)
{
	return address ^ (uint64_t)thread->process << 48;
}

/**
 * A thread that comes out of a wait for a mutex either takes it, and leaves it marked as contended,
 * or waits again.
 */
static void follow_mutex(struct wr_lock_owners *owners, const struct wr_syscall *syscall)
{
	const uint64_t key = key_of(syscall->thread, syscall->args[WR_FUTEX_ARG_ADDRESS]);

	if (syscall->args[WR_FUTEX_ARG_VALUE] == WR_FUTEX_CONTENDED && syscall->has_result &&
	    (!syscall->result || syscall->result == -WR_EAGAIN) &&
	    wr_futex_effect_of(syscall->args[WR_FUTEX_ARG_OPERATION]) == WR_FUTEX_WAITS_ON_VALUE)
		wr_map_set(&owners->takers, key, syscall->thread->id);
	else if (wr_map_get(&owners->takers, key) == syscall->thread->id)
		wr_map_set(&owners->takers, key, 0);
}

void wr_lock_owners_add_syscall(struct wr_lock_owners *owners, const struct wr_syscall *syscall)
{
	struct wr_last_wait *wait = wr_vec_at(&owners->waits, syscall->thread->id);

	if (syscall->classes & WR_SYSCALL_FUTEX && syscall->has_args)
		follow_mutex(owners, syscall);
	if (!wait->lock)
		return;
	if (syscall->start >= wait->end)
		wait->lock = 0;
	else if (syscall->has_result &&
		 (wr_result_is_interruption(syscall->result) || syscall->result == -WR_EINTR))
		wait->is_cut_off = true;
}

static bool lasts_to_end(const struct wr_last_wait *wait, const struct wr_thread *thread,
			 const struct wr_scope *scope)
{
	if (!thread->exited)
		return wait->end >= scope->facts->end;
	// Without syscalls, a thread that gets its lock and then exits looks like one that is
	// killed.
	if (!scope->contents->syscalls && wait->waker && wait->waker == wait->owner)
		return false;
	return thread->end < wait->end + (wait->is_cut_off ? LONGEST_DEATH : LONGEST_REPRIEVE);
}

static void take_from_snapshot(struct wr_lock_owners *owners, const struct wr_scope *scope)
{
	wr_vec_each(seen, &scope->description->snapshot->owners) {
		const struct wr_thread *waiter = wr_timeline_find(scope->timeline, seen->waiter);
		const struct wr_thread *owner = wr_timeline_find(scope->timeline, seen->owner);
		struct wr_last_wait *wait = waiter ? &owners->waits.data[waiter->id] : NULL;

		if (wait && owner && wait->start <= seen->time && seen->time <= wait->end) {
			wait->owner = owner;
			wait->owned_at = seen->time;
		}
	}
}

void wr_lock_owners_settle(struct wr_lock_owners *owners, const struct wr_lock_table *table)
{
	const struct wr_scope *scope = table->scope;
	const struct wr_contents *contents = scope->contents;
	const bool saw_all_unlocks = contents->all_syscall_entries && contents->all_syscall_exits &&
				     !contents->syscalls_filtered && !scope->facts->holes &&
				     !scope->description->target.some_cpus;

	wr_vec_at(&owners->waits, scope->facts->threads);
	if (scope->description->snapshot)
		take_from_snapshot(owners, scope);
	for (uint32_t id = 1; id <= scope->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);
		struct wr_last_wait *wait = &owners->waits.data[id];
		const struct wr_lock *lock =
			wait->lock ? &wr_found_lock(table, wait->lock)->lock : NULL;

		if (!lock || !(wr_lock_has_holder(lock) || lock->kind == WR_LOCK_JOIN) ||
		    !lasts_to_end(wait, thread, scope)) {
			*wait = (struct wr_last_wait){ 0 };
			continue;
		}

		const uint32_t taker = wr_map_get(&owners->takers, key_of(thread, wait->address));

		if (!wait->owner && taker && saw_all_unlocks && wait->is_cut_off &&
		    lock->kind == WR_LOCK_MUTEX)
			wait->owner = wr_timeline_thread(scope->timeline, taker);
	}
}

void wr_lock_owners_free(struct wr_lock_owners *owners)
{
	wr_vec_free(&owners->waits);
	wr_map_free(&owners->takers);
}
