/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Syscalls whose numbers do not say what they are. */
#include "rig.h"

enum {
	WRITEV = 20,
	MKDIR = 83,
	POLL = 7,
	FUTEX = 202,
	RESTART = 219,
	I386_READ = 3,
	I386_PAUSE = 29,
	X32 = 0x40000000,
	X32_READV = X32 + 515,
	PPC_RESTART = 0,
	TIMED_OUT = -110,
	TO_BE_RESTARTED = -516,
};

#define ARGS(...) ((const uint64_t[6]){ __VA_ARGS__ })
#define NATIVE "entry_SYSCALL_64_after_hwframe;do_syscall_64;"
#define INT80 "asm_int80_emulation;do_int80_emulation;"

/** APP waits from 10 to 30 ms within a syscall. */
static struct spans wait_in(int64_t number, const uint64_t *args, const char *chain, int64_t result)
{
	struct rig *t = system_wide();

	sys_enter(t, AT(9, 0, APP), number, args);
	sched_switch(t, AT(10, 0, APP), 'S', IDLE, chain);
	run_on(t, 30, 0, APP);
	sys_exit(t, AT(31, 0, APP), number, result);
	return finish(t);
}

TEST(a_wait_through_int_0x80_has_its_32_bit_name)
{
	const struct spans spans = wait_in(I386_READ, ARGS(5), INT80 "pipe_read;schedule", 1);

	ck_assert_str_eq(nth_wait(spans, APP, 0)->syscall, "read");
	ck_assert_str_eq(spans.syscalls, "read(0x5)");
	assert_contains(spans.warnings, "int 0x80");
}

TEST(so_has_one_whose_unused_registers_hold_wide_values)
{
	const struct spans spans =
		wait_in(I386_PAUSE, ARGS(0x7ffc00001000), INT80 "schedule", -514);

	ck_assert_str_eq(nth_wait(spans, APP, 0)->syscall, "pause");
}

TEST(the_same_number_through_the_usual_gate_is_a_64_bit_one)
{
	const struct spans spans = wait_in(I386_READ, ARGS(5), NATIVE "filp_close;schedule", 0);

	ck_assert_str_eq(spans.syscalls, "close(0x5)");
	ck_assert_str_eq(spans.warnings, "");
}

static const struct {
	int64_t number;
	const char *name;
} x32[] = { { X32, "read" },
	    { X32 + POLL, "poll" },
	    { X32_READV, "readv" },
	    { X32 + 441, "epoll_pwait2" } };

TEST_EACH(x32_has_a_table_of_its_own, x32)
{
	ck_assert_str_eq(wait_in(row->number, NULL, NATIVE "schedule", 0).syscalls, row->name);
}

static const struct {
	const char *chain, *syscall;
} restarts[] = {
	{ "__do_sys_restart_syscall;futex_wait_restart;futex_wait;schedule", "futex(0x5000)" },
	// Each of the outer functions may end in a jump, and leave no frame.
	{ "futex_wait;futex_wait_queue;schedule", "futex(0x5000)" },
	{ "do_restart_poll;do_sys_poll;schedule", "poll(0x5000)" },
	{ "hrtimer_nanosleep_restart;do_nanosleep;schedule", "nanosleep" },
	{ "__do_sys_restart_syscall", "nanosleep" },
	{ "entry_SYSCALL_64_after_hwframe;do_syscall_64", "nanosleep" },
	{ "schedule", "restart_syscall(0x5000)" },
};

TEST_EACH(a_restart_without_its_first_part_is_named_by_its_chain, restarts)
{
	ck_assert_str_eq(wait_in(RESTART, ARGS(0x5000), row->chain, 0).syscalls, row->syscall);
}

TEST(or_by_a_result_that_only_a_futex_wait_has)
{
	ck_assert_str_eq(wait_in(RESTART, NULL, NULL, TIMED_OUT).syscalls, "futex");
}

TEST(without_syscall_events_the_chain_names_what_was_restarted)
{
	struct rig *t = system_wide();

	sched_switch(t, AT(10, 0, APP), 'S', IDLE, "__do_sys_restart_syscall;futex_wait;schedule");
	run_on(t, 30, 0, APP);
	ck_assert_str_eq(nth_wait(finish(t), APP, 0)->syscall, "futex");
}

TEST(a_restart_gives_the_arguments_that_a_lone_return_lacked)
{
	struct rig *t = system_wide();

	sys_exit(t, AT(8, 0, APP), FUTEX, TO_BE_RESTARTED);
	sys_enter(t, AT(9, 0, APP), RESTART, ARGS(0x5000));
	sys_exit(t, AT(31, 0, APP), RESTART, 0);
	ck_assert_str_eq(finish(t).syscalls, "futex futex(0x5000)");
}

TEST(a_thread_that_proc_found_in_a_restart_is_in_the_resumed_syscall)
{
	const char *kernel[] = { "futex_wait_queue" };
	struct wr_snapshot_thread seen = { APP,  APP,     TIME(1),    WR_STATE_SLEEP,
					   true, RESTART, { 0x5000 }, .kernel = { kernel, 1 } };
	const struct wr_snapshot snapshot = { .start = TIME(0),
					      .stop = TIME(100),
					      .threads = { &seen, 1 } };
	struct rig *t = new_rig((struct wr_target){ .attached = true });

	t->description.snapshot = &snapshot;
	existing_thread(t, APP, APP, "app");
	switch_in(t, AT(30, 0, APP), IDLE);
	sys_exit(t, AT(31, 0, APP), RESTART, 0);

	const struct spans spans = spans_of(t);

	ck_assert_str_eq(nth_wait(spans, APP, 0)->syscall, "futex");
	ck_assert_str_eq(spans.syscalls, "futex(0x5000)");
}

static struct rig *on_power(void)
{
	struct rig *t = per_task();

	t->machine.arch = text("ppc64le");
	return t;
}

TEST(an_exec_that_returns_as_number_0_is_an_execve)
{
	struct rig *t = on_power();

	sys_exit(t, AT(1, 0, APP), PPC_RESTART, 0);
	ck_assert_str_eq(finish(t).syscalls, "execve");
}

TEST(also_where_the_kernel_does_not_mark_the_exec)
{
	struct rig *t = on_power();

	sys_exit(t, AT(1, 0, APP), PPC_RESTART, 0);
	rename_thread(t, AT(2, 0, APP), "next");
	sys_exit(t, AT(3, 0, APP), PPC_RESTART, 0);
	sys_exit(t, AT(4, 0, APP), PPC_RESTART, 0);
	ck_assert_str_eq(finish(t).syscalls, "execve execve restart_syscall");
}

TEST(a_return_after_a_mere_renaming_keeps_its_name)
{
	struct rig *t = per_task();

	sys_exit(t, AT(1, 0, APP), WRITEV, 1);
	rename_thread(t, AT(2, 0, APP), "next");
	sys_exit(t, AT(3, 0, APP), MKDIR, 0);
	ck_assert_str_eq(finish(t).syscalls, "writev mkdir");
}
