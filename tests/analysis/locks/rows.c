/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of the locks view, and their times. */
#include "support/command.h"
#include "support/scenario.h"

enum {
	FUTEX = 202,
	NANOSLEEP = 35,
	WAIT_PRIVATE = 0x80,
	WAKE_PRIVATE = 0x81,
	WAIT_BITSET_REALTIME = 0x109,
	HOLDER = 101,
	LOCK = 0x5000,
};

#define IN_FUTEX "__x64_sys_futex;futex_wait;schedule"

static void leave_in_futex(struct builder *b, struct at at, uint64_t address, uint64_t operation,
			   uint64_t value)
{
	sys_enter(b, at, FUTEX, (uint64_t[6]){ address, operation, value });
	sched_switch(b, at, 'S', IDLE, IN_FUTEX);
	switch_out(b, at, false, IDLE);
}

static void come_back(struct builder *b, struct at at, int64_t syscall)
{
	switch_in(b, at, IDLE);
	sys_exit(b, at, syscall, 0);
}

static struct table locks_of(struct builder *b, const char *options)
{
	exit_thread(b, AT(100, 0, APP));
	save(b, "perf.data");
	return csv("locks %s " BUILT, options);
}

/** APP waits from 10 to 50 ms, and 2 ms more for a CPU, while HOLDER sleeps from 5 to 40. */
static struct builder *contended(void)
{
	struct builder *b = per_task();

	fork_thread(b, AT(1, 0, APP), APP, HOLDER);
	switch_in(b, AT(2, 1, HOLDER), IDLE);
	rename_thread(b, AT(3, 1, HOLDER), "holder");
	sys_enter(b, AT(5, 1, HOLDER), NANOSLEEP, NULL);
	sched_switch(b, AT(5, 1, HOLDER), 'S', IDLE, NAP);
	switch_out(b, AT(5, 1, HOLDER), false, IDLE);
	leave_in_futex(b, AT(10, 0, APP), LOCK, WAIT_PRIVATE, 2);
	come_back(b, AT(40, 1, HOLDER), NANOSLEEP);
	sched_waking(b, AT(50, 1, HOLDER), APP);
	come_back(b, AT(52, 0, APP), FUTEX);
	return b;
}

TEST(a_wait_and_its_run_queue_time_count_as_one)
{
	const struct table rows = locks_of(contended(), "");

	ck_assert_uint_eq(rows.count, 1);
	ck_assert_str_eq(cell(rows, 0, "lock"), "0x5000");
	ck_assert_str_eq(cell(rows, 0, "kind"), "mutex");
	ck_assert_uint_eq(number(rows, 0, "count"), 1);
	ck_assert_uint_eq(number(rows, 0, "total_ns"), MS(42));
	ck_assert_uint_eq(number(rows, 0, "max_ns"), MS(42));
}

TEST(the_releaser_is_named_with_what_it_waited_for)
{
	const struct table rows = locks_of(contended(), "");

	ck_assert_str_eq(cell(rows, 0, "releaser"), "holder");
	assert_contains(cell(rows, 0, "releaser_callchain"), "try_to_wake_up");
	ck_assert_uint_eq(number(rows, 0, "releaser_wait_ns"), MS(30));
	ck_assert_str_eq(cell(rows, 0, "releaser_wait_syscall"), "nanosleep");
	assert_contains(waitreport("locks " BUILT).out, "meanwhile spent 30.0 ms in sleep");
}

TEST(the_window_clips_a_wait)
{
	ck_assert_uint_eq(total(locks_of(contended(), "--time +20ms,+51ms"), "total_ns"), MS(31));
}

TEST(private_futexes_of_two_processes_are_two_locks)
{
	struct builder *b = per_task();

	fork_thread(b, AT(1, 0, APP), OTHER, OTHER);
	switch_in(b, AT(2, 1, OTHER), IDLE);
	leave_in_futex(b, AT(10, 0, APP), LOCK, WAIT_PRIVATE, 2);
	leave_in_futex(b, AT(11, 1, OTHER), LOCK, WAIT_PRIVATE, 2);
	come_back(b, AT(20, 0, APP), FUTEX);
	come_back(b, AT(31, 1, OTHER), FUTEX);

	const struct table rows = locks_of(b, "");

	ck_assert_uint_eq(total(where(rows, "pid", "100"), "total_ns"), MS(10));
	ck_assert_uint_eq(total(where(rows, "pid", "200"), "total_ns"), MS(20));
	assert_contains(waitreport("locks " BUILT).out, "mutex 0x5000 of pid 200: 1 wait");
}

TEST(a_join_is_known_by_its_value)
{
	struct builder *b = per_task();

	fork_thread(b, AT(1, 0, APP), APP, HOLDER);
	switch_in(b, AT(2, 1, HOLDER), IDLE);
	leave_in_futex(b, AT(10, 0, APP), LOCK, WAIT_BITSET_REALTIME, HOLDER);
	exit_thread(b, AT(30, 1, HOLDER));
	come_back(b, AT(31, 0, APP), FUTEX);
	ck_assert_str_eq(distinct(locks_of(b, ""), "kind"), "join");
	assert_contains(waitreport("locks " BUILT).out, "No contention");
}

TEST(a_sleep_while_waking_others_is_no_contention)
{
	struct builder *b = per_task();

	leave_in_futex(b, AT(10, 0, APP), LOCK, WAKE_PRIVATE, 1);
	come_back(b, AT(20, 0, APP), FUTEX);
	ck_assert_uint_eq(locks_of(b, "").count, 0);
}

TEST(without_syscalls_locks_go_by_call_site)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, IN_FUTEX);
	sched_stat(b, AT(30, 0, IDLE), "sleep", APP, MS(20));
	sched_switch(b, AT(40, 0, APP), 'S', IDLE, READ);
	sched_stat(b, AT(45, 0, IDLE), "sleep", APP, MS(5));
	ck_assert_uint_eq(total(locks_of(b, ""), "total_ns"), MS(20));
	assert_contains(waitreport("locks " BUILT).err, "raw_syscalls:sys_enter");
}

TEST(a_recording_that_cannot_tell_gets_the_line_that_would)
{
	const struct run run = shell("waitreport locks %s", fixture("6.1/sched-record.data"));

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, "perf record");
}

TEST(globals_are_named_in_a_real_recording)
{
	const struct table rows = csv("locks %s", fixture("7.2/locks-zstd.data"));

	// The program's own clocks gave 842 ms in all, 15 ms of it on the CPU.
	assert_between(total(where(where(rows, "lock", "hot_lock"), "kind", "mutex"), "total_ns"),
		       MS(819), MS(843));
	ck_assert_str_eq(distinct(where(rows, "lock", "hot_lock"), "releaser"), "hot");
}
