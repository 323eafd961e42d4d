/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/throttling.h"

/** Shorter waits are most of all waits and hardly any of the throttled time, and are not kept. */
#define SHORTEST_WAIT (200 * WR_US)

enum {
	/** How many ancestors are asked for a process's cgroup. A damaged file may have a loop. */
	MOST_GENERATIONS = 64
};

struct wr_quotas_over {
	bool is_known;
	/** Places in `quotas`. */
	WR_VEC(uint32_t) list;
};

/**
 * The cgroup that a thread was in, or NULL. A process that ended before the recorder saw it is
 * taken to have stayed where its parent was.
 */
static const char *cgroup_at(const struct wr_throttling *throttling, const struct wr_thread *thread,
			     uint64_t time)
{
	for (int i = 0; thread && i < MOST_GENERATIONS; i++) {
		const struct wr_thread *leader =
			wr_timeline_leader(throttling->scope->timeline, thread);
		const size_t after =
			wr_vec_first(each, &throttling->members,
				     (*each)->pid > thread->pid ||
					     ((*each)->pid == thread->pid && (*each)->from > time));
		const struct wr_snapshot_member *member =
			after ? throttling->members.data[after - 1] : NULL;

		// What was seen before the fork was another process with the same id.
		if (member && member->pid == thread->pid &&
		    (!leader->forked || member->to >= leader->start))
			return member->cgroup;
		time = leader->start;
		thread = leader->parent;
	}
	return NULL;
}

/** The quotas that were hit, of the span's cgroup and of its ancestors; NULL if there are none. */
static const struct wr_quotas_over *quotas_over(struct wr_throttling *throttling,
						const struct wr_span *span)
{
	const char *cgroup =
		throttling->quotas.count ? cgroup_at(throttling, span->thread, span->end) : NULL;

	if (!cgroup)
		return NULL;

	struct wr_quotas_over *over =
		wr_vec_at(&throttling->quotas_over, wr_intern_text(&throttling->cgroups, cgroup));

	for (uint32_t i = 0; !over->is_known && i < throttling->quotas.count; i++)
		if (wr_cgroup_below(throttling->quotas.data[i].quota->cgroup, cgroup))
			wr_vec_push(&over->list, i);
	over->is_known = true;
	return over->list.count ? over : NULL;
}

/** A wait whose end is only an upper bound may really have been running. */
static bool is_worth_keeping(const struct wr_span *span)
{
	return wr_is_runnable(span->state) && span->bound != WR_BOUND_AT_MOST && !span->summed &&
	       wr_span_length(span) >= SHORTEST_WAIT;
}

bool wr_may_be_throttled(struct wr_throttling *throttling, const struct wr_span *span)
{
	return is_worth_keeping(span) && quotas_over(throttling, span);
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_throttling *throttling = arg;

	if (wr_span_length(span) < SHORTEST_WAIT)
		return;

	const struct wr_quotas_over *over = quotas_over(throttling, span);
	const bool is_shown = wr_scope_shows_thread(throttling->scope, span->thread, span->comm);

	if (!over) {
		if (is_shown)
			wr_throttling_signs_add(&throttling->signs, throttling->scope, span);
		return;
	}
	wr_vec_each(number, &over->list) {
		struct wr_hit_quota *hit = &throttling->quotas.data[*number];

		hit->is_shown |= is_shown;
		if (is_worth_keeping(span))
			wr_vec_push(&hit->waits,
				    (struct wr_queue_wait){ span->start, span->end,
							    span->thread->id, (int16_t)span->cpu,
							    span->state == WR_STATE_PREEMPTED,
							    span->ended_by == WR_ENDED_BY_END });
	}
}

static int by_process_and_time(const void *left, const void *right)
{
	const struct wr_snapshot_member *a = *(const struct wr_snapshot_member *const *)left;
	const struct wr_snapshot_member *b = *(const struct wr_snapshot_member *const *)right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return a->from != b->from ? wr_compare(a->from, b->from) : wr_compare(a->to, b->to);
}

static void take_snapshot(struct wr_throttling *throttling, const struct wr_snapshot *snapshot)
{
	wr_vec_each(quota, &snapshot->quotas)
		if (quota->rises.count)
			wr_vec_push(&throttling->quotas, (struct wr_hit_quota){ quota });
	wr_vec_each(member, &snapshot->members)
		wr_vec_push(&throttling->members, member);
	wr_vec_sort(&throttling->members, by_process_and_time);
}

void wr_throttling_attach(struct wr_throttling *throttling, struct wr_scope *scope)
{
	throttling->scope = scope;
	if (scope->description->snapshot)
		take_snapshot(throttling, scope->description->snapshot);
	wr_timeline_add_sink(scope->timeline, (struct wr_sink){ throttling, .span = add_span });
}

static int by_thread_and_time(const void *left, const void *right)
{
	const struct wr_throttled_part *a = left, *b = right;

	if (a->thread != b->thread)
		return wr_compare(a->thread, b->thread);
	return a->start != b->start ? wr_compare(a->start, b->start)
				    : wr_compare(a->quota, b->quota);
}

/** A cgroup and its ancestor may be throttled at once. The time goes to the one that began it. */
static void remove_overlaps(wr_throttled_parts *parts)
{
	size_t kept = 0;

	wr_vec_each(part, parts) {
		if (kept && parts->data[kept - 1].thread == part->thread)
			part->start = wr_max(part->start, parts->data[kept - 1].end);
		if (part->start < part->end)
			parts->data[kept++] = *part;
	}
	parts->count = kept;
}

void wr_throttling_close(struct wr_throttling *throttling)
{
	const struct wr_scope *scope = throttling->scope;
	wr_throttled_parts *parts = &throttling->parts;

	for (uint32_t i = 0; i < throttling->quotas.count; i++) {
		struct wr_hit_quota *hit = &throttling->quotas.data[i];
		const size_t first = parts->count;

		wr_vec_each(rise, &hit->quota->rises)
			hit->counted += rise->to <= scope->facts->end ? rise->time : 0;
		hit->explained =
			wr_fit_quota(hit->quota, &hit->waits, scope->contents->kernel, parts);
		for (size_t k = first; k < parts->count; k++)
			parts->data[k].quota = i;
		wr_vec_free(&hit->waits);
	}
	wr_vec_sort(parts, by_thread_and_time);
	remove_overlaps(parts);
}

void wr_throttling_free(struct wr_throttling *throttling)
{
	wr_vec_each(hit, &throttling->quotas)
		wr_vec_free(&hit->waits);
	wr_vec_each(over, &throttling->quotas_over)
		wr_vec_free(&over->list);
	wr_vec_free(&throttling->quotas);
	wr_vec_free(&throttling->quotas_over);
	wr_vec_free(&throttling->members);
	wr_vec_free(&throttling->parts);
	wr_pool_free(&throttling->cgroups);
	wr_throttling_signs_free(&throttling->signs);
	*throttling = (struct wr_throttling){ 0 };
}

struct wr_throttled_range wr_throttled_parts_in(const struct wr_throttling *throttling,
						const struct wr_thread *thread, uint64_t start,
						uint64_t end)
{
	const wr_throttled_parts *parts = &throttling->parts;
	const uint32_t id = thread->id;
	const size_t first = wr_vec_first(
		part, parts, part->thread > id || (part->thread == id && part->end > start));
	const size_t after = wr_vec_first(
		part, parts, part->thread > id || (part->thread == id && part->start >= end));

	if (first >= after || start >= end)
		return (struct wr_throttled_range){ 0 };
	return (struct wr_throttled_range){ parts->data + first, after - first };
}

uint64_t wr_throttled_time(struct wr_throttling *throttling, const struct wr_thread *thread,
			   uint64_t start, uint64_t end)
{
	const struct wr_throttled_range range =
		wr_throttled_parts_in(throttling, thread, start, end);
	uint64_t total = 0;

	wr_vec_each(part, &range)
		total += wr_min(part->end, end) - wr_max(part->start, start);
	return total;
}

uint32_t wr_quota_text(const struct wr_throttling *throttling, uint32_t quota)
{
	const struct wr_snapshot_quota *limit = throttling->quotas.data[quota].quota;
	WR_AUTO_FREE char *text = wr_format("%s (%.4g CPU%s)", limit->cgroup,
					    (double)limit->allowance / (double)limit->period,
					    limit->allowance == limit->period ? "" : "s");

	return wr_name_table_add_text(throttling->scope->names, text);
}

uint32_t wr_throttling_text(struct wr_throttling *throttling, const struct wr_thread *thread)
{
	const struct wr_throttled_range range =
		wr_throttled_parts_in(throttling, thread, 0, UINT64_MAX);

	if (!range.count)
		return 0;

	WR_AUTO_FREE uint64_t *times = wr_alloc(throttling->quotas.count, sizeof(*times));
	uint32_t longest = range.data->quota;

	wr_vec_each(part, &range) {
		times[part->quota] += part->end - part->start;
		if (times[part->quota] > times[longest])
			longest = part->quota;
	}
	return wr_quota_text(throttling, longest);
}
