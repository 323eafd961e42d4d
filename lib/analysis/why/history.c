/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/history.h"

#include "linux/syscall_classes.h"

/** Wake-ups this close together are one act, such as a broadcast, and not one turn after another.
 */
#define SHORTEST_TURN (50 * WR_US)
/** A thread that a signal kills is gone within this. */
#define LONGEST_DEATH (100 * WR_MS)

enum {
	/** For so many places in turn, a waker's latest wake-up there is remembered. */
	PLACES_OF_WAKER = 4
};

struct latest_wakeup {
	uint64_t time;
	uint32_t chain, thread, lock, target;
	/** The last one before the burst that this one is in; 0 if that was no other client's. */
	uint64_t time_before;
};

struct wr_latest_wakeups {
	struct latest_wakeup places[PLACES_OF_WAKER];
};

/** That at a chain; or if there is none, an empty one in place of the oldest. */
static struct latest_wakeup *latest_at(struct wr_latest_wakeups *all, uint32_t chain)
{
	struct latest_wakeup *oldest = all->places;

	for (struct latest_wakeup *place = all->places; place < all->places + PLACES_OF_WAKER;
	     place++) {
		if (place->chain == chain)
			return place;
		oldest = place->time < oldest->time ? place : oldest;
	}
	*oldest = (struct latest_wakeup){ 0 };
	return oldest;
}

/** Note whether a wait's waker has meanwhile ended the same wait of another client. */
static void note_turn(struct wr_history *history, struct wr_thread_history *kept,
		      const struct wr_span *span, const struct wr_span_kind *kind)
{
	struct latest_wakeup *latest =
		latest_at(wr_vec_at(&history->latest, kind->waker_thread), span->chain);
	// Threads that wait on one and the same object are workers at a queue, and not clients.
	const bool is_other_client =
		latest->thread != span->thread->id &&
		(latest->lock != kind->lock || latest->target != kind->target ||
		 !(kind->lock || kind->target));
	const uint64_t before = span->end < latest->time + SHORTEST_TURN ? latest->time_before
				: is_other_client                        ? latest->time
									 : 0;

	if (before > span->start && before < span->end)
		wr_vec_push(&kept->turns_before,
			    (struct wr_turn_before){ kept->spans.count, before });
	*latest = (struct latest_wakeup){ span->end,  span->chain,  span->thread->id,
					  kind->lock, kind->target, before };
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_history *history = arg;
	const uint32_t lock = wr_lock_of(&history->locks, span);

	if (span->summed || span->end == span->start)
		return;

	struct wr_thread_history *kept = wr_vec_at(&history->threads, span->thread->id);
	const bool is_asleep = wr_is_asleep(span->state);
	const struct wr_span_kind kind = {
		.comm = span->comm,
		.syscall_name = span->syscall_name,
		.lock = lock,
		.target = is_asleep ? wr_wait_target_of(&history->targets, span) : 0,
		.waker_thread = is_asleep && span->waker.thread ? span->waker.thread->id : 0,
		.waker_name = span->state == WR_STATE_PREEMPTED ? span->successor_comm
			      : is_asleep                       ? span->waker.name
								: 0,
		.state = (uint8_t)span->state,
		.bound = (uint8_t)span->bound,
		.waker_kind = (uint8_t)(is_asleep ? span->waker.kind : WR_WAKER_UNKNOWN),
		.waker_inferred = is_asleep && span->waker.inferred,
		.follows = span->follows,
	};

	if (!kept->spans.count)
		kept->start = span->start;
	if (kind.waker_thread && span->chain)
		note_turn(history, kept, span, &kind);
	wr_vec_push(&kept->spans,
		    (struct wr_kept_span){ span->end, span->chain,
					   wr_intern_again(&history->kinds,
							   &kept->last_kinds[span->state], &kind,
							   sizeof(kind)) });
}

static void note_reaping(struct wr_history *history, struct wr_thread_history *kept,
			 const struct wr_syscall *syscall)
{
	const struct wr_thread *child =
		wr_timeline_find(history->scope->timeline, (int32_t)syscall->result);

	if (!child || !child->exited || !child->parent ||
	    child->parent->process != syscall->thread->process)
		return;
	for (size_t span = kept->spans.count; span >= kept->asked_in_vain; span--) {
		if (wr_is_asleep(wr_history_kind_of(history, kept, span - 1)->state)) {
			wr_vec_push(&kept->reapings, (struct wr_reaping){ span - 1, child->id });
			return;
		}
	}
}

static void cut_short(struct wr_history *history, struct wr_kept_span *wait)
{
	struct wr_span_kind kind = *wr_history_kind(history, wait->kind);

	kind.cut_short = true;
	wait->kind = wr_intern(&history->kinds, &kind, sizeof(kind));
}

/** A signal is what some waits are for, and a program's own parts may use one as a message. */
static bool awaits_signal(const struct wr_history *history, const struct wr_syscall *syscall,
			  const struct wr_span_kind *kind)
{
	if (syscall->classes & (WR_SYSCALL_WAITS_FOR_WORK | WR_SYSCALL_POLLS) ||
	    !kind->waker_thread)
		return true;

	const struct wr_thread *sender = wr_history_thread(history, kind->waker_thread);
	const uint32_t process = syscall->thread->process;

	return sender->process == process || (sender->parent && sender->parent->process == process);
}

static void note_signal(struct wr_history *history, const struct wr_syscall *syscall)
{
	struct wr_thread_history *kept = wr_vec_at(&history->threads, syscall->thread->id);
	size_t end = kept->spans.count;

	while (end && kept->spans.data[end - 1].end > syscall->start &&
	       !wr_is_asleep(wr_history_kind_of(history, kept, end - 1)->state))
		end--;
	if (!end || kept->spans.data[end - 1].end <= syscall->start)
		return;
	kept->interrupted = end;
	kept->interrupted_at = syscall->end;
	if (!awaits_signal(history, syscall, wr_history_kind_of(history, kept, end - 1)))
		cut_short(history, &kept->spans.data[end - 1]);
}

/** Whatever a thread was waiting for, it was not for the signal that killed it. */
static void end_thread(void *arg, const struct wr_thread *thread)
{
	struct wr_history *history = arg;
	struct wr_thread_history *kept = wr_vec_at(&history->threads, thread->id);

	if (kept->interrupted && thread->exited && thread->departure == WR_DEPARTURE_UNKNOWN &&
	    thread->end - kept->interrupted_at < LONGEST_DEATH)
		cut_short(history, &kept->spans.data[kept->interrupted - 1]);
}

static void add_syscall(void *arg, const struct wr_syscall *syscall)
{
	struct wr_history *history = arg;

	if (wr_unlikely(syscall->result < 0) && syscall->has_result &&
	    (wr_result_is_interruption(syscall->result) || syscall->result == -WR_EINTR))
		note_signal(history, syscall);
	if (wr_likely(!(syscall->classes & WR_SYSCALL_RETURNS_CHILD)) || !syscall->has_result)
		return;

	struct wr_thread_history *kept = wr_vec_at(&history->threads, syscall->thread->id);

	if (syscall->result > 0 && kept->asked_in_vain)
		note_reaping(history, kept, syscall);
	kept->asked_in_vain = syscall->result ? 0 : kept->spans.count + 1;
}

static void add_release(void *arg, uint32_t lock, const struct wr_thread *releaser, uint64_t time)
{
	struct wr_history *history = arg;
	struct wr_releases *releases = wr_vec_at(&history->releases, lock);

	wr_vec_push(&releases->list, (struct wr_release){ time, releaser->id });
}

static void add_tick(void *arg, const struct wr_tick *tick)
{
	struct wr_history *history = arg;
	struct wr_thread_history *kept = wr_vec_at(&history->threads, tick->thread->id);

	wr_vec_push(&kept->ticks,
		    (struct wr_kept_tick){ tick->time, tick->weight, tick->comm, tick->chain });
}

void wr_history_attach(struct wr_history *history, struct wr_scope *scope)
{
	history->scope = scope;
	history->locks.listener =
		(struct wr_holder_listener){ .on_release = add_release, .arg = history };
	wr_wait_targets_attach(&history->targets, scope);
	wr_lock_finder_attach(&history->locks, scope, &history->targets);
	wr_throttling_attach(&history->throttling, scope);
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ history, WR_WANT_CHAINS | WR_WANT_WAKERS,
					       .span = add_span, .syscall = add_syscall,
					       .thread_end = end_thread, .tick = add_tick });
}

static int by_time(const void *left, const void *right)
{
	const struct wr_kept_tick *a = left, *b = right;

	return a->time != b->time ? wr_compare(a->time, b->time) : wr_compare(a->chain, b->chain);
}

void wr_history_close(struct wr_history *history)
{
	wr_vec_at(&history->threads, history->scope->facts->threads);
	wr_wait_targets_close(&history->targets);
	wr_lock_finder_close(&history->locks);
	wr_throttling_close(&history->throttling);
	// A tick that waited for its deferred chain may have been overtaken.
	wr_vec_each(kept, &history->threads)
		wr_vec_sort(&kept->ticks, by_time);
}

bool wr_history_is_runtimes_rest(const struct wr_history *history, uint32_t chain)
{
	return wr_lock_clues_of(wr_stacks_frames(history->scope->stacks, chain)).is_runtimes_rest;
}

void wr_history_free(struct wr_history *history)
{
	wr_vec_each(kept, &history->threads) {
		wr_vec_free(&kept->spans);
		wr_vec_free(&kept->ticks);
		wr_vec_free(&kept->turns_before);
		wr_vec_free(&kept->reapings);
	}
	wr_vec_each(releases, &history->releases)
		wr_vec_free(&releases->list);
	wr_vec_free(&history->threads);
	wr_vec_free(&history->releases);
	wr_vec_free(&history->latest);
	wr_vec_free(&history->places);
	wr_pool_free(&history->kinds);
	wr_lock_finder_free(&history->locks);
	wr_wait_targets_free(&history->targets);
	wr_throttling_free(&history->throttling);
	*history = (struct wr_history){ 0 };
}

uint32_t wr_history_place(struct wr_history *history, uint32_t chain)
{
	struct wr_name_table *names = history->scope->names;
	uint32_t *place = wr_vec_at(&history->places, chain);

	if (*place)
		return *place - 1;

	struct wr_named_chain frames =
		wr_name_table_chain(names, wr_scope_named_chain(history->scope, chain));

	while (frames.count && wr_name_table_frame(names, frames.frames[frames.count - 1])->kernel)
		frames.count--;
	*place = wr_name_table_add_chain(names, frames) + 1;
	return *place - 1;
}

size_t wr_thread_history_span_at(const struct wr_thread_history *kept, uint64_t time)
{
	return wr_vec_first(span, &kept->spans, span->end > time);
}

size_t wr_thread_history_tick_at(const struct wr_thread_history *kept, uint64_t time)
{
	return wr_vec_first(tick, &kept->ticks, tick->time >= time);
}
