/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the recorder asks /proc while it records, and when an answer no longer holds. */
#include <poll.h>
#include <unistd.h>

#include "record/own/feeder.h"

static void open_as(int32_t pid, int fd, const char *target)
{
	put(text("root/proc/%d/fdinfo/%d", pid, fd), "flags:\t02\n");
	ck_assert_int_eq(shell("mkdir -p root/proc/%d/fd; ln -sfn '%s' root/proc/%d/fd/%d", pid,
			       target, pid, fd)
				 .status,
			 0);
}

static struct feeder *feeder_of(struct builder *b)
{
	return new_feeder(b, (struct wr_recorder_request){ 0 });
}

static const char *targets_after(struct feeder *feeder, const char *syscall)
{
	feed(feeder, 100);
	ck_assert_int_eq(land(feeder), 0);
	return distinct(where(csv("files"), "syscall", syscall), "target");
}

TEST(a_new_program_gets_its_arguments_and_its_children_inherit_them)
{
	struct builder *b = attached_app();
	static const char words[] = "cc1\0-quiet\0my file.c";

	put("root/proc/200/task/200/cmdline", "");
	write_file("root/proc/200/task/200/cmdline", words, sizeof(words));
	fork_thread(b, AT(1, 0, APP), OTHER, OTHER);
	exec_program(b, AT(2, 1, OTHER), "cc1");
	fork_thread(b, AT(50, 1, OTHER), OTHER + 1, OTHER + 1);

	struct feeder *feeder = feeder_of(b);

	feed(feeder, 100);
	ck_assert_int_eq(land(feeder), 0);
	ck_assert_uint_eq(where(csv("threads"), "cmdline", "cc1 -quiet 'my file.c'").count, 2);
	ck_assert_str_eq(cell(csv("threads --tid 100"), 0, "cmdline"), "");
	ck_assert_str_eq(cell(csv("threads --by name --comm cc1"), 0, "cmdline"),
			 "cc1 -quiet 'my file.c'");
}

static const struct {
	char words[16];
	size_t size;
	const char *shown;
} titles[] = {
	{ "db: idle", 16, "'db: idle'" },
	{ "grep", 6, "grep ''" },
	{ "a\0\0\0b", 6, "a '' '' b" },
};

TEST_EACH(the_padding_after_a_servers_title_is_no_argument, titles)
{
	struct builder *b = attached_app();

	put("root/proc/200/task/200/cmdline", "");
	write_file("root/proc/200/task/200/cmdline", row->words, row->size);
	fork_thread(b, AT(1, 0, APP), OTHER, OTHER);
	exec_program(b, AT(2, 1, OTHER), "db");

	struct feeder *feeder = feeder_of(b);

	feed(feeder, 100);
	ck_assert_int_eq(land(feeder), 0);
	ck_assert_str_eq(cell(csv("threads --comm db"), 0, "cmdline"), row->shown);
}

TEST(a_descriptor_that_is_waited_on_gets_its_name)
{
	struct builder *b = attached_app();

	open_as(APP, 3, "/run/queue");
	sleep_in(b, APP, 1, 50, NR_READ, ARGS(3), 0);
	ck_assert_str_eq(targets_after(feeder_of(b), "read"), "/run/queue");
}

TEST_TIMES(an_answer_is_dropped_if_its_descriptor_was_closed_meanwhile, 2)
{
	struct builder *b = attached_app();

	open_as(APP, 3, "/run/queue");
	sleep_in(b, APP, 1, 12, NR_READ, ARGS(3), 0);
	sys_enter(b, AT(13, 0, APP), NR_CLOSE, ARGS(turn ? 3 : 4));
	sys_exit(b, AT(14, 0, APP), NR_CLOSE, 0);
	sys_enter(b, AT(30, 0, APP), NR_FSYNC, ARGS(3));
	sys_exit(b, AT(31, 0, APP), NR_FSYNC, 0);

	struct feeder *feeder = feeder_of(b);

	feeder->holds_answers = true;
	feed(feeder, 20);
	feeder->holds_answers = false;
	ck_assert_int_eq(!wr_equal(targets_after(feeder, "fsync"), "/run/queue"), turn);
}

TEST_TIMES(a_poll_list_is_read_from_memory_if_the_thread_is_still_in_that_wait, 2)
{
	// The memory that is read is this test's own.
	static const struct pollfd list[] = { { 7, POLLIN }, { 9, POLLIN } };
	const int32_t pid = getpid();
	struct builder *b = attached_app();

	existing_thread(b, pid, pid, "poller");
	open_as(pid, 7, "/run/one");
	open_as(pid, 9, "/run/two");
	sleep_in(b, pid, 1, turn ? 12 : 60, NR_POLL, ARGS((uintptr_t)list, 2), 0);
	if (turn)
		sleep_in(b, pid, 13, 26, NR_POLL, ARGS(8, 2), 0);

	struct feeder *feeder = feeder_of(b);

	feeder->intake.own_pid = feeder->intake.questions.own_pid = 1;
	feeder->holds_answers = true;
	feed(feeder, 20);
	feeder->holds_answers = false;

	const char *targets = targets_after(feeder, "poll");

	ck_assert_msg((strstr(targets, "7 (/run/one), 9 (/run/two)") == NULL) == turn, "%s",
		      targets);
}

TEST(a_path_that_the_kernel_cut_short_is_made_whole)
{
	static const struct tracepoint enter_openat = { "syscalls:sys_enter_openat",
							{ { "int", "__syscall_nr" },
							  { "long", "dfd" },
							  { "long", "filename" },
							  { "long", "flags" },
							  { "long", "mode" },
							  { DYNAMIC_TEXT, "__filename_val" } } };
	enum {
		NR_OPENAT = 257
	};
	struct builder *b = attached_app();

	for (int fd = 3; fd < 5; fd++) {
		open_as(APP, fd, text("/a/long/path/%d", fd));
		sys_enter(b, AT(fd * 0.1, 0, APP), NR_OPENAT, ARGS((uint64_t)-100));
		trace(b, AT(fd * 0.1, 0, APP), &enter_openat, (struct sample){ 0 },
		      VALUES({ NR_OPENAT }, { -100 }, { 0 }, { 0 }, { 0 },
			     { .text = "/a/long/..." }));
		sys_exit(b, AT(fd * 0.1 + 0.01, 0, APP), NR_OPENAT, fd);
		sys_enter(b, AT(fd * 0.1 + 0.02, 0, APP), NR_FSYNC, ARGS((uint64_t)fd));
		sys_exit(b, AT(fd * 0.1 + 0.03, 0, APP), NR_FSYNC, 0);
	}
	ck_assert_str_eq(targets_after(feeder_of(b), "fsync"), "/a/long/path/3 /a/long/path/4");
}

TEST(why_tells_one_compiler_from_another_by_the_words_that_differ)
{
	static const char *const files[] = { "quick.c", "slow.c" };
	struct builder *b = attached_app();

	for (int32_t i = 0, ms = 1; i < 2; i++) {
		const int32_t pid = OTHER + i, end = i ? 95 : 30;
		const char *path = text("root/proc/%d/task/%d/cmdline", pid, pid);

		put(path, "");
		shell("printf '%%s\\0' /usr/lib/gcc/x86_64-linux-gnu/12/cc1 -quiet -imultiarch x86_64-linux-gnu %s -dumpbase %s -o /tmp/cc%d.s >%s",
		      files[i], files[i], i, path);
		fork_thread(b, AT(ms, 0, APP), pid, pid);
		fall_asleep(b, AT(ms, 0, APP), 'S', NR_WAIT4, ARGS((uint64_t)pid), 0);
		switch_in(b, AT(ms, 1, pid), IDLE);
		exec_program(b, AT(ms, 1, pid), "cc1");
		sleep_in(b, pid, ms, end, NR_NANOSLEEP, NULL, 1);
		exit_thread(b, AT(end, 1, pid));
		wake_up(b, AT(end, 0, APP), NR_WAIT4, pid);
		ms = end;
	}
	exit_thread(b, AT(96, 0, APP));

	struct feeder *feeder = feeder_of(b);

	feed(feeder, 100);
	ck_assert_int_eq(land(feeder), 0);
	assert_contains(waitreport("why --tid 100").out, "in tid 201: cc1 ... slow.c ...\n");
	assert_contains(cell(csv("why --tid 100"), 0, "cmdline"),
			"-quiet -imultiarch x86_64-linux-gnu slow.c");
}
