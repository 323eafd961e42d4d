/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waits for children and threads, and processes that outlive their main thread. */
#include "stage.h"

enum {
	SLOW = 101,
	QUICK = 102,
	THIRD = 103,
	EXIT = 60,
	WAIT4 = 61,
	EXIT_GROUP = 231,
};

/** APP runs QUICK until 40 ms and then THIRD until 80, each beside SLOW, which ends at `slow_end`.
 */
static struct table build(double slow_end)
{
	raise_curtain();
	start_process(1, APP, SLOW, "slow");
	start_process(1, APP, QUICK, "quick");
	wait_for_any_child(2, APP);
	end_thread(40, QUICK, APP);
	start_process(41, APP, THIRD, "third");
	wait_for_any_child(42, APP);
	end_thread((slow_end < 80 ? slow_end : 80), slow_end < 80 ? SLOW : THIRD, APP);
	wait_for_any_child((slow_end < 80 ? slow_end : 80) + 1, APP);
	end_thread(slow_end < 80 ? 80 : slow_end, slow_end < 80 ? THIRD : SLOW, APP);
	return why_after_exit("");
}

TEST(the_child_that_ends_last_is_the_cause_of_all_waits_since_its_fork)
{
	const struct table rows = build(95);

	ck_assert_uint_eq(ms_of(rows, "slow"), 38 + 38 + 14);
	ck_assert_str_eq(distinct(rows, "comm"), "app slow");
	ck_assert_uint_eq(total(rows, "total_ns"), MS(100));
}

TEST(but_not_of_those_before_it_was_forked)
{
	const struct table rows = build(70);

	ck_assert_uint_eq(ms_of(rows, "third"), 28 + 9);
	ck_assert_uint_eq(ms_of(rows, "quick"), 38);
	ck_assert_uint_eq(ms_of(rows, "slow"), 0);
}

TEST(a_server_that_ends_because_its_parent_tells_it_to_is_innocent)
{
	raise_curtain();
	start_process(1, APP, SLOW, "server");
	start_process(1, APP, QUICK, "client");
	pause_forever(2, SLOW);
	wait_for_any_child(2, APP);
	end_thread(80, QUICK, APP);
	wake(81, APP, SLOW, -4);
	wait_for_any_child(82, APP);
	end_thread(90, SLOW, APP);

	const struct table rows = why_after_exit("");

	ck_assert_uint_eq(ms_of(rows, "client"), 78);
	ck_assert_uint_eq(ms_of(rows, "server"), 8);
}

static const struct {
	const char *first, *second;
	uint64_t quick_ms, slow_ms;
} joins[] = {
	{ "main;collect", "main;collect", 0, 87 },
	{ "main;load", "main;clean_up", 78, 9 },
};

TEST_EACH(joins_are_one_wait_only_at_one_place, joins)
{
	raise_curtain();
	start_thread(1, APP, QUICK, "quick");
	start_thread(1, APP, SLOW, "slow");
	join(2, APP, QUICK, row->first);
	end_thread(80, QUICK, APP);
	join(81, APP, SLOW, row->second);
	end_thread(90, SLOW, APP);

	const struct table rows = why_after_exit("");

	ck_assert_uint_eq(ms_of(rows, "quick"), row->quick_ms);
	ck_assert_uint_eq(ms_of(rows, "slow"), row->slow_ms);
}

static const struct {
	/** The other thread sleeps 10 ms at a time, so many times. */
	int ticks;
	uint64_t work_ms;
} tickers[] = { { 7, 63 }, { 9, 0 } };

TEST_EACH(a_ticker_is_innocent_if_it_ends_at_its_next_tick, tickers)
{
	raise_curtain();
	start_thread(0, APP, QUICK, "work");
	start_thread(0, APP, SLOW, "ticker");
	join(2, APP, QUICK, "main");
	end_thread(65, QUICK, APP);
	join(66, APP, SLOW, "main");
	for (int i = 0; i < row->ticks; i++)
		nap(10 * i + 0.1, 10 * i + 10, SLOW, "tick");
	end_thread(10 * row->ticks, SLOW, APP);
	ck_assert_uint_eq(ms_of(why_after_exit(""), "work"), row->work_ms);
}

static const struct {
	/** APP starts SLOW's job only once QUICK has reported; or QUICK goes on to other work. */
	bool is_in_turn, goes_on;
	uint64_t quick_ms;
} reports[] = { { false, false, 0 }, { true, false, 68 }, { false, true, 68 } };

TEST_EACH(of_threads_that_report_to_a_latch_the_last_is_the_cause, reports)
{
	raise_curtain();
	start_thread(1, APP, QUICK, "quick");
	start_thread(1, APP, SLOW, "slow");
	if (row->is_in_turn)
		await(1, SLOW, 0x9000, "take_job");
	await(2, APP, 0x8000, "main;await_all");
	wake(70, QUICK, APP, 0);
	await(row->goes_on ? 80 : 70.1, QUICK, 0x9000, "take_job");
	if (row->is_in_turn)
		wake(70.5, APP, SLOW, 0);
	await(71, APP, 0x8000, "main;await_all");
	wake(90, SLOW, APP, 0);

	const struct table rows = why_after_exit("");

	ck_assert_uint_eq(ms_of(rows, "quick"), row->quick_ms);
	ck_assert_uint_eq(ms_of(rows, "slow"), 87 - row->quick_ms);
}

static const struct {
	bool asks_between;
	uint64_t child_ms;
} polls[] = { { true, 30 + 30 + 16 }, { false, 0 } };

TEST_EACH(a_parent_that_polls_for_its_child_waits_for_it, polls)
{
	raise_curtain();
	start_process(1, APP, SLOW, "child");
	end_thread(80, SLOW, 0);
	for (int i = 0; i < 3; i++) {
		if (row->asks_between)
			make_syscall(2 + 31 * i, APP, WAIT4, ARGS(SLOW, 0, 1), 0);
		nap(2 + 31 * i, 32 + 31 * i, APP, "main;back_off");
	}
	make_syscall(95, APP, WAIT4, ARGS(SLOW, 0, 1), SLOW);
	ck_assert_uint_eq(ms_of(why_after_exit(""), "child"), row->child_ms);
}

static const struct {
	int64_t last_syscall;
	uint64_t total_ms, worker_ms;
} departures[] = { { EXIT, 110, 105 }, { EXIT_GROUP, 100, 0 } };

TEST_EACH(the_path_goes_on_after_a_main_thread_that_leaves_alone, departures)
{
	raise_curtain();
	start_thread(5, APP, SLOW, "worker");
	sys_enter(stage, on(100, APP), row->last_syscall, NULL);
	end_thread(110, SLOW, 0);

	const struct table rows = why_after_exit("");

	ck_assert_uint_eq(total(rows, "total_ns"), row->total_ms * WR_MS);
	ck_assert_uint_eq(ms_of(rows, "worker"), row->worker_ms);
}

TEST(the_path_goes_on_through_an_exec_by_another_thread)
{
	raise_curtain();
	start_thread(5, APP, SLOW, "caller");
	end_thread(30, APP, 0);
	exec_program(stage, (struct at){ TIME(31), SLOW - APP, APP }, "next");
	run_on(stage, 32, 0, APP);
	nap(40, 90, APP, "later");

	const struct table rows = why_after_exit("");

	ck_assert_uint_eq(total(rows, "total_ns"), MS(100));
	ck_assert_uint_eq(ms_of(rows, "caller"), 26);
	ck_assert_uint_eq(total(where(where(rows, "comm", "next"), "state", "sleep"), "total_ns"),
			  MS(50));
}
