/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/lock_finder.h"

#include "analysis/locks/finder/verdicts.h"
#include "linux/file_locking.h"

#define WAS_READ (UINT64_C(1) << 32)

/** For a span without a syscall: the classes of the one that its chain shows. */
static wr_syscall_classes classes_by_chain(struct wr_lock_finder *finder,
					   const struct wr_span *span)
{
	struct wr_scope *scope = finder->table.scope;
	uint64_t *classes = wr_vec_at(&finder->classes, span->chain);

	if (*classes || !span->chain)
		return (wr_syscall_classes)*classes;

	const char *name =
		wr_timeline_text(scope->timeline, wr_span_syscall(scope->timeline, span));

	*classes = WAS_READ | wr_syscall_classes_of(name);
	// Where nothing names the syscall, the program's own functions have to tell.
	if (!*name && wr_lock_clues_of(wr_stacks_frames(scope->stacks, span->chain)).kind)
		*classes |= WR_SYSCALL_FUTEX;
	return (wr_syscall_classes)*classes;
}

static uint32_t find_lock(struct wr_lock_finder *finder, const struct wr_span *span,
			  struct wr_futex_wait *futex)
{
	const wr_syscall_classes classes =
		span->syscall ? span->syscall->classes : classes_by_chain(finder, span);
	struct wr_lock_table *table = &finder->table;

	if (classes & WR_SYSCALL_MAY_LOCK_FILE)
		return wr_file_lock_awaited(&finder->files, span);

	uint32_t lock = wr_file_lock_tried(&finder->files, span, classes);

	if (lock)
		return lock;
	if (classes & WR_SYSCALL_POLLS)
		return wr_latch_of(&finder->latches, table, finder->targets, span);
	if (classes & WR_SYSCALL_SEMOP)
		lock = wr_lock_of_semop(&finder->words, table, span);
	else if (classes & WR_SYSCALL_MAY_WAIT_ON_FUTEX &&
		 (!span->syscall || wr_futex_wait_of(span, futex)))
		lock = wr_lock_of_futex(&finder->words, table, span, futex);
	else
		return 0;
	wr_lock_note_wait(wr_found_lock(table, lock), span, futex->value);
	if (wr_lock_may_have_turns(wr_found_lock(table, lock)))
		wr_lock_turns_add(&finder->turns, lock, span);
	return lock;
}

uint32_t wr_lock_of(struct wr_lock_finder *finder, const struct wr_span *span)
{
	if (span->state != WR_STATE_SLEEP && span->state != WR_STATE_WAITING)
		return 0;

	struct wr_futex_wait futex = { 0 };
	const uint32_t lock = find_lock(finder, span, &futex);

	wr_lock_owners_add_wait(&finder->owners, span, lock, &futex);
	return lock;
}

bool wr_lock_may_have_holder(const struct wr_lock_finder *finder, uint32_t lock)
{
	const struct wr_found_lock *found = wr_found_lock(&finder->table, lock);

	return wr_lock_has_holder(&found->lock) || wr_lock_may_have_turns(found);
}

bool wr_locks_look_alike(const struct wr_lock_finder *finder, uint32_t lock, uint32_t other)
{
	if (lock == other || !other)
		return lock == other;

	const struct wr_found_lock *a = wr_found_lock(&finder->table, lock);
	const struct wr_found_lock *b = wr_found_lock(&finder->table, other);

	if (a->lock.kind != b->lock.kind)
		return false;
	if (a->parker || a->lock.kind == WR_LOCK_LATCH)
		return a->parker == b->parker;
	return a->place && a->place == b->place && !a->has_other_waiters && !b->has_other_waiters;
}

static void add_syscall(void *arg, const struct wr_syscall *syscall)
{
	struct wr_lock_finder *finder = arg;

	if (syscall->classes & WR_SYSCALL_FUTEX && syscall->has_args &&
	    wr_futex_call_is_musls(syscall->args))
		wr_map_set(&finder->words.on_musl, syscall->thread->process, 1);
	if (syscall->classes & (WR_SYSCALL_POLLS | WR_SYSCALL_WRITE | WR_SYSCALL_SENDS_SIGNAL))
		wr_latches_add_syscall(&finder->latches, syscall);
	wr_file_locks_add_syscall(&finder->files, syscall);
	wr_lock_owners_add_syscall(&finder->owners, syscall);
}

void wr_lock_finder_attach(struct wr_lock_finder *finder, struct wr_scope *scope,
			   struct wr_wait_targets *targets)
{
	finder->targets = targets;
	finder->table.scope = scope;
	finder->files = (struct wr_file_locks){ &finder->table, targets, &finder->listener };
	wr_timeline_add_sink(scope->timeline, (struct wr_sink){ finder, .syscall = add_syscall });
}

static struct wr_deadlock_member describe(struct wr_lock_finder *finder,
					  const struct wr_stuck_thread *stuck)
{
	struct wr_scope *scope = finder->table.scope;
	const struct wr_last_wait *wait = &finder->owners.waits.data[stuck->thread];
	const struct wr_who unknown = { wr_name_table_add_text(scope->names, "an unknown thread"),
					-1, -1 };

	return (struct wr_deadlock_member){
		.who = wr_scope_who(scope, wr_timeline_thread(scope->timeline, stuck->thread),
				    wait->comm),
		.owner = wait->owner ? wr_scope_who(scope, wait->owner, 0) : unknown,
		.named_chain = wr_scope_named_chain(scope, wait->chain),
		.lock_text = wr_lock_text(finder, scope->names, wait->lock),
		.waited = wait->end - wait->start,
		.joins = wr_lock_finder_lock(finder, wait->lock)->kind == WR_LOCK_JOIN,
	};
}

static void list_deadlocks(struct wr_lock_finder *finder)
{
	const struct wr_scope *scope = finder->table.scope;
	struct wr_deadlocks found = wr_deadlocks_find(&finder->owners, &finder->table);
	const struct wr_stuck_thread *members = found.members.data;
	uint32_t listed = 0;

	for (size_t first = 0, end = 0; first < found.members.count; first = end) {
		bool is_shown = false;

		for (;
		     end < found.members.count && members[end].deadlock == members[first].deadlock;
		     end++)
			is_shown |= wr_scope_shows_thread(
				scope, wr_timeline_thread(scope->timeline, members[end].thread), 0);
		listed += is_shown;
		for (size_t i = first; is_shown && i < end; i++) {
			wr_vec_push(&finder->deadlocked, describe(finder, &members[i]));
			wr_vec_last(&finder->deadlocked)->deadlock = listed;
		}
	}
	finder->suspects = found.suspects;
	wr_vec_free(&found.members);
}

/** Whether going from each waiter to its lock's owner comes to a thread that waits for none. */
static bool has_last_owner(const struct wr_lock_finder *finder, uint32_t thread)
{
	enum {
		LONGEST_CHAIN = 64
	};

	for (int step = 0; step < LONGEST_CHAIN; step++) {
		const struct wr_thread *owner = wr_lock_finder_owner(finder, thread);

		if (!owner)
			return true;
		thread = owner->id;
	}
	return false;
}

/** A lock that is never released is its owner's to the end, whoever then kills the waiter. */
static void tell_last_owners(const struct wr_lock_finder *finder)
{
	const struct wr_holder_listener *listener = &finder->listener;

	for (uint32_t thread = 1; listener->on_release && thread < finder->owners.waits.count;
	     thread++) {
		const struct wr_last_wait *wait = &finder->owners.waits.data[thread];

		if (wait->owner && !(wait->owner->exited && wait->owner->end < wait->start) &&
		    wr_lock_has_holder(wr_lock_finder_lock(finder, wait->lock)) &&
		    has_last_owner(finder, thread))
			listener->on_release(listener->arg, wait->lock, wait->owner, wait->end - 1);
	}
}

void wr_lock_finder_close(struct wr_lock_finder *finder)
{
	wr_lock_settle_kinds(&finder->table, &finder->words);
	wr_lock_turns_settle(&finder->turns, &finder->table);
	wr_latches_settle(&finder->latches, &finder->table, finder->targets);
	wr_file_locks_settle(&finder->files);
	wr_lock_owners_settle(&finder->owners, &finder->table);
	list_deadlocks(finder);
	tell_last_owners(finder);
}

uint32_t wr_lock_text(struct wr_lock_finder *finder, struct wr_name_table *names, uint32_t lock)
{
	const struct wr_lock *about = wr_lock_finder_lock(finder, lock);
	const char *name = wr_name_table_text(names, about->name);

	if (about->kind == WR_LOCK_NONE)
		return 0;
	if (about->kind == WR_LOCK_GIL)
		return wr_name_table_add_text(names, "the GIL");

	const char *kind =
		about->kind == WR_LOCK_FILE ? "file lock" : wr_lock_kind_name(about->kind);
	const bool has_name = about->kind != WR_LOCK_JOIN &&
			      (*name != '[' || wr_found_lock(&finder->table, lock)->parker);
	WR_AUTO_FREE char *text = has_name ? wr_format("%s %s", kind, name) : wr_strdup(kind);

	return wr_name_table_add_text(names, text);
}

void wr_lock_finder_free(struct wr_lock_finder *finder)
{
	wr_vec_free(&finder->deadlocked);
	wr_vec_free(&finder->classes);
	wr_lock_table_free(&finder->table);
	wr_lock_words_free(&finder->words);
	wr_lock_turns_free(&finder->turns);
	wr_latches_free(&finder->latches);
	wr_file_locks_free(&finder->files);
	wr_lock_owners_free(&finder->owners);
}
