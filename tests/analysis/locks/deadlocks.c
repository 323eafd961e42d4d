/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Deadlocks that the events alone show. tests/record/owners.c has those that the recorder sees. */
#include "staged.h"

/** A thread gets a mutex from APP after a wait, so that its unlocking would show. */
static void take_after_wait(int32_t tid, uint64_t address)
{
	lock_mutex(2, tid, address, "work");
	wake(3, APP, tid, 0);
}

static void assert_deadlock(bool is_deadlock)
{
	ck_assert_int_eq(wr_starts_with(locks_text(), "Deadlock"), is_deadlock);
	ck_assert_int_eq(strstr(why_text(""), "in a deadlock") != NULL, is_deadlock);
}

enum twist {
	NO_TWIST,
	UNLOCKS,
	HAS_TIME_LIMIT,
	SLEEPS,
	GOES_ON,
};

static const enum twist twists[] = { NO_TWIST, UNLOCKS, HAS_TIME_LIMIT, SLEEPS, GOES_ON };

TEST_EACH(three_threads_in_a_cycle_are_a_deadlock, twists)
{
	start_three(start_thread);
	take_after_wait(FIRST, LOCK);
	take_after_wait(SECOND, OTHER_LOCK);
	take_after_wait(THIRD, THIRD_LOCK);
	if (*row == UNLOCKS)
		make_syscall(5, THIRD, FUTEX, ARGS(THIRD_LOCK, FUTEX_WAKE_PRIVATE, 1), 0);
	lock_mutex(10, FIRST, OTHER_LOCK, "pay");
	lock_mutex(10, SECOND, THIRD_LOCK, "pay");
	if (*row == SLEEPS)
		pause_forever(10, THIRD);
	else
		sleep_in(10, THIRD, FUTEX,
			 ARGS(LOCK, FUTEX_WAIT_PRIVATE, 2, *row == HAS_TIME_LIMIT ? 0x9000 : 0),
			 "pay");
	if (*row == GOES_ON)
		wake(90, APP, THIRD, 0);

	const struct table rows = where(locks_at_end(), "bound", "at-least");

	ck_assert_str_eq(distinct(where(rows, "comm", "t-1"), "owner_tid"), "102");
	ck_assert_str_eq(distinct(where(rows, "comm", "t-2"), "owner_tid"),
			 *row == UNLOCKS ? "" : "103");
	assert_deadlock(*row == NO_TWIST);
}

TEST(a_join_can_close_the_cycle)
{
	start_three(start_thread);
	take_after_wait(FIRST, LOCK);
	lock_mutex(10, SECOND, LOCK, "pay");
	join(20, FIRST, SECOND, "stop");
	// It waits for the deadlock, and is no part of it.
	lock_mutex(30, THIRD, LOCK, "pay");
	locks_at_end();
	assert_contains(locks_text(), "Deadlock: 2 threads");
	assert_contains(locks_text(), "for t-2 (tid 102) to exit");
	assert_lacks(waitreport("locks --tid 103 " STAGED).out, "Deadlock");
}

TEST(a_deadlock_lasts_to_the_end_if_its_process_is_killed)
{
	start_three(start_thread);
	take_after_wait(FIRST, LOCK);
	take_after_wait(SECOND, OTHER_LOCK);
	lock_mutex(10, FIRST, OTHER_LOCK, "pay");
	lock_mutex(10, SECOND, LOCK, "pay");
	for (int32_t tid = FIRST; tid <= SECOND; tid++) {
		wake(80, IDLE, tid, -512);
		end_thread(81, tid, 0);
	}
	locks_at_end();
	assert_deadlock(true);
}

TEST(the_death_of_the_joined_thread_does_not_undo_a_deadlock)
{
	start_three(start_thread);
	take_after_wait(FIRST, LOCK);
	lock_mutex(10, SECOND, LOCK, "pay");
	join(20, FIRST, SECOND, "stop");
	wake(80, IDLE, SECOND, -512);
	end_thread(81, SECOND, FIRST);
	end_thread(82, FIRST, 0);
	locks_at_end();
	assert_deadlock(true);
}

TEST(a_lock_that_is_never_released_leads_to_its_owner_and_not_to_the_killer)
{
	start_three(start_thread);
	lock_mutex(2, FIRST, LOCK, "work");
	wake(3, THIRD, FIRST, 0);
	nap(5, 99.5, FIRST, "hold");
	lock_mutex(10, APP, LOCK, "main");
	wake(99, SECOND, APP, -512);
	arrange_in_rounds(stage, MS(200));

	const struct table path = why_after_exit("");

	assert_between(ms_in(path, "hold"), 88, 89);
	ck_assert_uint_eq(ms_of(path, "t-2"), 0);
}

static const bool main_joins[] = { true, false };

TEST_EACH(without_owners_only_a_process_that_stands_still_is_deadlocked, main_joins)
{
	raise_curtain();
	start_thread(1, APP, FIRST, "t-1");
	start_thread(1, APP, SECOND, "t-2");
	lock_mutex(10, FIRST, OTHER_LOCK, "pay");
	lock_mutex(10, SECOND, LOCK, "pay");
	if (*row)
		join(10, APP, FIRST, "main");
	else
		pause_forever(10, APP);
	clock_sample(stage, AT(500, 9, IDLE), NULL);
	ck_assert_str_eq(distinct(locks_at_end(), "owner_tid"), "");
	assert_deadlock(*row);
	assert_contains(*row ? locks_text() : waitreport("locks " STAGED).err,
			"waitreport record -p PID");
}
