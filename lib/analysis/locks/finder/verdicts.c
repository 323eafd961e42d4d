/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/finder/verdicts.h"

/** A thread wakes its joiner within this time of its exit. */
#define LONGEST_FAREWELL (2 * WR_MS)
/** A thread asks for the GIL for 5 ms at a time, unless the program has set another limit. */
#define SHORTEST_GIL_TRY (4800 * WR_US)
#define LONGEST_GIL_TRY (6 * WR_MS)

enum {
	LEAST_GIL_TIMEOUTS = 3,
	/**
	 * The GIL is a condition variable, its mutex, and a second such pair with which a thread
	 * that drops it waits for another to take it. Their words lie so far around the first's.
	 */
	GIL_BYTES_BEFORE = 4,
	GIL_BYTES_AFTER = 128,
};

void wr_lock_note_wait(struct wr_found_lock *found, const struct wr_span *span, uint32_t value)
{
	const uint64_t length = wr_span_length(span);

	if (!found->waits++) {
		found->first_waiter = span->thread->id;
		found->value = value;
	}
	found->has_other_waiters |= found->first_waiter != span->thread->id;
	found->has_other_values |= found->value != value;
	found->time += length;
	if (span->waker.thread) {
		found->last_waker = span->waker.thread;
		found->last_woken = span->end;
	} else if (length >= SHORTEST_GIL_TRY && length <= LONGEST_GIL_TRY) {
		found->gil_timeouts++;
	}
}

/** Whether a thread of the same process ended the last wait as it exited, and left the rest
 * running. */
static bool was_ended_by_exit(const struct wr_found_lock *found)
{
	const struct wr_thread *waker = found->last_waker;

	return waker && waker->exited && waker->process == found->process &&
	       waker->tid != waker->pid && waker->departure != WR_ENDED_PROCESS &&
	       waker->end < found->last_woken + LONGEST_FAREWELL;
}

static void set_kind(struct wr_found_lock *found, enum wr_lock_kind kind)
{
	found->lock.kind = (uint8_t)kind;
	found->lock.class = (uint8_t)wr_lock_class_of(kind);
}

/** A C library without symbols leaves no pthread_join in the chain. */
static bool is_join(const struct wr_found_lock *found)
{
	// The kernel wakes a joiner as a shared futex, whether the word holds an id or a state.
	return found->lock.kind == WR_LOCK_FUTEX && found->lock.class == WR_OTHER_FUTEX &&
	       !found->lock.shared_object &&
	       (!found->lock.address || (!found->is_private && found->value)) &&
	       was_ended_by_exit(found);
}

/** For chains that do not tell. */
static bool behaves_like_gil(const struct wr_lock_table *table, const struct wr_found_lock *found)
{
	const struct wr_timeline *timeline = table->scope->timeline;

	if (found->lock.kind != WR_LOCK_FUTEX || found->gil_timeouts < LEAST_GIL_TIMEOUTS ||
	    !found->has_other_waiters || !found->last_waker || !found->lock.address)
		return false;

	const struct wr_thread *leader =
		wr_timeline_leader(timeline, wr_timeline_thread(timeline, found->first_waiter));

	return wr_starts_with(wr_timeline_text(timeline, leader->comm), "python");
}

static void join_gil_parts(struct wr_lock_table *table)
{
	WR_VEC(struct wr_lock) gils = { 0 };

	wr_vec_each(found, &table->found)
		if (found->lock.kind == WR_LOCK_GIL)
			wr_vec_push(&gils, found->lock);
	wr_vec_each(found, &table->found) {
		const struct wr_lock part = found->lock;

		wr_vec_each(gil, &gils) {
			if (part.pid != gil->pid ||
			    (part.kind != WR_LOCK_GIL &&
			     (!gil->address || part.address + GIL_BYTES_BEFORE < gil->address ||
			      part.address > gil->address + GIL_BYTES_AFTER)))
				continue;
			found->lock = (struct wr_lock){
				.pid = part.pid,
				.kind = WR_LOCK_GIL,
				.class = WR_CONTENTION,
				.name = wr_name_table_add_text(table->scope->names, "GIL"),
			};
			break;
		}
	}
	wr_vec_free(&gils);
}

void wr_lock_settle_kinds(struct wr_lock_table *table, const struct wr_lock_words *words)
{
	wr_vec_each(found, &table->found) {
		if (found->is_mutex_by_value && wr_map_get(&words->on_musl, found->process))
			set_kind(found, was_ended_by_exit(found) ? WR_LOCK_JOIN : WR_LOCK_CONDVAR);
		else if (is_join(found))
			set_kind(found, WR_LOCK_JOIN);
		else if (behaves_like_gil(table, found))
			set_kind(found, WR_LOCK_GIL);
	}
	join_gil_parts(table);
}
