/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/timeline.h"

#include <inttypes.h>

#include "linux/architectures.h"
#include "timeline/delivery.h"
#include "timeline/dispatch.h"
#include "timeline/lifetimes.h"
#include "timeline/snapshot.h"

/** A recorder takes far less than this to turn its events on or off. */
#define WIDEST_MARGIN (10 * WR_SECOND)
/** What the skew is taken to be until delays show it. */
#define FIRST_SKEW (20 * WR_US)

void wr_timeline_create(const struct wr_description *description, struct wr_stacks *stacks,
			struct wr_diag *diag, struct wr_timeline **ret)
{
	struct wr_timeline *timeline = *ret = wr_new(struct wr_timeline);

	timeline->description = description;
	timeline->contents = &description->contents;
	timeline->stacks = stacks;
	timeline->diag = diag;
	timeline->facts.system_wide = description->target.system_wide;
	timeline->has_edges = description->snapshot && description->snapshot->start;
	timeline->threads.facts = &timeline->facts;
	timeline->architecture = wr_architecture_of(description->machine->arch);
	timeline->doubt_since = UINT64_MAX;
	timeline->skew = FIRST_SKEW;
	timeline->preemption_name = wr_intern_text(&timeline->names, "[preemption]");
	wr_update_facts(timeline);
}

void wr_timeline_destroy(struct wr_timeline *timeline)
{
	if (!timeline)
		return;
	wr_vec_free(&timeline->sinks.list);
	wr_vec_free(&timeline->sinks.of_syscalls);
	for (size_t kind = 0; kind < WR_EVENT_KIND_COUNT; kind++)
		wr_vec_free(&timeline->sinks.listeners[kind]);
	wr_thread_table_free(&timeline->threads);
	wr_vec_free(&timeline->cpus);
	wr_holes_free(&timeline->holes);
	wr_map_free(&timeline->throttled);
	wr_pool_free(&timeline->names);
	wr_map_free(&timeline->syscall_names);
	wr_vec_free(&timeline->syscall_classes);
	wr_vec_free(&timeline->unreadable_tallies);
	wr_vec_free(&timeline->clues);
	wr_vec_free(&timeline->is_64bit_chain);
	wr_vec_free(&timeline->put_off);
	free(timeline);
}

void wr_timeline_add_sink(struct wr_timeline *timeline, struct wr_sink sink)
{
	struct wr_sinks *sinks = &timeline->sinks;

	wr_vec_push(&sinks->list, sink);
	if (sink.syscall)
		wr_vec_push(&sinks->of_syscalls, sink);
	sinks->wants |= sink.wants | (sink.wants & WR_WANT_WAKER_CHAINS ? WR_WANT_WAKERS : 0);
	for (size_t kind = 0; kind < WR_EVENT_KIND_COUNT; kind++)
		if (sink.events.has[kind])
			wr_vec_push(&sinks->listeners[kind], sink);
	sinks->keep_order |= !sink.takes_any_order || sinks->wants & WR_WANT_WAKERS;
	sinks->want_ticks |= sink.tick != NULL;
	sinks->want_syscalls |= sink.syscall != NULL;
}

static void begin(struct wr_timeline *timeline, uint64_t time)
{
	const struct wr_target *target = &timeline->description->target;

	timeline->begun = true;
	timeline->facts.start = timeline->has_edges ? timeline->description->snapshot->start : time;
	wr_start_threads(timeline);
	if (timeline->has_edges) {
		wr_snapshot_hand_out(timeline);
		return;
	}
	// Bookkeeping starts before observations do, unless the command's exec starts both. The
	// time until the first observation is a hole.
	timeline->blind = target->system_wide || target->attached || target->delayed;
	timeline->awaits_sample = timeline->blind;
	if (timeline->blind)
		wr_holes_open(&timeline->holes, time);
}

/** Switch notices can be on long before the events that take samples, as they are with -D. */
static void see_events_come_on(struct wr_timeline *timeline, const struct wr_event *event)
{
	const bool is_late = timeline->description->target.delayed;

	if (timeline->blind)
		wr_holes_close(&timeline->holes, event->time);
	timeline->blind = false;
	timeline->awaits_sample = is_late && event->kind == WR_EVENT_SWITCH_NOTICE;
	if (!is_late || timeline->awaits_sample)
		return;
	// A thread may have made any number of syscalls until now.
	wr_vec_each(thread, &timeline->threads.all)
		(*thread)->syscall.unseen_since = event->time;
}

/** Whether an event is from when only some of the events were on, and so is no evidence. */
static bool is_outside_edges(struct wr_timeline *timeline, const struct wr_event *event)
{
	const struct wr_snapshot *snapshot = timeline->description->snapshot;
	const uint64_t distance =
		wr_max(wr_minus(snapshot->start, event->time),
		       snapshot->stop ? wr_minus(event->time, snapshot->stop) : 0);

	if (wr_likely(!distance))
		return false;
	timeline->has_strays |= distance > WIDEST_MARGIN && wr_is_observation(event->kind);
	if (!timeline->begun && event->time < snapshot->start)
		wr_saw_before_start(timeline, event);
	return true;
}

/** Move the present to an event's time. False if the event is to be left out. */
static inline bool advance(struct wr_timeline *timeline, const struct wr_event *event)
{
	// A hole may start at any time, and does not show that the recording lasted that long.
	if (wr_unlikely(event->kind == WR_EVENT_HOLE))
		return true;
	// Only names, families and sums make sense without a place in time.
	if (wr_unlikely(!event->time))
		return event->kind == WR_EVENT_COMM || event->kind == WR_EVENT_FORK ||
		       event->kind == WR_EVENT_ARGUMENTS || event->kind == WR_EVENT_SUMMED_ABSENCES;
	if (timeline->has_edges && is_outside_edges(timeline, event))
		return false;
	if (wr_unlikely(!timeline->begun)) {
		if (event->kind == WR_EVENT_MMAP && event->is_backdated)
			return false;
		begin(timeline, event->time);
	}
	timeline->facts.end = event->time;
	if (wr_unlikely(timeline->awaits_sample) && wr_is_observation(event->kind))
		see_events_come_on(timeline, event);
	return true;
}

void wr_timeline_feed(struct wr_timeline *timeline, const struct wr_event *event)
{
	if (!advance(timeline, event))
		return;

	wr_event_handler *const handler = wr_event_handlers[event->kind];
	const struct wr_thread *thread = wr_info_of(handler ? handler(timeline, event) : NULL);

	wr_vec_each(sink, &timeline->sinks.listeners[event->kind])
		sink->event(sink->arg, event, thread);
}

static void explain_pauses(const struct wr_timeline *timeline)
{
	const struct wr_target *target = &timeline->description->target;

	if (timeline->has_edges || !target->paused_by)
		return;
	if (target->pauses_hidden)
		wr_note(timeline->diag,
			"%s may have switched the events off, and nothing tells when, so waits are "
			"bounds; record without --threads, --overwrite and --mmap-flush",
			target->paused_by);
	else if (timeline->pauses)
		wr_note(timeline->diag,
			"%s may have had the events switched off in %" PRIu64 " silent period%s, "
			"whose time is unknown; record without it to see that time too",
			target->paused_by, timeline->pauses, wr_plural(timeline->pauses));
}

/** Whether the recording may have gone on after its last event, while some thread was waiting. */
static bool hides_last_waits(const struct wr_timeline *timeline)
{
	const struct wr_timeline_facts *facts = &timeline->facts;

	// A recorder stops when its command ends. One that records all CPUs sees itself stop.
	if (!timeline->begun || !wr_has_waits(timeline->contents) || facts->system_wide ||
	    (timeline->has_edges && timeline->description->snapshot->stop) ||
	    (facts->has_command && facts->main_thread->exited))
		return false;
	wr_vec_each(thread, &timeline->threads.all)
		if (wr_is_followed(*thread) && (*thread)->phase != WR_ON_CPU)
			return true;
	return false;
}

/** Tell the user what made the spans less exact than they could be. */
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
	explain_pauses(timeline);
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
	if (timeline->has_mixed_tables && timeline->sinks.want_syscalls)
		wr_warn(diag,
			"a 64-bit program makes 32-bit syscalls through int 0x80, which only a call chain shows, so those without one may have the wrong names; record raw_syscalls:sys_enter with call chains");
	if (timeline->has_strays)
		wr_warn(diag, "events lie far outside the start and stop that the .waitreport file "
			      "gives, and are left out; remove that file to see them");
	if (!timeline->begun && facts->threads)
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
	if (hides_last_waits(timeline))
		wr_note(timeline->diag,
			"perf does not store when it stopped, so the waits that were under way at its "
			"last event may be much longer than shown; `waitreport record` stores it");
	for (size_t i = 0; i < timeline->threads.all.count; i++)
		wr_end_thread(timeline, timeline->threads.all.data[i], facts->end);
	wr_deliver_put_off(timeline);
	explain(timeline);
}
