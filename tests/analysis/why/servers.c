/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Programs that have no critical path: which waits are idle, and which threads did the work. */
#include "stage.h"

enum {
	HANDLER = 101,
	SPARE = 102,
	JANITOR = 103,
	OTHER_HANDLER = 104,
	QUEUE = 0x6000,
	ACCEPT = 43,
};

/** A main thread that pauses, a handler that gets one slow job, a spare thread and a janitor. */
static void build_server(void)
{
	raise_curtain();
	start_thread(0, APP, HANDLER, "handler");
	start_thread(0, APP, SPARE, "spare");
	start_thread(0, APP, JANITOR, "janitor");
	pause_forever(0, APP);
	await(0, SPARE, QUEUE, "take_job");
	sleep_in(0, HANDLER, ACCEPT, ARGS(3), "serve");
	wake(50, IDLE, HANDLER, 4);
	nap(51, 71, HANDLER, "serve;refresh_cache");
	sleep_in(72, HANDLER, ACCEPT, ARGS(3), "serve");
	for (int i = 0; i < 3; i++)
		nap(33.3 * i + 0.1, 33.3 * (i + 1), JANITOR, "housekeeping");
}

TEST(a_server_is_explained_by_the_threads_that_worked)
{
	build_server();

	const struct table rows = why_while_running("");
	const char *said = why_text("");

	ck_assert_uint_eq(ms_in(rows, "refresh_cache"), 20);
	ck_assert_uint_eq(total(rows, "total_ns") / WR_MS, 22);
	assert_contains(said, "app (pid 100) over 100 ms: 1 of 4 threads did the work");
	assert_contains(strchr(said, '\n'), "handler slept in refresh_cache <- serve (timer)\n");

	const char *idle = strstr(said, "Waiting for work:");

	ck_assert(idle && strstr(said, "refresh_cache") < idle);
	assert_contains(idle, "app was idle in main (pause)");
	assert_contains(idle, "spare was idle in take_job");
	assert_contains(idle, "janitor was idle in housekeeping");
	assert_contains(idle, "handler was idle in serve (accept");
}

TEST(so_is_one_that_was_stopped_within_the_recording)
{
	build_server();
	wake(99.9, IDLE, APP, -4);
	ck_assert_uint_eq(ms_in(why_after_exit(""), "refresh_cache"), 20);
}

TEST(a_thread_that_is_asked_for_has_its_own_path_with_idle_waits_last)
{
	build_server();

	const struct table rows = why_while_running("--tid 101");
	const char *said = why_text("--tid 101");

	ck_assert_uint_eq(total(rows, "total_ns"), MS(100));
	ck_assert_uint_eq(total(where(rows, "idle", "true"), "total_ns"), MS(78));
	ck_assert(strstr(said, "refresh_cache") < strstr(said, "was idle"));
}

TEST(focus_asks_about_a_wait_even_if_it_is_idle)
{
	build_server();
	ck_assert_uint_eq(ms_in(why_while_running("--focus take_job"), "take_job"), 100);
}

TEST(a_thread_waits_for_work_at_one_place_only)
{
	raise_curtain();
	start_thread(0, APP, HANDLER, "worker");
	start_thread(0, APP, SPARE, "worker");
	start_process(0, APP, JANITOR, "helper");
	pause_forever(10, APP);
	await(0, SPARE, QUEUE, "take_job");
	await(0, HANDLER, QUEUE, "take_job");
	wake(5, APP, HANDLER, 0);
	// It is the longer wait, but no other thread shares it.
	await(5, HANDLER, 0x8000, "job;await_helper");
	nap(0, 90, JANITOR, "compute");
	wake(90, JANITOR, HANDLER, 0);
	await(90, HANDLER, QUEUE, "take_job");

	const struct table rows = under(why_while_running(""), "compute");

	ck_assert_uint_eq(total(where(rows, "via", ""), "total_ns"), MS(90));
	ck_assert_uint_eq(total(rows, "total_ns"), MS(90 + 85));
}

static const struct {
	const char *others_place;
	uint64_t shown_ms;
} sleepers[] = { { "poll_backend", 198 }, { "rotate_logs", 0 } };

TEST_EACH(threads_that_only_sleep_are_tickers_unless_they_are_a_pool, sleepers)
{
	raise_curtain();
	start_thread(0, APP, HANDLER, "one");
	start_thread(0, APP, OTHER_HANDLER, "other");
	start_thread(0, APP, SPARE, "cruncher");
	pause_forever(0, APP);
	nap(0, 99, HANDLER, "poll_backend");
	nap(0, 99, OTHER_HANDLER, row->others_place);
	ck_assert_uint_eq(total(where(why_while_running(""), "state", "sleep"), "total_ns"),
			  row->shown_ms * WR_MS);
}

TEST(the_sleep_of_a_programs_only_thread_is_what_it_does)
{
	raise_curtain();
	nap(1, 99, APP, "main;back_off");
	ck_assert_uint_eq(ms_in(why_while_running(""), "back_off"), 98);
}

TEST(a_program_that_ends_keeps_its_path_and_adds_what_happened_meanwhile)
{
	raise_curtain();
	start_thread(0, APP, HANDLER, "cruncher");
	nap(10, 90, APP, "main;let_them_work");

	const struct table rows = why_after_exit("");

	ck_assert_str_eq(distinct(rows, "comm"), "app");
	ck_assert_uint_eq(total(rows, "total_ns"), MS(100));
	assert_contains(why_text(""), "Meanwhile, ");
	assert_contains(strstr(why_text(""), "Meanwhile, "), "80.0 ms  cruncher ran\n");
}

TEST(work_after_a_sleep_is_not_work_meanwhile)
{
	raise_curtain();
	nap(1, 70, APP, "main;let_it_settle");
	start_thread(71, APP, HANDLER, "cruncher");
	join(72, APP, HANDLER, "main");
	end_thread(99, HANDLER, APP);
	why_after_exit("");
	assert_lacks(why_text(""), "Meanwhile");
}
