/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/call_waits.h"

enum {
	LARGEST_ERROR = 4095,
	FIRST_RESTART_CODE = 512,
	NO_IOCTL_COMMAND = 515,
	LAST_RESTART_CODE = 516,
};

struct wr_waiter {
	/** Of the waits since its last call ended. */
	uint64_t waited, queued, longest_sleep;
	wr_bounds bounds;
	struct wr_waker waker;
	/** The group of its last call, and the name that decided it. */
	uint32_t group, comm;
};

unsigned int wr_call_waits_attach(struct wr_call_waits *waits, struct wr_study *study)
{
	waits->study = study;
	return wr_study_wants(study) ? WR_WANT_CHAINS | WR_WANT_CALL_CHAINS : 0;
}

static void add_unseen(struct wr_call_waits *waits, const struct wr_span *span)
{
	struct wr_interval shown;

	// Among all of a machine's threads, most are the kernel's, which make no calls.
	if (wr_is_asleep(span->state) &&
	    (!waits->study->facts->system_wide || span->thread->in_command) &&
	    wr_study_shows_span(waits->study, span, &shown))
		waits->unseen += shown.end - shown.start;
}

void wr_call_waits_add(struct wr_call_waits *waits, const struct wr_span *span)
{
	if (!span->call) {
		if (wr_unlikely(span->ended_by == WR_ENDED_BY_END) && !span->switched_out &&
		    !span->follows && span->end == waits->study->facts->end)
			add_unseen(waits, span);
		return;
	}

	// A measured wait can start a little before its call, as its clock is another.
	struct wr_interval shown = { wr_min(wr_max(span->start, span->call->start), span->end),
				     span->end };

	if (waits->study->filters_spans && (!wr_study_shows_state(waits->study, span->state) ||
					    !wr_study_clip(waits->study, &shown)))
		return;

	struct wr_waiter *waiter = wr_vec_at(&waits->waiters, span->thread->id);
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

static bool shows_call(struct wr_study *study, const struct wr_call *call, bool waited,
		       struct wr_interval *shown)
{
	if (wr_likely(!study->filters_spans))
		return call->thread->in_command || !wr_study_is_narrowed(study);
	return (waited || wr_study_shows_state(study, WR_STATE_RUNNING)) &&
	       wr_study_shows_thread(study, call->thread, call->comm) &&
	       wr_study_shows_length(study, call->end - call->start) &&
	       wr_study_clip(study, shown) && wr_study_shows_chain(study, call->chain);
}

bool wr_call_waits_take(struct wr_call_waits *waits, const struct wr_call *call,
			struct wr_call_time *ret)
{
	struct wr_study *study = waits->study;
	struct wr_waiter *waiter = wr_vec_at(&waits->waiters, call->thread->id);
	struct wr_interval shown = { call->start, call->end };
	const bool is_shown = shows_call(study, call, waiter->bounds, &shown);

	if (is_shown) {
		// Without its return, nothing tells a call's waits from those after it.
		const bool has_wait = wr_has_waits(study->contents) &&
				      (call->bound != WR_BOUND_AT_MOST || waiter->bounds);
		const uint64_t waited = wr_min(waiter->waited, shown.end - shown.start);
		const bool sees_all = study->facts->has_switch_outs;

		*ret = (struct wr_call_time){
			.start = shown.start,
			.end = shown.end,
			.waited = waited,
			.queued = wr_min(waiter->queued, waited),
			.wait_bounds =
				waiter->bounds | (sees_all ? 0 : wr_bounds_of(WR_BOUND_AT_LEAST)),
			.has_wait = has_wait,
			.has_run = has_wait && sees_all && !study->filter->states,
			.waker = waiter->waker,
		};
	}
	if (waiter->bounds)
		*waiter = (struct wr_waiter){ .group = waiter->group, .comm = waiter->comm };
	return is_shown;
}

static uint32_t join_group(struct wr_call_waits *waits, const struct wr_thread *thread,
			   uint32_t comm)
{
	const struct wr_who who =
		waits->grouped ? wr_study_group(waits->study, thread, comm, waits->grouping)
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

uint32_t wr_call_waits_group(struct wr_call_waits *waits, const struct wr_call *call)
{
	struct wr_waiter *waiter = wr_vec_at(&waits->waiters, call->thread->id);
	const uint32_t comm =
		waits->grouping == WR_BY_PROCESS
			? wr_timeline_leader(waits->study->timeline, call->thread)->comm
			: call->comm;

	if (wr_unlikely(!waiter->group || waiter->comm != comm)) {
		waiter->group = join_group(waits, call->thread, call->comm);
		waiter->comm = comm;
	}
	return waiter->group;
}

static void forget_recording(struct wr_call_waits *waits)
{
	wr_vec_free(&waits->waiters);
	wr_vec_free(&waits->members);
	wr_map_free(&waits->known_members);
}

void wr_call_waits_collect(struct wr_call_waits *waits)
{
	struct wr_study *study = waits->study;

	// The time of threads that made no call counts too.
	for (uint32_t id = 1; id <= study->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(study->timeline, id);

		if (thread->recorded && wr_study_shows_thread(study, thread, thread->comm))
			join_group(waits, thread, thread->comm);
	}
	wr_vec_each(member, &waits->members) {
		const struct wr_thread *thread =
			wr_timeline_thread(study->timeline, (uint32_t)*member);
		struct wr_interval life = { thread->start, wr_max(thread->start, thread->end) };

		if (wr_study_clip(study, &life))
			waits->groups.data[*member >> 32].time += life.end - life.start;
	}
	forget_recording(waits);
}

void wr_call_waits_free(struct wr_call_waits *waits)
{
	forget_recording(waits);
	wr_vec_free(&waits->groups);
	wr_pool_free(&waits->names);
}

enum wr_outcome wr_call_outcome(const struct wr_timeline *timeline, const struct wr_call *call)
{
	if (!call->has_result)
		return WR_NO_RESULT;
	// sigreturn hands on the result of whatever the signal interrupted.
	if (wr_likely(call->result >= 0) || call->result < -LARGEST_ERROR ||
	    wr_ends_with(wr_timeline_text(timeline, call->syscall), "sigreturn"))
		return WR_SUCCEEDED;
	return call->result <= -FIRST_RESTART_CODE && call->result >= -LAST_RESTART_CODE &&
			       call->result != -NO_IOCTL_COMMAND
		       ? WR_INTERRUPTED
		       : WR_FAILED;
}

void wr_call_sums_add(struct wr_call_sums *sums, const struct wr_call *call,
		      enum wr_outcome outcome, const struct wr_call_time *time, bool percentiles)
{
	const uint64_t length = time->end - time->start;

	if (wr_unlikely(call->continued) && sums->stats.count) {
		sums->stats.total += length;
		sums->stats.max = wr_max(sums->stats.max, length);
	} else if (percentiles) {
		wr_stats_add(&sums->stats, length);
	} else {
		wr_stats_tally(&sums->stats, length);
	}
	sums->errors += outcome == WR_FAILED;
	sums->interrupted += outcome == WR_INTERRUPTED;
	sums->waited += time->waited;
	sums->queued += time->queued;
	sums->bounds |= wr_bounds_of(call->bound);
	sums->wait_bounds |= time->wait_bounds;
	sums->has_wait |= time->has_wait;
	sums->lacks_wait |= !time->has_wait;
	sums->lacks_run |= !time->has_run;
}

void wr_call_sums_merge(struct wr_call_sums *into, const struct wr_call_sums *from)
{
	// A call that a hole cut in two has added more to these than to the single values.
	const uint64_t total = into->stats.total + from->stats.total;

	wr_stats_merge(&into->stats, &from->stats);
	into->stats.total = total;
	into->stats.max = wr_max(into->stats.max, from->stats.max);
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
