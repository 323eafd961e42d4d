/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/walk.h"

/** A part in the recording's own numbers. It has no padding. */
struct raw_part {
	uint32_t thread, kind, ending, chain, route, held, peer;
	uint16_t bound;
	uint8_t is_idle, holder_waits;
};

struct wr_raw_sum {
	struct wr_stats stats;
	uint64_t queued, throttled;
};

static struct wr_history *history_of(const struct wr_walk *walk)
{
	return walk->idleness->history;
}

static uint32_t syscall_of(struct wr_scope *scope, const struct wr_span_kind *kind, uint32_t chain)
{
	return wr_scope_text(scope, wr_timeline_syscall_name(scope->timeline, kind->syscall_name,
							     kind->state, chain));
}

/** The lock that a span waits for, or else its syscall. */
static uint32_t object_of(struct wr_history *history, const struct wr_span_kind *kind,
			  uint32_t chain)
{
	if (!wr_is_asleep(kind->state))
		return 0;

	const uint32_t lock =
		kind->lock ? wr_lock_text(&history->locks, history->scope->names, kind->lock) : 0;

	return lock ? lock : syscall_of(history->scope, kind, chain);
}

/** The program's innermost function is often a mere helper, so its caller is named too. */
static uint32_t place_of(struct wr_name_table *names, uint32_t named_chain)
{
	const struct wr_named_frame *callers[2];
	const size_t count = wr_name_table_callers(names, named_chain, callers, WR_COUNT(callers));

	// The C library's name for a syscall adds nothing to the syscall's.
	if (!count || (!callers[0]->kernel && wr_frame_is_runtime(callers[0])))
		return 0;
	if (count < 2)
		return callers[0]->brief;

	WR_AUTO_FREE char *text = wr_format("%s > %s", wr_name_table_text(names, callers[1]->brief),
					    wr_name_table_text(names, callers[0]->brief));

	return wr_name_table_add_text(names, text);
}

/** The address that a wait is for an answer from, or 0. */
static uint32_t peer_of(const struct wr_history *history, const struct wr_span_kind *kind,
			uint32_t claimed)
{
	const struct wr_wait_target target = wr_wait_target(&history->targets, kind->target);

	return claimed ? claimed : target.role == WR_ROLE_PEER ? target.text : 0;
}

struct hop_key {
	uint32_t kind, chain, peer, inferred;
};

static struct wr_hop name_hop(const struct wr_walk *walk, const struct hop_key *key)
{
	struct wr_history *history = history_of(walk);
	struct wr_scope *scope = history->scope;
	const struct wr_span_kind *kind = wr_history_kind(history, key->kind);
	const uint32_t peer = peer_of(history, kind, key->peer);

	return (struct wr_hop){ wr_pool_name(walk->pools, wr_scope_text(scope, kind->comm)),
				place_of(scope->names, wr_scope_named_chain(scope, key->chain)),
				peer ? peer : object_of(history, kind, key->chain), key->inferred };
}

static uint32_t add_hop(void *arg, const struct wr_step *from, const struct wr_cause *cause)
{
	struct wr_walk *walk = arg;
	struct wr_history *history = history_of(walk);
	struct wr_scope *scope = history->scope;

	if (!cause) {
		const uint32_t comm =
			wr_scope_text(scope, wr_history_thread(history, from->thread)->comm);
		const struct wr_hop unborn = { wr_pool_name(walk->pools, comm),
					       .object = wr_name_table_add_text(
						       scope->names, "not yet started") };

		return wr_route_extend(&walk->parts->routes, from->route, unborn);
	}

	const struct wr_kept_span *wait =
		&history->threads.data[from->thread].spans.data[from->span];
	const struct hop_key key = { wait->kind, wait->chain, cause->peer, cause->inferred };
	const uint32_t number = wr_intern(&walk->hop_keys, &key, sizeof(key));

	if (number > walk->hops.count)
		wr_vec_push(&walk->hops, name_hop(walk, &key));
	return wr_route_extend(&walk->parts->routes, from->route, walk->hops.data[number - 1]);
}

static struct wr_named_waker name_waker(struct wr_history *history,
					const struct wr_span_kind *ending)
{
	const struct wr_waker waker = {
		ending->waker_kind, ending->waker_inferred, ending->waker_name,
		.thread = ending->waker_thread ? wr_history_thread(history, ending->waker_thread)
					       : NULL
	};

	return waker.kind ? wr_scope_waker(history->scope, &waker) : (struct wr_named_waker){ 0 };
}

static struct wr_path_part_key name_part(const struct wr_walk *walk, const struct raw_part *raw)
{
	struct wr_history *history = history_of(walk);
	struct wr_scope *scope = history->scope;
	const struct wr_span_kind *kind = wr_history_kind(history, raw->kind);
	const bool is_asleep = wr_is_asleep(kind->state);
	const uint32_t peer = is_asleep ? peer_of(history, kind, raw->peer) : 0;
	struct wr_path_part_key key = {
		.who = wr_scope_who(scope, wr_history_thread(history, raw->thread), kind->comm),
		.state = kind->state,
		.bound = (uint8_t)raw->bound,
		.is_idle = raw->is_idle != 0,
		.was_cut_short = kind->cut_short != 0,
		.holder_waits = raw->holder_waits != 0,
		.is_for_peer = peer != 0,
		.is_for_holder = is_asleep && wr_history_waits_for_holder(history, kind),
		.syscall_name = syscall_of(scope, kind, raw->chain),
		.object = object_of(history, kind, raw->chain),
		.held = raw->held ? wr_lock_text(&history->locks, scope->names, raw->held) : 0,
		.rival = kind->state == WR_STATE_PREEMPTED ? wr_scope_text(scope, kind->waker_name)
							   : 0,
		.named_chain = wr_scope_named_chain(scope, raw->chain),
		.route = raw->route,
	};

	if (is_asleep)
		key.target = peer ? peer : wr_wait_target(&history->targets, kind->target).text;
	// Whatever ended a poll that a slower peer has claimed is of no interest.
	if (is_asleep && !raw->peer)
		key.waker = name_waker(history, wr_history_kind(history, raw->ending));
	return key;
}

static void add_ticks(struct wr_walk *walk, uint32_t part, const struct wr_thread_history *kept,
		      const struct wr_step *step)
{
	wr_profile_run(&walk->profile, part, step->end - step->start);
	for (size_t i = wr_thread_history_tick_at(kept, step->start);
	     i < kept->ticks.count && kept->ticks.data[i].time < step->end; i++) {
		const struct wr_kept_tick *tick = &kept->ticks.data[i];

		wr_profile_tick(&walk->profile, part, tick->comm, tick->chain, tick->weight);
	}
}

/** `span` is the step's, or stands in for it. */
static void sum_span(struct wr_walk *walk, const struct wr_step *step,
		     const struct wr_kept_span *span, bool is_idle)
{
	struct wr_history *history = history_of(walk);
	const struct wr_thread_history *kept = &history->threads.data[step->thread];
	const struct wr_span_kind *kind = wr_history_kind(history, span->kind);
	const uint64_t length = step->end - step->start;
	const struct raw_part raw = {
		step->thread, span->kind,
		step->ending, span->chain,
		step->route,  step->held,
		step->peer,   (uint16_t)wr_scope_bound(history->scope, kind->state, kind->bound),
		is_idle,      step->holder_waits
	};

	if (!wr_scope_shows_state(history->scope, kind->state) ||
	    (walk->filters_steps && !wr_scope_shows_chain(history->scope, span->chain)))
		return;

	const uint32_t part = wr_intern(&walk->raw_parts, &raw, sizeof(raw));
	struct wr_raw_sum *sum = wr_vec_at(&walk->sums, part);

	walk->total += length;
	wr_stats_tally(&sum->stats, length);
	sum->queued += step->is_queued ? length : 0;

	const uint64_t throttled =
		wr_is_runnable(kind->state)
			? wr_throttled_time(&history->throttling,
					    wr_history_thread(history, step->thread), step->start,
					    step->end)
			: 0;

	sum->throttled += throttled;
	if (kind->state == WR_STATE_RUNNING && kept->ticks.count)
		add_ticks(walk, part, kept, step);
	if (walk->take)
		walk->take(walk->arg, &(struct wr_stretch){ name_part(walk, &raw),
							    { step->start, step->end },
							    throttled,
							    walk->worker });
}

static void note_sleep(struct wr_walk *walk, const struct wr_step *step)
{
	const struct wr_thread *thread = wr_history_thread(history_of(walk), step->thread);
	const uint64_t length = step->end - step->start;

	if (thread->pid != thread->tid)
		return;
	walk->main_sleeps =
		(struct wr_interval){ walk->main_sleep ? walk->main_sleeps.start : step->start,
				      step->end };
	walk->main_sleep += length;
	if (length > walk->longest_sleep) {
		walk->longest_sleep = length;
		walk->main_sleeper = thread;
	}
}

static void add_step(void *arg, const struct wr_step *step)
{
	struct wr_walk *walk = arg;
	struct wr_history *history = history_of(walk);
	const struct wr_kept_span *span =
		&history->threads.data[step->thread].spans.data[step->span];
	const struct wr_span_kind *kind = wr_history_kind(history, span->kind);
	enum wr_purpose purpose = WR_PURPOSE_WORK;

	// A thread that others are kept waiting by is not idle, whatever it is doing.
	if (!walk->skips_idle && !step->is_needed && !step->peer && wr_is_asleep(kind->state))
		purpose = wr_purpose_of(walk->idleness, span->kind, span->chain);
	if (purpose == WR_PURPOSE_IDLENESS || kind->cut_short)
		walk->idle += step->end - step->start;
	else if (purpose == WR_PURPOSE_SLEEP)
		note_sleep(walk, step);
	sum_span(walk, step, span, purpose == WR_PURPOSE_IDLENESS);
}

/** --focus and --min-wait ask about waits, and so leave the thread's own running out. */
static bool is_asked_about(struct wr_scope *scope, const struct wr_kept_span *span,
			   const struct wr_span_kind *kind, uint64_t length)
{
	if (!wr_is_wait(kind->state))
		return !scope->filter->focus.count && !scope->filter->min_wait;
	return wr_scope_shows_length(scope, length) && wr_scope_shows_chain(scope, span->chain);
}

static struct wr_interval part_within(const struct wr_thread_history *kept, size_t span,
				      struct wr_interval window)
{
	return (struct wr_interval){ wr_max(wr_thread_history_start_of(kept, span), window.start),
				     wr_min(kept->spans.data[span].end, window.end) };
}

/** Whether a span is no part of a thread's work. --focus asks about a wait even if it is idle. */
static bool is_passed_over(struct wr_walk *walk, uint32_t thread, size_t span, enum wr_state state)
{
	return walk->skips_idle &&
	       (state == WR_STATE_UNKNOWN || (!history_of(walk)->scope->filter->focus.count &&
					      wr_is_idle(walk->idleness, thread, span)));
}

static void explain(struct wr_walk *walk, struct wr_step part)
{
	walk->path.causes = walk->idleness->causes;
	walk->path.queueing = walk->idleness->queueing;
	walk->path.arg = walk;
	walk->path.hop = add_hop;
	walk->path.step = add_step;
	wr_path_explain(&walk->path, part);
}

void wr_walk_leg(struct wr_walk *walk, uint32_t thread, struct wr_interval when, uint32_t route)
{
	const struct wr_thread_history *kept = &history_of(walk)->threads.data[thread];

	for (size_t i = wr_thread_history_span_at(kept, when.start);
	     i < kept->spans.count && wr_thread_history_start_of(kept, i) < when.end; i++) {
		const struct wr_interval part = part_within(kept, i, when);

		explain(walk, (struct wr_step){ part.start, part.end, thread, i, .route = route,
						.is_needed = true });
	}
}

void wr_walk_as_wait(struct wr_walk *walk, struct wr_step step)
{
	struct wr_history *history = history_of(walk);
	struct wr_kept_span span = history->threads.data[step.thread].spans.data[step.span];
	const struct wr_span_kind *kind = wr_history_kind(history, span.kind);

	if (!wr_is_asleep(kind->state)) {
		const struct wr_span_kind awake = { kind->comm, .state = WR_STATE_WAITING };

		span = (struct wr_kept_span){ .kind = wr_intern(&history->kinds, &awake,
								sizeof(awake)) };
	}
	step.ending = span.kind;
	sum_span(walk, &step, &span, false);
}

uint32_t wr_walk_hop(struct wr_walk *walk, struct wr_step from)
{
	return add_hop(walk, &from, &(struct wr_cause){ .peer = from.peer });
}

void wr_walk_thread(struct wr_walk *walk, uint32_t thread, struct wr_interval window)
{
	struct wr_history *history = history_of(walk);
	const struct wr_thread_history *kept = &history->threads.data[thread];
	bool asked = false;

	for (size_t i = 0; i < kept->spans.count; i++) {
		const struct wr_span_kind *kind = wr_history_kind_of(history, kept, i);
		const struct wr_interval part = part_within(kept, i, window);

		// A span that follows a wait, such as its time in the run queue, is asked about if
		// that wait is. The wait is missing here if it had no length.
		if (!kind->follows || !i ||
		    wr_history_kind_of(history, kept, i - 1)->state == WR_STATE_RUNNING)
			asked = is_asked_about(history->scope, &kept->spans.data[i], kind,
					       wr_thread_history_length_of(kept, i));
		if (asked && part.start < part.end && !is_passed_over(walk, thread, i, kind->state))
			explain(walk, (struct wr_step){ part.start, part.end, thread, i });
	}
}

void wr_walk_idle_waits(struct wr_walk *walk, uint32_t thread, struct wr_interval window)
{
	const struct wr_thread_history *kept = &history_of(walk)->threads.data[thread];

	for (size_t i = 0; i < kept->spans.count; i++) {
		const struct wr_interval part = part_within(kept, i, window);

		if (part.start < part.end && wr_is_idle(walk->idleness, thread, i))
			sum_span(walk,
				 &(struct wr_step){ part.start, part.end, thread, i,
						    kept->spans.data[i].kind },
				 &kept->spans.data[i], true);
	}
}

struct commit {
	struct wr_walk *walk;
	enum wr_section section;
};

static struct wr_path_part named_sum(const struct commit *commit, uint32_t number)
{
	const struct wr_walk *walk = commit->walk;
	struct wr_history *history = history_of(walk);
	const struct raw_part *raw = wr_pool_bytes(&walk->raw_parts, number);
	const struct wr_raw_sum *sum = &walk->sums.data[number];
	struct wr_path_part part = { name_part(walk, raw), sum->stats, sum->queued,
				     sum->throttled };
	const struct wr_thread *thread = wr_history_thread(history, raw->thread);

	part.key.section = (uint8_t)commit->section;
	if (sum->throttled)
		part.quota = wr_throttling_text(&history->throttling, thread);
	// Under another name it may have been another program.
	if (wr_history_kind(history, raw->kind)->comm == thread->comm)
		part.command_line = wr_scope_text(history->scope, thread->arguments);
	return part;
}

/** Running time that CPU samples have given a chain. */
static void add_share(void *arg, const struct wr_share *share)
{
	const struct commit *commit = arg;
	struct wr_path_part part = named_sum(commit, share->owner);
	const uint64_t mean = share->time / share->samples;
	const double fraction = (double)share->time / (double)part.stats.total;

	part.key.named_chain = wr_scope_named_chain(history_of(commit->walk)->scope, share->chain);
	part.queued = wr_min((uint64_t)((double)part.queued * fraction), share->time);
	part.stats = (struct wr_stats){ share->samples, share->time, mean, mean };
	wr_parts_add(commit->walk->parts, &part);
}

void wr_walk_commit(struct wr_walk *walk, enum wr_section section)
{
	struct commit commit = { walk, section };

	for (uint32_t number = 1; number < walk->sums.count; number++) {
		if (wr_profile_has_ticks(&walk->profile, number))
			continue;

		const struct wr_path_part part = named_sum(&commit, number);

		wr_parts_add(walk->parts, &part);
	}
	wr_profile_spread(&walk->profile, add_share, &commit);
}

void wr_walk_free(struct wr_walk *walk)
{
	wr_path_free(&walk->path);
	wr_pool_free(&walk->raw_parts);
	wr_vec_free(&walk->sums);
	wr_profile_free(&walk->profile);
	wr_pool_free(&walk->hop_keys);
	wr_vec_free(&walk->hops);
}
