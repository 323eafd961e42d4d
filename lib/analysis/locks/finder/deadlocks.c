/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/finder/deadlocks.h"

/** Without a cycle of owners, a shorter wait may just be the one during which the recording ended.
 */
#define SHORTEST_STANDSTILL (100 * WR_MS)

struct process {
	bool has_deadlock, can_move, waits_for_lock;
	/** The time in which all of its threads were stuck. */
	struct wr_interval standstill;
	/** The latest exit of a thread that was not stuck. */
	uint64_t last_exit;
};

struct search {
	const struct wr_lock_table *table;
	const struct wr_last_wait *waits;
	uint32_t threads, count;
	struct wr_deadlocks found;
	/** By process. */
	WR_VEC(struct process) processes;
};

static const struct wr_thread *thread_of(const struct search *search, uint32_t id)
{
	return wr_timeline_thread(search->table->scope->timeline, id);
}

static struct process *process_of(struct search *search, uint32_t thread)
{
	return wr_vec_at(&search->processes, thread_of(search, thread)->process);
}

static bool is_stuck(const struct search *search, uint32_t thread)
{
	return search->waits[thread].lock && search->waits[thread].is_endless;
}

/** The stuck thread that a stuck thread waits for, or 0. */
static uint32_t next_of(const struct search *search, uint32_t thread)
{
	const struct wr_last_wait *wait = &search->waits[thread];

	// An owner that was still running may have let go since, and woken another waiter.
	return is_stuck(search, thread) && wait->owner && is_stuck(search, wait->owner->id) &&
			       search->waits[wait->owner->id].start <= wait->owned_at
		       ? wait->owner->id
		       : 0;
}

static void add_member(struct search *search, uint32_t thread)
{
	wr_vec_push(&search->found.members, (struct wr_stuck_thread){ search->count, thread });
}

static void find_cycles(struct search *search)
{
	// By thread: the thread from which it was first reached.
	WR_AUTO_FREE uint32_t *reached_from = wr_alloc(search->threads + 1, sizeof(*reached_from));

	for (uint32_t start = 1; start <= search->threads; start++) {
		uint32_t at = start;

		for (; at && !reached_from[at]; at = next_of(search, at))
			reached_from[at] = start;
		if (!at || reached_from[at] != start)
			continue;
		search->count++;
		for (uint32_t member = at;;) {
			add_member(search, member);
			process_of(search, member)->has_deadlock = true;
			if ((member = next_of(search, member)) == at)
				break;
		}
	}
}

static enum wr_lock_kind kind_of(const struct search *search, uint32_t thread)
{
	return wr_found_lock(search->table, search->waits[thread].lock)->lock.kind;
}

/** Whether only a thread of the same process can end a thread's wait. */
static bool waits_for_sibling(const struct search *search, uint32_t thread)
{
	if (!is_stuck(search, thread))
		return false;

	const enum wr_lock_kind kind = kind_of(search, thread);

	return kind == WR_LOCK_JOIN ||
	       ((kind == WR_LOCK_MUTEX || kind == WR_LOCK_RWLOCK) && search->waits[thread].address);
}

static void survey_processes(struct search *search)
{
	for (uint32_t id = 1; id <= search->threads; id++) {
		const struct wr_thread *thread = thread_of(search, id);
		const struct wr_last_wait *wait = &search->waits[id];
		struct process *process = process_of(search, id);
		struct wr_interval *standstill = &process->standstill;

		// Of a process that was attached to, some threads may not have been recorded.
		process->can_move |=
			!thread->in_command && !search->table->scope->facts->system_wide;
		if (waits_for_sibling(search, id)) {
			standstill->start = wr_max(standstill->start, wait->start);
			standstill->end =
				standstill->end ? wr_min(standstill->end, wait->end) : wait->end;
			process->waits_for_lock |= kind_of(search, id) != WR_LOCK_JOIN;
		} else if (thread->exited) {
			process->last_exit = wr_max(process->last_exit, thread->end);
		} else {
			process->can_move = true;
		}
	}
}

static bool stands_still(const struct process *process)
{
	return !process->can_move && process->waits_for_lock &&
	       wr_max(process->standstill.start, process->last_exit) + SHORTEST_STANDSTILL <=
		       process->standstill.end;
}

/** If every thread of a process waits for another of them, it does not matter which for which. */
static void find_standstills(struct search *search)
{
	survey_processes(search);
	for (uint32_t id = 1; id <= search->threads; id++) {
		struct process *process = process_of(search, id);

		if (process->has_deadlock || !stands_still(process))
			continue;
		process->has_deadlock = true;
		search->count++;
		for (uint32_t other = id; other <= search->threads; other++)
			if (process_of(search, other) == process && is_stuck(search, other) &&
			    kind_of(search, other) != WR_LOCK_JOIN)
				add_member(search, other);
	}
}

struct wr_deadlocks wr_deadlocks_find(const struct wr_lock_owners *owners,
				      const struct wr_lock_table *table)
{
	struct search search = { table, owners->waits.data, table->scope->facts->threads };

	find_cycles(&search);
	find_standstills(&search);
	for (uint32_t id = 1; id <= search.threads; id++) {
		const struct wr_last_wait *wait = &search.waits[id];

		search.found.suspects +=
			is_stuck(&search, id) && wait->is_cut_off && !wait->owner &&
			kind_of(&search, id) != WR_LOCK_JOIN &&
			wait->end - wait->start >= SHORTEST_STANDSTILL &&
			!process_of(&search, id)->has_deadlock &&
			wr_scope_shows_thread(table->scope, thread_of(&search, id), wait->comm);
	}
	wr_vec_free(&search.processes);
	return search.found;
}
