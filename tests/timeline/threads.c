/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where threads begin and end, who they are, and what is known of them when events are lost. */
#include "rig.h"

enum {
	CHILD = APP + 1,
};

TEST(a_thread_lasts_from_fork_to_exit)
{
	struct rig *t = system_wide();

	fork_thread(t, AT(10, 0, APP), APP, CHILD);
	run_on(t, 12, 1, CHILD);
	exit_thread(t, AT(20, 1, CHILD));
	sched_switch(t, AT(21, 1, CHILD), 'X', IDLE, NULL);
	assert_spans(life_of(finish(t), CHILD), "unknown 10..12, running 12..20");
}

TEST(sched_wakeup_new_starts_the_first_wait_for_a_cpu)
{
	struct rig *t = system_wide();

	fork_thread(t, AT(10, 0, APP), CHILD, CHILD);
	sched_wakeup_new(t, AT(10, 0, APP), CHILD);
	run_on(t, 12, 1, CHILD);
	assert_spans(life_of(finish(t), CHILD), "runqueue 10..12 switch-in, running 12..100");
}

TEST(switches_after_an_exit_start_no_new_thread)
{
	struct rig *t = system_wide();

	fork_thread(t, AT(10, 0, APP), APP, CHILD);
	run_on(t, 10, 1, CHILD);
	exit_thread(t, AT(20, 1, CHILD));
	sched_switch(t, AT(20.1, 1, CHILD), 'R', IDLE, NULL);
	run_on(t, 20.2, 1, CHILD);
	sched_switch_reaped(t, AT(20.3, 1, CHILD), IDLE);

	const struct spans spans = finish(t);
	assert_spans(life_of(spans, CHILD), "running 10..20");
	assert_spans(life_of(spans, -1), "");
}

TEST(a_dead_threads_last_switch_starts_no_wait)
{
	struct rig *t = system_wide();

	existing_thread(t, OTHER, OTHER, "other");
	sched_switch(t, AT(20, 1, OTHER), 'Z', IDLE, NULL);
	assert_spans(life_of(finish(t), OTHER), "running 0..20");
}

TEST(a_reused_tid_is_a_new_thread)
{
	struct rig *t = system_wide();

	fork_thread(t, AT(10, 0, APP), APP, CHILD);
	run_on(t, 10, 1, CHILD);
	rename_thread(t, AT(11, 1, CHILD), "first");
	exit_thread(t, AT(20, 1, CHILD));
	sched_switch(t, AT(20, 1, CHILD), 'X', IDLE, NULL);
	fork_thread(t, AT(50, 0, APP), CHILD, CHILD);
	run_on(t, 50, 1, CHILD);
	sched_switch(t, AT(60, 1, CHILD), 'S', IDLE, NAP);

	const struct spans spans = finish(t);
	assert_spans(life_of(spans, CHILD),
		     "running 10..20, running 50..60, sleep 60..100 at-least end");
	ck_assert_str_eq(nth_wait(spans, CHILD, 0)->comm, "app");
	ck_assert_int_eq(nth_wait(spans, CHILD, 0)->pid, CHILD);
}

TEST(a_wait_has_the_name_that_its_thread_had_then)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	switch_in(t, AT(20, 0, APP), IDLE);
	rename_thread(t, AT(21, 0, APP), "renamed");
	sched_switch(t, AT(30, 0, APP), 'S', IDLE, NAP);
	switch_in(t, AT(40, 0, APP), IDLE);

	const struct spans spans = finish(t);
	ck_assert_str_eq(nth_wait(spans, APP, 0)->comm, "app");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->comm, "renamed");
}

TEST(a_thread_that_calls_exec_takes_over_its_leaders_tid)
{
	struct rig *t = per_task();

	fork_thread(t, AT(1, 0, APP), APP, CHILD);
	switch_in(t, AT(1, 1, CHILD), IDLE);
	exit_thread(t, AT(20, 0, APP));
	exec_program(t, AT(21, 1, APP), "next");
	sched_switch(t, AT(30, 1, APP), 'S', IDLE, NAP);
	switch_in(t, AT(40, 0, APP), IDLE);

	const struct spans spans = finish(t);
	assert_spans(waits_of(spans, APP), "sleep 30..40 switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->comm, "next");
	assert_spans(life_of(spans, CHILD), "running 1..21");
}

TEST(nothing_is_claimed_about_the_time_before_the_events_were_on)
{
	struct rig *t = new_rig((struct wr_target){ .system_wide = true });

	existing_thread(t, OTHER, OTHER, "stuck");
	start_command(t, AT(0, 0, APP), "app");
	run_on(t, 5, 1, 300);
	assert_spans(life_of(finish(t), OTHER), "unknown 0..5, waiting 5..100 at-least end");
}

TEST(a_wait_that_began_before_the_recording_is_a_lower_bound)
{
	struct rig *t = system_wide();

	existing_thread(t, OTHER, OTHER, "other");
	sched_waking(t, AT(30, 0, APP), OTHER);
	run_on(t, 32, 1, OTHER);
	assert_spans(life_of(finish(t), OTHER),
		     "waiting 0..30 at-least wakeup, runqueue 30..32 switch-in, running 32..100");
}

TEST(a_delay_gives_the_length_of_a_wait_that_began_before_the_recording)
{
	struct rig *t = system_wide();

	existing_thread(t, OTHER, OTHER, "other");
	sched_stat(t, AT(30, 0, APP), "sleep", OTHER, MS(5030));
	run_on(t, 32, 1, OTHER);
	assert_spans(waits_of(finish(t), OTHER),
		     "sleep -5000..30 wakeup, runqueue 30..32 switch-in");
}

TEST(a_thread_that_never_ran_waited_if_running_would_have_shown)
{
	struct rig *t = system_wide();

	existing_thread(t, OTHER, OTHER, "stuck");
	expect_switches(t);
	assert_spans(life_of(finish(t), OTHER), "waiting 0..100 at-least end");
}

TEST(a_thread_that_never_ran_is_unknown_if_running_would_not_have_shown)
{
	struct rig *t = new_rig((struct wr_target){ .attached = true });

	existing_thread(t, APP, APP, "app");
	existing_thread(t, APP, CHILD, "stuck");
	sched_stat(t, AT(0, 0, APP), "sleep", APP, MS(1));
	assert_spans(life_of(finish(t), CHILD), "unknown 0..100");
}

TEST(a_thread_outside_a_per_task_recording_gets_no_waits)
{
	struct rig *t = per_task();

	sched_waking(t, AT(5, 0, APP), OTHER);
	sched_switch(t, AT(10, 0, APP), 'S', OTHER, NAP);
	switch_in(t, AT(20, 0, APP), OTHER);
	assert_spans(life_of(finish(t), OTHER), "");
}

TEST(a_hole_never_joins_two_waits)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	run_on(t, 20, 1, OTHER);
	lose_events(t, 1, TIME(20), TIME(50));
	sched_waking(t, AT(70, 1, OTHER), APP);
	run_on(t, 72, 0, APP);

	const struct spans spans = finish(t);
	assert_spans(life_of(spans, APP),
		     "running 0..10, sleep 10..20 at-least end, unknown 20..50, "
		     "waiting 50..70 at-least wakeup, runqueue 70..72 switch-in, running 72..100");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "");
}

TEST(a_thread_is_not_said_to_run_through_a_hole_on_its_cpu)
{
	struct rig *t = system_wide();

	expect_switches(t);
	clock_sample(t, AT(20, 0, APP), NULL);
	lose_events(t, 0, TIME(20), TIME(50));
	clock_sample(t, AT(50, 0, APP), NULL);
	assert_spans(life_of(finish(t), APP), "running 0..20, unknown 20..50, running 50..100");
}

TEST(a_delay_bridges_a_hole)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	run_on(t, 20, 1, OTHER);
	lose_events(t, 1, TIME(20), TIME(50));
	sched_stat(t, AT(70, 1, OTHER), "sleep", APP, MS(60));
	run_on(t, 72, 0, APP);

	const struct spans spans = finish(t);
	assert_spans(waits_of(spans, APP), "sleep 10..70 wakeup, runqueue 70..72 switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, NAP);
}

TEST(a_delay_that_starts_in_a_hole_is_another_wait)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	run_on(t, 20, 1, OTHER);
	lose_events(t, 1, TIME(20), TIME(50));
	sched_stat(t, AT(70, 1, OTHER), "sleep", APP, MS(30));
	run_on(t, 72, 0, APP);

	const struct spans spans = finish(t);
	assert_spans(waits_of(spans, APP),
		     "sleep 10..20 at-least end, sleep 40..70 wakeup, runqueue 70..72 switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "");
}

TEST(a_measured_wait_may_begin_in_the_hole_that_took_its_switch_out)
{
	struct rig *t = system_wide();

	expect_switches(t);
	clock_sample(t, AT(20, 0, APP), NULL);
	lose_events(t, 0, TIME(20), TIME(50));
	sched_waking(t, AT(70, 1, OTHER), APP);
	sched_stat(t, AT(70, 1, OTHER), "sleep", APP, MS(45));
	run_on(t, 72, 0, APP);
	assert_spans(life_of(finish(t), APP), "running 0..20, unknown 20..25, sleep 25..70 wakeup, "
					      "runqueue 70..72 switch-in, running 72..100");
}

TEST(a_preemption_before_a_hole_does_not_become_the_sleep_in_it)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'R', IDLE, "preempt_schedule");
	lose_events(t, 0, TIME(10), TIME(20));
	sched_stat(t, AT(30.125, 1, OTHER), "sleep", APP, MS(20));

	const struct span *wait = nth_wait(finish(t), APP, 1);
	assert_spans(describe_span(wait), "sleep 10.125..30.125 wakeup");
	ck_assert_str_eq(wait->chain, "");
}

TEST(throttled_switches_make_no_exact_wait)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	throttle_switches(t, AT(20, 0, IDLE), true);
	throttle_switches(t, AT(50, 0, IDLE), false);
	run_on(t, 72, 0, APP);

	const struct spans spans = finish(t);
	ck_assert(nth_wait(spans, APP, 0)->bound != WR_BOUND_EXACT);
	assert_contains(spans.warnings, "throttl");
}

TEST(a_hundred_thousand_threads_on_a_thousand_cpus)
{
	enum {
		THREADS = 100000,
		CPUS = 1024,
		FIRST = 1000
	};
	struct rig *t = system_wide();
	size_t sleeps = 0;

	for (int32_t i = 0; i < THREADS; i++) {
		const struct at at = { TIME(1) + (uint64_t)i * 100, 1 + i % (CPUS - 1), FIRST + i };

		existing_thread(t, FIRST, at.tid, "worker");
		sched_switch(t, at, 'S', IDLE, NULL);
	}

	const struct spans spans = finish(t);
	wr_vec_each(span, &spans.all)
		sleeps += span->state == WR_STATE_SLEEP && span->end == TIME(100);
	ck_assert_uint_eq(sleeps, THREADS);
}

/** A switch of a task that has no id in the recorder's namespace, or none any more. */
static void switch_without_id(struct rig *t, struct at at, char state, int32_t next)
{
	sched_switch(t, at, state, next, NULL);
	wr_vec_last(&t->events)->pid = wr_vec_last(&t->events)->tid = 0;
}

TEST(an_old_kernel_gives_a_reaped_thread_the_tid_0_and_that_is_no_namespace)
{
	struct rig *t = system_wide();

	spawn(t, 1, 1, APP, APP + 1, "child");
	exit_thread(t, AT(5, 1, APP + 1));
	switch_without_id(t, AT(6, 1, APP + 1), 'X', IDLE);
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NULL);
	wake_on(t, AT(30, 1, IDLE), 0, APP);

	const struct spans spans = finish(t);

	ck_assert(!spans.pid_namespace);
	assert_spans(waits_of(spans, APP), "sleep 10..30 wakeup");
}

TEST(nor_is_it_one_if_the_exit_is_missing)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(2, 1, APP + 1), 'R', APP + 2, NULL);
	switch_without_id(t, AT(6, 1, APP + 2), 'X', IDLE);
	ck_assert(!finish(t).pid_namespace);
}

TEST(a_living_thread_with_the_tid_0_is_outside_a_namespace)
{
	struct rig *t = system_wide();

	switch_without_id(t, AT(6, 1, 5000), 'S', IDLE);
	ck_assert(finish(t).pid_namespace);
}
