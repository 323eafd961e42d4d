/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Locks on files: waited for in the kernel, or tried again after sleeps. */
#include "staged.h"

enum {
	FCNTL = 72,
	FLOCK = 73,
	OPENAT = 257,
	GET_FLAGS = 3,
	SET_LOCK = 6,
	SET_LOCK_WAIT = 7,
	SET_OFD_LOCK_WAIT = 38,
	EXCLUSIVE = 2,
	LOCKED_OUT = -11,
	FD = 5,
};

static void open_as_fd(int32_t tid, const char *path)
{
	static const struct tracepoint probe = {
		"probe:vfs_getname",
		{ { "unsigned long", "__probe_ip" }, { DYNAMIC_TEXT, "pathname" } },
	};

	sys_enter(stage, on(2, tid), OPENAT, ARGS((uint64_t)-100));
	trace(stage, on(2, tid), &probe, (struct sample){ 0 }, VALUES({ 0 }, { .text = path }));
	sys_exit(stage, on(2, tid), OPENAT, FD);
}

static void set_lock(double ms, int32_t tid, int64_t result)
{
	make_syscall(ms, tid, FCNTL, ARGS(FD, SET_LOCK), result);
}

/** FIRST has locked /db, which APP and SECOND have open too. THIRD has locked another file. */
static void start_with_holder(void)
{
	start_three(start_process);
	for (int32_t tid = APP; tid <= THIRD; tid++)
		open_as_fd(tid, tid == THIRD ? "/other" : "/db");
	set_lock(3, FIRST, 0);
	set_lock(4, THIRD, 0);
}

static const struct {
	int64_t syscall;
	uint64_t command, ms;
} calls[] = {
	{ FLOCK, EXCLUSIVE, 40 },
	{ FCNTL, SET_LOCK_WAIT, 40 },
	{ FCNTL, SET_OFD_LOCK_WAIT, 40 },
	{ FCNTL, GET_FLAGS, 0 },
};

TEST_EACH(a_wait_for_a_file_lock_has_its_path_and_its_releaser, calls)
{
	start_with_holder();
	sleep_in(10, APP, row->syscall, ARGS(FD, row->command), "main");
	end_thread(50, FIRST, APP);

	const struct table rows = locks_at_end();

	ck_assert_uint_eq(total(rows, "total_ns"), row->ms * WR_MS);
	ck_assert_uint_eq(ms_contended(where(where(where(rows, "kind", "file"), "lock", "/db"),
					     "releaser", "t-1")),
			  row->ms);
}

/** As SQLite does: it gets a shared lock, fails to get more, and gives the first back. */
static void fail_and_nap(double ms, double until, int32_t tid)
{
	set_lock(ms, tid, 0);
	set_lock(ms, tid, LOCKED_OUT);
	set_lock(ms, tid, 0);
	nap(ms, until, tid, "main;busy");
}

TEST(tries_with_sleeps_between_are_one_wait_for_the_holder)
{
	start_with_holder();
	nap(5, 65, FIRST, "hold");
	fail_and_nap(10, 30, APP);
	// One who fails as well is no holder.
	fail_and_nap(20, 90, SECOND);
	fail_and_nap(30, 50, APP);
	fail_and_nap(50, 70, APP);
	set_lock(66, FIRST, 0);
	set_lock(70, APP, 0);
	nap(71, 80, APP, "main;rest");
	arrange_in_rounds(stage, MS(200));

	const struct table path = why_after_exit("");
	const struct table rows = where(csv("locks " STAGED), "comm", "app");

	ck_assert_uint_eq(rows.count, 1);
	ck_assert_uint_eq(number(rows, 0, "count"), 1);
	ck_assert_uint_eq(number(rows, 0, "total_ns"), MS(60));
	ck_assert_str_eq(cell(rows, 0, "releaser"), "t-1 (inferred)");
	ck_assert_uint_eq(number(rows, 0, "releaser_wait_ns"), MS(55));
	ck_assert_uint_eq(ms_of(path, "t-1"), 56);
	assert_contains(why_text(""), "file lock /db");
}

TEST(a_sleep_after_giving_up_is_no_wait_for_the_lock)
{
	start_with_holder();
	fail_and_nap(10, 30, APP);
	nap(31, 50, APP, "main;busy");
	ck_assert_uint_eq(locks_at_end().count, 0);
}

TEST(a_holder_from_before_the_recording_is_not_guessed)
{
	start_with_holder();
	end_thread(5, FIRST, 0);
	fail_and_nap(10, 30, APP);
	set_lock(30, APP, 0);

	const struct table rows = locks_at_end();

	ck_assert_uint_eq(ms_contended(rows), 20);
	ck_assert_str_eq(distinct(rows, "releaser"), "");
}
