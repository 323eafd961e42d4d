/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/study.h"

#include <fnmatch.h>
#include <inttypes.h>

void wr_study_init(struct wr_study *study)
{
	const struct wr_filter *filter = study->filter;
	const struct wr_meta *meta = study->meta;
	const size_t workload = meta->target.workload;

	study->facts = wr_timeline_facts(study->timeline);
	// `perf record -a sleep 10` is how people say for how long to record everything.
	study->may_narrow = !wr_filter_lifts_defaults(filter) && workload &&
			    !wr_equal(wr_basename(meta->command_line.data[workload]), "sleep");
	study->filters_spans = wr_filter_picks_threads(filter) || filter->states ||
			       filter->from.given || filter->to.given || filter->min_wait ||
			       filter->has_max_wait || wr_study_wants(study);
}

void wr_study_free(struct wr_study *study)
{
	wr_vec_free(&study->texts);
	wr_vec_free(&study->stacks_by_chain);
	wr_vec_free(&study->chain_verdicts);
	wr_map_free(&study->sites_by_frame);
}

uint32_t wr_study_text(struct wr_study *study, uint32_t name)
{
	uint32_t *text = wr_vec_at(&study->texts, name);

	if (!*text && name)
		*text = wr_catalog_add_text(study->catalog,
					    wr_timeline_text(study->timeline, name));
	return *text;
}

uint32_t wr_study_stack(struct wr_study *study, uint32_t chain)
{
	uint32_t *stack = wr_vec_at(&study->stacks_by_chain, chain);

	if (!*stack && chain)
		*stack = wr_catalog_add_frames(study->catalog,
					       wr_stacks_frames(study->stacks, chain),
					       &study->sites_by_frame);
	return *stack;
}

struct wr_who wr_study_who(struct wr_study *study, const struct wr_thread *thread, uint32_t comm)
{
	return (struct wr_who){ wr_study_text(study, comm ? comm : thread->comm), thread->pid,
				thread->tid };
}

struct wr_who wr_study_group(struct wr_study *study, const struct wr_thread *thread, uint32_t comm,
			     enum wr_grouping grouping)
{
	const struct wr_thread *leader = wr_timeline_leader(study->timeline, thread);
	struct wr_who who =
		wr_study_who(study, thread, grouping == WR_BY_PROCESS ? leader->comm : comm);

	if (grouping != WR_BY_THREAD)
		who.tid = -1;
	if (grouping == WR_BY_NAME)
		who.pid = -1;
	return who;
}

struct wr_cause wr_study_cause(struct wr_study *study, const struct wr_waker *waker)
{
	return (struct wr_cause){
		.kind = (uint16_t)waker->kind,
		.inferred = waker->inferred,
		.who = waker->thread ? wr_study_who(study, waker->thread, waker->name)
				     : (struct wr_who){ wr_study_text(study, waker->name), -1, -1 },
		.stack = wr_study_stack(study, waker->chain),
	};
}

uint32_t wr_cause_text(struct wr_catalog *catalog, const struct wr_cause *cause)
{
	const char *name = wr_catalog_text(catalog, cause->who.comm);
	const char *kind = wr_waker_kind_name(cause->kind);
	WR_AUTO_FREE char *text = NULL;

	if (cause->kind == WR_WAKER_UNKNOWN)
		return 0;
	if (cause->kind != WR_WAKER_THREAD)
		text = wr_format("%s%s%s", kind, *name ? " " : "", name);
	else if (cause->who.tid < 0)
		text = wr_strdup(*name ? name : kind);
	else
		text = wr_format("%s (tid %" PRId32 ")", *name ? name : kind, cause->who.tid);
	if (cause->inferred)
		wr_append(&text, " (inferred)");
	return wr_catalog_add_text(catalog, text);
}

static bool has_id(const int32_t *ids, size_t count, int32_t id)
{
	for (size_t i = 0; i < count; i++)
		if (ids[i] == id)
			return true;
	return !count;
}

bool wr_study_shows_thread(const struct wr_study *study, const struct wr_thread *thread,
			   uint32_t comm)
{
	const struct wr_filter *filter = study->filter;

	if (wr_study_is_narrowed(study))
		return thread->in_command;
	if (!has_id(filter->pids.data, filter->pids.count, thread->pid) ||
	    !has_id(filter->tids.data, filter->tids.count, thread->tid))
		return false;
	wr_vec_each(wanted, &filter->comms)
		if (wr_equal(*wanted,
			     wr_timeline_text(study->timeline, comm ? comm : thread->comm)))
			return true;
	return !filter->comms.count;
}

static bool has_function(struct wr_frames frames, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < frames.count; j++) {
			const char *function = frames.frames[j]->function;

			// Names such as "operator[]" and "[libc.so.6]" are no patterns for
			// themselves.
			if (wr_equal(patterns[i], function) ||
			    (strpbrk(patterns[i], "*?") && fnmatch(patterns[i], function, 0) == 0))
				return true;
		}
	}
	return false;
}

bool wr_study_shows_chain(struct wr_study *study, uint32_t chain)
{
	const struct wr_filter *filter = study->filter;

	if (!wr_study_wants(study))
		return true;

	int8_t *verdict = wr_vec_at(&study->chain_verdicts, chain);

	if (!*verdict) {
		const struct wr_frames frames = wr_stacks_frames(study->stacks, chain);
		const bool focused = !filter->focus.count ||
				     has_function(frames, filter->focus.data, filter->focus.count);

		*verdict =
			focused && !has_function(frames, filter->ignore.data, filter->ignore.count)
				? 1
				: -1;
	}
	return *verdict > 0;
}

bool wr_study_shows_length(const struct wr_study *study, uint64_t length)
{
	const struct wr_filter *filter = study->filter;

	return length >= filter->min_wait && (!filter->has_max_wait || length <= filter->max_wait);
}

static uint64_t time_of(const struct wr_study *study, struct wr_moment moment, uint64_t otherwise)
{
	return !moment.given ? otherwise : moment.ns + (moment.relative ? study->facts->start : 0);
}

struct wr_interval wr_study_window(const struct wr_study *study)
{
	return (struct wr_interval){ time_of(study, study->filter->from, 0),
				     time_of(study, study->filter->to, UINT64_MAX) };
}

bool wr_study_clip(const struct wr_study *study, struct wr_interval *interval)
{
	const struct wr_interval window = wr_study_window(study);
	const bool had_length = interval->end > interval->start;

	interval->start = wr_max(interval->start, window.start);
	interval->end = wr_min(interval->end, window.end);
	return had_length ? interval->start < interval->end : interval->start == interval->end;
}

bool wr_study_filter_span(struct wr_study *study, const struct wr_span *span,
			  struct wr_interval *ret)
{
	const struct wr_filter *filter = study->filter;

	if (!wr_study_shows_state(study, span->state) ||
	    !wr_study_shows_thread(study, span->thread, span->comm))
		return false;
	// A sum of waits has no place in time, so no window holds it.
	if (span->summed ? filter->from.given || filter->to.given : !wr_study_clip(study, ret))
		return false;
	return !wr_is_wait(span->state) || (wr_study_shows_length(study, wr_span_length(span)) &&
					    wr_study_shows_chain(study, span->chain));
}
