/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whole runs against a mock perf: the command, signals, refusals, the probe, files and /proc. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/machine.h"

/** Shell words that wait for a file to have content. */
#define AWAIT(file) "until [ -s " file " ]; do sleep 0.02; done; "

static size_t lines_in(const char *path)
{
	size_t count = 0;

	for (const char *at = read_file(path, NULL); *at; at++)
		count += *at == '\n';
	return count;
}

static void assert_no_leftovers(void)
{
	assert_lacks(shell("ls -A").out, ".part");
}

TEST(the_command_has_its_arguments_streams_and_environment)
{
	new_machine();

	const struct run run = shell(
		"echo input | waitreport record -q -- sh -c 'cat; printf \"[%%s]\" \"$@\"; echo own >&2' "
		"sh 'a b' '' '*' '$HOME;' -p");

	ck_assert_str_eq(run.out, "input\n[a b][][*][$HOME;][-p]");
	ck_assert_str_eq(run.err, "own\n");
	assert_contains(read_file("attempts", NULL), " -p ");

	static const char show[] =
		"sh -c 'env; umask; ls /proc/$$/fd; exec grep -E \"^Sig(Blk|Ign)\" /proc/self/status'";

	ck_assert_str_eq(shell("trap '' HUP; waitreport record -q %s <&-", show).out,
			 shell("trap '' HUP; %s <&-", show).out);
}

static const struct {
	const char *command;
	int status;
	bool recorded;
} endings[] = {
	{ "true", 0, true },
	{ "sh -c 'exit 42'", 42, true },
	{ "sh -c 'kill -TERM $$'", 128 + SIGTERM, true },
	{ "no-such-command", 127, false },
	{ "./canned", 126, false },
};

TEST_EACH(the_commands_exit_status_is_ours, endings)
{
	new_machine();
	// A folder in the PATH that we may not search would turn 127 into 126, as it does with env.
	ck_assert_int_eq(
		shell("PATH=${PATH%%%%:*}:/usr/bin:/bin waitreport record %s", row->command).status,
		row->status);
	ck_assert(exists("stopped"));
	ck_assert(exists("perf.data") == row->recorded);
	ck_assert(exists("perf.data.waitreport") == row->recorded);
	assert_no_leftovers();
}

TEST(files_are_private_and_the_last_pair_is_kept)
{
	struct stat status;

	new_machine();
	shell("umask 0; waitreport record true first; waitreport record true second");
	assert_contains(read_file("perf.data.old.waitreport", NULL), " true first\n");
	assert_contains(read_file("perf.data.waitreport", NULL), " true second\n");
	ck_assert(stat("perf.data", &status) == 0 && (status.st_mode & 0777) == 0600);
	ck_assert(stat("perf.data.waitreport", &status) == 0 && (status.st_mode & 0777) == 0600);

	// A run that fails replaces neither.
	put("refusals", ".|something odd\n");
	ck_assert_int_eq(shell("waitreport record true third").status, 1);
	assert_contains(read_file("perf.data.old.waitreport", NULL), " true first\n");
	assert_contains(read_file("perf.data.waitreport", NULL), " true second\n");
}

static const struct {
	const char *output, *message;
} outputs[] = {
	{ "root", "is a folder, a pipe or a device" },
	{ "/dev/null", "is a folder, a pipe or a device" },
	{ "nowhere/x", "cannot write nowhere/x: No such file" },
	{ "theirs", "theirs.waitreport is in the way" },
	{ "perf.data.waitreport", "left beside another recording" },
};

TEST_EACH(an_output_that_would_lose_something_is_refused, outputs)
{
	new_machine();
	put("theirs.waitreport", "my notes\n");
	put("perf.data.waitreport", "waitreport-sidecar 1\n");

	const struct run run = shell("waitreport record -o %s touch ran", row->output);

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, row->message);
	ck_assert(!exists("ran") && !exists("attempts"));
}

static const struct {
	const char *refusals;
	size_t attempts;
	/** What the last attempt has, or NULL if all fail; and what is said. */
	const char *last, *message;
} refusals[] = {
	{ " -r 1|Could not set realtime priority.", 2, "sched_switch", "" },
	{ "sched:|No permission to enable sched:sched_switch event.", 2,
	  "period=1/ -e raw_syscalls",
	  "as it does in a container or in lockdown, so the recording will have waits, but no wakers" },
	{ "sched:|libtraceevent is necessary for tracepoint support", 2,
	  "period=1/ --switch-events", "was built without libtraceevent" },
	{ " -m |Permission error mapping pages.", 2, "--sample-cpu -r 1", "" },
	{ ".|Permission error mapping pages.", 2, NULL, "sudo sysctl kernel.perf_event_mlock_kb=" },
	{ ".|Consider adjusting /proc/sys/kernel/perf_event_paranoid", 4, NULL,
	  "--cap-add PERFMON" },
	{ ".|Too many events are opened.", 1, NULL, "prlimit" },
	{ ".|unknown option `bogus'", 1, NULL,
	  "could not start recording: unknown option `bogus'\n" },
};

TEST_EACH(a_refusal_leads_to_a_smaller_request_or_a_remedy, refusals)
{
	new_machine();
	// That gives buffers of 2M.
	put("root/proc/meminfo",
	    text("MemAvailable: %ld kB\n", sysconf(_SC_NPROCESSORS_ONLN) * 16 * 2 * 1024));
	put("refusals", text("%s\n", row->refusals));

	const struct run run = shell("waitreport record -q sh -c 'echo ran'");

	ck_assert_uint_eq(lines_in("attempts"), row->attempts);
	ck_assert_int_eq(run.status, !row->last);
	ck_assert_str_eq(run.out, row->last ? "ran\n" : "");
	assert_contains(run.err, row->message);
	assert_contains(shell("tail -n 1 attempts").out, row->last ? row->last : "");
	assert_no_leftovers();
}

TEST(a_perf_that_dies_spares_the_command)
{
	new_machine();
	put("on-enable", "echo ack >&$answers; " AWAIT("began") "echo No space left >&2; exit 228");

	const struct run run = shell("waitreport record sh -c 'echo >began; " AWAIT(
		"perf.data.failed.waitreport") "echo done'");

	ck_assert_int_eq(run.status, 1);
	ck_assert_str_eq(run.out, "done\n");
	assert_contains(run.err, "perf failed while it recorded: No space left; what was recorded "
				 "is in perf.data.failed\n");
	assert_lacks(read_file("perf.data.failed.waitreport", NULL), "stop");
}

/** What perf does once it has been told to start, and whether that leaves something to read. */
static const struct {
	const char *on_enable;
	bool salvaged;
} failures[] = {
	{ "echo ack >&$answers; read -r -u $orders; exit 228", true },
	{ "echo ack >&$answers; read -r -u $orders; kill -KILL $$", true },
	{ "echo ack >&$answers; read -r -u $orders; truncate -s 20 $output; exit 1", false },
	{ "echo ack >&$answers; read -r -u $orders; cat unfinished >$output; exit 0", true },
	// The sidecar cannot be written.
	{ "echo ack >&$answers; read -r -u $orders; mkdir $output.waitreport; exit 0", true },
	{ "exit 1", false },
};

TEST_EACH(failed_runs_cost_no_earlier_recording, failures)
{
	struct builder *b = start_app((struct setup){ .container = CONTAINER_KILLED });

	new_machine();
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	save(b, "unfinished");
	waitreport("record true first");
	waitreport("record true second");

	static const char list[] =
		"ls -i perf.data perf.data.old perf.data.waitreport perf.data.old.waitreport";
	const char *before = shell("%s", list).out;

	put("on-enable", row->on_enable);
	for (int i = 0; i < 3; i++)
		ck_assert_int_eq(shell("waitreport record true").status, 1);
	ck_assert_str_eq(shell("%s", list).out, before);
	ck_assert(exists("perf.data.failed") == row->salvaged);
	ck_assert(exists("perf.data.failed.3") == row->salvaged);
	assert_no_leftovers();
}

static const struct {
	const char *line, *kept;
} others[] = {
	{ "echo mine >x", "x.old" },
	{ "echo mine >x.old", "x.old" },
	{ "echo mine >x; cp canned x.old", "x.old.2" },
	{ "echo mine >x.old; ln -s x.old x", "x.old" },
	{ "echo mine >x.old.waitreport", "x.old.waitreport" },
	{ "mkdir x; cp canned x/data; : >x/data.0; echo mine >x/notes", "x.old/notes" },
};

TEST_EACH(what_is_no_recording_is_never_lost, others)
{
	new_machine();
	shell("%s", row->line);
	for (int i = 0; i < 3; i++)
		waitreport("record -o x true");
	ck_assert_str_eq(read_file(row->kept, NULL), "mine\n");
}

/** A child of the process that we start has no parent-death signal, as after file capabilities. */
TEST(perf_does_not_outlive_us)
{
	new_machine();
	add_process();
	put("wrapper", text("#!/bin/sh\n'%s' \"$@\"\nexit\n", getenv("PERF")));
	chmod("wrapper", 0755);
	shell("PERF=./wrapper waitreport record -p 100 2>said & " AWAIT(
		"said") "kill -KILL $!; for i in $(seq 500); do [ -e stopped ] || sleep 0.02; done");
	ck_assert(exists("stopped"));
}

/** A real perf whose orders end leaves its file unfinished. */
TEST(our_death_does_not_close_the_pipe_of_orders)
{
	new_machine();
	add_process();
	put("on-enable",
	    "trap '' INT; echo ack >&$answers; " AWAIT(
		    "dead") "read -t 0.05 -u $orders; echo $(($? > 128)) >timed-out; exit");
	shell("waitreport record -p 100 2>said & " AWAIT(
		"said") "kill -KILL $!; wait $!; echo >dead; " AWAIT("timed-out"));
	ck_assert_str_eq(read_file("timed-out", NULL), "1\n");
}

TEST(cap_perfmon_is_not_advised_where_it_is_not_enough)
{
	new_machine();
	put("root/proc/self/status", "CapEff:\t0000004000000000\n");
	// A kernel without Debian's levels lets it through.
	waitreport("record true");
	put("refusals", ".|Consider adjusting /proc/sys/kernel/perf_event_paranoid\n");

	const struct run run = shell("waitreport record true");

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, "is 3, at which CAP_PERFMON is not enough");
	assert_contains(run.err, "sudo sysctl kernel.perf_event_paranoid=2");
	assert_lacks(run.err, "--cap-add PERFMON");
}

/** One has stopped by itself and is finishing; the other is too busy to answer. */
static const char *const silences[] = { "exit 0", "echo >>\"$output\"" };

TEST_EACH(a_perf_that_does_not_answer_gives_no_stop, silences)
{
	new_machine();
	put("on-enable", text("echo ack >&$answers; read -r -u $orders; %s", *row));
	waitreport("record true");
	assert_contains(read_file("perf.data.waitreport", NULL), "\nstart ");
	assert_lacks(read_file("perf.data.waitreport", NULL), "\nstop ");
}

TEST(a_perf_without_control_pipes_is_waited_for)
{
	new_machine();
	put("options", "--event <event>\n--switch-events \n--clockid <id>\n");
	ck_assert_int_eq(shell("waitreport record test -s recording").status, 0);
	assert_lacks(read_file("attempts", NULL), "--control");
}

TEST(a_duration_ends_the_recording_but_not_the_command)
{
	new_machine();

	const struct run run = shell("waitreport record --duration 10ms sh -c '" AWAIT(
		"perf.data.waitreport") "exit 5'");

	ck_assert_int_eq(run.status, 5);
}

static const char *const signals[] = { "INT", "TERM", "HUP" };

TEST_EACH(a_signal_ends_an_attach_with_whole_files, signals)
{
	new_machine();
	add_process();

	const struct run run = shell(
		"waitreport record -p 100 2>said & " AWAIT("said") "kill -%s $!; wait $!", *row);

	ck_assert_int_eq(run.status, 0);
	ck_assert(exists("stopped"));
	assert_contains(read_file("said", NULL), "Wrote perf.data");
	waitreport("threads --strict");
}

TEST(an_attach_ends_with_its_process)
{
	new_machine();
	add_process();
	ck_assert_int_eq(shell("waitreport record -p 100 2>said & " AWAIT(
				       "said") "rm -r root/proc/100; wait $!")
				 .status,
			 0);
	assert_contains(shell("waitreport record -p 100").err, "there is no process 100");
	add_process();
	put("root/proc/100/status", "Tgid:\t99\n");
	assert_contains(shell("waitreport record -p 100").err, "record its process: -p 99");
}

TEST(a_signal_for_us_goes_to_the_command)
{
	new_machine();
	put("app",
	    "trap 'test -e stopped || exit 9' TERM; echo >began; while :; do sleep 0.02; done");
	ck_assert_int_eq(
		shell("waitreport record sh app & " AWAIT("began") "kill -TERM $!; wait $!").status,
		9);
	ck_assert(exists("perf.data"));
}

TEST(a_signal_before_the_start_cancels_the_command)
{
	new_machine();
	put("on-enable", ":");
	ck_assert_int_eq(
		shell("waitreport record touch ran & " AWAIT("recording") "kill -TERM $!; wait $!")
			.status,
		128 + SIGTERM);
	ck_assert(exists("stopped") && !exists("ran") && !exists("perf.data"));
	assert_no_leftovers();
}

TEST(ctrl_c_reaches_the_command_once_and_perf_after_it)
{
	const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
	const char *program = shell("command -v waitreport | tr -d '\\n'").out;
	int status;

	new_machine();
	put("app", "trap 'echo >>heard' INT; echo >began; " AWAIT(
			   "heard") "sleep 0.2; test -e stopped || exit 3");
	ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);

	const pid_t child = fork();

	if (!child) {
		// Check's handler, or a runner's wish to ignore it, must not reach the command.
		signal(SIGINT, SIG_DFL);
		setsid();
		dup2(open(ptsname(terminal), O_RDWR), STDIN_FILENO);
		execl(program, program, "record", "-q", "sh", "app", NULL);
		_exit(EXIT_FAILURE);
	}
	shell(AWAIT("began"));
	ck_assert(write(terminal, "\3", 1) == 1);
	ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
	ck_assert_int_eq(WEXITSTATUS(status), 3);
	ck_assert_uint_eq(lines_in("heard"), 1);
	assert_contains(read_file("perf.data.waitreport", NULL), "\nstop ");
}

/** The mock kprobe_events only gathers what is written to it. */
static const char *const ways_out[] = {
	"waitreport record true",
	"waitreport record no-such-command",
	"echo '.|odd' >refusals; waitreport record true",
	"waitreport record -p 100 2>said & " AWAIT("said") "kill -INT $!; wait $!",
	"waitreport record -p 100 2>said & " AWAIT(
		"said") "kill -KILL $!; "
			"until grep -q ^- " TRACEFS
			"/kprobe_events && [ -e stopped ]; do sleep 0.02; done",
};

TEST_EACH(the_probe_is_removed_on_every_way_out, ways_out)
{
	new_machine();
	use_old_kernel();
	add_process();
	put(TRACEFS "/kprobe_events", "p:theirs/probe vfs_read\n");
	shell("%s", *row);

	const char *probes = read_file(TRACEFS "/kprobe_events", NULL);
	static const char start[] = "p:theirs/probe vfs_read\np:waitreport/path_";

	ck_assert_msg(wr_starts_with(probes, start), "%s", probes);

	const long owner = strtol(probes + strlen(start), NULL, 10);

	ck_assert_msg(wr_ends_with(probes, text(":string\n-:waitreport/path_%ld\n", owner)), "%s",
		      probes);
	assert_contains(read_file("attempts", NULL),
			text("-e waitreport:path_%ld/call-graph=no/", owner));
}

TEST(a_new_kernel_gets_the_probe_for_its_long_paths_if_it_has_probes)
{
	new_machine();
	waitreport("record true");
	assert_contains(read_file(TRACEFS "/kprobe_events", NULL), "p:waitreport/path_");
	unlink(TRACEFS "/kprobe_events");
	assert_lacks(waitreport("record true").err, "probe");
}

TEST(a_probe_is_added_only_where_it_is_needed_and_wanted)
{
	new_machine();
	waitreport("record --no-probe true");
	use_old_kernel();
	waitreport("record --no-probe true");
	waitreport("record --light true");
	assert_contains(waitreport("record --dry-run true").err, "this line records no paths");
	ck_assert_str_eq(read_file(TRACEFS "/kprobe_events", NULL), "");

	unlink(TRACEFS "/kprobe_events");
	assert_contains(waitreport("record true").err, "will have no paths");
	assert_lacks(read_file("attempts", NULL), "waitreport:");
}

TEST(the_probes_of_dead_runs_are_removed)
{
	new_machine();
	use_old_kernel();
	add_process();
	put(TRACEFS "/kprobe_events", "p:waitreport/path_100 f\np:waitreport/path_99 f\n");
	waitreport("record true");
	assert_contains(read_file(TRACEFS "/kprobe_events", NULL), "-:waitreport/path_99\n");
	assert_lacks(read_file(TRACEFS "/kprobe_events", NULL), "-:waitreport/path_100\n");
}

TEST(lost_events_get_a_flag_to_try)
{
	struct builder *b = per_task();

	new_machine();
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	lose_records(b, AT(20, 0, APP), 7);
	save(b, "canned");
	assert_contains(waitreport("record -q true").err, "try -z or --light to write less");
	assert_contains(waitreport("record -q --light true").err,
			"try -z to write less, or a larger -m\n");
}

TEST(as_much_of_a_stack_is_copied_as_perf_would_take)
{
	new_machine();
	add_process();
	put("root/proc/100/task/100/syscall", "-1 0x2 0x401000\n");
	put("root/proc/100/task/100/mem", "..ABCDEFGHIJ");
	waitreport("record -p 100 --duration 1ms");
	assert_contains(read_file("perf.data.waitreport", NULL),
			"user 2 401000 4142434445464748494a\n");
	waitreport("record -p 100 --duration 1ms --call-graph dwarf,8");
	assert_contains(read_file("perf.data.waitreport", NULL),
			"user 2 401000 4142434445464748\n");
	waitreport("record -p 100 --duration 1ms --light");
	assert_contains(read_file("perf.data.waitreport", NULL), "user 2 401000\n");
}

static void add_descriptor(int fd, const char *target, const char *info)
{
	put(text("root/proc/100/fdinfo/%d", fd), info);
	mkdir("root/proc/100/fd", 0755);
	ck_assert(symlink(target, text("root/proc/100/fd/%d", fd)) == 0);
}

static void add_sockets(void)
{
	static const char rest[] = "00000000:00000000 00:00000000 00000000  1000        0";
	const uint32_t loopback = htonl(INADDR_LOOPBACK);

	put("root/proc/100/net/tcp", text("heading\n 0: 00000000:0050 00000000:0000 0A %s 70 1\n"
					  " 1: %08X:0050 %08X:C000 01 %s 71 1\n",
					  rest, loopback, htonl(0x0a010203), rest));
	put("root/proc/100/net/udp6",
	    text("heading\n 9: %024d%08X:0035 %032d:0000 07 %s 72 2\n", 0, htonl(1), 0, rest));
	put("root/proc/100/net/unix",
	    "heading\n0: 00000002 00000000 00010000 0001 01    73 /run/a b.sock\n"
	    "0: 00000003 00000000 00000000 0001 03    74 /run/a b.sock\nrubbish\n");
	for (int i = 0; i < 6; i++)
		add_descriptor(10 + i, text("socket:[%d]", 70 + i), "flags:\t02\n");
}

static const struct {
	/** As in /proc/PID/syscall; 0 is read, and 232 epoll_wait. */
	const char *call;
	const char *target;
} hangs[] = {
	{ "0 0x3", "/var/log/100% \xc3\xa9 (deleted)" },
	{ "0 0x4", "pipe:[55]" },
	{ "232 0x5", "epoll of fds 4 (pipe:[55]), 6 (eventfd), 11 (tcp accepted on 0.0.0.0:80)" },
	{ "43 0xa", "tcp listening on 0.0.0.0:80" },
	{ "0 0xb", "tcp 127.0.0.1:80 -> 10.1.2.3:49152" },
	{ "0 0xc", "udp bound to [::1]:53" },
	{ "43 0xd", "unix listening on /run/a b.sock" },
	{ "0 0xe", "unix accepted on /run/a b.sock" },
	{ "0 0xf", "socket" },
};

TEST_EACH(a_process_that_never_wakes_is_described_from_proc, hangs)
{
	new_machine();
	add_process();
	put("root/proc/100/task/100/syscall",
	    text("%s 0x0 0x0 0x0 0x0 0x0 0x7000 0x401000\n", row->call));
	put("root/proc/100/task/100/stack",
	    "[<0>] inner.isra.0+0x1/0x9 [module]\n[<0>] outer+0x2/0x9\n");
	put("root/proc/100/task/101/stat",
	    "101 (worker) D 1 1 1 0 -1 0 0 0 0 0 5 5 0 0 20 0 2 0\n");
	put("root/proc/100/task/101/syscall", "-1 0x7000 0x401000\n");
	put("root/proc/100/task/101/wchan", "folio_wait_bit");
	add_descriptor(3, "/var/log/100% \xc3\xa9 (deleted)", "flags:\t02000002\n");
	add_descriptor(4, "pipe:[55]", "flags:\t0\n");
	add_descriptor(5, "anon_inode:[eventpoll]",
		       "flags:\t02\ntfd:  6 events: 19\ntfd: 4 x\ntfd: 11\n");
	add_descriptor(6, "anon_inode:[eventfd]", "flags:\t02\n");
	add_sockets();

	const struct run run = waitreport("record -p 100 --duration 20ms");
	const struct table waits = csv("waits --strict");
	const struct table app = where(waits, "tid", "100"), worker = where(waits, "tid", "101");

	assert_contains(run.err, "worker was blocked in folio_wait_bit");
	assert_contains(run.err, "Next: waitreport ");
	ck_assert_str_eq(distinct(waits, "bound"), "at-least");
	ck_assert_uint_ge(number(app, 0, "duration_ns"), MS(20));
	ck_assert_str_eq(distinct(app, "state"), "sleep");
	assert_contains(cell(app, 0, "callchain"), "outer;inner");
	ck_assert_str_eq(cell(worker, 0, "syscall"), "");
	ck_assert_str_eq(distinct(csv("files"), "target"), row->target);
	assert_contains(read_file("perf.data.waitreport", NULL),
			"\nfd 3 1 file /var/log/100%25%20%C3");
}
