/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscalls view, and kernel subsystems. */
#include "linux/signatures.h"
#include "support/command.h"
#include "support/scenario.h"

enum {
	SYS_READ = 0,
	SYS_WRITE = 1,
	SYS_SIGRETURN = 15,
	SYS_NANOSLEEP = 35,
	SYS_RESTART = 219,
	SYS_EXIT_GROUP = 231,
	SYS_OPENAT = 257,
	WORKER = 101,
};

static void call(struct builder *b, int32_t tid, double from, double to, int64_t number,
		 int64_t result)
{
	sys_enter(b, AT(from, tid - APP, tid), number, NULL);
	sys_exit(b, AT(to, tid - APP, tid), number, result);
}

static void leave(struct builder *b, double ms, char state, const char *chain)
{
	sched_switch(b, AT(ms, 0, APP), state, IDLE, chain);
	switch_out(b, AT(ms, 0, APP), state == 'R', IDLE);
}

static void save_app(struct builder *b)
{
	exit_thread(b, AT(100, 0, APP));
	save(b, "perf.data");
}

static struct table rows_of(const char *options, const char *syscall)
{
	return where(csv("syscalls %s " BUILT, options), "syscall", syscall);
}

/** A read from 10 to 45 ms, asleep from 12 and runnable from 40 to 43; and three short writes. */
static void save_reader(void)
{
	struct builder *b = per_task();

	fork_thread(b, AT(1, 0, APP), APP, WORKER);
	switch_in(b, AT(2, 1, WORKER), IDLE);
	rename_thread(b, AT(3, 1, WORKER), "worker");
	sys_enter(b, AT(10, 0, APP), SYS_READ, (uint64_t[6]){ 3, 0x5000, 64, 7, 7, 7 });
	leave(b, 12, 'S', READ);
	call(b, WORKER, 20, 21, SYS_WRITE, -32);
	call(b, WORKER, 30, 32, SYS_WRITE, 1);
	sched_waking(b, AT(40, 1, WORKER), APP);
	switch_in(b, AT(43, 0, APP), IDLE);
	sys_exit(b, AT(45, 0, APP), SYS_READ, 1);
	exit_thread(b, AT(51, 1, WORKER));
	call(b, APP, 60, 66, SYS_WRITE, 1);
	leave(b, 70, 'R', NULL);
	switch_in(b, AT(75, 0, APP), IDLE);
	save_app(b);
}

TEST(a_call_is_split_into_waiting_and_running)
{
	save_reader();

	const struct table read = rows_of("", "read"), write = rows_of("", "write");

	ck_assert_uint_eq(number(read, 0, "total_ns"), MS(35));
	ck_assert_uint_eq(number(read, 0, "wait_ns"), MS(31));
	ck_assert_uint_eq(number(read, 0, "runqueue_ns"), MS(3));
	ck_assert_uint_eq(number(read, 0, "run_ns"), MS(4));
	ck_assert_str_eq(cell(read, 0, "wait_bound"), "exact");
	// The threads live for 100 and 50 ms.
	ck_assert_str_eq(cell(write, 0, "percent"), "6.0000");
	ck_assert_uint_eq(number(write, 0, "calls"), 3);
	ck_assert_uint_eq(number(write, 0, "errors"), 1);
	ck_assert_uint_eq(number(write, 0, "wait_ns"), 0);
	ck_assert_uint_eq(number(write, 0, "mean_ns"), MS(3));
	ck_assert_uint_eq(number(write, 0, "p50_ns"), MS(2));
	ck_assert_uint_eq(number(write, 0, "max_ns"), MS(6));
	assert_contains(waitreport("syscalls " BUILT).out,
			"44.0 ms    31.0 ms    13.0 ms        4      1");
}

TEST(a_thread_has_shares_of_its_own_time)
{
	save_reader();

	const struct table worker = where(rows_of("--by thread", "write"), "comm", "worker");

	ck_assert_uint_eq(number(worker, 0, "tid"), WORKER);
	ck_assert_uint_eq(number(worker, 0, "calls"), 2);
	ck_assert_str_eq(cell(rows_of("--by thread", "read"), 0, "percent"), "35.0000");
	ck_assert_uint_eq(rows_of("--by process", "write").count, 1);
}

static const struct {
	const char *options;
	uint64_t calls, total, wait;
} filters[] = {
	{ "--time +10ms,+45ms", 3, MS(38), MS(31) }, { "--comm worker", 2, MS(3), 0 },
	{ "--min-wait 5ms", 2, MS(41), MS(31) },     { "--max-wait 5ms", 2, MS(3), 0 },
	{ "--state sleep", 1, MS(35), MS(28) },      { "--focus pipe_read", 1, MS(35), MS(31) },
	{ "--ignore pipe_read", 3, MS(9), 0 },       { "again.data", 8, MS(88), MS(62) },
};

TEST_EACH(filters_pick_calls, filters)
{
	save_reader();
	save_again();

	const struct table sums = csv("syscalls %s " BUILT, row->options);
	const struct table each = csv("syscalls --each %s " BUILT, row->options);

	ck_assert_uint_eq(total(sums, "calls"), row->calls);
	ck_assert_uint_eq(total(sums, "total_ns"), row->total);
	ck_assert_uint_eq(total(sums, "wait_ns"), row->wait);
	ck_assert_uint_eq(each.count, row->calls);
	ck_assert_uint_eq(total(each, "duration_ns"), row->total);
}

TEST(a_call_that_is_cut_counts_where_it_begins)
{
	save_reader();

	const struct table before = rows_of("--time ,+20ms", "read"),
			   within = rows_of("--time +20ms,+41ms", "read");

	ck_assert_uint_eq(total(before, "calls"), 1);
	ck_assert_uint_eq(total(before, "total_ns"), MS(10));
	ck_assert_uint_eq(total(within, "calls"), 0);
	ck_assert_uint_eq(total(within, "p50_ns"), 0);
	ck_assert_uint_eq(total(within, "total_ns"), MS(21));
	ck_assert_uint_eq(total(within, "wait_ns"), MS(21));
	ck_assert_uint_eq(total(rows_of("--each --time ,+20ms", "read"), "duration_ns"), MS(35));
	ck_assert_uint_eq(rows_of("--each --time +20ms,+41ms", "read").count, 0);
	ck_assert_uint_eq(total(rows_of("--slowest 1 --time +20ms,+41ms", "read"), "duration_ns"),
			  MS(21));
}

TEST(single_calls_have_arguments_and_results)
{
	save_reader();

	const struct table slowest = csv("syscalls --slowest 2 " BUILT);
	const char *listing = waitreport("syscalls --each " BUILT).out;

	ck_assert_uint_eq(slowest.count, 2);
	ck_assert_str_eq(cell(slowest, 0, "arguments"), "3, 0x5000, 64");
	ck_assert_uint_eq(number(slowest, 1, "duration_ns"), MS(6));
	ck_assert_uint_eq(number(csv("syscalls --slowest 1 " BUILT), 0, "start_ns"), TIME(10));
	assert_contains(listing, "write(0, NULL, 0) = -1 EPIPE");
	assert_contains(listing, "read(3, 0x5000, 64) = 1");
}

TEST(without_scheduler_events_waiting_is_not_known)
{
	struct builder *b = per_task();

	call(b, APP, 10, 30, SYS_NANOSLEEP, 0);
	save_app(b);
	ck_assert_str_eq(cell(rows_of("", "nanosleep"), 0, "wait_ns"), "");
	ck_assert_str_eq(cell(rows_of("", "nanosleep"), 0, "run_ns"), "");
	ck_assert_str_eq(cell(rows_of("", "nanosleep"), 0, "percent"), "20.0000");
	ck_assert_uint_eq(number(csv("- <perf.data"), 0, "total_ns"), MS(20));
	ck_assert_int_eq(shell("waitreport report perf.data").status, 1);
}

TEST(a_restart_is_no_error_and_counts_for_the_call_that_it_resumes)
{
	struct builder *b = per_task();

	call(b, APP, 10, 20, SYS_NANOSLEEP, -516);
	call(b, APP, 21, 41, SYS_RESTART, 0);
	call(b, APP, 50, 51, SYS_READ, -512);
	sys_enter(b, AT(52, 0, APP), SYS_SIGRETURN, NULL);
	sys_exit(b, AT(53, 0, APP), -1, -4);
	save_app(b);

	const struct table rows = csv("syscalls " BUILT);

	ck_assert_str_eq(distinct(rows, "syscall"), "nanosleep read rt_sigreturn");
	ck_assert_uint_eq(total(rows, "errors"), 0);
	ck_assert_uint_eq(total(rows, "interrupted"), 2);
	ck_assert_uint_eq(number(rows, 0, "total_ns"), MS(30));
	assert_contains(waitreport("syscalls --each " BUILT).out, "= ? ERESTART_RESTARTBLOCK");
	ck_assert_str_eq(cell(rows_of("--each", "nanosleep"), 1, "resumed"), "true");
}

TEST(calls_open_at_an_edge_are_lower_bounds)
{
	struct builder *b = new_builder((struct setup){ 0 });

	existing_thread(b, APP, APP, "app");
	existing_thread(b, APP, WORKER, "worker");
	call(b, WORKER, 0, 1, SYS_WRITE, 0);
	sys_exit(b, AT(30, 0, APP), SYS_READ, 1);
	sys_enter(b, AT(40, 0, APP), SYS_NANOSLEEP, NULL);
	sys_enter(b, AT(90, 1, WORKER), SYS_EXIT_GROUP, NULL);
	exit_thread(b, AT(100, 1, WORKER));
	save(b, "perf.data");
	ck_assert_uint_eq(total(where(rows_of("", "read"), "bound", "at-least"), "total_ns"),
			  MS(30));
	ck_assert_uint_eq(total(where(rows_of("", "nanosleep"), "bound", "at-least"), "total_ns"),
			  MS(60));
	ck_assert_uint_eq(total(where(rows_of("", "exit_group"), "bound", "exact"), "total_ns"),
			  MS(10));
	assert_contains(waitreport("syscalls --each " BUILT).out, "read(...) = 1");
	assert_contains(waitreport("syscalls --each " BUILT).out, "exit_group(0) = ?\n");
}

TEST(a_call_around_lost_records_is_not_exact)
{
	struct builder *b = per_task();

	sys_enter(b, AT(10, 0, APP), SYS_READ, NULL);
	lose_records(b, AT(30, 0, APP), 2);
	sys_exit(b, AT(40, 0, APP), SYS_READ, 1);
	save_app(b);
	ck_assert_uint_eq(number(rows_of("", "read"), 0, "calls"), 1);
	ck_assert_str_eq(cell(rows_of("", "read"), 0, "bound"), "at-least");
	assert_between(number(rows_of("", "read"), 0, "total_ns"), 0, MS(10));
	assert_contains(waitreport("syscalls " BUILT).err, "counts and sums are too low");
}

TEST(threads_that_sleep_through_the_recording_are_mentioned)
{
	assert_contains(waitreport("syscalls %s", fixture("6.1/attach.data")).err,
			"2.80 s is left out");
	assert_lacks(waitreport("syscalls %s", fixture("6.1/lives.data")).err, "is left out");
}

TEST(without_returns_lengths_are_upper_bounds_and_waits_are_not_known)
{
	struct builder *b = per_task();

	sys_enter(b, AT(10, 0, APP), SYS_READ, NULL);
	leave(b, 12, 'S', READ);
	switch_in(b, AT(20, 0, APP), IDLE);
	sys_enter(b, AT(30, 0, APP), SYS_WRITE, NULL);
	save_app(b);
	ck_assert_str_eq(cell(rows_of("", "read"), 0, "bound"), "at-most");
	ck_assert_str_eq(cell(rows_of("", "read"), 0, "wait_ns"), "");
}

TEST(a_call_that_is_told_twice_counts_once_and_has_its_path)
{
	static const struct tracepoint enter = {
		"syscalls:sys_enter_openat",
		{ { "int", "__syscall_nr" },
		  { "long", "dfd" },
		  { "long", "filename" },
		  { "long", "flags" },
		  { "long", "mode" },
		  { DYNAMIC_TEXT, "__filename_val" } },
	};
	static const struct tracepoint exit = {
		"syscalls:sys_exit_openat",
		{ { "int", "__syscall_nr" }, { "long", "ret" } },
	};
	struct builder *b = per_task();

	sys_enter(b, AT(10, 0, APP), SYS_OPENAT,
		  (uint64_t[6]){ (uint32_t)-100, 0x5000, 02000000, 99 });
	trace(b, AT(11, 0, APP), &enter, (struct sample){ 0 },
	      VALUES({ SYS_OPENAT }, { -100 }, { 0x5000 }, { 02000000 }, { 99 },
		     { .text = "/a\"\033b" }));
	sys_exit(b, AT(20, 0, APP), SYS_OPENAT, -2);
	trace(b, AT(21, 0, APP), &exit, (struct sample){ 0 }, VALUES({ SYS_OPENAT }, { -2 }));
	save_app(b);
	ck_assert_uint_eq(number(rows_of("", "openat"), 0, "calls"), 1);
	assert_contains(waitreport("syscalls --each " BUILT).out,
			"openat(AT_FDCWD, \"/a\\\"\\x1bb\", O_RDONLY|O_CLOEXEC) = -1 ENOENT");
}

static const struct {
	const char *syscall, *arch;
	bool narrow;
	uint64_t values[WR_SYSCALL_ARGS];
	const char *text;
} arguments[] = {
	{ "open", "x86_64", false, { 16, 04010101, 0644 }, "0x10, O_WRONLY|O_CREAT|O_SYNC, 0644" },
	{ "open", "x86_64", false, { 16, 040000 }, "0x10, O_RDONLY|O_DIRECT" },
	{ "open", "aarch64", false, { 16, 040000 }, "0x10, O_RDONLY|O_DIRECTORY" },
	{ "open", "mips", false, { 16, 0x101, 0600 }, "0x10, 0x101, 0600" },
	{ "mmap",
	  NULL,
	  false,
	  { 0, 4096, 3, 0x1000022, UINT32_MAX },
	  "NULL, 4096, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS|0x1000000, -1, 0" },
	{ "futex",
	  NULL,
	  false,
	  { 16, 0x81, 1, 9, 9, 9 },
	  "0x10, FUTEX_WAKE|FUTEX_PRIVATE_FLAG, 1" },
	{ "kill", NULL, false, { (uint64_t)-5, 40 }, "-5, 40" },
	{ "lseek", "i686", true, { 3, UINT32_MAX, 1 }, "3, -1, SEEK_CUR" },
	{ "pread64", "armv7l", true, { 3, 16, 1, 0, 5 }, "3, 0x10, 1, ..." },
	{ "getpid", NULL, false, { 1 }, "" },
	{ "999", NULL, false, { 1, 0x20000 }, "1, 0x20000, 0, 0, 0, 0" },
};

TEST_EACH(arguments_are_those_of_the_recorded_machine, arguments)
{
	struct wr_arguments call = { wr_signature_of(row->syscall),
				     .abi = wr_architecture_of(row->arch)->abi,
				     .narrow = row->narrow };
	wr_line line = { 0 };

	memcpy(call.values, row->values, sizeof(call.values));
	wr_arguments_text(&call, &line);
	ck_assert_str_eq(keep(line.data), row->text);
}

TEST(new_syscalls_and_errors_have_names)
{
	ck_assert_str_eq(keep(wr_syscall_name("x86_64", false, 462)), "mseal");
	ck_assert_str_eq(keep(wr_syscall_name("x86_64", true, 3)), "read");
	ck_assert_str_eq(keep(wr_syscall_name("m68k", false, 435)), "clone3");
	ck_assert_str_eq(keep(wr_syscall_name("mips64", false, 5469)), "file_setattr");
	ck_assert_ptr_null(wr_syscall_name("x86_64", false, 900));
	ck_assert_ptr_null(wr_syscall_name("x86_64", false, INT64_MIN));
	ck_assert_str_eq(keep(wr_errno_name(WR_ABI_GENERIC, 110)), "ETIMEDOUT");
	ck_assert_ptr_null(wr_errno_name(WR_ABI_GENERIC, 41));
	ck_assert_ptr_null(wr_errno_name(WR_ABI_OTHER, 110));
}

static const struct {
	char state;
	const char *chain, *subsystem, *syscall;
} subsystems[] = {
	{ 'D', "__x64_sys_fsync;ext4_sync_file;jbd2_log_wait_commit;schedule", "file system",
	  "fsync" },
	{ 'D', "ksys_read;filemap_read;io_schedule;schedule", "block I/O", "read" },
	{ 'S', "ksys_read;tcp_recvmsg;sk_wait_data;wait_woken;schedule", "network", "read" },
	{ 'S', "ksys_write;anon_pipe_write;schedule", "pipe", "write" },
	{ 'S', "__x64_sys_futex;futex_wait_queue.isra.0;schedule", "futex", "futex" },
	{ 'S', "__x64_sys_nanosleep;do_nanosleep;schedule", "timer", "nanosleep" },
	{ 'D', "exc_page_fault;down_read;schedule", "memory", "[page fault]" },
	{ 'S', "kernel_wait4;do_wait;schedule", "child process", "wait4" },
	{ 'S', "ksys_read;n_tty_read;schedule_timeout;schedule", "terminal", "read" },
	{ 'S', "do_epoll_wait;schedule_hrtimeout_range;schedule", "poll", "epoll_wait" },
	{ 'R', "ksys_read;pipe_read;preempt_schedule", "scheduler", "read" },
	{ 'S', "__x64_sys_ioctl;some_driver;schedule", "other", "ioctl" },
	{ 'S', NULL, "unknown", "" },
};

TEST_EACH(a_wait_has_a_subsystem, subsystems)
{
	struct builder *b = per_task();

	leave(b, 10, row->state, row->chain);
	switch_in(b, AT(30, 0, APP), IDLE);
	save_app(b);

	const struct table sums = csv("syscalls --subsystems " BUILT);

	ck_assert_str_eq(distinct(sums, "subsystem"), row->subsystem);
	ck_assert_str_eq(cell(sums, 0, "syscall"), row->syscall);
	ck_assert_uint_eq(total(sums, "total_ns"), MS(20));
	ck_assert_str_eq(distinct(csv("report " BUILT), "subsystem"), row->subsystem);
	ck_assert_str_eq(distinct(csv("waits " BUILT), "subsystem"), row->subsystem);
}

TEST(a_recording_without_syscalls_is_refused_with_the_remedy)
{
	const struct run run = shell("waitreport syscalls %s", fixture("6.1/sleeps-fp.data"));

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, "-e raw_syscalls:sys_enter");
	ck_assert_str_eq(run.out, "");
	ck_assert_int_eq(shell("waitreport syscalls --each --subsystems").status, 2);
}

TEST(the_caller_of_a_call_is_named_with_its_line)
{
	struct builder *b = per_task();

	map_file(b, AT(1, 0, APP), 0x401000, 0x1000, 0x1000, "/data/naps");
	sys_enter(b, AT(10, 0, APP), SYS_NANOSLEEP, NULL);
	// Just after the syscall instruction in nap().
	leave(b, 11, 'S', "0x401077;do_nanosleep;schedule");
	switch_in(b, AT(20, 0, APP), IDLE);
	sys_exit(b, AT(21, 0, APP), SYS_NANOSLEEP, 0);
	save_app(b);

	const struct table rows =
		csv("syscalls --each --symfs %s " BUILT, fixture_path("demo/symfs"));

	ck_assert_str_eq(cell(rows, 0, "caller"), "nap");
	assert_contains(cell(rows, 0, "source"), "naps.c:");
	ck_assert_str_eq(cell(rows, 0, "callchain"), "nap;do_nanosleep;schedule");
}
