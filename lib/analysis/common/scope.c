/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/scope.h"

#include <inttypes.h>

bool wr_scope_command_is_sleep(const struct wr_scope *scope)
{
	const struct wr_command_line command = scope->description->target.command;
	const struct wr_thread *thread = scope->facts->main_thread;

	if (command.count)
		return wr_equal(wr_basename(command.words[0]), "sleep");
	// A recording that was cut short has lost its command line.
	return thread && wr_equal(wr_timeline_text(scope->timeline, thread->comm), "sleep");
}

void wr_scope_init(struct wr_scope *scope)
{
	const struct wr_filter *filter = scope->filter;
	const struct wr_command_line command = scope->description->target.command;

	scope->facts = wr_timeline_facts(scope->timeline);
	scope->may_narrow = !wr_filter_lifts_defaults(filter) && command.count &&
			    !wr_scope_command_is_sleep(scope);
	scope->filters_spans = wr_filter_picks_threads(filter) || filter->states ||
			       filter->from.given || filter->to.given ||
			       wr_filter_picks_waits(filter);
}

void wr_scope_free(struct wr_scope *scope)
{
	wr_vec_free(&scope->texts);
	wr_vec_free(&scope->named_chains);
	wr_vec_free(&scope->chain_verdicts);
	wr_map_free(&scope->named_frames);
}

uint32_t wr_scope_text(struct wr_scope *scope, uint32_t name)
{
	uint32_t *text = wr_vec_at(&scope->texts, name);

	if (!*text && name)
		*text = wr_name_table_add_text(scope->names,
					       wr_timeline_text(scope->timeline, name));
	return *text;
}

uint32_t wr_scope_named_chain(struct wr_scope *scope, uint32_t chain)
{
	uint32_t *named_chain = wr_vec_at(&scope->named_chains, chain);

	if (!*named_chain && chain)
		*named_chain = wr_name_table_add_frames(
			scope->names, wr_stacks_frames(scope->stacks, chain), &scope->named_frames);
	return *named_chain;
}

struct wr_who wr_scope_who(struct wr_scope *scope, const struct wr_thread *thread, uint32_t comm)
{
	return (struct wr_who){ wr_scope_text(scope, comm ? comm : thread->comm), thread->pid,
				thread->tid };
}

const char *wr_who_text(struct wr_name_table *names, struct wr_who who)
{
	const char *name = who.comm ? wr_name_table_text(names, who.comm) : "[unnamed]";

	if (who.pid < 0 && who.tid < 0)
		return name;

	WR_AUTO_FREE char *words =
		wr_format("%s (%s %" PRId32 ")", name, who.tid < 0 ? "pid" : "tid",
			  who.tid < 0 ? who.pid : who.tid);

	return wr_name_table_text(names, wr_name_table_add_text(names, words));
}

struct wr_who wr_scope_group(struct wr_scope *scope, const struct wr_thread *thread, uint32_t comm,
			     enum wr_grouping grouping)
{
	const struct wr_thread *leader = wr_timeline_leader(scope->timeline, thread);
	struct wr_who who =
		wr_scope_who(scope, thread, grouping == WR_BY_PROCESS ? leader->comm : comm);

	if (grouping != WR_BY_THREAD)
		who.tid = -1;
	if (grouping == WR_BY_NAME)
		who.pid = -1;
	return who;
}

struct wr_named_waker wr_scope_waker(struct wr_scope *scope, const struct wr_waker *waker)
{
	return (struct wr_named_waker){
		.kind = (uint16_t)waker->kind,
		.inferred = waker->inferred,
		.who = waker->thread ? wr_scope_who(scope, waker->thread, waker->name)
				     : (struct wr_who){ wr_scope_text(scope, waker->name), -1, -1 },
		.named_chain = wr_scope_named_chain(scope, waker->chain),
	};
}

uint32_t wr_named_waker_text(struct wr_name_table *names, const struct wr_named_waker *waker)
{
	const char *name = wr_name_table_text(names, waker->who.comm);
	const char *kind = wr_waker_kind_name(waker->kind);
	WR_AUTO_FREE char *text = NULL;

	if (waker->kind == WR_WAKER_UNKNOWN)
		return 0;
	if (waker->kind != WR_WAKER_THREAD)
		text = wr_format("%s%s%s", kind, *name ? " " : "", name);
	else if (waker->who.tid < 0)
		text = wr_strdup(*name ? name : kind);
	else
		text = wr_format("%s (tid %" PRId32 ")", *name ? name : kind, waker->who.tid);
	if (waker->inferred)
		wr_append(&text, " (inferred)");
	return wr_name_table_add_text(names, text);
}

static bool has_id(const int32_t *ids, size_t count, int32_t id)
{
	for (size_t i = 0; i < count; i++)
		if (ids[i] == id)
			return true;
	return !count;
}

bool wr_scope_shows_thread(const struct wr_scope *scope, const struct wr_thread *thread,
			   uint32_t comm)
{
	const struct wr_filter *filter = scope->filter;

	if (wr_scope_is_narrowed(scope))
		return thread->in_command;
	if (!has_id(filter->pids.data, filter->pids.count, thread->pid) ||
	    !has_id(filter->tids.data, filter->tids.count, thread->tid))
		return false;
	wr_vec_each(wanted, &filter->comms)
		if (wr_wants_comm(wanted,
				  wr_timeline_text(scope->timeline, comm ? comm : thread->comm)))
			return true;
	return !filter->comms.count;
}

static bool has_function(struct wr_frames frames, const wr_wanted_names *functions)
{
	wr_vec_each(wanted, functions)
		for (size_t i = 0; i < frames.count; i++)
			if (wr_wants_function(wanted, frames.frames[i]->function))
				return true;
	return false;
}

bool wr_scope_shows_chain(struct wr_scope *scope, uint32_t chain)
{
	const struct wr_filter *filter = scope->filter;

	if (!wr_filter_picks_chains(filter))
		return true;

	int8_t *verdict = wr_vec_at(&scope->chain_verdicts, chain);

	if (!*verdict) {
		const struct wr_frames frames = wr_stacks_frames(scope->stacks, chain);
		const bool focused = !filter->focus.count || has_function(frames, &filter->focus);

		*verdict = focused && !has_function(frames, &filter->ignore) ? 1 : -1;
	}
	return *verdict > 0;
}

bool wr_scope_shows_length(const struct wr_scope *scope, uint64_t length)
{
	const struct wr_filter *filter = scope->filter;

	return length >= filter->min_wait && (!filter->has_max_wait || length <= filter->max_wait);
}

static uint64_t time_of(const struct wr_scope *scope, struct wr_moment moment, uint64_t otherwise)
{
	return !moment.given ? otherwise : moment.ns + (moment.relative ? scope->facts->start : 0);
}

struct wr_interval wr_scope_window(const struct wr_scope *scope)
{
	return (struct wr_interval){ time_of(scope, scope->filter->from, 0),
				     time_of(scope, scope->filter->to, UINT64_MAX) };
}

bool wr_scope_clip(const struct wr_scope *scope, struct wr_interval *interval)
{
	const struct wr_interval window = wr_scope_window(scope);

	if (interval->start == interval->end)
		return window.start <= interval->start && interval->start < window.end;
	interval->start = wr_max(interval->start, window.start);
	interval->end = wr_min(interval->end, window.end);
	return interval->start < interval->end;
}

bool wr_scope_picks_span(struct wr_scope *scope, const struct wr_span *span)
{
	if (!wr_scope_shows_state(scope, span->state) ||
	    !wr_scope_shows_thread(scope, span->thread, span->comm))
		return false;
	return !wr_is_wait(span->state) || (wr_scope_shows_length(scope, wr_span_length(span)) &&
					    wr_scope_shows_chain(scope, span->chain));
}

bool wr_scope_filter_span(struct wr_scope *scope, const struct wr_span *span,
			  struct wr_interval *ret)
{
	const struct wr_filter *filter = scope->filter;

	// A sum of waits has no place in time, so no window holds it.
	if (span->summed ? filter->from.given || filter->to.given : !wr_scope_clip(scope, ret))
		return false;
	return wr_scope_picks_span(scope, span);
}
