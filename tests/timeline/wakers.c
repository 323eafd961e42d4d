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
	READ_CALL = 0,
	NANOSLEEP = 35,
	CONNECT = 42,
	RECVFROM = 45,
	SIGTIMEDWAIT = 128,
	IO_GETEVENTS = 208,
	SEMTIMEDOP = 220,
};

enum {
	AGAIN = 11,
	IN_PROGRESS = 115,
	RESTART_BLOCK = 516,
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

#define RECEIVE "__sys_recvfrom;unix_stream_read_generic;schedule_timeout;schedule;__schedule"
#define FAULT "ksys_read;exc_page_fault;handle_userfault;schedule_timeout;schedule;__schedule"

/** A child exits just before each of these sleeps ends, at 30 ms. */
static const struct {
	int64_t syscall, result;
	double start;
	char state;
	const char *chain, *waker;
} results[] = {
	{ RECVFROM, -AGAIN, 10, 'S', RECEIVE, "timer inferred" },
	{ READ_CALL, -AGAIN, 10, 'S', NULL, "timer inferred" },
	{ CONNECT, -IN_PROGRESS, 10, 'S', NULL, "timer inferred" },
	{ SIGTIMEDWAIT, -AGAIN, 10, 'S', NULL, "timer inferred" },
	{ SEMTIMEDOP, -AGAIN, 10, 'S', NULL, "timer inferred" },
	{ IO_GETEVENTS, 0, 10, 'S', NULL, "timer inferred" },
	{ FUTEX, -AGAIN, 10, 'S', NULL, "unknown" },
	{ READ_CALL, -AGAIN, 29.7, 'S', NULL, "unknown" },
	{ READ_CALL, -AGAIN, 10, 'D', NULL, "unknown" },
	{ READ_CALL, -AGAIN, 10, 'S', "ksys_read;tty_read;schedule;__schedule", "unknown" },
	{ READ_CALL, -AGAIN, 10, 'S', FAULT, "unknown" },
	{ RECVFROM, 0, 10, 'S', RECEIVE, "child 101 inferred" },
	{ RECVFROM, 5, 10, 'S', RECEIVE, "unknown" },
	{ NANOSLEEP, -RESTART_BLOCK, 10, 'S', NAP, "child 101 inferred" },
};

TEST_EACH(the_result_tells_a_timeout_from_an_exit, results)
{
	struct rig *t = system_wide();

	t->description.contents.wakeups = true;
	spawn(t, 1, 1, CHILD, CHILD, "child");
	sys_enter(t, AT(row->start, 0, APP), row->syscall, NULL);
	sched_switch(t, AT(row->start, 0, APP), row->state, IDLE, row->chain);
	exit_thread(t, AT(29.9, 1, CHILD));
	run_on(t, 30, 0, APP);
	sys_exit(t, AT(30, 0, APP), row->syscall, row->result);
	ck_assert_str_eq(nth_wait(finish(t), APP, 0)->waker, row->waker);
}

static const struct {
	const char *chain;
	bool by_thread, by_process;
} endable[] = {
	{ READ, false, true },
	{ RECEIVE, false, true },
	{ "do_epoll_wait;ep_poll;schedule", false, true },
	{ "__x64_sys_flock;locks_lock_inode_wait;schedule", false, true },
	{ "__x64_sys_rt_sigsuspend;sigsuspend;schedule", false, true },
	{ "do_futex;futex_wait;schedule", true, false },
	{ "__sys_accept4;inet_csk_accept;schedule", false, false },
	{ "ksys_read;inotify_read;schedule", false, false },
	{ "__x64_sys_msgrcv;do_msgrcv;schedule", false, false },
	{ FAULT, false, false },
};

TEST_EACH(an_exit_is_the_waker_only_of_a_wait_that_it_can_end, endable)
{
	for (int is_process = 0; is_process <= 1; is_process++) {
		struct rig *t = system_wide();
		const bool ends = is_process ? row->by_process : row->by_thread;

		spawn(t, 1, 1, is_process ? CHILD : APP, CHILD, "child");
		sched_switch(t, AT(10, 0, APP), 'S', IDLE, row->chain);
		exit_thread(t, AT(29.9, 1, CHILD));
		run_on(t, 30, 0, APP);
		ck_assert_str_eq(waker_of_sleep(t), ends ? "child 101 inferred" : "unknown");
	}
}

TEST(an_exit_wakes_no_private_futex)
{
	struct rig *t = system_wide();

	spawn(t, 1, 1, APP, CHILD, "child");
	sys_enter(t, AT(10, 0, APP), FUTEX, (uint64_t[6]){ 0x5000, 0x80, 2 });
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, "do_futex;futex_wait;schedule");
	exit_thread(t, AT(29.9, 1, CHILD));
	run_on(t, 30, 0, APP);
	sys_exit(t, AT(30, 0, APP), FUTEX, 0);
	ck_assert_str_eq(waker_of_sleep(t), "unknown");
}
