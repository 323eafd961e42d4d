/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The perf line for each request and machine, and what is said where less is allowed. */
#include <unistd.h>

#include "record/machine.h"

static struct run dry_run(const char *arguments)
{
	return waitreport("record --dry-run %s", arguments);
}

static const struct {
	const char *arguments;
	const char *has[4], *lacks[4];
} lines[] = {
	{ "-- app",
	  { "record -e sched:sched_switch -e sched:sched_waking -e raw_syscalls:sys_enter/call-graph=no/",
	    "-e syscalls:sys_enter_openat/call-graph=no/ -e sock:inet_sock_set_state/call-graph=no/",
	    "--switch-events --call-graph dwarf --sample-cpu -m ", " -r 1 -- app\n" },
	  { " -a", "sys_enter_write", "sys_enter_read", "irq" } },
	{ "--light app", { "sched_waking", "--call-graph fp" }, { "syscalls", "sock:", " -r " } },
	{ "--cpu app",
	  { "record -a ", "irq:irq_handler_entry/", "irq_vectors:local_timer_entry/",
	    "sys_exit/call-graph=no/ --exclude-perf" },
	  { "irq_work", "reschedule" } },
	{ "--wall app", { "-e cpu-clock/freq=499/ " }, { " -a" } },
	{ "-p 7,8 --pid=9 --duration 1.5", { "record -p 7,8,9 ", "-- sleep 1.5\n" } },
	{ "-a --duration 2m", { "record -a ", "-- sleep 120\n" } },
	{ "-p7 --cpu", { "record -a " }, { " -p ", " -- " } },
	{ "-m 8M -r 5 -z3 --call-graph dwarf,512 -Nc 1 --threads=cpu app -a",
	  { "--sample-cpu -m 8M -r 5 -z3 --call-graph dwarf,512 -N -c 1 --threads=cpu -- app -a\n" },
	  { "record -a" } },
	{ "-o 'my file' -- app 'a b' '' \"it's\" '$HOME' -- -p",
	  { "-o 'my file' -- app 'a b' '' 'it'\\''s' '$HOME' -- -p\n" } },
};

TEST_EACH(the_line_follows_the_request, lines)
{
	new_machine();

	const struct run run = dry_run(row->arguments);

	for (size_t i = 0; i < WR_COUNT(row->has) && row->has[i]; i++)
		assert_contains(run.out, row->has[i]);
	for (size_t i = 0; i < WR_COUNT(row->lacks) && row->lacks[i]; i++)
		assert_lacks(strstr(run.out, " record"), row->lacks[i]);
	ck_assert_str_eq(run.err, "");
	ck_assert(!exists("attempts") && !exists("perf.data"));
}

static const struct {
	const char *arguments, *message;
} misuses[] = {
	{ "", "say what to record" },
	{ "-p 1 app", "either -p or a command" },
	{ "-p 1 -a", "either -p or -a" },
	{ "-p me", "--pid takes numbers" },
	{ "-p", "-p needs a value" },
	{ "-a --duration 0", "a time above 0" },
	{ "-a --duration soon", "a time above 0" },
	{ "--min-wait 5 app", "a time with its unit" },
	{ "--light=yes app", "takes no value" },
	{ "-o - app", "the name of a file" },
	{ "-k mono app", "-k cannot be passed to perf" },
	{ "--del 5 app", "--del cannot be passed to perf" },
	{ "--pi 1 --all-cp", "either -p or -a" },
	{ "--call", "--call needs a value" },
	{ "--switch-output=1G app", "--switch-output cannot be passed to perf" },
};

TEST_EACH(wrong_usage_is_refused, misuses)
{
	new_machine();

	const struct run run = shell("waitreport record %s", row->arguments);

	ck_assert_int_eq(run.status, 2);
	assert_contains(run.err, row->message);
	ck_assert(!exists("attempts"));
}

TEST(help_needs_no_perf)
{
	setenv("PERF", "./nothing", 1);
	assert_contains(waitreport("record --help").out, "--duration TIME");
	assert_contains(waitreport("--help").out, "waitreport record");
}

TEST(a_kernel_without_switch_records_is_recorded_whole)
{
	new_machine();
	put("root/proc/sys/kernel/osrelease", "3.10.0-1160\n");
	unlink(TRACEFS "/events/sched/sched_waking/format");

	const char *line = dry_run("app").out;

	assert_contains(line, "record -a -e sched:sched_switch -e sched:sched_wakeup ");
	assert_lacks(line, "--switch-events");
}

TEST(buffers_follow_the_free_memory)
{
	new_machine();
	put("root/proc/meminfo",
	    text("MemAvailable: %ld kB\n", sysconf(_SC_NPROCESSORS_ONLN) * 16 * 3 * 1024));
	assert_contains(dry_run("app").out, " -m 2M ");
}

TEST(min_wait_filters_where_an_event_has_the_length)
{
	new_machine();

	struct run run = dry_run("--min-wait 2ms app");

	assert_contains(run.err, "run: sudo sysctl kernel.sched_schedstats=1\n");
	assert_lacks(run.out, "--filter");

	put("root/proc/sys/kernel/sched_schedstats", "1\n");
	run = dry_run("--min-wait 2ms app");
	assert_contains(run.out, "sched_switch -e sched:sched_waking/call-graph=no/ -e "
				 "sched:sched_stat_sleep --filter 'delay >= 2000000'");
	ck_assert_str_eq(run.err, "");

	unlink(TRACEFS "/events/sched/sched_stat_sleep/format");
	assert_contains(dry_run("--min-wait 2ms app").err, "no event tells a wait's length");

	put(TRACEFS "/events/sched/sched_switch/format", "\tfield:u64 delay;\n");
	assert_contains(dry_run("--min-wait 2ms app").out,
			"sched_switch --filter 'delay >= 2000000'");
}

static const struct {
	int paranoid;
	const char *arguments, *events, *message;
} levels[] = {
	{ -1, "app", "record -e sched:sched_switch " },
	{ 1, "app", "record -e context-switches/period=1/ -e raw_syscalls:sys_enter/",
	  "paranoid is 1, so the recording will have waits, but no wakers" },
	{ 1, "--cpu app", "record -e context-switches/period=1/ ", "and nothing for --cpu" },
	{ 0, "-a", "record -a -e context-switches/period=1/ --switch-events", "but no syscalls" },
	{ 2, "app", "record -e dummy:u --switch-events --sample-cpu", "but no call chains" },
	{ 2, "--wall app", "-e cpu-clock/freq=499/u ", "but no call chains" },
	{ 1, "-a", NULL, "the whole machine cannot be recorded" },
	{ 3, "app", NULL, "paranoid is 3, so nothing can be recorded" },
};

TEST_EACH(a_user_gets_what_is_allowed_and_one_message, levels)
{
	new_machine();
	become_user(row->paranoid);

	const struct run run = shell("waitreport record --dry-run %s", row->arguments);

	ck_assert_int_eq(run.status, !row->events);
	assert_contains(run.out, row->events ? row->events : "");
	assert_lacks(run.out, " -r ");
	if (!row->message) {
		ck_assert_str_eq(run.err, "");
		return;
	}
	assert_contains(run.err, row->message);
	ck_assert_str_eq(strstr(run.err, "; use sudo"),
			 "; use sudo, or run: sudo sysctl kernel.perf_event_paranoid=-1\n");
	ck_assert_int_eq(
		strtol(read_file("root/proc/sys/kernel/perf_event_paranoid", NULL), NULL, 10),
		row->paranoid);
}

TEST(root_in_a_user_namespace_is_a_user)
{
	new_machine();
	put("root/proc/self/uid_map", "0 1000 1\n");
	assert_contains(shell("waitreport record --dry-run app").err, "paranoid is 3");
}

TEST(missing_or_closed_tracefs_gets_its_mount_command)
{
	new_machine();
	put("root/proc/self/mounts", "proc /proc proc rw 0 0\n");

	struct run run = dry_run("app");

	assert_contains(run.out, "-e context-switches/period=1/ --switch-events");
	assert_contains(run.err, "run: sudo mount -t tracefs tracefs /sys/kernel/tracing\n");

	become_user(-1);
	put("root/proc/self/mounts", "none /closed tracefs rw 0 0\n");
	assert_contains(dry_run("app").err, text("run: sudo mount -o remount,mode=750,gid=%d "
						 "root/closed\n",
						 (int)getgid()));

	put("root/proc/self/mounts", "none /sys/kernel debugfs rw 0 0\n");
	assert_contains(dry_run("app").out, "sched:sched_switch");
}

TEST(hidden_kernel_addresses_get_their_sysctl)
{
	new_machine();
	put("root/proc/kallsyms", "0000000000000000 T _text\n0000000000000000 T schedule\n");
	assert_contains(dry_run("app").err, "run: sudo sysctl kernel.kptr_restrict=0");
}

TEST(a_missing_perf_gets_the_distributions_command)
{
	const char *line = "PERF= PATH=${PATH%%:*} waitreport record app";

	new_machine();
	ck_assert_str_eq(shell("%s", line).err,
			 "waitreport: perf is not installed; install it with: "
			 "sudo apt install linux-perf\n");
	put("root/etc/os-release", "NAME=Rocky\nID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n");
	assert_contains(shell("%s", line).err, "sudo dnf install perf\n");

	put("root/etc/os-release", "ID=ubuntu\n");
	put("options", "WARNING: perf not found for kernel 7.2\n\nYou may need to install...\n");

	const struct run run = shell("waitreport record app");

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err,
			"(WARNING: perf not found for kernel 7.2); install perf with: sudo "
			"apt install linux-tools-$(uname -r)\n");
	assert_contains(shell("PERF=./nothing waitreport record app").err, "$PERF is ./nothing");
}

static const struct {
	const char *release, *view, *has, *lacks;
} advice[] = {
	{ "7.2.0", "files", "syscalls:sys_enter_openat/", "record -a" },
	{ "6.1.0", "files", "sock:inet_sock_set_state/", "sys_enter_openat" },
	{ "6.1.0", "files", "-e major-faults/period=1,call-graph=no/ -d ", "exceptions:" },
	{ "4.9.0", "files", "raw_syscalls:sys_enter/", "sock:" },
	{ "6.1.0", "cpu", "`waitreport record --cpu`, or record with: perf record -a ",
	  "syscalls" },
	{ "3.10.0", "why", "perf record -a -e sched:sched_switch -e sched:sched_wakeup ",
	  "--switch-events" },
};

TEST_EACH(advice_is_for_the_recordings_kernel, advice)
{
	struct builder *b = start_app((struct setup){
		.release = row->release, .cmdline = "perf record -e cpu-clock app 1" });

	clock_sample(b, AT(1, 0, APP), NULL);
	save(b, "perf.data");

	const struct run run = shell("waitreport %s " BUILT, row->view);

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, row->has);
	assert_contains(run.err, "--call-graph dwarf -- app 1\n");
	assert_lacks(run.err, row->lacks);
}
