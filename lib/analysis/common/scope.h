/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A scope is one recording as the analyses see it: through the user's filter, and with its names
 * and chains translated into those of the name table.
 *
 * Every analysis is used in the same way. All zeroes is an empty one. For each recording, its
 * _attach() function adds a sink to the timeline before the reading, and its _collect() function
 * takes what it needs from the recording afterwards. Its results refer only to the name table, so
 * they outlive the recording, and sum all recordings.
 */
#pragma once

#include "analysis/common/filter.h"
#include "analysis/common/name_table.h"
#include "timeline/timeline.h"

struct wr_scope {
	struct wr_name_table *names;
	const struct wr_filter *filter;
	struct wr_timeline *timeline;
	struct wr_stacks *stacks;
	const struct wr_description *description;
	const struct wr_contents *contents;
	const struct wr_timeline_facts *facts;

	/** Set by wr_scope_init(). */
	bool may_narrow, filters_spans;
	/**
	 * Caches, by the recording's numbers, in which 0 means not looked up yet: the name table's
	 * numbers, and whether a chain passes the filter (1) or not (-1).
	 */
	WR_VEC(uint32_t) texts, named_chains;
	WR_VEC(int8_t) chain_verdicts;
	struct wr_map named_frames;
};

/** The members down to `contents` must have been set, and the others zeroed. */
void wr_scope_init(struct wr_scope *scope);
void wr_scope_free(struct wr_scope *scope);

/** The name table's text for one of the timeline's names. */
uint32_t wr_scope_text(struct wr_scope *scope, uint32_t name);
/** The named chain for one of the recording's chains. */
uint32_t wr_scope_named_chain(struct wr_scope *scope, uint32_t chain);

/** A thread as results name it. It has no padding, so it can be part of a key. */
struct wr_who {
	/** A text of the name table. */
	uint32_t comm;
	/** -1 where a result sums several. */
	int32_t pid, tid;
};

/** Name a thread. `comm` is the timeline's name for it at the time, or 0 for its last name. */
struct wr_who wr_scope_who(struct wr_scope *scope, const struct wr_thread *thread, uint32_t comm);

/** Such as "worker (tid 7)", "server (pid 5)" or "worker"; it lives as long as the name table. */
const char *wr_who_text(struct wr_name_table *names, struct wr_who who);

/** What threads are summed by. */
enum wr_grouping {
	WR_BY_THREAD,
	WR_BY_PROCESS,
	WR_BY_NAME,
};

/** Name the group that a thread is summed in. A process goes by its main thread's name. */
struct wr_who wr_scope_group(struct wr_scope *scope, const struct wr_thread *thread, uint32_t comm,
			     enum wr_grouping grouping);

/** A waker as results name it; also without padding. */
struct wr_named_waker {
	/** A wr_waker_kind. */
	uint16_t kind;
	uint16_t inferred;
	/** For an interrupt, only the name is set. */
	struct wr_who who;
	uint32_t named_chain;
};

struct wr_named_waker wr_scope_waker(struct wr_scope *scope, const struct wr_waker *waker);
/** A text such as "worker (tid 7)", "timer" or "irq nvme0q1 (inferred)"; 0 if it is unknown. */
uint32_t wr_named_waker_text(struct wr_name_table *names, const struct wr_named_waker *waker);

/**
 * Whether the recorded command is `sleep`. In `perf record -a sleep 10` it only says for how long
 * to record everything, so it is not what the user wants to see.
 */
bool wr_scope_command_is_sleep(const struct wr_scope *scope);

/** Whether the recording is system-wide, and only its command is shown. */
static inline bool wr_scope_is_narrowed(const struct wr_scope *scope)
{
	return scope->may_narrow && scope->facts->system_wide && scope->facts->has_command;
}

/** Whether a thread passes the filter under the name that it had at the time. */
bool wr_scope_shows_thread(const struct wr_scope *scope, const struct wr_thread *thread,
			   uint32_t comm);
/** Whether a chain passes --focus and --ignore. */
bool wr_scope_shows_chain(struct wr_scope *scope, uint32_t chain);
/** Whether a wait's or a syscall's whole length passes --min-wait and --max-wait. */
bool wr_scope_shows_length(const struct wr_scope *scope, uint64_t length);

struct wr_interval {
	uint64_t start, end;
};

/**
 * The --time window; all of time if there is none. Valid from the first timed event.
 *
 * Adjacent windows add up to the whole. So a window includes its start and not its end, and what
 * its edge cuts in two gives each side its time, but counts only on the side where it begins.
 */
struct wr_interval wr_scope_window(const struct wr_scope *scope);
/** Cut an interval to the window. False if none of it is inside. */
bool wr_scope_clip(const struct wr_scope *scope, struct wr_interval *interval);

/** Whether a moment is in the window, and so whether something that begins then counts there. */
static inline bool wr_scope_shows_moment(const struct wr_scope *scope, uint64_t time)
{
	return !scope->filters_spans || wr_scope_clip(scope, &(struct wr_interval){ time, time });
}

/** Whether a state passes --state. */
static inline bool wr_scope_shows_state(const struct wr_scope *scope, enum wr_state state)
{
	return !scope->filter->states || scope->filter->states & 1U << state;
}

/** Whether a span is a kernel thread's idleness, which graphs and timelines omit by default. */
static inline bool wr_scope_hides_idle(const struct wr_scope *scope, const struct wr_span *span)
{
	return span->state == WR_STATE_IDLE && !wr_filter_lifts_defaults(scope->filter);
}

/**
 * The bound to show for a span. That of running time depends on the recording: without switch-ins,
 * a thread is known to run only from the first sign of it.
 */
static inline enum wr_bound wr_scope_bound(const struct wr_scope *scope, enum wr_state state,
					   enum wr_bound bound)
{
	if (state != WR_STATE_RUNNING)
		return bound;
	return scope->facts->has_switch_ins ? WR_BOUND_EXACT : WR_BOUND_AT_LEAST;
}

/** Whether a span passes every filter but the window. */
bool wr_scope_picks_span(struct wr_scope *scope, const struct wr_span *span);
/** The slow path of wr_scope_shows_span(). */
bool wr_scope_filter_span(struct wr_scope *scope, const struct wr_span *span,
			  struct wr_interval *ret);

/** Whether a span passes the whole filter. *ret is the part of it that is in the window. */
static inline bool wr_scope_shows_span(struct wr_scope *scope, const struct wr_span *span,
				       struct wr_interval *ret)
{
	*ret = (struct wr_interval){ span->start, span->end };
	if (wr_likely(!scope->filters_spans))
		return span->thread->in_command || !wr_scope_is_narrowed(scope);
	return wr_scope_filter_span(scope, span, ret);
}

/** What a sink must ask the timeline for, so that the filter can work. */
static inline unsigned int wr_scope_wants(const struct wr_scope *scope)
{
	return wr_filter_picks_chains(scope->filter) ? WR_WANT_CHAINS : 0;
}
