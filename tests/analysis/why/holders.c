/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waits for locks, waits that are tried again, and requests that queue. */
#include "stage.h"

enum {
	FIRST = 101,
	SECOND = 102,
	THIRD = 103,
	LOCK = 0x5000,
	QUEUE = 0x6000,
	NR_READ = 0,
	PAUSE = 34,
	EXIT_GROUP = 231,
};

/** APP is passed over at 40 ms: the lock goes to SECOND, which has been waiting for it too. */
TEST(a_wait_for_a_lock_goes_to_each_holder_in_turn)
{
	raise_curtain();
	start_thread(1, APP, FIRST, "first");
	start_thread(1, APP, SECOND, "second");
	start_thread(1, APP, THIRD, "barger");
	nap(2, 40, FIRST, "hold_first");
	lock_mutex(5, SECOND, LOCK, "want");
	lock_mutex(10, APP, LOCK, "main;want");
	wake(40, FIRST, SECOND, 0);
	// It did something else, and took the lock before the one that was woken could.
	nap(2, 40, THIRD, "elsewhere");
	nap(40, 90, THIRD, "hold_third");
	wake(90, THIRD, APP, 0);

	const struct table rows = why_after_exit("");

	ck_assert_uint_eq(ms_in(rows, "hold_first"), 30);
	ck_assert_uint_eq(ms_in(rows, "hold_third"), 50);
	ck_assert_uint_eq(ms_in(rows, "elsewhere"), 0);
	assert_contains(cell(under(rows, "hold_third"), 0, "holds"), "mutex");
	assert_contains(why_text(""), "barger slept in hold_third (timer), holding mutex");
}

TEST(a_wait_for_an_event_goes_to_its_waker_alone)
{
	raise_curtain();
	start_thread(1, APP, FIRST, "first");
	start_thread(1, APP, SECOND, "second");
	start_thread(1, APP, THIRD, "third");
	await(5, SECOND, QUEUE, "want");
	await(10, APP, QUEUE, "main;want");
	wake(40, FIRST, SECOND, 0);
	wake(90, THIRD, APP, 0);

	const struct table rows = why_after_exit("");

	ck_assert_uint_eq(ms_of(rows, "third"), 80);
	ck_assert_str_eq(distinct(rows, "holds"), "");
}

static const struct {
	/** Where the earlier try is, and how long APP runs before the next. */
	const char *place;
	double work_ms;
	uint64_t producer_ms, timer_ms;
} tries[] = {
	{ "main;fetch", 1, 79, 0 },
	{ "main;back_off", 1, 39, 40 },
	{ "main;fetch", 20, 20, 40 },
};

TEST_EACH(a_timed_wait_that_is_tried_again_at_once_is_one_wait, tries)
{
	raise_curtain();
	start_thread(1, APP, FIRST, "producer");
	await(10, APP, QUEUE, row->place);
	time_out(50, APP);
	await(50 + row->work_ms, APP, QUEUE, "main;fetch");
	wake(90, FIRST, APP, 0);

	const struct table rows = why_after_exit("");

	ck_assert_uint_eq(ms_of(rows, "producer"), row->producer_ms);
	ck_assert_uint_eq(total(where(rows, "waker_kind", "timer"), "total_ns"),
			  row->timer_ms * WR_MS);
}

static const struct {
	/** What FIRST waits on, where APP waits on 0x8000; when it is woken; where the waker waits.
	 */
	uint64_t other_address;
	double other_woken;
	const char *workers_place;
	uint64_t queued_ms;
} turns[] = {
	{ 0x9000, 50, "take_job", 40 },
	// Both wait on one queue, so they are workers, and their waker is a producer.
	{ 0x8000, 50, "take_job", 0 },
	// Both are woken in one go, as by a group commit.
	{ 0x9000, 89.99, "take_job", 0 },
	// The waker is one of their own kind.
	{ 0x9000, 50, "submit", 0 },
};

TEST_EACH(a_request_is_queued_while_its_worker_answers_other_clients, turns)
{
	raise_curtain();
	start_thread(1, APP, FIRST, "client");
	start_thread(1, APP, SECOND, "worker");
	await(2, SECOND, QUEUE, row->workers_place);
	wake(4, FIRST, SECOND, 0);
	await(5, FIRST, row->other_address, "submit");
	await(10, APP, 0x8000, "submit");
	wake(row->other_woken, SECOND, FIRST, 0);
	wake(90, SECOND, APP, 0);

	const struct table rows = why_after_exit("");

	ck_assert_uint_eq(ms_of(rows, "worker"), 80);
	ck_assert_uint_eq(total(rows, "queued_ns"), row->queued_ms * WR_MS);
	ck_assert_int_eq(strstr(why_text(""), "the pool is too small") != NULL,
			 row->queued_ms != 0);
}

TEST(the_lock_is_named_when_its_holder_waits_for_another_thread)
{
	raise_curtain();
	start_thread(1, APP, FIRST, "holder");
	start_thread(1, APP, SECOND, "backend");
	await(2, FIRST, QUEUE, "query");
	nap(2, 89, SECOND, "answer");
	lock_mutex(10, APP, LOCK, "main;want");
	wake(89, SECOND, FIRST, 0);
	wake(90, FIRST, APP, 0);
	ck_assert_str_eq(distinct(under(why_after_exit(""), "answer"), "holds"), "");
	assert_contains(why_text(""),
			"backend slept in answer (timer), while mutex 0x5000 was held\n");
}

static const struct {
	/** Where APP's child waits; whether the signal kills it. */
	int64_t syscall;
	bool kills;
	uint64_t senders_ms;
} signals[] = {
	{ NR_READ, false, 0 }, { FUTEX, true, 0 }, { PAUSE, false, 78 }, { PAUSE, true, 0 }
};

TEST_EACH(who_sends_a_signal_is_the_cause_only_of_a_wait_for_one, signals)
{
	raise_curtain();
	start_process(1, APP, FIRST, "hung");
	start_process(1, APP, SECOND, "watchdog");
	wait_for_any_child(2, APP);
	sleep_in(2, FIRST, row->syscall, ARGS(LOCK, 0x80, 2), "stuck");
	nap(2, 80, SECOND, "count_down");
	wake(80, SECOND, FIRST, -512);
	if (!row->kills)
		sys_enter(stage, on(81, FIRST), EXIT_GROUP, NULL);
	end_thread(81, FIRST, APP);

	const struct table rows = why_after_exit("--tid 100");

	ck_assert_uint_eq(ms_of(rows, "watchdog"), row->senders_ms);
	ck_assert_uint_eq(ms_in(rows, "stuck"), 78 - row->senders_ms);
	ck_assert_int_eq(strstr(why_text("--tid 100"), "until a signal") != NULL, !row->senders_ms);
}
