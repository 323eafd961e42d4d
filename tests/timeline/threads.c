/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where lives begin and end, whose they are, and what is left of them when records are lost. */
#include "support/scenario.h"

enum {
	CHILD = APP + 1,
};

TEST(a_life_runs_from_fork_to_exit)
{
	struct builder *b = system_wide();

	fork_thread(b, AT(10, 0, APP), APP, CHILD);
	run_on(b, 12, 1, CHILD);
	exit_thread(b, AT(20, 1, CHILD));
	sched_switch(b, AT(21, 1, CHILD), 'X', IDLE, NULL);
	assert_spans(life_of(finish(b), CHILD), "unknown 10..12, running 12..20");
}

TEST(sched_wakeup_new_starts_the_first_wait_for_a_cpu)
{
	struct builder *b = system_wide();

	fork_thread(b, AT(10, 0, APP), CHILD, CHILD);
	sched_wakeup_new(b, AT(10, 0, APP), CHILD);
	run_on(b, 12, 1, CHILD);
	assert_spans(life_of(finish(b), CHILD), "runqueue 10..12 switch-in, running 12..100");
}

TEST(switches_after_an_exit_start_no_new_life)
{
	struct builder *b = system_wide();

	fork_thread(b, AT(10, 0, APP), APP, CHILD);
	run_on(b, 10, 1, CHILD);
	exit_thread(b, AT(20, 1, CHILD));
	sched_switch(b, AT(20.1, 1, CHILD), 'R', IDLE, NULL);
	run_on(b, 20.2, 1, CHILD);
	sched_switch_reaped(b, AT(20.3, 1, CHILD), IDLE);

	const struct spans spans = finish(b);
	assert_spans(life_of(spans, CHILD), "running 10..20");
	assert_spans(life_of(spans, -1), "");
}

TEST(a_dead_threads_last_switch_starts_no_wait)
{
	struct builder *b = system_wide();

	existing_thread(b, OTHER, OTHER, "other");
	sched_switch(b, AT(20, 1, OTHER), 'Z', IDLE, NULL);
	assert_spans(life_of(finish(b), OTHER), "running 0..20");
}

TEST(perfs_own_child_lives_from_its_exec)
{
	struct builder *b = new_builder((struct setup){ .system_wide = true });

	existing_thread(b, APP, APP, "perf-exec");
	run_on(b, 0, 0, APP);
	sched_switch(b, AT(1, 0, APP), 'S', IDLE, READ);
	run_on(b, 3, 0, APP);
	exec_program(b, AT(5, 0, APP), "app");
	assert_spans(life_of(finish(b), APP), "running 5..100");
}

TEST(a_reused_tid_is_a_new_thread)
{
	struct builder *b = system_wide();

	fork_thread(b, AT(10, 0, APP), APP, CHILD);
	run_on(b, 10, 1, CHILD);
	rename_thread(b, AT(11, 1, CHILD), "first");
	exit_thread(b, AT(20, 1, CHILD));
	sched_switch(b, AT(20, 1, CHILD), 'X', IDLE, NULL);
	fork_thread(b, AT(50, 0, APP), CHILD, CHILD);
	run_on(b, 50, 1, CHILD);
	sched_switch(b, AT(60, 1, CHILD), 'S', IDLE, NAP);

	const struct spans spans = finish(b);
	assert_spans(life_of(spans, CHILD),
		     "running 10..20, running 50..60, sleep 60..100 at-least end");
	ck_assert_str_eq(nth_wait(spans, CHILD, 0)->comm, "app");
	ck_assert_int_eq(nth_wait(spans, CHILD, 0)->pid, CHILD);
}

TEST(a_wait_has_the_name_that_its_thread_had_then)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	switch_in(b, AT(20, 0, APP), IDLE);
	rename_thread(b, AT(21, 0, APP), "renamed");
	sched_switch(b, AT(30, 0, APP), 'S', IDLE, NAP);
	switch_in(b, AT(40, 0, APP), IDLE);

	const struct spans spans = finish(b);
	ck_assert_str_eq(nth_wait(spans, APP, 0)->comm, "app");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->comm, "renamed");
}

TEST_TIMES(a_thread_that_calls_exec_takes_over_its_leaders_tid, 2)
{
	const bool with_tracepoint = turn;
	struct builder *b = per_task();

	fork_thread(b, AT(1, 0, APP), APP, CHILD);
	switch_in(b, AT(1, 1, CHILD), IDLE);
	exit_thread(b, AT(20, 0, APP));
	exec_program(b, AT(21, 1, APP), "next");
	if (with_tracepoint)
		sched_process_exec(b, AT(21, 1, APP), CHILD, "/bin/next");
	sched_switch(b, AT(30, 1, APP), 'S', IDLE, NAP);
	switch_in(b, AT(40, 0, APP), IDLE);

	const struct spans spans = finish(b);
	assert_spans(waits_of(spans, APP), "sleep 30..40 switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->comm, "next");
	assert_spans(life_of(spans, CHILD), "running 1..21");
}

TEST(nothing_is_claimed_about_the_time_before_the_events_were_on)
{
	struct builder *b = new_builder((struct setup){ .system_wide = true });

	existing_thread(b, OTHER, OTHER, "stuck");
	start_command(b, AT(0, 0, APP), "app");
	run_on(b, 5, 1, 300);
	assert_spans(life_of(finish(b), OTHER), "unknown 0..5, waiting 5..100 at-least end");
}

TEST(a_wait_that_began_before_the_recording_is_a_lower_bound)
{
	struct builder *b = system_wide();

	existing_thread(b, OTHER, OTHER, "other");
	sched_waking(b, AT(30, 0, APP), OTHER);
	run_on(b, 32, 1, OTHER);
	assert_spans(life_of(finish(b), OTHER),
		     "waiting 0..30 at-least wakeup, runqueue 30..32 switch-in, running 32..100");
}

TEST(a_delay_gives_the_length_of_a_wait_that_began_before_the_recording)
{
	struct builder *b = system_wide();

	existing_thread(b, OTHER, OTHER, "other");
	sched_stat(b, AT(30, 0, APP), "sleep", OTHER, MS(5030));
	run_on(b, 32, 1, OTHER);
	assert_spans(waits_of(finish(b), OTHER),
		     "sleep -5000..30 wakeup, runqueue 30..32 switch-in");
}

TEST(a_thread_that_never_ran_waited_if_running_would_have_shown)
{
	struct builder *b = system_wide();

	existing_thread(b, OTHER, OTHER, "stuck");
	enable(b, &tp_sched_switch);
	assert_spans(life_of(finish(b), OTHER), "waiting 0..100 at-least end");
}

TEST(a_thread_that_never_ran_is_unknown_if_running_would_not_have_shown)
{
	struct builder *b = new_builder(
		(struct setup){ .cmdline = "perf record -e sched:sched_stat_sleep -p 100" });

	existing_thread(b, APP, APP, "app");
	existing_thread(b, APP, CHILD, "stuck");
	sched_stat(b, AT(0, 0, APP), "sleep", APP, MS(1));
	assert_spans(life_of(finish(b), CHILD), "unknown 0..100");
}

TEST(a_thread_outside_a_per_task_recording_gets_no_waits)
{
	struct builder *b = per_task();

	sched_waking(b, AT(5, 0, APP), OTHER);
	sched_switch(b, AT(10, 0, APP), 'S', OTHER, NAP);
	switch_in(b, AT(20, 0, APP), OTHER);
	assert_spans(life_of(finish(b), OTHER), "");
}

TEST(ids_inside_and_outside_a_pid_namespace_are_one_thread)
{
	enum {
		INNER = 7
	};
	struct builder *b = start_app((struct setup){ .namespace_offset = APP - INNER });

	fork_thread(b, AT(1, 0, APP), APP, CHILD);
	switch_in(b, AT(1, 1, CHILD), IDLE);
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	switch_out(b, AT(10, 0, APP), false, IDLE);
	/* The thread that has this number outside is another one. */
	sched_waking(b, AT(20, 1, CHILD), INNER);
	sched_waking(b, AT(30, 1, CHILD), APP);
	switch_in(b, AT(32, 0, APP), IDLE);

	const struct spans spans = finish(b);
	assert_spans(
		life_of(spans, INNER),
		"running 0..10, sleep 10..30 wakeup, runqueue 30..32 switch-in, running 32..100");
	assert_spans(life_of(spans, APP), "");
}

TEST(a_hole_never_joins_two_waits)
{
	struct builder *b = system_wide();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	run_on(b, 20, 1, OTHER);
	lose_records(b, AT(50, 1, OTHER), 9);
	sched_waking(b, AT(70, 1, OTHER), APP);
	run_on(b, 72, 0, APP);

	const struct spans spans = finish(b);
	assert_spans(life_of(spans, APP),
		     "running 0..10, sleep 10..20 at-least end, unknown 20..50, "
		     "waiting 50..70 at-least wakeup, runqueue 70..72 switch-in, running 72..100");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "");
	assert_contains(spans.warnings, "lost");
}

TEST(a_thread_is_not_said_to_run_through_a_hole_on_its_cpu)
{
	struct builder *b = system_wide();

	enable(b, &tp_sched_switch);
	clock_sample(b, AT(20, 0, APP), NULL);
	lose_records(b, AT(50, 0, APP), 9);
	clock_sample(b, AT(50, 0, APP), NULL);
	assert_spans(life_of(finish(b), APP), "running 0..20, unknown 20..50, running 50..100");
}

TEST(a_delay_bridges_a_hole)
{
	struct builder *b = system_wide();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	run_on(b, 20, 1, OTHER);
	lose_records(b, AT(50, 1, OTHER), 9);
	sched_stat(b, AT(70, 1, OTHER), "sleep", APP, MS(60));
	run_on(b, 72, 0, APP);

	const struct spans spans = finish(b);
	assert_spans(waits_of(spans, APP), "sleep 10..70 wakeup, runqueue 70..72 switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, NAP);
}

TEST(a_delay_that_starts_in_a_hole_is_another_wait)
{
	struct builder *b = system_wide();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	run_on(b, 20, 1, OTHER);
	lose_records(b, AT(50, 1, OTHER), 9);
	sched_stat(b, AT(70, 1, OTHER), "sleep", APP, MS(30));
	run_on(b, 72, 0, APP);

	const struct spans spans = finish(b);
	assert_spans(waits_of(spans, APP),
		     "sleep 10..20 at-least end, sleep 40..70 wakeup, runqueue 70..72 switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "");
}

TEST(a_measured_wait_may_begin_in_the_hole_that_took_its_switch_out)
{
	struct builder *b = system_wide();

	enable(b, &tp_sched_switch);
	clock_sample(b, AT(20, 0, APP), NULL);
	lose_records(b, AT(50, 0, IDLE), 9);
	sched_waking(b, AT(70, 1, OTHER), APP);
	sched_stat(b, AT(70, 1, OTHER), "sleep", APP, MS(45));
	run_on(b, 72, 0, APP);
	assert_spans(life_of(finish(b), APP), "running 0..20, unknown 20..25, sleep 25..70 wakeup, "
					      "runqueue 70..72 switch-in, running 72..100");
}

TEST(a_preemption_before_a_hole_does_not_become_the_sleep_in_it)
{
	struct builder *b = system_wide();

	sched_switch(b, AT(10, 0, APP), 'R', IDLE, "preempt_schedule");
	lose_records(b, AT(20, 0, IDLE), 9);
	sched_stat(b, AT(30.125, 1, OTHER), "sleep", APP, MS(20));

	const struct span *wait = nth_wait(finish(b), APP, 1);
	assert_spans(describe_span(wait), "sleep 10.125..30.125 wakeup");
	ck_assert_str_eq(wait->chain, "");
}

TEST(throttled_switches_make_no_exact_wait)
{
	struct builder *b = system_wide();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	throttle(b, enable(b, &tp_sched_switch), AT(20, 0, IDLE), true);
	throttle(b, enable(b, &tp_sched_switch), AT(50, 0, IDLE), false);
	run_on(b, 72, 0, APP);

	const struct spans spans = finish(b);
	ck_assert(nth_wait(spans, APP, 0)->bound != WR_BOUND_EXACT);
	assert_contains(spans.warnings, "throttl");
}

TEST(the_pieces_of_a_recording_are_joined)
{
	const char *const paths[] = { "perf.data.2026010100000100", "perf.data.2026010100000200" };
	const struct setup setup = { .cmdline = "perf record --switch-output app" };
	struct builder *first = start_app(setup), *second = new_builder(setup);

	sched_switch(first, AT(10, 0, APP), 'S', IDLE, NULL);
	switch_out(first, AT(10, 0, APP), false, IDLE);
	save(first, paths[0]);
	enable(second, &tp_sched_switch);
	switch_in(second, AT(60, 0, APP), IDLE);
	exit_thread(second, AT(100, 0, APP));
	save(second, paths[1]);
	assert_spans(life_of(read_spans(paths, 2, NULL), APP),
		     "running 0..10, sleep 10..60 switch-in, running 60..100");
}

TEST(a_hundred_thousand_threads_on_a_thousand_cpus)
{
	enum {
		THREADS = 100000,
		CPUS = 1024,
		FIRST = 1000
	};
	struct builder *b = start_app((struct setup){ .system_wide = true, .cpus = CPUS });
	size_t sleeps = 0;

	for (int32_t i = 0; i < THREADS; i++) {
		const struct at at = { TIME(1) + (uint64_t)i * 100, 1 + i % (CPUS - 1), FIRST + i };

		existing_thread(b, FIRST, at.tid, "worker");
		sched_switch(b, at, 'S', IDLE, NULL);
	}

	const struct spans spans = finish(b);
	wr_vec_each(span, &spans.all)
		sleeps += span->state == WR_STATE_SLEEP && span->end == TIME(100);
	ck_assert_uint_eq(sleeps, THREADS);
}

TEST(old_jit_code_does_not_start_a_simpleperf_recording)
{
	enum {
		KERNEL_SYMBOLS = 32769
	};
	struct builder *b = new_builder((struct setup){ .cmdline = "simpleperf record -p 100" });

	enable(b, &tp_sched_switch);
	add_record(b, AT(0, 0, APP), KERNEL_SYMBOLS, 0, &(uint64_t){ 0 }, sizeof(uint64_t));
	existing_thread(b, APP, APP, "app");
	map_file(b, AT(1, 0, APP), 0x400000, 0x1000, 0, "jit_app_cache");
	switch_in(b, AT(50, 0, APP), IDLE);
	switch_out(b, AT(60, 0, APP), false, IDLE);
	switch_in(b, AT(70, 0, APP), IDLE);
	assert_spans(life_of(finish(b), APP), "waiting 50..50 at-least switch-in, running 50..60, "
					      "waiting 60..70 switch-in, running 70..100");
}
