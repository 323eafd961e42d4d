/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/throttling_fit.h"

#include "linux/task_state.h"

/** From here on each thread is throttled by itself, when it returns to user space. */
#define THROTTLES_THREADS_SINCE WR_KERNEL(6, 18, 0)

enum {
	/** How many of the rises suggest a phase. */
	MOST_SUGGESTIONS = 24
};

/** What the counters allow for a range of boundaries. Boundary n is at phase + n * period. */
struct budget {
	uint64_t first, last;
	uint64_t periods, time;
};

/** A wait that lasted until a boundary that has a budget. */
struct claim {
	const struct wr_queue_wait *wait;
	uint64_t boundary;
	/** Its stall's place. */
	size_t stall;
};

/** The time before one boundary for which the cgroup seems to have been kept off one CPU. */
struct stall {
	uint64_t boundary, length;
};

struct fit {
	const struct wr_snapshot_quota *quota;
	const wr_queue_waits *waits;
	bool throttles_threads;
	/** How far a boundary may be from where the grid has it. */
	uint64_t tolerance;

	/** The phase that is being tried, and what follows from it. Each list is in order of time.
	 */
	uint64_t phase;
	WR_VEC(struct budget) budgets;
	WR_VEC(struct claim) claims;
	WR_VEC(struct stall) stalls;
	/** How much of the stalls the budgets allow, and how much they do not. */
	uint64_t explained, excess;
};

/** The last boundary up to a time. */
static uint64_t boundary_by(const struct fit *fit, uint64_t time)
{
	return wr_minus(time, fit->phase) / fit->quota->period;
}

static uint64_t time_of(const struct fit *fit, uint64_t boundary)
{
	return fit->phase + boundary * fit->quota->period;
}

/** Rises that may come from the same boundary share a budget. */
static void make_budgets(struct fit *fit)
{
	// The counters rise when the period's timer has run, which a virtual machine may delay.
	const uint64_t lateness = fit->quota->period / 10;

	fit->budgets.count = 0;
	wr_vec_each(rise, &fit->quota->rises) {
		const struct budget budget = { boundary_by(fit, wr_minus(rise->from, lateness)) + 1,
					       boundary_by(fit, rise->to + fit->tolerance),
					       rise->periods, rise->time };
		struct budget *previous = fit->budgets.count ? wr_vec_last(&fit->budgets) : NULL;

		if (budget.first > budget.last || !budget.time)
			continue;
		if (previous && previous->last >= budget.first)
			*previous = (struct budget){ previous->first, budget.last,
						     previous->periods + budget.periods,
						     previous->time + budget.time };
		else
			wr_vec_push(&fit->budgets, budget);
	}
}

/**
 * A cgroup that has overdrawn its quota stays throttled through several boundaries, and the time is
 * counted at the last. So a wait claims the last one in it that has a budget.
 */
static void add_claim(struct fit *fit, const struct wr_queue_wait *wait)
{
	const uint64_t first = boundary_by(fit, wait->start + fit->tolerance) + 1;
	const uint64_t last =
		boundary_by(fit, wait->end + (wait->is_cut ? fit->quota->period : fit->tolerance));

	if (first > last)
		return;

	const size_t after = wr_vec_first(budget, &fit->budgets, budget->first > last);
	const uint64_t boundary = after ? wr_min(fit->budgets.data[after - 1].last, last) : 0;

	if (boundary >= first)
		wr_vec_push(&fit->claims, (struct claim){ wait, boundary });
}

static int by_boundary_and_cpu(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;

	if (a->boundary != b->boundary)
		return wr_compare(a->boundary, b->boundary);
	return a->wait->cpu != b->wait->cpu ? a->wait->cpu - b->wait->cpu
					    : wr_compare(a->wait->start, b->wait->start);
}

/**
 * A stall begins with the first of its waits. But where the whole cgroup is taken off a CPU at
 * once, a thread that ran there later shows that the others were only waiting their turn until
 * then.
 */
static void make_stalls(struct fit *fit)
{
	fit->stalls.count = 0;
	wr_vec_each(claim, &fit->claims) {
		const bool is_new = !fit->stalls.count || claim[-1].boundary != claim->boundary ||
				    claim[-1].wait->cpu != claim->wait->cpu;

		if (is_new)
			wr_vec_push(&fit->stalls, (struct stall){ claim->boundary });
		if (is_new || (claim->wait->was_preempted && !fit->throttles_threads))
			wr_vec_last(&fit->stalls)->length =
				time_of(fit, claim->boundary) - claim->wait->start;
		claim->stall = fit->stalls.count - 1;
	}
}

/** Some stalls in a row. */
struct stalls {
	struct stall *data;
	size_t count;
};

/** Their total if none were longer than `most`. */
static uint64_t total_up_to(struct stalls stalls, uint64_t most)
{
	uint64_t total = 0;

	wr_vec_each(stall, &stalls)
		total += wr_min(stall->length, most);
	return total;
}

/** At how many boundaries there is a stall of at least this length. */
static uint64_t boundaries_with(struct stalls stalls, uint64_t least)
{
	uint64_t count = 0, counted = 0;

	wr_vec_each(stall, &stalls) {
		if (stall->length >= least && stall->boundary != counted) {
			count++;
			counted = stall->boundary;
		}
	}
	return count;
}

/** The largest length from `low` to `high` that meets a condition, as all shorter ones do. */
#define LARGEST(length, low, high, condition)                                                      \
	__extension__({                                                                            \
		uint64_t good_ = (low), top_ = (high);                                             \
		while (good_ < top_) {                                                             \
			const uint64_t length = top_ - (top_ - good_) / 2;                         \
			if (condition)                                                             \
				good_ = length;                                                    \
			else                                                                       \
				top_ = length - 1;                                                 \
		}                                                                                  \
		good_;                                                                             \
	})

/** If fewer periods were throttled than have stalls, they are those with the longest. */
static void limit_periods(struct stalls stalls, uint64_t periods)
{
	if (boundaries_with(stalls, 0) <= periods)
		return;

	const uint64_t least = LARGEST(length, 0, total_up_to(stalls, UINT64_MAX),
				       boundaries_with(stalls, length) >= periods);

	for (size_t first = 0, end = 0; first < stalls.count; first = end) {
		while (end < stalls.count &&
		       stalls.data[end].boundary == stalls.data[first].boundary)
			end++;
		if (boundaries_with((struct stalls){ stalls.data + first, end - first }, least))
			continue;
		for (size_t i = first; i < end; i++)
			stalls.data[i].length = 0;
	}
}

/**
 * The quota runs out on all CPUs at about the same time. So if the stalls are longer than what was
 * counted, the longest began with a wait behind another task, and are cut to one length.
 */
static void limit_time(struct stalls stalls, uint64_t time)
{
	if (total_up_to(stalls, UINT64_MAX) <= time)
		return;

	const uint64_t most = LARGEST(length, 0, time, total_up_to(stalls, length) <= time);

	wr_vec_each(stall, &stalls)
		stall->length = wr_min(stall->length, most);
}

/** Unless `is_final`, the stalls are only scored, and not cut to their budgets. */
static void try_phase(struct fit *fit, uint64_t phase, bool is_final)
{
	size_t end = 0;

	fit->phase = phase;
	fit->claims.count = fit->explained = fit->excess = 0;
	make_budgets(fit);
	wr_vec_each(wait, fit->waits)
		add_claim(fit, wait);
	wr_vec_sort(&fit->claims, by_boundary_and_cpu);
	make_stalls(fit);
	wr_vec_each(budget, &fit->budgets) {
		const size_t first = end;

		while (end < fit->stalls.count && fit->stalls.data[end].boundary <= budget->last)
			end++;
		if (first == end)
			continue;

		const struct stalls stalls = { fit->stalls.data + first, end - first };

		if (is_final) {
			limit_periods(stalls, wr_max(budget->periods, 1));
			limit_time(stalls, budget->time);
		}

		const uint64_t total = total_up_to(stalls, UINT64_MAX);

		fit->explained += wr_min(total, budget->time);
		fit->excess += wr_minus(total, budget->time);
	}
}

/** A rise, and the longest wait that lasted into it. */
struct suggestion {
	const struct wr_quota_rise *rise;
	const struct wr_queue_wait *wait;
};

typedef WR_VEC(struct suggestion) suggestions;

static void suggest(const struct fit *fit, suggestions *list)
{
	const __auto_type rises = &fit->quota->rises;
	size_t kept = 0;

	wr_vec_each(wait, fit->waits) {
		const size_t after = wr_vec_first(rise, rises, rise->from > wait->end);

		if (!after || rises->data[after - 1].to <= wait->start || wait->is_cut)
			continue;

		struct suggestion *best = wr_vec_at(list, after - 1);

		if (!best->wait || wait->end - wait->start > best->wait->end - best->wait->start)
			*best = (struct suggestion){ &rises->data[after - 1], wait };
	}
	wr_vec_each(suggestion, list)
		if (suggestion->wait)
			list->data[kept++] = *suggestion;
	list->count = kept;
}

/**
 * A boundary is no later than the end of a throttled wait, nor than the reading that counted it. If
 * one CPU was throttled, the counted time from the start of the wait gives it exactly.
 */
static bool choose_phase(struct fit *fit, uint64_t *ret)
{
	suggestions list = { 0 };
	uint64_t explained = 0, excess = 0;

	suggest(fit, &list);
	for (size_t i = 0; i < list.count; i += 1 + list.count / MOST_SUGGESTIONS) {
		const struct suggestion *one = &list.data[i];
		const uint64_t latest = wr_min(one->wait->end, one->rise->to);
		const uint64_t times[] = { latest, one->wait->start + one->rise->time };

		for (size_t k = 0; k < WR_COUNT(times) && (!k || times[k] < latest); k++) {
			try_phase(fit, times[k] % fit->quota->period, false);
			if (fit->explained > explained ||
			    (fit->explained == explained && fit->excess < excess)) {
				explained = fit->explained;
				excess = fit->excess;
				*ret = fit->phase;
			}
		}
	}
	wr_vec_free(&list);
	return explained;
}

uint64_t wr_fit_quota(const struct wr_snapshot_quota *quota, const wr_queue_waits *waits,
		      uint32_t kernel, wr_throttled_parts *parts)
{
	struct fit fit = { quota, waits, !kernel || kernel >= THROTTLES_THREADS_SINCE,
			   wr_min(quota->period / 20, WR_MS) };
	uint64_t phase = 0;

	if (choose_phase(&fit, &phase)) {
		try_phase(&fit, phase, true);
		wr_vec_each(claim, &fit.claims) {
			const struct wr_queue_wait *wait = claim->wait;
			const uint64_t boundary = time_of(&fit, claim->boundary);
			const struct wr_throttled_part part = {
				wr_max(wait->start,
				       boundary - fit.stalls.data[claim->stall].length),
				wr_min(wait->end, boundary), wait->thread
			};

			if (part.start < part.end)
				wr_vec_push(parts, part);
		}
	}
	wr_vec_free(&fit.budgets);
	wr_vec_free(&fit.claims);
	wr_vec_free(&fit.stalls);
	return fit.explained;
}
