/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What kind a lock is, and which locks count as one. */
#include "analysis/locks/finder/kinds.h"

#include "staged.h"

static const struct {
	/** Outermost first. */
	const char *functions[4];
	enum wr_lock_kind by_call, kind;
} kinds[] = {
	{ { "main", "pthread_mutex_lock", "[libc.so.6]" }, WR_LOCK_NONE, WR_LOCK_MUTEX },
	{ { "pthread_cond_wait", "[libc.so.6]" }, WR_LOCK_FUTEX, WR_LOCK_CONDVAR },
	{ { "pthread_cond_wait", "[libc.so.6]" }, WR_LOCK_MUTEX, WR_LOCK_MUTEX },
	{ { "pthread_cond_wait", "__lll_lock_wait" }, WR_LOCK_NONE, WR_LOCK_MUTEX },
	{ { "pthread_rwlock_wrlock" }, WR_LOCK_FUTEX, WR_LOCK_RWLOCK },
	{ { "pthread_barrier_wait" }, WR_LOCK_MUTEX, WR_LOCK_BARRIER },
	{ { "PyThread_acquire_lock_timed", "[libc.so.6]" }, WR_LOCK_FUTEX, WR_LOCK_SEMAPHORE },
	{ { "PyEval_RestoreThread", "[python3]", "pthread_cond_timedwait" },
	  WR_LOCK_FUTEX,
	  WR_LOCK_GIL },
	{ { "std::thread::join", "[libc.so.6]" }, WR_LOCK_NONE, WR_LOCK_JOIN },
	{ { "main", "syscall" }, WR_LOCK_FUTEX, WR_LOCK_FUTEX },
};

TEST_EACH(kinds_come_from_the_call_and_the_chain, kinds)
{
	struct wr_frame frames[4] = { 0 };
	const struct wr_frame *list[4];
	size_t count = 0;

	for (; count < 4 && row->functions[count]; count++) {
		frames[count].function = row->functions[count];
		list[count] = &frames[count];
	}
	ck_assert_int_eq(wr_lock_kind_of(row->by_call,
					 wr_lock_clues_of((struct wr_frames){ list, count }).kind),
			 row->kind);
}

static const struct {
	const char *binary;
	enum wr_lock_kind kind;
} timed_waiters[] = {
	{ "/usr/bin/python3.11", WR_LOCK_GIL },
	{ "/usr/lib/libpython3.12.so.1.0", WR_LOCK_GIL },
	{ "/usr/lib/python3/_pool.cpython-311-x86_64-linux-gnu.so", WR_LOCK_CONDVAR },
};

TEST_EACH(a_timed_wait_of_a_stripped_python_is_for_the_gil, timed_waiters)
{
	const struct wr_frame caller = { "[stripped]", row->binary };
	const struct wr_frame wait = { "pthread_cond_timedwait", "/lib/libc.so.6", .named = true };
	const struct wr_frame *list[] = { &caller, &wait };

	ck_assert_int_eq(wr_lock_clues_of((struct wr_frames){ list, 2 }).kind, row->kind);
}

TEST(the_gils_mutex_and_second_condvar_are_part_of_it)
{
	start_three(start_thread);
	await(10, FIRST, LOCK + 0x28, "take_gil");
	wake(20, APP, FIRST, 0);
	lock_mutex(10, SECOND, LOCK + 0x30, "eval");
	wake(12, APP, SECOND, 0);
	await(20, SECOND, LOCK + 0x80, "eval");
	wake(23, APP, SECOND, 0);
	await(10, THIRD, LOCK + 0x200, "extension");

	const struct table rows = locks_at_end();

	ck_assert_uint_eq(ms_where(rows, "lock", "GIL"), 15);
	ck_assert_uint_eq(ms_contended(rows), 15);
	assert_contains(locks_text(), "Python's GIL of pid 100: 3 waits");
}

static const struct {
	const char *program;
	double limit_ms;
	bool is_gil;
} retriers[] = { { "python3", 5.1, true }, { "python3", 10, false }, { "server", 5.1, false } };

TEST_EACH(without_functions_the_gil_is_known_by_its_time_limit, retriers)
{
	start_three(start_thread);
	rename_thread(stage, on(2, APP), row->program);
	for (int i = 0; i < 4; i++) {
		sleep_in(10 + 15 * i, FIRST + i % 2, FUTEX, ARGS(LOCK, 0x89, 0, 0x9000), "unknown");
		time_out(10 + 15 * i + row->limit_ms, FIRST + i % 2);
	}
	sleep_in(80, FIRST, FUTEX, ARGS(LOCK, 0x89, 0, 0x9000), "unknown");
	wake(82, SECOND, FIRST, 0);
	ck_assert_str_eq(distinct(locks_at_end(), "lock"), row->is_gil ? "GIL" : "0x5000");
}

static const struct {
	/** The functions that wait on the value 2; and a futex() that the process makes as well. */
	const char *place;
	uint64_t operation;
	const char *kinds;
} libraries[] = {
	{ "work;__timedwait_cp", FUTEX_WAKE_PRIVATE, "condvar join" },
	{ "work", 0x83, "condvar join" },
	{ "work", FUTEX_WAKE_PRIVATE, "mutex" },
};

TEST_EACH(on_musl_the_value_2_is_no_mutex, libraries)
{
	start_three(start_thread);
	sleep_in(10, FIRST, FUTEX, ARGS(LOCK, FUTEX_WAIT_PRIVATE, 2), row->place);
	sleep_in(10, APP, FUTEX, ARGS(OTHER_LOCK, FUTEX_WAIT_PRIVATE, 2), row->place);
	wake(20, SECOND, FIRST, 0);
	make_syscall(21, FIRST, FUTEX, ARGS(THIRD_LOCK, row->operation), 0);
	end_thread(30, FIRST, APP);
	ck_assert_str_eq(distinct(locks_at_end(), "kind"), row->kinds);
}

TEST(musls_mutex_is_known_by_its_value)
{
	start_three(start_thread);
	sleep_in(10, FIRST, FUTEX, ARGS(LOCK, FUTEX_WAIT_PRIVATE, 0x80000010), "work");
	sleep_in(10, SECOND, FUTEX, ARGS(OTHER_LOCK, FUTEX_WAIT_PRIVATE, 0xffffffff), "work");
	ck_assert_str_eq(distinct(where(locks_at_end(), "kind", "mutex"), "comm"), "t-1");
}

static const struct {
	const char *place, *locks;
} neighbours[] = {
	{ "work;std::sync::Condvar::wait", "0x5000 0x5004" },
	{ "work;pthread_cond_wait", "0x5000" },
};

TEST_EACH(only_glibcs_condvar_has_two_words, neighbours)
{
	start_three(start_thread);
	sleep_in(10, FIRST, FUTEX, ARGS(LOCK, 0x89, 0), row->place);
	sleep_in(10, SECOND, FUTEX, ARGS(LOCK + 4, 0x89, 0), row->place);
	ck_assert_str_eq(distinct(locks_at_end(), "lock"), row->locks);
}

static const struct {
	uint64_t operation, value;
	bool waker_exits;
	const char *kind;
} joins[] = {
	// An id of another PID namespace, and the newest glibc's state word.
	{ 0x109, 7, false, "join" },
	{ 0x109, 2, true, "join" },
	{ 0x109, 2, false, "futex" },
	{ 0x189, 7, true, "futex" },
};

TEST_EACH(a_join_is_known_without_the_threads_id, joins)
{
	start_three(start_thread);
	sleep_in(10, APP, FUTEX, ARGS(LOCK, row->operation, row->value), "main");
	if (row->waker_exits)
		end_thread(30, FIRST, APP);
	else
		wake(30, FIRST, APP, 0);
	ck_assert_str_eq(distinct(locks_at_end(), "kind"), row->kind);
}

static const struct {
	const char *place;
	uint64_t contended_ms;
} parkings[] = {
	{ "ObjectMonitor::EnterI;os::PlatformEvent::park", 20 },
	{ "ObjectMonitor::wait;os::PlatformEvent::park", 0 },
};

TEST_EACH(a_runtimes_own_lock_is_known_by_its_function, parkings)
{
	start_three(start_thread);
	await(10, FIRST, LOCK, row->place);
	wake(30, SECOND, FIRST, 0);
	ck_assert_uint_eq(ms_contended(locks_at_end()), row->contended_ms);
}

static const uint64_t object_counts[] = { 3, 4 };

TEST_EACH(text_sums_a_lock_in_each_object_and_a_pool, object_counts)
{
	start_three(start_thread);
	for (uint64_t i = 0; i < *row; i++) {
		const int32_t tid = FIRST + (int32_t)i % 2;

		lock_mutex(10 + 10 * (double)i, tid, LOCK + 0x40 * i, "work;touch");
		wake(15 + 10 * (double)i, APP, tid, 0);
	}
	ck_assert_uint_eq(locks_at_end().count, *row);
	ck_assert_int_eq(strstr(locks_text(), "20.0 ms  mutex [in touch] of pid 100: 4 waits") !=
				 NULL,
			 *row == 4);
	assert_contains(locks_text(),
			*row == 4 ? "20.0 ms  t-* waited in touch <- work" : "mutex 0x5040");
}

TEST(text_shows_the_frame_that_tells_two_waiters_apart)
{
	start_three(start_thread);
	lock_mutex(10, FIRST, LOCK, "refund;a;b;c;take");
	lock_mutex(10, SECOND, LOCK, "pay;a;b;c;take");
	locks_at_end();
	assert_contains(locks_text(), "take <- c <- b <- ... <- refund");
}

TEST(go_gets_no_all_clear)
{
	start_three(start_thread);
	sleep_in(10, FIRST, FUTEX, ARGS(LOCK, FUTEX_WAIT_PRIVATE, 0),
		 "runtime.notesleep;runtime.futex");
	ck_assert_uint_eq(ms_contended(locks_at_end()), 0);
	assert_contains(locks_text(), "goroutines");
	assert_lacks(locks_text(), "No contention");
}
