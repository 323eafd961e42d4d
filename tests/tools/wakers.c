/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the waits view and report --wakers show what ended a wait. */
#include "support/command.h"
#include "support/scenario.h"

enum {
	CHILD = 101,
	SECOND_CHILD = 102,
	WAIT4 = 61,
	FUTEX = 202,
	POLL = 7,
};

static struct table sleeps_of(struct builder *b)
{
	finish_and_save(b);
	return csv("waits --tid 100 --state sleep " BUILT);
}

TEST(a_thread_is_named_with_its_chain)
{
	struct builder *b = system_wide();

	spawn(b, 1, 1, APP, CHILD, "child");
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	wake_on(b, AT(30, 1, CHILD), 0, APP);

	const struct table rows = sleeps_of(b);

	ck_assert_str_eq(cell(rows, 0, "waker"), "child (tid 101)");
	ck_assert_str_eq(cell(rows, 0, "waker_inferred"), "false");
	ck_assert_uint_eq(
		total(with_frame(csv("--wakers " BUILT), "waker_callchain", "try_to_wake_up"),
		      "total_ns"),
		20 * WR_MS);
	assert_contains(waitreport("--wakers " BUILT).out, "[woken by child]");
}

TEST(a_thread_that_an_interrupt_hit_is_no_waker)
{
	struct builder *b = system_wide();

	spawn(b, 1, 1, APP, CHILD, "child");
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	wake_on(b, (struct at){ TIME(30), 1, CHILD, IN_HARD_IRQ }, 0, APP);

	const struct table rows = sleeps_of(b);

	ck_assert_str_eq(cell(rows, 0, "waker_kind"), "device");
	ck_assert_str_eq(cell(rows, 0, "waker_tid"), "");
}

/** Two tasks exit during the wait, and the call says that it was for the first. */
static const struct {
	bool processes;
	int64_t syscall, value, result;
} exits[] = { { true, WAIT4, 0, CHILD }, { false, FUTEX, CHILD, 0 } };

TEST_EACH(an_exit_is_inferred_from_the_call, exits)
{
	struct builder *b = system_wide();

	spawn(b, 1, 1, row->processes ? CHILD : APP, CHILD, "first");
	spawn(b, 2, 2, row->processes ? SECOND_CHILD : APP, SECOND_CHILD, "second");
	sys_enter(b, AT(10, 0, APP), row->syscall,
		  (uint64_t[6]){ 0x5000, 0x109, (uint64_t)row->value });
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, "schedule");
	exit_thread(b, AT(30, 1, CHILD));
	exit_thread(b, AT(30.5, 2, SECOND_CHILD));
	run_on(b, 31, 0, APP);
	sys_exit(b, AT(31, 0, APP), row->syscall, row->result);
	ck_assert_str_eq(cell(sleeps_of(b), 0, "waker"), "first (tid 101) (inferred)");
}

TEST(an_exit_long_before_is_no_waker)
{
	struct builder *b = system_wide();

	spawn(b, 1, 1, APP, CHILD, "child");
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	exit_thread(b, AT(20, 1, CHILD));
	run_on(b, 80, 0, APP);
	ck_assert_str_eq(cell(sleeps_of(b), 0, "waker_kind"), "unknown");
}

TEST(a_call_that_timed_out_was_ended_by_a_timer)
{
	struct builder *b = system_wide();

	sys_enter(b, AT(10, 0, APP), POLL, NULL);
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, "do_poll;schedule");
	run_on(b, 80, 0, APP);
	sys_exit(b, AT(80, 0, APP), POLL, 0);
	ck_assert_str_eq(cell(sleeps_of(b), 0, "waker"), "timer (inferred)");
}
