/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * perf's ways of writing things down come out as the right spans: task states, fields, command
 * lines, ids and losses. The rules that make spans are tested in tests/timeline, without perf.
 */
#include "support/scenario.h"

enum {
	CHILD = APP + 1,
};

static const struct setup machines[] = {
	{ .system_wide = true },
	{ .system_wide = true, .dynamic_comms = true },
	{ .system_wide = true, .big_endian = true, .arch = "s390x" },
	{ .system_wide = true, .kernel_32bit = true, .arch = "i686" },
	{ .system_wide = true,
	  .kernel_32bit = true,
	  .big_endian = true,
	  .dynamic_comms = true,
	  .arch = "ppc" },
	{ .system_wide = true, .container = CONTAINER_PIPE, .compression = COMPRESSED2 },
};

TEST_EACH(a_whole_cycle_on_any_machine, machines)
{
	struct builder *b = start_app(*row);

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_stat(b, AT(30, 1, IDLE), "sleep", APP, MS(20));
	run_on(b, 32, 1, APP);
	sched_switch(b, AT(40, 1, APP), 'R', IDLE, "preempt_schedule");
	run_on(b, 45, 0, APP);

	const struct spans spans = finish(b);
	assert_spans(life_of(spans, APP),
		     "running 0..10, sleep 10..30 wakeup, runqueue 30..32 switch-in, "
		     "running 32..40, preempted 40..45 switch-in, running 45..100");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 2)->chain, "preempt_schedule");
	assert_spans(life_of(spans, IDLE), "");
	ck_assert_str_eq(spans.warnings, "");
}

static const struct {
	const char *release;
	enum state_encoding states;
} kernels[] = {
	{ "3.10.0", STATES_RAW_1024 },       { "4.4.0", STATES_RAW_2048 },
	{ "4.9.0", STATES_RAW_4096 },        { "4.14.20", STATES_INDEX },
	{ "4.14.63", STATES_INDEX },         { "4.14.64", STATES_SHIFTED },
	{ "4.14.101", STATES_SHIFTED },      { "4.14.102", STATES_CURRENT },
	{ "4.17.3-1-arch", STATES_SHIFTED }, { "4.19.8", STATES_SHIFTED },
	{ "4.19.9", STATES_CURRENT },        { "4.20.0", STATES_CURRENT },
	{ "7.2.13", STATES_CURRENT },
};

TEST_EACH(every_encoding_of_prev_state, kernels)
{
	static const char letters[] = "SDKTtRrI";
	static const char *const states[] = { "sleep",   "blocked",   "blocked",   "stopped",
					      "stopped", "preempted", "preempted", "idle" };
	struct builder *b =
		start_app((struct setup){ .release = row->release, .states = row->states });

	for (int i = 0; letters[i]; i++) {
		sched_switch(b, AT(10 * i + 1, 0, APP), letters[i], IDLE, NAP);
		switch_in(b, AT(10 * i + 5, 0, APP), IDLE);
	}

	const struct spans spans = finish(b);
	for (size_t i = 0; letters[i]; i++) {
		/* One encoding has no I, and in another it looks like a preemption. */
		if (letters[i] == 'I' &&
		    (row->states == STATES_RAW_1024 || row->states == STATES_SHIFTED))
			continue;
		ck_assert_str_eq(wr_state_name(nth_wait(spans, APP, i)->state), states[i]);
	}
}

/* Distributions backport the fix and keep the version, or the other way round. */
static const struct setup misleading_releases[] = {
	{ .system_wide = true, .release = "4.18.0-553.el8", .states = STATES_CURRENT },
	{ .system_wide = true, .release = "4.19.0-1-amd64", .states = STATES_SHIFTED },
	{ .system_wide = true, .release = "4.19.0-27-amd64", .states = STATES_CURRENT },
};

TEST_EACH(the_idle_task_shows_the_encoding, misleading_releases)
{
	struct builder *b = start_app(*row);

	run_on(b, 1, 1, OTHER);
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	run_on(b, 30, 0, APP);
	assert_spans(waits_of(finish(b), APP), "sleep 10..30 switch-in");
}

TEST(cpu_time_is_not_a_wait)
{
	struct builder *b = per_task();

	enable(b, &tp_sched_switch);
	sched_stat(b, AT(30, 0, APP), "runtime", APP, MS(20));
	assert_spans(waits_of(finish(b), APP), "");
}

TEST(the_sample_period_is_not_the_delay)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	for (int i = 0; i < 400; i++)
		trace(b, AT(30 + i * 0.001, 1, IDLE), &tp_sched_stat_sleep,
		      (struct sample){ .period = 1 },
		      VALUES({ .text = "app" }, { APP }, { (int64_t)MS(20) }));
	assert_spans(waits_of(finish(b), APP), "sleep 10..30 wakeup");
}

TEST(timestamps_win_over_the_short_delay_of_a_delayed_dequeue)
{
	struct builder *b = start_app((struct setup){ .system_wide = true, .release = "6.12.0" });

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_stat(b, AT(16, 0, IDLE), "wait", APP, MS(6));
	sched_waking(b, AT(30, 1, OTHER), APP);
	sched_stat(b, AT(30, 1, OTHER), "sleep", APP, MS(14));
	run_on(b, 32, 0, APP);
	assert_spans(waits_of(finish(b), APP), "sleep 10..30 wakeup, runqueue 30..32 switch-in");
}

TEST(the_output_of_perf_inject)
{
	struct builder *b = per_task();

	enable(b, &tp_sched_stat_sleep); /* Its samples are gone, but its attr stays. */
	for (int32_t copy = 0; copy < 4; copy++)
		sched_switch_injected(b, AT(30 + copy * 0.125, 0, APP), 'S', MS(20), NAP);
	sched_switch_injected(b, AT(50, 0, APP), 'D', MS(5), READ);

	const struct spans spans = finish(b);
	assert_spans(waits_of(spans, APP), "sleep 10..30 wakeup, blocked 45..50 wakeup");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, NAP);
}

TEST(a_delay_field_on_sched_switch)
{
	struct builder *b = new_builder((struct setup){
		.system_wide = true,
		.cmdline = "perf record -a -e sched:sched_switch --filter delay>1000000 app" });

	start_command(b, AT(0, 0, APP), "app");
	sched_switch_with_delay(b, AT(30, 0, APP), IDLE, 'r', MS(20), NAP);

	const struct span *wait = nth_wait(finish(b), APP, 0);
	ck_assert_uint_eq(wait->end - wait->start, MS(20));
	ck_assert(wait->bound == WR_BOUND_EXACT && wait->ended_by == WR_ENDED_BY_WAKEUP);
	ck_assert_str_eq(wait->chain, NAP);
}

TEST(a_wait_that_the_kernel_filtered_out_is_not_paired_with_the_next_delay)
{
	struct builder *b = start_app((struct setup){
		.cmdline = "perf record -e sched:sched_stat_sleep --filter delay>15000000 app" });

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	sched_switch(b, AT(12, 0, APP), 'S', IDLE, NAP);
	sched_stat(b, AT(37, 0, IDLE), "sleep", APP, MS(25));

	const struct spans spans = finish(b);
	assert_spans(waits_of(spans, APP), "sleep 10..12 at-most next-event, sleep 12..37 wakeup");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, NAP);
}

TEST(a_deferred_user_chain_serves_every_wait_with_its_cookie)
{
	struct builder *b = per_task();

	for (int ms = 10; ms <= 30; ms += 20) {
		sched_switch(b, AT(ms, 0, APP), 'S', IDLE, "deferred:7;" NAP);
		switch_in(b, AT(ms + 10, 0, APP), IDLE);
	}
	deferred_chain(b, AT(41, 0, APP), 7, "0x401000");
	sched_switch(b, AT(50, 0, APP), 'S', IDLE, "deferred:8;" READ);
	switch_in(b, AT(60, 0, APP), IDLE);

	const struct spans spans = finish(b);
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, "[unknown];" NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "[unknown];" NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 2)->chain, READ);
}

TEST(a_cs_sample_gives_a_switch_record_its_chain)
{
	struct builder *b = per_task();

	context_switch_sample(b, AT(10, 0, APP), NAP);
	switch_out(b, AT(10, 0, APP), false, IDLE);
	switch_in(b, AT(30, 1, APP), IDLE);
	context_switch_sample(b, AT(40, 1, APP), "preempt_schedule");
	switch_out(b, AT(40, 1, APP), true, IDLE);
	switch_in(b, AT(45, 0, APP), IDLE);

	const struct spans spans = finish(b);
	assert_spans(waits_of(spans, APP), "waiting 10..30 switch-in, preempted 40..45 switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, NAP);
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "preempt_schedule");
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
