/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What ended each wait: a thread, an interrupt or a timer. */
#include "rig.h"

enum {
	CHILD = 101,
	SECOND_CHILD = 102,
	WAIT4 = 61,
	FUTEX = 202,
	POLL = 7,
	EPOLL_WAIT = 232,
	EPOLL_CTL = 233,
};

static const char *waker_of_sleep(struct rig *t)
{
	const struct span *wait = nth_wait(finish(t), APP, 0);

	ck_assert(wait->state == WR_STATE_SLEEP);
	return wait->waker;
}

TEST(a_thread_is_named_with_its_chain)
{
	struct rig *t = system_wide();

	spawn(t, 1, 1, APP, CHILD, "child");
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, READ);
	wake_on(t, AT(30, 1, CHILD), 0, APP);
	ck_assert_str_eq(waker_of_sleep(t), "child 101 in " WAKER_CHAIN);
}

TEST(a_thread_that_an_interrupt_hit_is_no_waker)
{
	struct rig *t = system_wide();

	spawn(t, 1, 1, APP, CHILD, "child");
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, READ);
	wake_on(t, (struct at){ TIME(30), 1, CHILD, IN_HARD_IRQ }, 0, APP);
	ck_assert_str_eq(waker_of_sleep(t), "device");
}

/** Two tasks exit during the wait, and the syscall says that it was for the first. */
static const struct {
	bool processes;
	int64_t syscall, value, result;
} exits[] = { { true, WAIT4, 0, CHILD }, { false, FUTEX, CHILD, 0 } };

TEST_EACH(an_exit_is_inferred_from_the_syscall, exits)
{
	struct rig *t = system_wide();

	spawn(t, 1, 1, row->processes ? CHILD : APP, CHILD, "first");
	spawn(t, 2, 2, row->processes ? SECOND_CHILD : APP, SECOND_CHILD, "second");
	sys_enter(t, AT(10, 0, APP), row->syscall,
		  (uint64_t[6]){ 0x5000, 0x109, (uint64_t)row->value });
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, "schedule");
	exit_thread(t, AT(30, 1, CHILD));
	exit_thread(t, AT(30.5, 2, SECOND_CHILD));
	run_on(t, 31, 0, APP);
	sys_exit(t, AT(31, 0, APP), row->syscall, row->result);
	ck_assert_str_eq(waker_of_sleep(t), "first 101 inferred");
}

TEST(an_exit_long_before_is_no_waker)
{
	struct rig *t = system_wide();

	spawn(t, 1, 1, APP, CHILD, "child");
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, READ);
	exit_thread(t, AT(20, 1, CHILD));
	run_on(t, 80, 0, APP);
	ck_assert_str_eq(waker_of_sleep(t), "unknown");
}

/** A result of 0 means a timeout only from a syscall that takes a time limit. */
static const struct {
	int64_t syscall;
	const char *waker;
} zero_results[] = {
	{ POLL, "timer inferred" },
	{ EPOLL_WAIT, "timer inferred" },
	{ EPOLL_CTL, "unknown" },
};

TEST_EACH(only_a_syscall_that_timed_out_was_ended_by_a_timer, zero_results)
{
	struct rig *t = system_wide();

	sys_enter(t, AT(10, 0, APP), row->syscall, NULL);
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, "schedule");
	run_on(t, 80, 0, APP);
	sys_exit(t, AT(80, 0, APP), row->syscall, 0);
	ck_assert_str_eq(waker_of_sleep(t), row->waker);
}
