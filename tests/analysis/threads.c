/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threads view, and report --wall, which must agree with it. */
#include "model/span.h"
#include "support/command.h"
#include "support/scenario.h"

enum {
	WORKER = 101
};

static void assert_books_balance(struct table rows)
{
	ck_assert_uint_gt(rows.count, 0);
	for (size_t row = 0; row < rows.count; row++) {
		uint64_t sum = 0;

		for (unsigned int state = 0; state < WR_STATE_COUNT; state++)
			sum += number(rows, row, text("%s_ns", wr_state_name(state)));
		ck_assert_uint_eq(sum, number(rows, row, "lifetime_ns"));
	}
}

/** APP sleeps 10..30, queues until 32 for CPU 1, and is preempted there 50..55. WORKER lives 5..25.
 */
static void build_day(void)
{
	struct builder *b = system_wide_command();

	bystander(b, OTHER, "other");
	spawn(b, 5, 2, APP, WORKER, "worker");
	clock_sample(b, AT(6, 0, APP), "alpha");
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	exit_thread(b, AT(25, 2, WORKER));
	sched_waking(b, (struct at){ TIME(30), 1, IDLE, IN_HARD_IRQ }, APP);
	run_on(b, 32, 1, APP);
	clock_sample(b, AT(40, 1, APP), "beta");
	sched_switch(b, AT(50, 1, APP), 'R', OTHER, "preempt_schedule");
	sched_switch(b, AT(55, 1, OTHER), 'S', IDLE, NAP);
	run_on(b, 55, 0, APP);
	clock_sample(b, AT(60, 0, APP), "beta");
	finish_and_save(b);
}

TEST(a_life_is_split_into_its_states)
{
	build_day();

	const struct table rows = csv("threads " BUILT), app = where(rows, "comm", "app");

	ck_assert_str_eq(distinct(rows, "comm"), "app worker");
	assert_books_balance(rows);
	ck_assert_uint_eq(total(app, "lifetime_ns"), 100 * WR_MS);
	ck_assert_uint_eq(total(app, "sleep_ns"), 20 * WR_MS);
	ck_assert_uint_eq(total(app, "runqueue_ns"), 2 * WR_MS);
	ck_assert_uint_eq(total(app, "preempted_ns"), 5 * WR_MS);
	ck_assert_uint_eq(total(app, "running_ns"), 73 * WR_MS);
	ck_assert_uint_eq(total(app, "voluntary_switches"), 1);
	ck_assert_uint_eq(total(app, "involuntary_switches"), 1);
	ck_assert_uint_eq(total(app, "switches"), 2);
	ck_assert_uint_eq(total(app, "migrations"), 2);
	assert_contains(waitreport("threads " BUILT).out, "100 ms  ###############....p");
}

TEST(a_window_clips_lives_and_counts)
{
	build_day();

	const struct table rows = csv("threads --time +26ms,+52ms " BUILT);

	ck_assert_str_eq(distinct(rows, "comm"), "app");
	assert_books_balance(rows);
	ck_assert_uint_eq(total(rows, "lifetime_ns"), 26 * WR_MS);
	ck_assert_uint_eq(total(rows, "voluntary_switches"), 0);
	ck_assert_uint_eq(total(rows, "involuntary_switches"), 1);
	ck_assert_uint_eq(total(rows, "migrations"), 1);
}

TEST(filters_on_waits_pick_whole_threads)
{
	static const char *const filters[] = { "--state preempted", "--focus nap --pid 100",
					       "--min-wait 15ms" };

	build_day();
	for (size_t i = 0; i < WR_COUNT(filters); i++) {
		const struct table rows = csv("threads %s " BUILT, filters[i]);

		ck_assert_str_eq(distinct(rows, "comm"), "app");
		ck_assert_uint_eq(total(rows, "lifetime_ns"), 100 * WR_MS);
	}
}

TEST(threads_are_summed_by_process)
{
	build_day();

	const struct table rows = csv("threads --by process " BUILT);

	ck_assert_uint_eq(rows.count, 1);
	assert_books_balance(rows);
	ck_assert_uint_eq(total(rows, "threads"), 2);
	ck_assert_uint_eq(total(rows, "lifetime_ns"), 120 * WR_MS);
}

TEST(a_measured_wait_is_cut_to_the_life)
{
	struct builder *b = new_builder((struct setup){ .cmdline = "perf record -p 100" });

	existing_thread(b, APP, APP, "app");
	sched_stat(b, AT(10, 0, IDLE), "sleep", APP, 500 * WR_MS);
	finish_and_save(b);
	assert_books_balance(csv("threads " BUILT));
	ck_assert_uint_eq(total(csv("threads " BUILT), "lifetime_ns"), 90 * WR_MS);
}

TEST(running_time_is_spread_over_samples)
{
	build_day();

	// One more sample, without a chain, opens the recording.
	const struct table running = where(csv("--wall --tid 100 " BUILT), "state", "running");

	ck_assert_uint_eq(total(running, "total_ns"), 73 * WR_MS);
	ck_assert_uint_eq(total(under(running, "alpha"), "total_ns"), 73 * WR_MS / 4);
	ck_assert_uint_eq(total(under(running, "beta"), "total_ns"), 73 * WR_MS / 2);
	ck_assert_uint_eq(total(csv("--wall --focus beta " BUILT), "total_ns"), 73 * WR_MS / 2);
	ck_assert_uint_eq(total(csv("--wall --tid 101 " BUILT), "total_ns"), 20 * WR_MS);
	ck_assert_uint_eq(total(under(csv("--wall --time +35ms,+45ms " BUILT), "beta"), "total_ns"),
			  10 * WR_MS);
}

static const char *const recordings[] = { "6.1/thief.data.zst",      "6.1/lives.data",
					  "6.1/attach.data",         "6.1/storm-lost.data.zst",
					  "6.1/sleeps-no-ends.data", "6.1-repeats/twins.data.zst",
					  "7.2/chain.data.zst" };

TEST_EACH(the_books_of_real_recordings_balance, recordings)
{
	const struct table threads = csv("threads --all %s", fixture(*row));

	assert_books_balance(threads);
	ck_assert_uint_eq(
		total(where(csv("--wall --all %s", fixture(*row)), "state", "running"), "total_ns"),
		total(threads, "running_ns"));
}
