/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* On random schedules, the books balance and the critical path is the true one. */
#include <inttypes.h>

#include "model/span.h"
#include "support/builder.h"
#include "support/command.h"
#include "support/simulator.h"
#include "support/suite.h"

enum {
	SEEDS = 10,
	STEPS = 400,
};

/** The simulator stamps a wake-up this much early, and a new thread's this much late. */
#define WAKEUP_LEAD (2 * WR_US)
#define NEW_THREAD_LAG WR_US

typedef uint64_t books[SIM_MOST_THREADS][WR_STATE_COUNT];

static const struct true_life *life_of(const struct simulation *sim, int32_t tid)
{
	return &sim->lives[tid - SIM_FIRST_TID];
}

/** The thread must have been forked by then. */
static struct true_span recorded_at(const struct true_life *life, uint64_t time)
{
	struct true_span span =
		life->spans.data[wr_vec_first(each, &life->spans, each->end > time)];

	if (wr_is_asleep(span.state) && time >= span.end - WAKEUP_LEAD)
		return (struct true_span){ .state = WR_STATE_RUNQUEUE };
	if (life->parent && time < life->spans.data[0].start + NEW_THREAD_LAG)
		return (struct true_span){ .state = WR_STATE_UNKNOWN };
	return span;
}

/** The definition of the path, applied to one microsecond. */
static void charge_moment(const struct simulation *sim, int32_t tid, uint64_t time, books path)
{
	for (;;) {
		const struct true_life *life = life_of(sim, tid);

		if (time < life->spans.data[0].start) {
			tid = life->parent;
			continue;
		}

		const struct true_span span = recorded_at(life, time);

		if (!wr_is_asleep(span.state) || !span.waker) {
			path[tid - SIM_FIRST_TID][span.state] += WR_US;
			return;
		}
		tid = span.waker;
	}
}

static const char *since(uint64_t time)
{
	return text("--time %" PRIu64 ".%09" PRIu64 ",", time / WR_SECOND, time % WR_SECOND);
}

static void check_thread(const struct simulation *sim, int32_t tid, uint64_t from,
			 struct table threads)
{
	const struct true_life *life = life_of(sim, tid);
	const struct table rows = csv("why --tid %d %s " BUILT, tid, since(from));
	const struct table own = where(threads, "tid", text("%d", tid));
	uint64_t states[WR_STATE_COUNT] = { 0 };
	books path = { { 0 } };

	for (uint64_t time = wr_max(from, life->spans.data[0].start);
	     time < wr_vec_last(&life->spans)->end; time += WR_US) {
		states[recorded_at(life, time).state] += WR_US;
		charge_moment(sim, tid, time, path);
	}
	ck_assert_uint_eq(total(rows, "total_ns"), total(own, "lifetime_ns"));
	for (unsigned int state = 0; state < WR_STATE_COUNT; state++) {
		const struct table in_state = where(rows, "state", wr_state_name(state));

		ck_assert_uint_eq(total(own, text("%s_ns", wr_state_name(state))), states[state]);
		for (uint32_t i = 0; i < sim->threads; i++)
			ck_assert_uint_eq(
				total(where(in_state, "tid", text("%u", SIM_FIRST_TID + i)),
				      "total_ns"),
				path[i][state]);
	}
}

TEST_TIMES(the_path_and_the_books_are_the_true_ones, SEEDS)
{
	const struct simulation *sim = simulate((uint64_t)turn, STEPS);
	// Until its first sample, a system-wide recording shows nothing.
	const uint64_t from = sim->events.data[0].at.time + SIM_SKEW;

	save(record_simulation(sim,
			       (struct recording_style){ .system_wide = true, .wakeups = true }, 0),
	     "perf.data");

	const struct table threads = csv("threads %s " BUILT, since(from));

	ck_assert_uint_eq(threads.count, sim->threads);
	for (uint32_t i = 0; i < sim->threads; i++)
		check_thread(sim, SIM_FIRST_TID + (int32_t)i, from, threads);
}

static const struct recording_style poor_styles[] = {
	{ .system_wide = false },
	{ .delays = true, .delivery = COPY_PER_CPU },
	{ .wakeups = true,
	  .switch_records = true,
	  .syscalls = true,
	  .delivery = ONLY_FROM_RECORDED_WAKERS },
	{ .system_wide = true, .delays = true, .wakeups = true, .holes = 4 },
};

TEST_EACH(the_parts_add_up_whatever_is_missing, poor_styles)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		const struct simulation *sim = simulate(seed, STEPS);
		const struct true_life *life = &sim->lives[0];
		const uint64_t lifetime =
			wr_vec_last(&life->spans)->end - life->spans.data[0].start;

		save(record_simulation(sim, *row, seed), "perf.data");
		ck_assert_uint_eq(
			total(csv("threads --tid %d " BUILT, SIM_FIRST_TID), "lifetime_ns"),
			lifetime);
		ck_assert_uint_eq(total(csv("why " BUILT), "total_ns"), lifetime);
	}
}
