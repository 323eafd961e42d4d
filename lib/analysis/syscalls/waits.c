/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/syscalls/waits.h"

#include "linux/syscall_classes.h"

struct wr_waiter {
	/** Of the waits since its last syscall ended. */
	uint64_t waited, queued, longest_sleep;
	wr_bounds bounds;
	struct wr_waker waker;
	/** Whether any of them passed --state, in the window or not. */
	bool has_waited;
	/** Whether its last syscall passed the filter, in the window or not. */
	bool picked_last;
	/** The group of its last syscall, and the name that decided it. */
	uint32_t group, comm;
};

unsigned int wr_syscall_waits_attach(struct wr_syscall_waits *waits, struct wr_scope *scope)
{
	waits->scope = scope;
	return wr_scope_wants(scope) ? WR_WANT_CHAINS | WR_WANT_SYSCALL_CHAINS : 0;
}

/** A thread has slept through the whole recording, so no event tells which syscall it is in. */
static void add_unseen(struct wr_syscall_waits *waits, const struct wr_span *span)
{
	struct wr_interval shown;

	// Among all of a machine's threads, most are the kernel's, which make no syscalls.
	if (wr_is_asleep(span->state) &&
	    (!waits->scope->facts->system_wide || span->thread->in_command) &&
	    wr_scope_shows_span(waits->scope, span, &shown))
		waits->unseen += shown.end - shown.start;
}

void wr_syscall_waits_add(struct wr_syscall_waits *waits, const struct wr_span *span)
{
	if (!span->syscall || (span->syscall->glimpsed && !waits->takes_glimpses)) {
		if (wr_unlikely(span->ended_by == WR_ENDED_BY_END) && !span->switched_out &&
		    !span->follows && span->end == waits->scope->facts->end)
			add_unseen(waits, span);
		return;
	}

	// A measured wait can start a little before its syscall, as its clock is another.
	struct wr_interval shown = { wr_min(wr_max(span->start, span->syscall->start), span->end),
				     span->end };

	if (!wr_scope_shows_state(waits->scope, span->state))
		return;

	struct wr_waiter *waiter = wr_vec_at(&waits->waiters, span->thread->id);

	waiter->has_waited = true;
	if (waits->scope->filters_spans && !waits->whole && !wr_scope_clip(waits->scope, &shown))
		return;

	const uint64_t length = shown.end - shown.start;

	waiter->waited += length;
	waiter->bounds |= wr_bounds_of(span->bound);
	if (wr_is_runnable(span->state)) {
		waiter->queued += length;
	} else if (length >= waiter->longest_sleep) {
		waiter->longest_sleep = length;
		waiter->waker = span->waker;
	}
}

/** Whether a syscall passes every filter but the window. */
static bool picks_syscall(struct wr_scope *scope, const struct wr_syscall *syscall, bool waited)
{
	if (wr_likely(!scope->filters_spans))
		return syscall->thread->in_command || !wr_scope_is_narrowed(scope);
	return (waited || wr_scope_shows_state(scope, WR_STATE_RUNNING)) &&
	       wr_scope_shows_thread(scope, syscall->thread, syscall->comm) &&
	       wr_scope_shows_length(scope, syscall->end - syscall->start) &&
	       wr_scope_shows_chain(scope, syscall->chain);
}

bool wr_syscall_waits_take(struct wr_syscall_waits *waits, const struct wr_syscall *syscall,
			   struct wr_syscall_time *ret)
{
	struct wr_scope *scope = waits->scope;
	struct wr_waiter *waiter = wr_vec_at(&waits->waiters, syscall->thread->id);
	struct wr_interval shown = { syscall->start, syscall->end };
	const bool is_picked = picks_syscall(scope, syscall, waiter->has_waited);
	const bool begins = wr_scope_shows_moment(scope, syscall->start);
	const bool is_shown =
		is_picked &&
		(waits->whole || !scope->filters_spans ? begins : wr_scope_clip(scope, &shown));

	if (is_shown) {
		// Without its return, nothing tells a syscall's waits from those after it.
		const bool has_wait = wr_has_waits(scope->contents) &&
				      (syscall->bound != WR_BOUND_AT_MOST || waiter->has_waited);
		const uint64_t waited = wr_min(waiter->waited, shown.end - shown.start);
		const bool sees_all = scope->facts->has_switch_outs;

		*ret = (struct wr_syscall_time){
			.start = shown.start,
			.end = shown.end,
			.waited = waited,
			.queued = wr_min(waiter->queued, waited),
			.wait_bounds =
				waiter->bounds | (sees_all ? 0 : wr_bounds_of(WR_BOUND_AT_LEAST)),
			.has_wait = has_wait,
			.has_run = has_wait && sees_all && !syscall->glimpsed &&
				   !scope->filter->states,
			.begins = begins,
			.counts = begins && !(syscall->continued && waiter->picked_last),
			.waker = waiter->waker,
		};
	}
	if (waiter->has_waited)
		*waiter = (struct wr_waiter){ .group = waiter->group, .comm = waiter->comm };
	waiter->picked_last = is_picked;
	return is_shown;
}

static uint32_t join_group(struct wr_syscall_waits *waits, const struct wr_thread *thread,
			   uint32_t comm)
{
	const struct wr_who who =
		waits->grouped ? wr_scope_group(waits->scope, thread, comm, waits->grouping)
			       : (struct wr_who){ 0, -1, -1 };
	const uint32_t group = wr_intern(&waits->names, &who, sizeof(who));
	const uint64_t member = wr_pair(group, thread->id);

	wr_vec_at(&waits->groups, group)->who = who;
	if (!wr_map_get(&waits->known_members, member)) {
		wr_map_set(&waits->known_members, member, 1);
		wr_vec_push(&waits->members, member);
	}
	return group;
}

uint32_t wr_syscall_waits_group(struct wr_syscall_waits *waits, const struct wr_syscall *syscall)
{
	struct wr_waiter *waiter = wr_vec_at(&waits->waiters, syscall->thread->id);
	const uint32_t comm =
		waits->grouping == WR_BY_PROCESS
			? wr_timeline_leader(waits->scope->timeline, syscall->thread)->comm
			: syscall->comm;

	if (wr_unlikely(!waiter->group || waiter->comm != comm)) {
		waiter->group = join_group(waits, syscall->thread, syscall->comm);
		waiter->comm = comm;
	}
	return waiter->group;
}

static void forget_recording(struct wr_syscall_waits *waits)
{
	wr_vec_free(&waits->waiters);
	wr_vec_free(&waits->members);
	wr_map_free(&waits->known_members);
}

void wr_syscall_waits_collect(struct wr_syscall_waits *waits)
{
	struct wr_scope *scope = waits->scope;

	// The time of threads that made no syscall counts too.
	for (uint32_t id = 1; id <= scope->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);

		if (thread->recorded && wr_scope_shows_thread(scope, thread, thread->comm))
			join_group(waits, thread, thread->comm);
	}
	wr_vec_each(member, &waits->members) {
		const struct wr_thread *thread =
			wr_timeline_thread(scope->timeline, (uint32_t)*member);
		struct wr_interval lifetime = { thread->start, wr_max(thread->start, thread->end) };

		if (wr_scope_clip(scope, &lifetime))
			waits->groups.data[*member >> 32].time += lifetime.end - lifetime.start;
	}
	forget_recording(waits);
}

void wr_syscall_waits_free(struct wr_syscall_waits *waits)
{
	forget_recording(waits);
	wr_vec_free(&waits->groups);
	wr_pool_free(&waits->names);
}

enum wr_outcome wr_syscall_outcome(const struct wr_syscall *syscall)
{
	if (!syscall->has_result)
		return WR_NO_RESULT;
	if (wr_likely(!wr_result_is_error(syscall->result)) ||
	    syscall->classes & WR_SYSCALL_RETURNS_FROM_SIGNAL)
		return WR_SUCCEEDED;
	return wr_result_is_interruption(syscall->result) ? WR_INTERRUPTED : WR_FAILED;
}

void wr_syscall_sums_add(struct wr_syscall_sums *sums, const struct wr_syscall *syscall,
			 enum wr_outcome outcome, const struct wr_syscall_time *time,
			 bool percentiles)
{
	const uint64_t length = time->end - time->start;

	if (wr_unlikely(!time->begins)) {
		wr_stats_carry(&sums->stats, length);
	} else if (wr_unlikely(!time->counts)) {
		sums->stats.total += length;
		sums->stats.max = wr_max(sums->stats.max, length);
	} else if (percentiles) {
		wr_stats_add(&sums->stats, length);
	} else {
		wr_stats_tally(&sums->stats, length);
	}
	sums->errors += time->begins && outcome == WR_FAILED;
	sums->interrupted += time->begins && outcome == WR_INTERRUPTED;
	sums->waited += time->waited;
	sums->queued += time->queued;
	sums->bounds |= wr_bounds_of(syscall->bound);
	sums->wait_bounds |= time->wait_bounds;
	sums->has_wait |= time->has_wait;
	sums->lacks_wait |= !time->has_wait;
	sums->lacks_run |= !time->has_run;
}

void wr_syscall_sums_merge(struct wr_syscall_sums *into, const struct wr_syscall_sums *from)
{
	wr_stats_merge(&into->stats, &from->stats);
	into->errors += from->errors;
	into->interrupted += from->interrupted;
	into->waited += from->waited;
	into->queued += from->queued;
	into->bounds |= from->bounds;
	into->wait_bounds |= from->wait_bounds;
	into->has_wait |= from->has_wait;
	into->lacks_wait |= from->lacks_wait;
	into->lacks_run |= from->lacks_run;
}
