/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/matches.h"

static bool names_things(const struct wr_filter *filter)
{
	return wr_filter_picks_threads(filter) || wr_filter_picks_chains(filter) ||
	       filter->from.given || filter->to.given;
}

/** Note a thread under a name, and say whether it passes the filter. */
static bool see_thread(struct wr_matches *matches, const struct wr_thread *thread, uint32_t comm)
{
	struct wr_thread_match *match = wr_vec_at(&matches->seen_threads, thread->id);

	comm = comm ? comm : thread->comm;
	if (match->seen && match->comm == comm)
		return match->passes;

	const struct wr_scope *scope = matches->scope;
	const struct wr_who who = { wr_intern_text(&matches->comms,
						   wr_timeline_text(scope->timeline, comm)),
				    thread->pid, thread->tid };

	wr_intern(&matches->threads, &who, sizeof(who));
	*match = (struct wr_thread_match){ comm, true, wr_scope_shows_thread(scope, thread, comm),
					   match->has_time };
	return match->passes;
}

/** Note a stretch of a thread's time, and the chain that it has. */
static void see(struct wr_matches *matches, const struct wr_thread *thread, uint32_t comm,
		struct wr_interval time, uint32_t chain)
{
	struct wr_scope *scope = matches->scope;
	// A last name is known only at the thread's end, where this is settled.
	const bool passes = !matches->by_last_name && see_thread(matches, thread, comm);

	*wr_vec_at(&matches->seen_chains, chain) = true;
	if (matches->any_left || !(passes || matches->by_last_name) || !wr_scope_clip(scope, &time))
		return;
	// If --ignore alone leaves no waits, then there are no others: that is an answer too.
	if (scope->filter->focus.count && !wr_scope_shows_chain(scope, chain))
		return;
	matches->any_left = passes;
	wr_vec_at(&matches->seen_threads, thread->id)->has_time = true;
}

static void on_span(void *arg, const struct wr_span *span)
{
	struct wr_matches *matches = arg;

	matches->states |= 1U << span->state;
	see(matches, span->thread, span->comm, (struct wr_interval){ span->start, span->end },
	    span->chain);
}

static void on_syscall(void *matches, const struct wr_syscall *syscall)
{
	see(matches, syscall->thread, syscall->comm,
	    (struct wr_interval){ syscall->start, syscall->end }, syscall->chain);
}

static void on_tick(void *matches, const struct wr_tick *tick)
{
	see(matches, tick->thread, tick->comm, (struct wr_interval){ tick->time, tick->time },
	    tick->chain);
}

void wr_matches_attach(struct wr_matches *matches, struct wr_scope *scope, bool by_last_name,
		       bool with_ticks)
{
	matches->scope = scope;
	matches->by_last_name = by_last_name;
	matches->seen_threads.count = matches->seen_chains.count = 0;
	if (!names_things(scope->filter) && !scope->filter->states)
		return;
	wr_timeline_add_sink(
		scope->timeline,
		(struct wr_sink){ matches, wr_scope_wants(scope), .span = on_span,
				  .syscall = names_things(scope->filter) ? on_syscall : NULL,
				  .tick = with_ticks ? on_tick : NULL, .takes_any_order = true });
}

static void collect_threads(struct wr_matches *matches)
{
	const struct wr_scope *scope = matches->scope;

	for (uint32_t id = 1; id <= scope->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);
		const bool has_time = wr_vec_at(&matches->seen_threads, id)->has_time;
		struct wr_interval lifetime = { thread->start, wr_max(thread->start, thread->end) };

		if (thread->recorded && see_thread(matches, thread, thread->comm))
			matches->any_left |=
				(matches->by_last_name && has_time) ||
				(!scope->filter->focus.count && wr_scope_clip(scope, &lifetime));
	}
}

static void collect_functions(struct wr_matches *matches)
{
	for (uint32_t chain = 1; chain < matches->seen_chains.count; chain++) {
		if (!matches->seen_chains.data[chain])
			continue;

		const struct wr_frames frames = wr_stacks_frames(matches->scope->stacks, chain);

		for (size_t i = 0; i < frames.count; i++)
			wr_intern_text(&matches->functions, frames.frames[i]->function);
	}
}

void wr_matches_collect(struct wr_matches *matches)
{
	const struct wr_scope *scope = matches->scope;
	const struct wr_timeline_facts *facts = scope->facts;
	const struct wr_interval window = wr_scope_window(scope);

	matches->extent.start =
		matches->recordings++ ? wr_min(matches->extent.start, facts->start) : facts->start;
	matches->extent.end = wr_max(matches->extent.end, facts->end);
	matches->window_overlaps |= window.start <= facts->end && window.end >= facts->start;
	if (names_things(scope->filter))
		collect_threads(matches);
	else
		matches->any_left = true;
	if (wr_filter_picks_chains(scope->filter))
		collect_functions(matches);
}

void wr_matches_free(struct wr_matches *matches)
{
	wr_pool_free(&matches->comms);
	wr_pool_free(&matches->functions);
	wr_pool_free(&matches->threads);
	wr_vec_free(&matches->seen_threads);
	wr_vec_free(&matches->seen_chains);
}
