/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files view: descriptor tables, paths and pipes. */
#include "analysis/files/files.h"

#include "analysis/files/snapshot.h"
#include "session/recording.h"
#include "support/file-calls.h"

TEST(a_reused_number_has_its_new_name)
{
	start();
	open_at(HERE, "/a", 0, 3);
	write_to(3);
	write_to(3);
	call(SYS_CLOSE, ARGS(3), 0);
	call(SYS_EVENTFD, NULL, 3);
	write_to(3);
	call(SYS_CLOSE, ARGS(3), 0);
	write_to(3);
	write_to(1);
	assert_spans(finish_with("write"), "1=" INHERITED " 3=/a 3=eventfd 3=unknown");
	ck_assert_uint_eq(number(where(rows_of("write"), "target", "/a"), 0, "bytes"), 2);
	ck_assert_str_eq(cell(rows_of("openat"), 0, "bytes"), "");
}

TEST(copies_of_a_descriptor_outlive_it)
{
	start();
	open_at(HERE, "/a", 0, 3);
	open_at(HERE, "/b", 0, 4);
	call(SYS_DUP, ARGS(3), 5);
	call(SYS_DUP2, ARGS(3, 4), 4);
	call(SYS_FCNTL, ARGS(3, 0, 10), 10);
	call(SYS_DUP2, ARGS(77, 5), -9);
	call(SYS_CLOSE, ARGS(3), 0);
	write_to(4);
	write_to(5);
	write_to(10);
	assert_spans(finish_with("write"), "10=/a 4=/a 5=/a");
}

TEST(an_exec_closes_what_was_marked_in_any_way)
{
	start();
	open_at(HERE, "/a", CLOEXEC, 3);
	for (int fd = 4; fd <= 7; fd++)
		open_at(HERE, "/a", fd == 7 ? CLOEXEC : 0, fd);
	call(SYS_FCNTL, ARGS(4, 2, 1), 0);
	call(SYS_IOCTL, ARGS(5, 0x5451), 0);
	call(SYS_CLOSE_RANGE, ARGS(6, 6, 4), 0);
	call(SYS_FCNTL, ARGS(7, 2, 0), 0);
	call(SYS_DUP3, ARGS(7, 8, CLOEXEC), 8);
	call(SYS_DUP2, ARGS(3, 9), 9);
	call(SYS_EXECVE, NULL, -2);
	call(SYS_READ, ARGS(3), 0);
	sys_enter(b, next(), SYS_EXECVE, NULL);
	exec_program(b, next(), "next");
	sys_exit(b, next(), SYS_EXECVE, 0);
	for (uint64_t fd = 3; fd <= 9; fd++)
		write_to(fd);
	assert_spans(finish_with("write"),
		     "3=unknown 4=unknown 5=unknown 6=unknown 7=/a 8=unknown 9=/a");
	assert_spans(targets(rows_of("read")), "3=/a");
}

TEST(close_range_closes_its_range)
{
	start();
	open_at(HERE, "/a", 0, 3);
	open_at(HERE, "/b", 0, 4);
	call(SYS_CLOSE_RANGE, ARGS(4, UINT32_MAX), 0);
	write_to(3);
	write_to(4);
	write_to(INT32_MAX);
	assert_spans(finish_with("write"), "2147483647=unknown 3=/a 4=unknown");
}

static const struct {
	int32_t pid, tid;
	uint64_t flags;
	const char *parents;
} children[] = {
	{ OTHER, OTHER, 0x11, "3=/a" },
	{ OTHER, OTHER, 0x411, "3=/b" },
	{ APP, THREAD, 0x10f00, "3=/b" },
	{ APP, THREAD, 0x10900, "3=/a" },
};

TEST_EACH(a_child_shares_the_table_or_has_a_copy, children)
{
	start();
	open_at(HERE, "/a", 0, 3);
	sys_enter(b, next(), SYS_CLONE, ARGS(row->flags));
	start_child(row->pid, row->tid);
	call(SYS_READ, ARGS(3), 0);
	call(SYS_CLOSE, ARGS(3), 0);
	open_at(HERE, "/b", 0, 3);
	exit_thread(b, next());
	current = APP;
	sys_exit(b, next(), SYS_CLONE, row->tid);
	write_to(3);
	assert_spans(finish_with("write"), row->parents);
	assert_spans(targets(rows_of("read")), "3=/a");
}

TEST(calls_that_overlap_keep_their_own_files)
{
	start();
	open_at(HERE, "/a", 0, 3);
	start_child(APP, THREAD);
	sys_enter(b, next(), SYS_READ, ARGS(3));
	current = APP;
	sys_enter(b, next(), SYS_CLOSE, ARGS(3));
	start_child(APP, THREAD + 1);
	open_at(HERE, "/b", 0, 3);
	current = APP;
	sys_exit(b, next(), SYS_CLOSE, 0);
	write_to(3);
	current = THREAD;
	sys_exit(b, next(), SYS_READ, 0);
	assert_spans(finish_with("write"), "3=/b");
	assert_spans(targets(rows_of("read")), "3=/a");
}

TEST(paths_are_joined_to_their_folders)
{
	start();
	open_at(HERE, "/srv", 0, 3);
	open_at(3, "a", 0, 4);
	open_at(3, "/b", 0, -2);
	open_at(9, "c", 0, 5);
	open_at(HERE, "d", 0, 6);
	call(SYS_FSTATAT, ARGS(4, 1, 1, 0x1000), 0);
	sys_enter(b, next(), SYS_FSTATAT, ARGS(3));
	fetch_path("e");
	sys_exit(b, next(), SYS_FSTATAT, 0);
	assert_spans(finish_with("openat"), "3=/srv 4=/srv/a 5=.../c 6=d =/b");
	assert_spans(targets(rows_of("newfstatat")), "4=/srv/a =/srv/e");
}

static const struct {
	const char *chain, *target;
} chains[] = {
	{ "ksys_read;anon_pipe_read;schedule", "0=pipe" },
	{ "ksys_read;sock_read_iter;inet_recvmsg;tcp_recvmsg;schedule", "0=tcp socket" },
	{ "ksys_read;nfs_file_read;sock_sendmsg;schedule", "0=file" },
	{ "ksys_read;tty_read;n_tty_read;schedule", "0=terminal" },
	{ "ksys_read;timerfd_read_iter;schedule", "0=timerfd" },
	{ "ksys_read;asm_exc_page_fault;filemap_read;schedule", "0=" INHERITED },
};

TEST_EACH(a_chain_tells_the_kind_of_earlier_calls_too, chains)
{
	start();
	write_to(0);
	start_child(OTHER, OTHER);
	read_in(0, row->chain);
	assert_spans(finish_with("write"), row->target);
	ck_assert_uint_eq(number(rows_of("read"), 0, "wait_ns"), MS(1));
}

TEST(a_chain_that_contradicts_a_name_removes_it)
{
	start();
	open_at(HERE, "/a", 0, 3);
	open_at(HERE, "/fifo", 0, 4);
	read_in(3, "sock_read_iter;schedule");
	read_in(4, READ);
	assert_spans(finish_with("read"), "3=socket 4=/fifo");
	ck_assert_str_eq(cell(where(rows_of("read"), "fd", "4"), 0, "kind"), "pipe");
}

TEST(a_pipe_is_a_guess_until_a_chain_confirms_it)
{
	start();
	call(SYS_PIPE, NULL, 0);
	write_to(4);
	read_in(3, READ);
	assert_spans(finish_with("write"), "4=pipe (guessed)");
	ck_assert_str_eq(cell(rows_of("write"), 0, "guessed"), "true");
	assert_spans(targets(rows_of("read")), "3=pipe");
}

TEST(a_wrong_guess_is_taken_back)
{
	start();
	call(SYS_PIPE, NULL, 0);
	write_to(3);
	write_to(4);
	call(SYS_PIPE, NULL, 0);
	write_to(6);
	open_at(HERE, "/a", 0, 5);
	assert_spans(finish_with("write"), "3=unknown 4=unknown 6=unknown");
}

TEST_TIMES(a_pipe_on_numbers_that_are_surely_free_is_no_guess, 2)
{
	start();
	open_at(HERE, "/a", 0, 4);
	open_at(HERE, "/a", 0, 6);
	call(SYS_CLOSE, ARGS(4), 0);
	call(SYS_CLOSE, ARGS(6), 0);
	// It can bring descriptors.
	if (turn)
		call(SYS_RECVMSG, ARGS(0), 1);
	call(SYS_PIPE, NULL, 0);
	write_to(6);
	assert_spans(finish_with("write"), turn ? "6=pipe (guessed)" : "6=pipe");
}

TEST(the_thread_that_woke_a_reader_is_named)
{
	start();
	start_child(OTHER, OTHER);
	rename_thread(b, next(), "writer");
	sys_enter(b, AT(10, 0, APP), SYS_READ, ARGS(0));
	sched_switch(b, AT(11, 0, APP), 'S', IDLE, READ);
	switch_out(b, AT(11, 0, APP), false, IDLE);
	sched_waking(b, AT(40, 1, OTHER), APP);
	switch_in(b, AT(42, 0, APP), IDLE);
	sys_exit(b, AT(50, 0, APP), SYS_READ, 64);
	save_all();

	const struct table rows = rows_of("read");

	ck_assert_str_eq(cell(rows, 0, "waker"), "writer (tid 200)");
	ck_assert_uint_eq(number(rows, 0, "total_ns"), MS(40));
	ck_assert_uint_eq(number(rows, 0, "wait_ns"), MS(31));
	ck_assert_uint_eq(number(rows, 0, "waker_ns"), MS(31));
	ck_assert_str_eq(cell(rows, 0, "percent"), "40.0000");
	assert_contains(waitreport("files " BUILT).out, "read on fd 0, pipe\n");
	ck_assert_uint_eq(total(csv("files --time +20ms,+30ms " BUILT), "wait_ns"), MS(10));
	save_again();
	ck_assert_uint_eq(total(csv("files again.data " BUILT), "bytes"), 128);
}

TEST(a_filter_hides_calls_but_not_their_effects)
{
	start();
	open_at(HERE, "/a", 0, 3);
	start_child(OTHER, OTHER);
	write_to(3);
	save_all();
	assert_spans(targets(csv("files --pid 200 " BUILT)), "3=/a");
}

TEST(names_from_before_lost_records_are_guesses)
{
	start();
	open_at(HERE, "/a", 0, 3);
	write_to(3);
	now += WR_MS;
	lose_records(b, next(), 5);
	now += WR_MS;
	write_to(3);
	open_at(HERE, "/b", 0, 4);
	write_to(4);
	assert_spans(finish_with("write"), "3=/a 3=/a (guessed) 4=/b");
}

TEST(closing_every_number_makes_one_row)
{
	start();
	for (uint64_t fd = 3; fd < 100; fd++)
		call(SYS_CLOSE, ARGS(fd), -9);
	assert_spans(finish_with("close"), "=not open");
	ck_assert_uint_eq(number(rows_of("close"), 0, "errors"), 97);
}

TEST(many_small_rows_are_summed_in_text)
{
	start();
	for (int i = 0; i < 300; i++) {
		open_at(HERE, text("/%d", i), 0, 3);
		call(SYS_CLOSE, ARGS(3), 0);
	}
	save_all();
	assert_contains(waitreport("files " BUILT).out, "openat in 300 small rows: file");
}

TEST(seeded_descriptors_are_there_from_the_start)
{
	start();
	start_child(OTHER, OTHER);
	call(SYS_EPOLL_WAIT, ARGS(4), 0);
	write_to(6);
	save_all();

	struct wr_recording *recording;
	struct wr_name_table names = { 0 };
	struct wr_files files = { 0 };

	assert_ok(wr_recording_create(&(struct wr_location){ (const char *[]){ "perf.data" }, 1 },
				      &(struct wr_stacks_options){ 0 }, &recording));

	struct wr_scope scope = { &names,
				  &(struct wr_filter){ 0 },
				  recording->timeline,
				  recording->stacks,
				  &recording->source->description,
				  &recording->source->description.contents };

	wr_scope_init(&scope);
	wr_files_attach(&files, &scope);
	wr_replay_seed(&files.replay, &(struct wr_descriptor_seed){ APP, 4, WR_FILE_EPOLL,
								    .members = (int32_t[]){ 5 },
								    .member_count = 1 });
	wr_replay_seed(&files.replay,
		       &(struct wr_descriptor_seed){ APP, 5, WR_FILE_PIPE, "/fifo" });
	// The command's own exec closes this one.
	wr_replay_seed(&files.replay,
		       &(struct wr_descriptor_seed){ APP, 6, WR_FILE_REGULAR, "/a", true });
	assert_ok(wr_recording_run(recording));
	wr_files_collect(&files);
	ck_assert_uint_eq(files.rows.count, 2);
	wr_vec_each(each, &files.rows)
		ck_assert_str_eq(wr_name_table_text(&names, each->key.target),
				 each->key.fd == 4 ? "epoll of fd 5 (/fifo)" : "unknown");
	wr_files_free(&files);
	wr_scope_free(&scope);
	wr_recording_close(recording);
	wr_name_table_free(&names);
}

TEST(a_real_recording_agrees_with_the_programs_clock)
{
	const struct table rows =
		where(csv("files %s", fixture("7.2/files.data.zst")), "comm", "scenes");
	const struct table journal =
		where(where(rows, "target", "/data/journal.bin"), "syscall", "write");
	const struct table socket = where(where(rows, "fd", "7"), "syscall", "read");

	ck_assert_uint_eq(total(journal, "bytes"), 20 * 4096);
	// From files.truth: the function's wall time, and that less its CPU time.
	assert_between(total(journal, "wait_ns"), 214496343 - 57844678, 214496343);
	assert_between(total(socket, "total_ns"), 301586557 - 616475, 301586557);
	assert_contains(cell(socket, 0, "target"), " -> 127.0.0.1:4242");
	assert_spans(targets(where(rows, "syscall", "epoll_wait")),
		     "8=epoll of fds 7 (tcp to 127.0.0.1:4242), 9 (eventfd), 10 (timerfd)");
}

TEST(a_recording_without_syscalls_is_refused_with_the_remedy)
{
	const struct run run = shell("waitreport files %s", fixture("6.1/sleeps-fp.data"));

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, "sock:inet_sock_set_state");
}
