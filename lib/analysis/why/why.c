/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/why.h"

#include "analysis/why/path.h"

/** A part in the recording's own numbers. It has no padding. */
struct raw_part {
	uint32_t thread, kind, ending, chain, route, bound;
};

/** What one recording's walk needs. */
struct walk {
	struct wr_why *why;
	struct wr_scope *scope;
	struct wr_path path;
	struct wr_pool raw_parts;
	WR_VEC(struct wr_stats) sums;
	/** Its owners are raw parts. */
	struct wr_profile profile;
	/** From a wait's kind and chain to its hop. */
	struct wr_map hop_numbers;
	WR_VEC(struct wr_hop) hops;
};

void wr_why_attach(struct wr_why *why, struct wr_scope *scope)
{
	wr_history_attach(&why->history, scope);
}

static uint32_t syscall_of(struct wr_scope *scope, const struct wr_span_kind *kind, uint32_t chain)
{
	return wr_scope_text(scope, wr_timeline_syscall_name(scope->timeline, kind->syscall_name,
							     kind->state, chain));
}

static uint32_t object_of(const struct walk *walk, const struct wr_span_kind *kind, uint32_t chain)
{
	struct wr_scope *scope = walk->scope;

	if (!wr_is_asleep(kind->state))
		return 0;
	if (!kind->lock)
		return syscall_of(scope, kind, chain);

	const struct wr_lock *lock = wr_lock_finder_lock(&walk->why->history.locks, kind->lock);
	const bool is_named = (lock->address || lock->shared_object) && lock->kind != WR_LOCK_JOIN;
	WR_AUTO_FREE char *text =
		wr_format("%s%s%s", wr_lock_kind_name(lock->kind), is_named ? " " : "",
			  is_named ? wr_name_table_text(scope->names, lock->name) : "");

	return wr_name_table_add_text(scope->names, text);
}

/** The program's innermost function is often a mere helper, so its caller is named too. */
static uint32_t place_of(struct wr_name_table *names, uint32_t named_chain)
{
	const struct wr_named_frame *callers[2];
	const size_t count = wr_name_table_callers(names, named_chain, callers, WR_COUNT(callers));

	// The C library's name for a syscall adds nothing to the syscall's.
	if (!count || (!callers[0]->kernel && wr_name_table_is_runtime(names, callers[0])))
		return 0;
	if (count < 2)
		return callers[0]->label;

	WR_AUTO_FREE char *text = wr_format("%s > %s", wr_name_table_text(names, callers[1]->label),
					    wr_name_table_text(names, callers[0]->label));

	return wr_name_table_add_text(names, text);
}

static struct wr_hop name_hop(const struct walk *walk, const struct wr_kept_span *wait)
{
	struct wr_scope *scope = walk->scope;
	const struct wr_span_kind *kind = wr_history_kind(&walk->why->history, wait->kind);

	return (struct wr_hop){ wr_scope_text(scope, kind->comm),
				place_of(scope->names, wr_scope_named_chain(scope, wait->chain)),
				object_of(walk, kind, wait->chain), kind->waker_inferred };
}

static uint32_t add_hop(void *arg, uint32_t route, uint32_t thread, const struct wr_kept_span *wait)
{
	struct walk *walk = arg;
	struct wr_scope *scope = walk->scope;

	if (!wait) {
		const struct wr_hop unborn = {
			wr_scope_text(scope, wr_timeline_thread(scope->timeline, thread)->comm),
			.object = wr_name_table_add_text(scope->names, "not yet started")
		};

		return wr_route_extend(&walk->why->routes, route, unborn);
	}

	const uint64_t key = wr_pair(wait->kind, wait->chain);
	uint32_t number = wr_map_get(&walk->hop_numbers, key);

	if (!number) {
		wr_vec_push(&walk->hops, name_hop(walk, wait));
		number = (uint32_t)walk->hops.count;
		wr_map_set(&walk->hop_numbers, key, number);
	}
	return wr_route_extend(&walk->why->routes, route, walk->hops.data[number - 1]);
}

static struct wr_path_part_key name_part(const struct walk *walk, const struct raw_part *raw)
{
	struct wr_scope *scope = walk->scope;
	const struct wr_span_kind *kind = wr_history_kind(&walk->why->history, raw->kind);
	const struct wr_span_kind *ending = wr_history_kind(&walk->why->history, raw->ending);
	const struct wr_waker waker = {
		ending->waker_kind, ending->waker_inferred, ending->waker_name,
		.thread = ending->waker_thread
				  ? wr_timeline_thread(scope->timeline, ending->waker_thread)
				  : NULL
	};

	return (struct wr_path_part_key){
		.who = wr_scope_who(scope, wr_timeline_thread(scope->timeline, raw->thread),
				    kind->comm),
		.state = kind->state,
		.bound = (uint16_t)raw->bound,
		.syscall_name = syscall_of(scope, kind, raw->chain),
		.object = object_of(walk, kind, raw->chain),
		.named_chain = wr_scope_named_chain(scope, raw->chain),
		.waker = wr_is_asleep(kind->state) && waker.kind ? wr_scope_waker(scope, &waker)
								 : (struct wr_named_waker){ 0 },
		.route = raw->route,
	};
}

static void add_ticks(struct walk *walk, uint32_t part, const struct wr_thread_history *kept,
		      const struct wr_step *step)
{
	wr_profile_run(&walk->profile, part, step->end - step->start);
	for (size_t i = wr_thread_history_tick_at(kept, step->start);
	     i < kept->ticks.count && kept->ticks.data[i].time < step->end; i++) {
		const struct wr_kept_tick *tick = &kept->ticks.data[i];

		wr_profile_tick(&walk->profile, part, tick->comm, tick->chain, tick->weight);
	}
}

static void add_step(void *arg, const struct wr_step *step)
{
	struct walk *walk = arg;
	struct wr_why *why = walk->why;
	const struct wr_thread_history *kept = &why->history.threads.data[step->thread];
	const struct wr_kept_span *span = &kept->spans.data[step->span];
	const struct wr_span_kind *kind = wr_history_kind(&why->history, span->kind);
	const bool is_running = kind->state == WR_STATE_RUNNING;
	const struct raw_part raw = {
		step->thread, span->kind,  step->ending,
		span->chain,  step->route, wr_scope_bound(walk->scope, kind->state, kind->bound)
	};

	if (!wr_scope_shows_state(walk->scope, kind->state))
		return;

	const uint32_t part = wr_intern(&walk->raw_parts, &raw, sizeof(raw));

	why->total += step->end - step->start;
	wr_stats_tally(wr_vec_at(&walk->sums, part), step->end - step->start);
	if (is_running && kept->ticks.count)
		add_ticks(walk, part, kept, step);
	if (why->take) {
		const struct wr_path_part_key key = name_part(walk, &raw);

		why->take(why->arg, &key, (struct wr_interval){ step->start, step->end });
	}
}

static void add_part(struct wr_why *why, const struct wr_path_part_key *key,
		     const struct wr_stats *stats)
{
	struct wr_path_part *part =
		wr_vec_at(&why->parts, wr_intern(&why->keys, key, sizeof(*key)) - 1);

	part->key = *key;
	wr_stats_merge(&part->stats, stats);
}

static void add_share(void *arg, const struct wr_share *share)
{
	const struct walk *walk = arg;
	struct wr_path_part_key key =
		name_part(walk, wr_pool_bytes(&walk->raw_parts, share->owner));
	const uint64_t mean = share->time / share->samples;

	key.named_chain = wr_scope_named_chain(walk->scope, share->chain);
	add_part(walk->why, &key, &(struct wr_stats){ share->samples, share->time, mean, mean });
}

/** --focus and --min-wait ask about waits, and so leave the thread's own running out. */
static bool is_asked_about(struct wr_scope *scope, const struct wr_kept_span *span,
			   const struct wr_span_kind *kind, uint64_t length)
{
	if (!wr_is_wait(kind->state))
		return !scope->filter->focus.count && !scope->filter->min_wait;
	return wr_scope_shows_length(scope, length) && wr_scope_shows_chain(scope, span->chain);
}

static void explain(struct walk *walk, const struct wr_thread *thread, struct wr_interval window)
{
	const struct wr_thread_history *kept = &walk->why->history.threads.data[thread->id];
	bool asked = false;

	for (size_t i = 0; i < kept->spans.count; i++) {
		const struct wr_kept_span *span = &kept->spans.data[i];
		const struct wr_span_kind *kind = wr_history_kind(&walk->why->history, span->kind);
		const uint64_t start = wr_thread_history_start_of(kept, i);
		const struct wr_interval part = { wr_max(start, window.start),
						  wr_min(span->end, window.end) };

		// A span that follows a wait, such as its time in the run queue, is asked about if
		// that wait is. The wait is missing here if it had no length.
		if (!kind->follows || !i ||
		    wr_history_kind(&walk->why->history, span[-1].kind)->state == WR_STATE_RUNNING)
			asked = is_asked_about(walk->scope, span, kind, span->end - start);
		if (asked && part.start < part.end)
			wr_path_explain(&walk->path, thread->id, i, part);
	}
}

static struct wr_interval lifetime_shown(const struct wr_scope *scope,
					 const struct wr_thread *thread)
{
	struct wr_interval lifetime = { thread->start, thread->end };

	return wr_scope_clip(scope, &lifetime) ? lifetime : (struct wr_interval){ 0 };
}

/**
 * Of those that match, a process's main thread is preferred, and then the one that lived longest.
 */
static const struct wr_thread *choose_thread(struct wr_why *why, const struct wr_scope *scope)
{
	const struct wr_filter *filter = scope->filter;
	const struct wr_thread *best = NULL;
	uint64_t longest = 0;
	bool best_is_main = false;

	why->other_matches = 0;
	if (!wr_filter_picks_threads(filter))
		return scope->facts->main_thread;
	for (uint32_t id = 1; id <= scope->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);
		const struct wr_interval lifetime = lifetime_shown(scope, thread);
		const bool is_main = thread->pid == thread->tid && lifetime.end > lifetime.start;

		if (!thread->recorded || !wr_scope_shows_thread(scope, thread, thread->comm))
			continue;
		if (!best || is_main > best_is_main)
			why->other_matches = 0;
		else if (is_main == best_is_main)
			why->other_matches++;
		if (!best || is_main > best_is_main ||
		    (is_main == best_is_main && lifetime.end - lifetime.start > longest)) {
			best = thread;
			best_is_main = is_main;
			longest = lifetime.end - lifetime.start;
		}
	}
	return best;
}

bool wr_why_picks_timekeeper(const struct wr_scope *scope)
{
	return scope->facts->main_thread && scope->facts->system_wide &&
	       !wr_filter_picks_threads(scope->filter) && wr_scope_command_is_sleep(scope);
}

static void walk_thread(struct wr_why *why, const struct wr_thread *thread)
{
	struct wr_scope *scope = why->history.scope;
	const struct wr_interval lifetime = lifetime_shown(scope, thread);
	struct walk walk = { why, scope, { &why->history, &walk, add_hop, add_step } };

	why->who = wr_scope_who(scope, thread, thread->comm);
	why->length += lifetime.end - lifetime.start;
	why->is_clipped |= lifetime.end - lifetime.start < thread->end - thread->start;
	why->is_partial |= !thread->exited || !(thread->forked || thread->in_command);
	explain(&walk, thread, lifetime);
	for (uint32_t part = 1; part < walk.sums.count; part++) {
		if (wr_profile_has_ticks(&walk.profile, part))
			continue;

		const struct wr_path_part_key key =
			name_part(&walk, wr_pool_bytes(&walk.raw_parts, part));

		add_part(why, &key, &walk.sums.data[part]);
	}
	wr_profile_spread(&walk.profile, add_share, &walk);

	wr_path_free(&walk.path);
	wr_pool_free(&walk.raw_parts);
	wr_vec_free(&walk.sums);
	wr_profile_free(&walk.profile);
	wr_map_free(&walk.hop_numbers);
	wr_vec_free(&walk.hops);
}

bool wr_why_collect(struct wr_why *why)
{
	const struct wr_thread *thread = choose_thread(why, why->history.scope);

	wr_history_close(&why->history);
	if (thread)
		walk_thread(why, thread);
	wr_history_free(&why->history);
	return thread;
}

static int largest_first(const void *left, const void *right)
{
	const struct wr_path_part *a = left, *b = right;
	const int order = wr_compare(b->stats.total, a->stats.total);

	return order ? order : memcmp(&a->key, &b->key, sizeof(a->key));
}

void wr_why_sort(struct wr_why *why)
{
	wr_pool_free(&why->keys);
	wr_vec_sort(&why->parts, largest_first);
}

void wr_why_report(const struct wr_why *why, struct wr_report *report)
{
	wr_vec_each(part, &why->parts) {
		const struct wr_path_part_key *from = &part->key;
		const struct wr_who who = report->grouping == WR_BY_NAME
						  ? (struct wr_who){ from->who.comm, -1, -1 }
						  : from->who;
		const struct wr_report_key key = { who, (uint8_t)from->state, (uint8_t)from->bound,
						   .syscall_name = from->syscall_name,
						   .named_chain = from->named_chain };

		wr_stats_merge(wr_report_stats(report, &key), &part->stats);
	}
	wr_report_sort(report);
}

void wr_why_free(struct wr_why *why)
{
	wr_history_free(&why->history);
	wr_vec_free(&why->parts);
	wr_routes_free(&why->routes);
	wr_pool_free(&why->keys);
}

struct wr_wait wr_path_part_span(const struct wr_path_part_key *key, struct wr_interval when)
{
	return (struct wr_wait){
		.start = when.start,
		.end = when.end,
		.who = key->who,
		.cpu = -1,
		.state = key->state,
		.bound = key->bound,
		.syscall_name = key->syscall_name,
		.named_chain = key->named_chain,
		.waker = key->waker,
	};
}
