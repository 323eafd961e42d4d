/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A wait starts at its switch-out, and ends at the best evidence in the file. */
#include "linux/task_state.h"
#include "rig.h"

#define NANOSLEEP 35

TEST(a_whole_cycle)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_stat(t, AT(30, 1, IDLE), "sleep", APP, MS(20));
	run_on(t, 32, 1, APP);
	sched_switch(t, AT(40, 1, APP), 'R', IDLE, "preempt_schedule");
	run_on(t, 45, 0, APP);

	const struct spans spans = finish(t);
	assert_spans(life_of(spans, APP),
		     "running 0..10, sleep 10..30 wakeup, runqueue 30..32 switch-in, "
		     "running 32..40, preempted 40..45 switch-in, running 45..100");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 2)->chain, "preempt_schedule");
	assert_spans(life_of(spans, IDLE), "");
	ck_assert_str_eq(spans.warnings, "");
}

TEST(sched_waking_wins_over_sched_wakeup)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_waking(t, AT(30, 1, OTHER), APP);
	sched_wakeup(t, AT(31, 0, IDLE), APP);
	run_on(t, 32, 0, APP);
	assert_spans(waits_of(finish(t), APP), "sleep 10..30 wakeup, runqueue 30..32 switch-in");
}

TEST(sched_wakeup_alone_ends_a_wait)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'D', IDLE, READ);
	sched_wakeup(t, AT(31, 0, IDLE), APP);
	run_on(t, 32, 0, APP);
	assert_spans(waits_of(finish(t), APP), "blocked 10..31 wakeup, runqueue 31..32 switch-in");
}

TEST(a_wake_up_of_a_running_thread_ends_no_later_wait)
{
	struct rig *t = system_wide();

	sched_waking(t, AT(5, 1, OTHER), APP);
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_waking(t, AT(30, 1, OTHER), APP);
	run_on(t, 32, 0, APP);
	assert_spans(waits_of(finish(t), APP), "sleep 10..30 wakeup, runqueue 30..32 switch-in");
}

TEST(a_wake_up_does_not_end_a_preemption)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'R', IDLE, NULL);
	sched_waking(t, AT(20, 1, OTHER), APP);
	run_on(t, 32, 0, APP);
	assert_spans(waits_of(finish(t), APP), "preempted 10..32 switch-in");
}

TEST(without_a_switch_in_the_time_after_a_wake_up_is_unknown)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_stat(t, AT(30, 1, IDLE), "sleep", APP, MS(20));
	sys_exit(t, AT(35, 0, APP), NANOSLEEP, 0);
	assert_spans(life_of(finish(t), APP),
		     "running 0..10, sleep 10..30 wakeup, unknown 30..35, running 35..100");
}

static const struct {
	double delay_ms;
	const char *expected;
} skews[] = {
	{ 20.001, "sleep 9.999..30 wakeup" },
	{ 19.999, "sleep 10..29.999 wakeup" },
};

TEST_EACH(a_delay_holds_to_the_nanosecond_despite_clock_skew, skews)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_stat(t, AT(30, 1, IDLE), "sleep", APP, MS(row->delay_ms));
	assert_spans(waits_of(finish(t), APP), row->expected);
}

TEST(a_delay_wins_over_the_time_of_sched_waking)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_waking(t, AT(29.998, 1, OTHER), APP);
	sched_stat(t, AT(30, 1, OTHER), "sleep", APP, MS(20));
	run_on(t, 32, 0, APP);
	assert_spans(waits_of(finish(t), APP), "sleep 10..30 wakeup, runqueue 30..32 switch-in");
}

TEST(timestamps_win_over_the_short_delay_of_a_delayed_dequeue)
{
	struct rig *t = system_wide();

	t->description.contents.kernel = WR_KERNEL(6, 12, 0);
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_waking(t, AT(30, 1, OTHER), APP);
	sched_stat(t, AT(30, 1, OTHER), "sleep", APP, MS(14));
	run_on(t, 32, 0, APP);
	assert_spans(waits_of(finish(t), APP), "sleep 10..30 wakeup, runqueue 30..32 switch-in");
}

TEST(iowait_replaces_blocked)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'D', IDLE, READ);
	sched_stat(t, AT(30, 1, IDLE), "iowait", APP, MS(20));
	sched_stat(t, AT(30.001, 1, IDLE), "blocked", APP, MS(20));
	sched_switch(t, AT(40, 0, APP), 'D', IDLE, READ);
	sched_stat(t, AT(50, 1, IDLE), "blocked", APP, MS(10));
	sched_switch(t, AT(60, 0, APP), 'D', IDLE, "folio_wait_bit;io_schedule_timeout;schedule");
	sched_stat(t, AT(70, 1, IDLE), "blocked", APP, MS(10));
	assert_spans(waits_of(finish(t), APP),
		     "iowait 10..30 wakeup, blocked 40..50 wakeup, iowait 60..70 wakeup");
}

TEST(a_wait_without_its_switch_out_counts_but_borrows_no_chain)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_stat(t, AT(20, 1, IDLE), "sleep", APP, MS(10));
	sched_stat(t, AT(50, 1, IDLE), "sleep", APP, MS(15));

	const struct spans spans = finish(t);
	assert_spans(waits_of(spans, APP), "sleep 10..20 wakeup, sleep 35..50 wakeup");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "");
}

TEST(sched_switch_and_its_switch_record_are_one_switch)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	switch_out(t, AT(10.002, 0, APP), false, IDLE);
	switch_in(t, AT(30, 0, APP), IDLE);

	const struct spans spans = finish(t);
	assert_spans(life_of(spans, APP), "running 0..10, sleep 10..30 switch-in, running 30..100");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, NAP);
}

TEST_TIMES(switch_records_alone_tell_only_whether_it_was_voluntary, 2)
{
	struct rig *t = turn ? system_wide() : per_task();

	clock_sample(t, AT(1, 0, APP), "busy");
	switch_out(t, AT(10, 0, APP), false, IDLE);
	switch_in(t, AT(30, 1, APP), IDLE);
	switch_out(t, AT(40, 1, APP), true, IDLE);
	switch_in(t, AT(45, 0, APP), IDLE);

	const struct spans spans = finish(t);
	assert_spans(waits_of(spans, APP), "waiting 10..30 switch-in, preempted 40..45 switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, "");
}

TEST(a_cs_sample_gives_a_switch_record_its_chain)
{
	struct rig *t = per_task();

	context_switch_sample(t, AT(10, 0, APP), NAP);
	switch_out(t, AT(10, 0, APP), false, IDLE);
	switch_in(t, AT(30, 1, APP), IDLE);
	context_switch_sample(t, AT(40, 1, APP), "preempt_schedule");
	switch_out(t, AT(40, 1, APP), true, IDLE);
	switch_in(t, AT(45, 0, APP), IDLE);

	const struct spans spans = finish(t);
	assert_spans(waits_of(spans, APP), "waiting 10..30 switch-in, preempted 40..45 switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "preempt_schedule");
}

TEST(any_next_event_gives_an_upper_bound)
{
	struct rig *t = per_task();

	sys_enter(t, AT(9, 0, APP), NANOSLEEP, NULL);
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sys_exit(t, AT(20, 0, APP), NANOSLEEP, 0);
	sched_switch(t, AT(30, 0, APP), 'D', IDLE, READ);
	clock_sample(t, AT(40, 0, APP), "busy");
	sched_switch(t, AT(50, 0, APP), 'R', IDLE, NULL);
	sched_switch(t, AT(60, 0, APP), 'S', IDLE, NAP);
	assert_spans(waits_of(finish(t), APP),
		     "sleep 10..20 at-most next-event, blocked 30..40 at-most next-event, "
		     "preempted 50..60 at-most next-event, sleep 60..100 at-most next-event");
}

TEST(waking_another_thread_shows_that_the_waker_runs)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_waking(t, AT(20, 0, APP), OTHER);
	assert_spans(waits_of(finish(t), APP), "sleep 10..20 at-most next-event");
}

TEST(next_pid_is_a_switch_in_even_in_a_per_task_recording)
{
	struct rig *t = per_task();

	fork_thread(t, AT(1, 0, APP), APP, APP + 1);
	sched_switch(t, AT(10, 0, APP), 'S', APP + 1, NAP);
	sched_switch(t, AT(30, 0, APP + 1), 'S', APP, READ);

	const struct spans spans = finish(t);
	assert_spans(waits_of(spans, APP), "sleep 10..30 switch-in");
	assert_spans(waits_of(spans, APP + 1), "sleep 30..100 at-least end");
}

TEST(a_missing_switch_out_of_idle_is_tolerated)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_waking(t, AT(20, 0, IDLE), APP);
	sched_switch(t, AT(30, 0, APP), 'S', IDLE, READ);
	run_on(t, 40, 0, APP);
	assert_spans(life_of(finish(t), APP), "running 0..10, sleep 10..20 wakeup, unknown 20..30, "
					      "sleep 30..40 switch-in, running 40..100");
}

TEST(syscalls_alone_give_no_waits)
{
	struct rig *t = per_task();

	sys_enter(t, AT(10, 0, APP), NANOSLEEP, NULL);
	sys_exit(t, AT(30, 0, APP), NANOSLEEP, 0);
	assert_spans(life_of(finish(t), APP), "unknown 0..100");
}

TEST(copies_of_a_whole_wait_count_once)
{
	struct rig *t = per_task();

	for (int32_t copy = 0; copy < 4; copy++)
		whole_wait(t, AT(30 + copy * 0.125, 0, APP), 'S', MS(20), NAP);
	whole_wait(t, AT(50, 0, APP), 'D', MS(5), READ);

	const struct spans spans = finish(t);
	assert_spans(waits_of(spans, APP), "sleep 10..30 wakeup, blocked 45..50 wakeup");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, NAP);
}

TEST(a_delay_field_on_sched_switch)
{
	struct rig *t = new_rig((struct wr_target){ .system_wide = true, .command = APP_COMMAND });

	t->description.contents.switches_filtered = true;
	start_command(t, AT(0, 0, APP), "app");
	sched_switch_with_delay(t, AT(30, 0, APP), IDLE, 'r', MS(20), NAP);

	const struct span *wait = nth_wait(finish(t), APP, 0);
	ck_assert_uint_eq(wait->end - wait->start, MS(20));
	ck_assert(wait->bound == WR_BOUND_EXACT && wait->ended_by == WR_ENDED_BY_WAKEUP);
	ck_assert_str_eq(wait->chain, NAP);
}

TEST(a_wait_that_the_kernel_filtered_out_is_not_paired_with_the_next_delay)
{
	struct rig *t = per_task();

	t->description.contents.delays_filtered = true;
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, READ);
	sched_switch(t, AT(12, 0, APP), 'S', IDLE, NAP);
	sched_stat(t, AT(37, 0, IDLE), "sleep", APP, MS(25));

	const struct spans spans = finish(t);
	assert_spans(waits_of(spans, APP), "sleep 10..12 at-most next-event, sleep 12..37 wakeup");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, NAP);
}

TEST(a_deferred_user_chain_serves_every_wait_with_its_cookie)
{
	struct rig *t = per_task();

	for (int ms = 10; ms <= 30; ms += 20) {
		sched_switch(t, AT(ms, 0, APP), 'S', IDLE, "deferred:7;" NAP);
		switch_in(t, AT(ms + 10, 0, APP), IDLE);
	}
	deferred_chain(t, AT(41, 0, APP), 7, "0x401000");
	sched_switch(t, AT(50, 0, APP), 'S', IDLE, "deferred:8;" READ);
	switch_in(t, AT(60, 0, APP), IDLE);

	const struct spans spans = finish(t);
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, "[unknown];" NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "[unknown];" NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 2)->chain, READ);
}

TEST(one_copy_of_a_delay_per_cpu_counts_once)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	for (int32_t cpu = 0; cpu < 4; cpu++)
		sched_stat(t, AT(30 + cpu * 0.1, cpu, IDLE), "sleep", APP, MS(20));
	assert_spans(waits_of(finish(t), APP), "sleep 10..30 wakeup");
}

TEST(copies_of_a_sleep_shorter_than_their_gaps_count_once)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	for (int32_t cpu = 0; cpu < 4; cpu++)
		sched_stat(t, AT(10.03125 + cpu * 0.1, cpu, IDLE), "sleep", APP, MS(0.03125));
	assert_spans(waits_of(finish(t), APP), "sleep 10..10.03125 wakeup");
}

TEST(a_copy_that_comes_after_the_thread_slept_again_ends_nothing)
{
	struct rig *t = per_task();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_stat(t, AT(30, 1, IDLE), "sleep", APP, MS(20));
	sched_switch(t, AT(30.125, 0, APP), 'S', IDLE, READ);
	sched_stat(t, AT(30.25, 2, IDLE), "sleep", APP, MS(20));
	sched_stat(t, AT(40.125, 1, IDLE), "sleep", APP, MS(10));
	assert_spans(waits_of(finish(t), APP), "sleep 10..30 wakeup, sleep 30.125..40.125 wakeup");
}

TEST(equal_delays_prove_nothing)
{
	struct rig *t = per_task();

	for (int i = 0; i < 2; i++) {
		sched_switch(t, AT(10 + i * 0.25, 0, APP), 'S', IDLE, NAP);
		sched_stat(t, AT(10.125 + i * 0.25, 1, IDLE), "sleep", APP, MS(0.125));
	}
	assert_spans(waits_of(finish(t), APP),
		     "sleep 10..10.125 wakeup, sleep 10.25..10.375 wakeup");
}

TEST(equal_long_delays_count_even_without_switches)
{
	struct rig *t = per_task();

	sched_stat(t, AT(30, 1, IDLE), "sleep", APP, MS(25));
	sched_stat(t, AT(56, 1, IDLE), "sleep", APP, MS(25));
	assert_spans(waits_of(finish(t), APP), "sleep 5..30 wakeup, sleep 31..56 wakeup");
}
