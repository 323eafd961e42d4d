/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Semaphores, bare futexes and polls, which are locks only if threads take turns there. */
#include "staged.h"

enum {
	WRITE = 1,
	KILL = 62,
	SEMOP = 65,
	EXIT_GROUP = 231,
	INTERRUPTED = -4,
};

static void wait_on_semaphore(double ms, int32_t tid, uint64_t address, const char *place)
{
	sleep_in(ms, tid, FUTEX, ARGS(address, 0x189, 0), text("%s;sem_wait", place));
}

static const struct {
	int32_t second_waker;
	uint64_t contended_ms;
} wakers[] = { { FIRST, 60 }, { APP, 0 } };

TEST_EACH(a_semaphore_is_a_lock_if_its_waiters_post_it, wakers)
{
	start_three(start_thread);
	wait_on_semaphore(10, FIRST, LOCK, "work");
	wait_on_semaphore(10, SECOND, LOCK, "work");
	wake(30, APP, FIRST, 0);
	wake(50, row->second_waker, SECOND, 0);
	ck_assert_uint_eq(ms_contended(locks_at_end()), row->contended_ms);
	assert_lacks(locks_text(), "No contention");
}

static const struct {
	uint64_t first_value, second_value, contended_ms;
} values[] = { { 1, 1, 60 }, { 1, 5, 0 }, { 0, 0, 0 } };

TEST_EACH(a_bare_futex_is_a_lock_if_its_value_is_also_the_same, values)
{
	start_three(start_thread);
	sleep_in(10, FIRST, FUTEX, ARGS(LOCK, FUTEX_WAIT_PRIVATE, row->first_value), "work");
	sleep_in(10, SECOND, FUTEX, ARGS(LOCK, FUTEX_WAIT_PRIVATE, row->second_value), "work");
	wake(30, APP, FIRST, 0);
	wake(50, FIRST, SECOND, 0);
	ck_assert_uint_eq(ms_contended(locks_at_end()), row->contended_ms);
}

static const struct {
	int64_t syscall;
	const char *place;
	/** Whether THIRD wakes FIRST, or APP feeds it as the head of a pipeline. */
	bool is_ring;
	const char *lock;
} rounds[] = {
	{ FUTEX, "work;park;__libc_sem_wait", true, "[in park]" },
	{ SEMOP, "work;park;semop", true, "semid 7" },
	{ FUTEX, "work;park;__libc_sem_wait", false, "" },
	// These are true locks, and so three different ones.
	{ FUTEX, "work;PyThread_acquire_lock;sem_wait", true, "" },
};

TEST_EACH(semaphores_with_a_waiter_each_are_one_lock_if_the_turn_goes_round, rounds)
{
	start_three(start_thread);
	for (int turn = 0; turn < 9; turn++) {
		const int32_t tid = FIRST + turn % 3;

		sleep_in(5 + 10 * turn, tid, row->syscall,
			 row->syscall == SEMOP ? ARGS(7) : ARGS((uint64_t)tid << 12, 0x189),
			 row->place);
		wake(10 + 10 * turn, tid != FIRST ? tid - 1 : row->is_ring ? THIRD : APP, tid, 0);
	}

	const struct table rows = where(locks_at_end(), "idle", "false");

	ck_assert_str_eq(distinct(rows, "lock"), row->lock);
	ck_assert_uint_eq(total(rows, "total_ns"), *row->lock ? MS(45) : 0);
}

TEST(an_exit_releases_no_lock)
{
	start_three(start_thread);
	wait_on_semaphore(10, FIRST, LOCK, "work");
	lock_mutex(10, SECOND, OTHER_LOCK, "work");
	sys_enter(stage, on(50, THIRD), EXIT_GROUP, NULL);
	for (int32_t tid = FIRST; tid <= SECOND; tid++) {
		trace(stage, on(50, THIRD), &tp_sched_waking,
		      (struct sample){ .chain = "do_group_exit;zap_other_threads;try_to_wake_up" },
		      VALUES({ .text = "t" }, { tid }, { 120 }, { tid - APP }));
		run_on(stage, 50, tid - APP, tid);
		end_thread(51, tid, 0);
	}

	const struct table rows = locks_at_end();

	ck_assert_uint_eq(rows.count, 2);
	ck_assert_str_eq(distinct(rows, "releaser"), "");
	ck_assert_str_eq(distinct(where(rows, "kind", "semaphore"), "idle"), "true");
}

/** The processes run the same file, so their chains are the same. */
static void poll_in(double ms, int32_t tid, const char *place)
{
	sys_enter(stage, on(ms, tid), EPOLL_WAIT, ARGS(4));
	sched_switch(stage, on(ms, tid), 'S', IDLE, text("%s;do_epoll_wait;schedule", place));
}

static void end_poll(double ms, int32_t waker, int32_t tid, int64_t result)
{
	if (waker == IDLE)
		interrupt_wakes(stage, ms, tid - APP, tid);
	else
		wake_on(stage, on(ms, waker), tid - APP, tid);
	sys_exit(stage, on(ms, tid), EPOLL_WAIT, result);
}

static void poke(double ms, int32_t waker, int32_t tid, int64_t syscall, uint64_t size)
{
	sys_enter(stage, on(ms, waker), syscall, ARGS((uint64_t)tid, 23, size));
	end_poll(ms + 0.5, waker, tid, 1);
	sys_exit(stage, on(ms + 1, waker), syscall, (int64_t)size);
}

static const struct {
	/** How FIRST ends SECOND's wait, and where it has itself waited. */
	int64_t syscall;
	uint64_t size;
	const char *wakers_place;
	/** The result of an earlier wait of SECOND there, which no thread ends. */
	int64_t earlier_result;
	uint64_t contended_ms;
} pokes[] = {
	{ KILL, 0, "read_command", INTERRUPTED, 30 },
	{ WRITE, 1, "read_command", INTERRUPTED, 30 },
	// A message, a process of another kind, and a place at which time also runs out.
	{ WRITE, 100, "read_command", INTERRUPTED, 0 },
	{ KILL, 0, "write_log", INTERRUPTED, 0 },
	{ KILL, 0, "read_command", 0, 0 },
};

TEST_EACH(a_poll_is_a_latch_if_pokes_from_its_own_kind_end_it, pokes)
{
	start_three(start_process);
	poll_in(2, FIRST, row->wakers_place);
	poll_in(2, SECOND, "read_command");
	end_poll(4, IDLE, FIRST, 1);
	end_poll(4, IDLE, SECOND, 1);
	poll_in(5, SECOND, "lock_row");
	end_poll(8, IDLE, SECOND, row->earlier_result);
	poll_in(10.5, SECOND, "lock_row");
	poke(40, FIRST, SECOND, row->syscall, row->size);
	poll_in(50, SECOND, "read_command");

	const struct table rows = locks_at_end();

	ck_assert_uint_eq(total(rows, "total_ns"), row->contended_ms * WR_MS);
	ck_assert_uint_eq(ms_contended(where(where(rows, "kind", "latch"), "releaser", "t-1")),
			  row->contended_ms);
}

TEST(a_latch_that_nobody_sets_is_known_by_its_function)
{
	start_three(start_thread);
	sleep_in(10, FIRST, EPOLL_WAIT, ARGS(4), "ProcSleep;WaitLatch");
	sleep_in(10, SECOND, EPOLL_WAIT, ARGS(4), "WalWriterMain;WaitLatch");
	ck_assert_str_eq(distinct(locks_at_end(), "lock"), "[in ProcSleep]");
}

TEST(news_for_idle_peers_makes_no_latch)
{
	start_three(start_process);
	for (int32_t tid = FIRST; tid <= THIRD; tid++)
		poll_in(2, tid, "read_command");
	end_poll(10, IDLE, FIRST, 1);
	poke(20, FIRST, SECOND, KILL, 0);
	poke(22, FIRST, THIRD, KILL, 0);
	ck_assert_uint_eq(locks_at_end().count, 0);
}

static const struct {
	double work_ms;
	uint64_t released_ms, count;
} retries[] = { { 1, 79, 1 }, { 20, 20, 2 } };

TEST_EACH(a_timed_wait_for_a_lock_is_one_with_its_retry, retries)
{
	start_three(start_thread);
	lock_mutex(10, FIRST, LOCK, "work");
	time_out(50, FIRST);
	lock_mutex(50 + row->work_ms, FIRST, LOCK, "work");
	wake(90, SECOND, FIRST, 0);

	const struct table rows = locks_at_end();

	ck_assert_uint_eq(ms_where(rows, "releaser", "t-2"), row->released_ms);
	ck_assert_uint_eq(total(rows, "count"), row->count);
}
