/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Syscalls that only the registers of a switch-out show. */
#include "support/file-calls.h"

#define FILE_READ "ksys_read;ext4_file_read_iter;schedule"

/** The bits of x86-64's registers in a sample. */
enum {
	DX = 3,
	SI = 4,
	DI = 5,
	REGISTERS = 35,
};

static void record_registers(void)
{
	struct event *event = settings_of(b, enable(b, &tp_sched_switch));

	event->sample_type |= PERF_SAMPLE_REGS_USER;
	event->user_regs = (UINT64_C(1) << REGISTERS) - 1;
}

static void start_with_registers(const char *arch)
{
	start_on((struct setup){ .arch = arch });
	record_registers();
}

#define REGS(...) ((const uint64_t[REGISTERS]){ __VA_ARGS__ })

/** Leave the CPU for a millisecond. */
static void leave(char state, const char *chain, const uint64_t *regs)
{
	const struct at at = next();

	sched_switch_sample(b, at, state, IDLE, (struct sample){ .chain = chain, .regs = regs });
	switch_out(b, at, state == 'R', IDLE);
	now += WR_MS - 10 * WR_US;
	switch_in(b, next(), IDLE);
}

TEST(a_sleep_names_its_descriptor_and_is_a_bound)
{
	start_with_registers("x86_64");
	leave('S', READ, REGS([DI] = 13));
	leave('S', READ, REGS([DI] = 13));
	assert_spans(finish_with("read"), "13=pipe");

	const struct table rows = rows_of("read");

	ck_assert_uint_eq(number(rows, 0, "calls"), 2);
	ck_assert_uint_eq(number(rows, 0, "wait_ns"), 2 * WR_MS);
	ck_assert_str_eq(cell(rows, 0, "bound"), "at-least");
	ck_assert_str_eq(cell(rows, 0, "run_ns"), "");
	ck_assert_ptr_nonnull(
		strstr(waitreport("files " BUILT).err, "each sleep counts as a call"));
	assert_refused(shell("waitreport syscalls " BUILT), 1, "has no syscall events");
}

TEST(a_number_that_changes_its_kind_is_another_file)
{
	start_with_registers("x86_64");
	leave('S', READ, REGS([DI] = 3));
	leave('D', FILE_READ, REGS([DI] = 3));
	leave('S', "ksys_read;schedule", REGS([DI] = 4));
	assert_spans(finish_with("read"), "3=file (guessed) 3=pipe 4=unknown");
}

TEST(registers_are_no_arguments_at_a_preemption_or_a_fault)
{
	start_with_registers("x86_64");
	leave('R', "ksys_read;pipe_read;preempt_schedule", REGS([DI] = 3));
	leave('D', "exc_page_fault;handle_mm_fault;schedule", REGS([DI] = 4));
	leave('D', "ksys_read;exc_page_fault;handle_mm_fault;schedule", REGS([DI] = 5));
	leave('T', "arch_do_signal_or_restart;get_signal;schedule", REGS([DI] = 6));
	save_all();
	ck_assert_uint_eq(csv("files " BUILT).count, 0);
}

static const struct {
	const char *arch, *chain, *targets;
} conventions[] = {
	{ "x86_64", READ, "105=pipe" },  { "x86_64", "do_int80_emulation;" READ, "101=pipe" },
	{ "i686", READ, "101=pipe" },    { "aarch64", READ, "100=pipe" },
	{ "ppc64le", READ, "134=pipe" }, { "riscv64", READ, NULL },
	{ "s390x", READ, NULL },
};

TEST_EACH(each_architecture_has_its_own_registers, conventions)
{
	uint64_t regs[REGISTERS];

	for (size_t i = 0; i < REGISTERS; i++)
		regs[i] = 100 + i;
	start_with_registers(row->arch);
	leave('S', row->chain, regs);
	save_all();
	if (row->targets)
		assert_spans(targets(rows_of("read")), row->targets);
	else
		assert_refused(shell("waitreport files " BUILT), 1, "has no syscall events");
}

TEST(a_futex_wait_names_its_lock)
{
	start_with_registers("x86_64");
	leave('S', "do_futex;futex_wait;schedule", REGS([DI] = 0x5000, [SI] = 0x80, [DX] = 2));
	save_all();
	ck_assert_ptr_nonnull(strstr(cell(csv("locks " BUILT), 0, "lock"), "0x5000"));
}

TEST(a_recorded_syscall_counts_once)
{
	start_with_registers("x86_64");
	sys_enter(b, next(), SYS_READ, ARGS(3));
	leave('S', READ, REGS([DI] = 9));
	sys_exit(b, next(), SYS_READ, 1);
	assert_spans(finish_with("read"), "3=pipe");
	ck_assert_uint_eq(number(rows_of("read"), 0, "calls"), 1);
}

TEST(a_return_without_an_entry_gets_the_arguments)
{
	b = new_builder((struct setup){ .cmdline = "perf record -p 100" });
	existing_thread(b, APP, APP, "app");
	record_registers();
	now = TIME(1);
	current = APP;
	leave('S', READ, REGS([DI] = 7));
	leave('S', READ, REGS([DI] = 7));
	sys_exit(b, next(), SYS_READ, 1);
	write_to(1);
	assert_spans(finish_with("read"), "7=pipe");
	ck_assert_uint_eq(number(rows_of("read"), 0, "calls"), 1);
	ck_assert_uint_eq(number(rows_of("read"), 0, "wait_ns"), 2 * WR_MS);
}
