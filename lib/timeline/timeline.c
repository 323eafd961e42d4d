/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "timeline/internal.h"

void wr_update_facts(struct wr_timeline *timeline)
{
	const struct wr_contents *contents = timeline->contents;
	struct wr_timeline_facts *facts = &timeline->facts;
	const bool some_only = contents->switches_filtered || contents->switches_sampled;
	const bool all_samples = !some_only && !contents->injected;

	facts->has_switch_ins =
		contents->switch_records || (all_samples && contents->switch_fields &&
					     (facts->system_wide || contents->switch_delays));
	facts->has_switch_outs =
		contents->switch_records ||
		(all_samples && (contents->switches || contents->context_switch_counter) &&
		 (facts->system_wide || !contents->switch_delays));
	// A thread may then have run, unseen, between a switch-out and whatever is taken to end it.
	if (timeline->description->target.some_cpus || (some_only && !contents->switch_records))
		timeline->doubt_since = 0;
}

void wr_timeline_create(const struct wr_description *description, struct wr_stacks *stacks,
			struct wr_diag *diag, struct wr_timeline **ret)
{
	struct wr_timeline *timeline = *ret = wr_new(struct wr_timeline);

	timeline->description = description;
	timeline->contents = &description->contents;
	timeline->diag = diag;
	timeline->has_edges = description->snapshot && description->snapshot->start;
	timeline->stacks = stacks;
	timeline->doubt_since = UINT64_MAX;
	timeline->skew = 20 * WR_US;
	timeline->facts.system_wide = description->target.system_wide;
	timeline->known.futex = wr_timeline_name(timeline, "futex");
	timeline->known.restart = wr_timeline_name(timeline, "restart_syscall");
	timeline->known.exit = wr_timeline_name(timeline, "exit");
	timeline->known.exit_group = wr_timeline_name(timeline, "exit_group");
	timeline->known.preemption = wr_timeline_name(timeline, "[preemption]");
	wr_update_facts(timeline);
}

void wr_timeline_destroy(struct wr_timeline *timeline)
{
	if (!timeline)
		return;
	wr_vec_each(life, &timeline->lives) {
		wr_vec_free(&(*life)->held);
		free(*life);
	}
	wr_vec_each(process, &timeline->processes)
		wr_vec_free(&process->threads);
	wr_vec_free(&timeline->lives);
	wr_vec_free(&timeline->processes);
	wr_vec_free(&timeline->sinks);
	wr_vec_free(&timeline->put_off);
	wr_vec_free(&timeline->clues);
	wr_vec_free(&timeline->cpus);
	wr_vec_free(&timeline->gaps);
	wr_map_free(&timeline->syscall_names);
	wr_map_free(&timeline->by_tid);
	wr_map_free(&timeline->by_global_tid);
	wr_map_free(&timeline->by_pid);
	wr_map_free(&timeline->throttled);
	wr_pool_free(&timeline->names);
	free(timeline);
}

void wr_timeline_add_sink(struct wr_timeline *timeline, struct wr_sink sink)
{
	wr_vec_push(&timeline->sinks, sink);
	timeline->wants |= sink.wants | (sink.wants & WR_WANT_WAKER_CHAINS ? WR_WANT_WAKERS : 0);
	for (size_t i = 0; i < WR_EVENT_KIND_COUNT; i++)
		timeline->wanted_events.has[i] |= sink.events.has[i];
	timeline->keeps_order |= !sink.takes_any_order || timeline->wants & WR_WANT_WAKERS;
	timeline->wants_ticks |= sink.tick != NULL;
	timeline->wants_calls |= sink.syscall != NULL;
}

static void begin(struct wr_timeline *timeline, uint64_t time)
{
	const struct wr_target *target = &timeline->description->target;

	timeline->begun = true;
	timeline->facts.start = timeline->has_edges ? timeline->description->snapshot->start : time;
	wr_lives_begin(timeline);
	if (timeline->has_edges) {
		wr_listed_begin(timeline);
		return;
	}
	// Tasks are tracked before the events are on, unless an exec starts both.
	timeline->blind = target->system_wide || target->attached || target->delayed;
	if (timeline->blind)
		wr_gaps_open(timeline, time);
}

static void advance(struct wr_timeline *timeline, const struct wr_event *event)
{
	if (!event->time || event->kind == WR_EVENT_HOLE)
		return;
	if (wr_unlikely(!timeline->begun)) {
		// simpleperf dates JIT code by when it was compiled, which may be days earlier.
		if (event->kind == WR_EVENT_MMAP && event->is_backdated)
			return;
		begin(timeline, event->time);
	}
	timeline->facts.end = event->time;
	if (wr_unlikely(timeline->blind) && (wr_is_observation(event->kind))) {
		timeline->blind = false;
		wr_gaps_close(timeline, event->time);
	}
}

/** Only names, families and sums of waits make sense without a place in time. */
static bool needs_no_time(const struct wr_event *event)
{
	return !event->time && (event->kind == WR_EVENT_COMM || event->kind == WR_EVENT_FORK ||
				event->kind == WR_EVENT_SUMMED_ABSENCES);
}

void wr_timeline_feed(struct wr_timeline *timeline, const struct wr_event *event)
{
	const uint64_t time = event->time;

	if (timeline->has_edges && wr_listed_is_outside(timeline, event))
		return;
	advance(timeline, event);
	if (wr_unlikely(time != timeline->facts.end || !time) && event->kind != WR_EVENT_HOLE &&
	    !needs_no_time(event))
		return;

	const struct wr_life *life = wr_dispatch(timeline, event);

	if (wr_likely(!(timeline->wanted_events.has[event->kind])))
		return;
	wr_vec_each(sink, &timeline->sinks)
		if (sink->events.has[event->kind])
			sink->event(sink->arg, event, life ? &life->thread : NULL);
}

static void explain(const struct wr_timeline *timeline)
{
	const struct wr_timeline_facts *facts = &timeline->facts;
	const struct wr_contents *contents = timeline->contents;
	struct wr_diag *diag = timeline->diag;

	if (facts->throttle_holes)
		wr_warn(diag,
			"the kernel throttled events %" PRIu64 " time%s, so waits that overlap "
			"that are given as bounds; record tracepoints without -F",
			facts->throttles, wr_plural(facts->throttles));
	else if (facts->throttles)
		wr_note(diag, "the kernel throttled CPU samples %" PRIu64 " time%s; lower -F",
			facts->throttles, wr_plural(facts->throttles));
	if (timeline->description->target.some_cpus && wr_has_waits(contents))
		wr_note(diag,
			"only some CPUs were recorded, and threads may have run on the others, "
			"so waits are bounds; record without -C");
	if (contents->switches_sampled && !contents->switch_records)
		wr_note(diag,
			"only a sample of the switches was recorded, so most waits are missing "
			"and the rest are bounds; record with -c 1 --switch-events");
	if (facts->pid_namespace && facts->system_wide)
		wr_note(diag,
			"perf ran in a PID namespace: threads outside it have the ids that the "
			"host gives them");
	if (timeline->has_strays)
		wr_warn(diag, "events lie far outside the start and stop that the .waitreport file "
			      "gives, and are left out; remove that file to see them");
	if (!timeline->begun && timeline->lives.count)
		wr_note(diag,
			contents->times
				? "no event happened while this was recorded; record for longer"
				: "the records have no times; record with -T");
}

void wr_timeline_finish(struct wr_timeline *timeline)
{
	struct wr_timeline_facts *facts = &timeline->facts;

	if (timeline->has_edges) {
		if (!timeline->begun)
			begin(timeline, 0);
		facts->end = wr_max(facts->end,
				    wr_max(facts->start, timeline->description->snapshot->stop));
	}
	for (size_t i = 0; i < timeline->lives.count; i++)
		wr_life_end(timeline, timeline->lives.data[i], timeline->facts.end);
	wr_post_put_off(timeline);
	explain(timeline);
}

const struct wr_timeline_facts *wr_timeline_facts(const struct wr_timeline *timeline)
{
	return &timeline->facts;
}

const struct wr_thread *wr_timeline_thread(const struct wr_timeline *timeline, uint32_t id)
{
	return &timeline->lives.data[id - 1]->thread;
}

const struct wr_thread *wr_timeline_find(const struct wr_timeline *timeline, int32_t tid)
{
	const struct wr_life *life = wr_task_find(timeline, tid);

	return life ? &life->thread : NULL;
}

const struct wr_thread *wr_timeline_leader(const struct wr_timeline *timeline,
					   const struct wr_thread *thread)
{
	return &wr_process_of(timeline, wr_life_of(thread))->leader->thread;
}

uint64_t wr_timeline_reached(const struct wr_thread *thread)
{
	const struct wr_life *life = wr_life_of(thread);

	wr_vec_each(held, &life->held)
		if (held->kind == WR_HELD_SPAN)
			return held->span.start;
	return life->cursor;
}

bool wr_timeline_is_asleep(const struct wr_thread *thread)
{
	const struct wr_life *life = wr_life_of(thread);
	const struct wr_episode *episode = &life->episode;

	// Only the chain can tell whether a switch of no known kind was a preemption.
	return life->phase == WR_UNSEEN ||
	       (life->phase == WR_OFF_CPU && episode->state != WR_STATE_PREEMPTED &&
		(episode->state != WR_STATE_WAITING || !episode->chain.chain));
}

uint64_t wr_timeline_horizon(const struct wr_timeline *timeline)
{
	// A measured length can put a wait's end a little before the event that tells of it.
	const uint64_t slack = 50 * WR_MS;
	uint64_t horizon = timeline->facts.end;
	struct wr_gap gap;

	wr_vec_each(each, &timeline->lives) {
		const struct wr_life *life = *each;
		const struct wr_episode *episode = &life->episode;

		if (!wr_is_followed(life))
			continue;
		if (life->held.count)
			horizon = wr_min(horizon, wr_timeline_reached(&life->thread));
		if (life->phase == WR_OFF_CPU && (episode->wakeup.time || episode->delay_time))
			horizon =
				wr_min(horizon, wr_max(episode->wakeup.time, episode->delay_time));
		if (life->phase != WR_ON_CPU &&
		    wr_gaps_within(timeline, life->cursor + 1, horizon, &gap) &&
		    (life->phase == WR_OFF_CPU || gap.start > life->cursor + 1))
			horizon = gap.start;
	}
	return wr_minus(horizon, slack);
}

const char *wr_timeline_text(const struct wr_timeline *timeline, uint32_t name)
{
	return wr_pool_text(&timeline->names, name);
}

uint32_t wr_timeline_name(struct wr_timeline *timeline, const char *text)
{
	return wr_intern_text(&timeline->names, text);
}

struct wr_kernel_clues wr_timeline_clues(struct wr_timeline *timeline, uint32_t chain)
{
	if (!chain)
		return (struct wr_kernel_clues){ 0 };

	const uint32_t kernel_part = wr_stacks_kernel_part(timeline->stacks, chain);
	struct wr_kernel_clues *clues = wr_vec_at(&timeline->clues, kernel_part);

	if (!clues->known)
		*clues = wr_kernel_clues_of(wr_stacks_frames(timeline->stacks, kernel_part),
					    &timeline->names);
	return *clues;
}

uint32_t wr_timeline_syscall_name(struct wr_timeline *timeline, uint32_t syscall_name,
				  enum wr_state state, uint32_t chain)
{
	if (!syscall_name && wr_is_wait(state))
		syscall_name = wr_timeline_clues(timeline, chain).syscall_name;
	return !syscall_name && state == WR_STATE_PREEMPTED ? timeline->known.preemption
							    : syscall_name;
}

enum wr_subsystem wr_timeline_subsystem(struct wr_timeline *timeline, uint32_t syscall_name,
					enum wr_state state, uint32_t chain)
{
	if (!wr_is_wait(state))
		return WR_SUBSYSTEM_UNKNOWN;
	if (wr_is_runnable(state))
		return WR_SUBSYSTEM_SCHEDULER;
	if (state == WR_STATE_STOPPED)
		return WR_SUBSYSTEM_SIGNAL;

	const enum wr_subsystem by_chain = wr_timeline_clues(timeline, chain).subsystem;

	if (state == WR_STATE_IOWAIT && by_chain != WR_SUBSYSTEM_NETWORK)
		return WR_SUBSYSTEM_BLOCK;
	return by_chain ? by_chain
			: wr_subsystem_of_syscall(wr_timeline_text(timeline, syscall_name));
}
