/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/simulator-judge.h"

enum {
	SEEDS = 12,
	STEPS = 600,
	HOLES = 4,
};

static const struct recording_style styles[] = {
	{ .system_wide = false },
	{ .syscalls = true },
	{ .switch_records = true },
	{ .delays = true },
	{ .delays = true, .delivery = COPY_PER_CPU },
	{ .delays = true, .delivery = ONLY_FROM_RECORDED_WAKERS },
	{ .wakeups = true, .switch_records = true },
	{ .wakeups = true,
	  .switch_records = true,
	  .syscalls = true,
	  .delivery = ONLY_FROM_RECORDED_WAKERS },
	{ .delays = true,
	  .wakeups = true,
	  .switch_records = true,
	  .syscalls = true,
	  .delivery = COPY_PER_CPU },
	{ .system_wide = true },
	{ .system_wide = true, .delays = true },
	{ .system_wide = true, .wakeups = true },
	{ .system_wide = true,
	  .delays = true,
	  .wakeups = true,
	  .switch_records = true,
	  .syscalls = true },
};

_Static_assert(WR_COUNT(styles) == SIM_STYLES, "the tests must run every style");

struct trial {
	struct recording_style style;
	uint64_t seed;
	int32_t tid;
	const struct true_life *life;
	struct spans spans;
};

static bool is_near(uint64_t a, uint64_t b)
{
	return wr_max(a, b) - wr_min(a, b) <= SIM_SKEW;
}

static bool is_voluntary(enum wr_state state)
{
	return is_wait(state) && state != WR_STATE_RUNQUEUE && state != WR_STATE_PREEMPTED;
}

/* Fail, showing both accounts of the thread around this time. */
static void fail_near(const struct trial *trial, uint64_t time, const char *problem)
{
	const uint64_t from = time - WR_MS, to = time + WR_MS;
	char *got = NULL, *truth = NULL;

	wr_vec_each(span, &trial->spans.all)
		if (span->tid == trial->tid && span->end >= from && span->start <= to)
			wr_append(&got, "\n    %s", describe_span(span));
	wr_vec_each(span, &trial->life->spans)
		if (span->end >= from && span->start <= to)
			wr_append(&truth, "\n    %s %.3f..%.3f", wr_state_name(span->state),
				  (double)(span->start - ORIGIN) / 1e6,
				  (double)(span->end - ORIGIN) / 1e6);
	fail_at(__FILE__, __LINE__, "seed %" PRIu64 ", thread %d: %s\n  got:%s\n  truth:%s",
		trial->seed, trial->tid, problem, got ?: "", truth ?: "");
}

static const struct true_span *truth_at(const struct true_life *life, uint64_t time)
{
	wr_vec_each(span, &life->spans)
		if (time < span->end)
			return span;
	return wr_vec_last(&life->spans);
}

/* When the thread is next on a CPU. Every life ends on one. */
static uint64_t back_on_cpu(const struct true_span *truth)
{
	while (truth->state != WR_STATE_RUNNING)
		truth++;
	return truth->start;
}

/* What is wrong with a wait that claims to start where a true one does, or NULL. */
static const char *judge_whole_wait(const struct trial *trial, const struct span *span,
				    const struct true_span *truth)
{
	const bool has_delay = trial->style.delays && !trial->style.holes;

	if (!is_near(span->start, truth->start))
		return "starts at the wrong time";
	if (span->state != truth->state &&
	    !(trial->style.holes && is_voluntary(span->state) && is_voluntary(truth->state)))
		return "has the wrong state";
	if (!wr_equal(span->chain, truth->chain) && (*span->chain || !trial->style.holes))
		return "has the wrong chain";
	if (span->bound == WR_BOUND_AT_MOST)
		return span->end + SIM_SKEW < truth->end ? "is no upper bound" : NULL;
	if (span->ended_by == WR_ENDED_BY_SWITCH_IN)
		return is_near(span->end, back_on_cpu(truth)) ? NULL : "ends at no switch-in";
	if (has_delay && span->end - span->start != truth->end - truth->start)
		return "does not have its delay's length";
	return is_near(span->end, truth->end) ? NULL : "ends at no wake-up";
}

static const char *judge(const struct trial *trial, const struct span *span)
{
	const struct true_span *truth = truth_at(trial->life, span->start + SIM_SKEW);

	if (span->state == WR_STATE_UNKNOWN)
		return NULL;
	if (is_wait(span->state) && span->bound != WR_BOUND_AT_LEAST)
		return judge_whole_wait(trial, span, truth);
	if (span->end - span->start <= 2 * SIM_SKEW)
		return NULL;
	if (span->state == WR_STATE_RUNNING)
		return truth->state == WR_STATE_RUNNING && span->end <= truth->end + SIM_SKEW
			       ? NULL
			       : "was not all spent running";
	if (*span->chain && !wr_equal(span->chain, truth->chain))
		return "has the wrong chain";
	return span->end <= back_on_cpu(truth) + SIM_SKEW ? NULL : "is no lower bound";
}

/* The best that a wait can be in this style, if nothing is lost. */
static bool is_good_enough(struct recording_style style, const struct span *span)
{
	const bool all_wakeups =
		(style.delays || style.wakeups) && style.delivery != ONLY_FROM_RECORDED_WAKERS;

	if (is_voluntary(span->state) && all_wakeups)
		return span->bound == WR_BOUND_EXACT && span->ended_by == WR_ENDED_BY_WAKEUP;
	if (style.system_wide || style.switch_records)
		return span->bound == WR_BOUND_EXACT;
	return span->bound != WR_BOUND_AT_LEAST;
}

static void check_nothing_is_missed(const struct trial *trial)
{
	wr_vec_each(truth, &trial->life->spans) {
		size_t found = 0;

		if (truth->state == WR_STATE_RUNNING || truth->state == WR_STATE_RUNQUEUE)
			continue;
		wr_vec_each(span, &trial->spans.all)
			found += span->tid == trial->tid && span->state == truth->state &&
				 is_near(span->start, truth->start) &&
				 is_good_enough(trial->style, span);
		if (found != 1)
			fail_near(trial, truth->start,
				  "a wait is missed, doubled or needlessly bounded");
	}
}

static void check_thread(const struct trial *trial)
{
	uint64_t time = trial->life->spans.data[0].start;

	wr_vec_each(span, &trial->spans.all) {
		if (span->tid != trial->tid)
			continue;
		const char *problem =
			span->start == time ? judge(trial, span) : "leaves time out before it";

		if (problem)
			fail_near(trial, span->start, text("%s %s", describe_span(span), problem));
		time = span->end;
	}
	if (time != wr_vec_last(&trial->life->spans)->end)
		fail_near(trial, time, "the spans do not end with the life");
	if (!trial->style.holes)
		check_nothing_is_missed(trial);
}

void judge_style(size_t index, bool with_holes, spans_of_simulation_fn *spans_of)
{
	struct recording_style style = styles[index];
	const char *wanted = getenv("SIMULATIONS");
	const uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : SEEDS;

	style.holes = with_holes ? HOLES : 0;
	for (uint64_t seed = 0; seed < seeds; seed++) {
		const struct simulation *sim = simulate(seed, STEPS);
		struct trial trial = { style, seed, .spans = spans_of(sim, style, seed) };

		for (uint32_t i = 0; i < sim->threads; i++) {
			trial.tid = SIM_FIRST_TID + (int32_t)i;
			trial.life = &sim->lives[i];
			check_thread(&trial);
		}
	}
}
