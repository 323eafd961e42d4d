/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files view. */
#include "analysis/files/files.h"
#include "api/recording.h"
#include "support/command.h"
#include "support/scenario.h"

enum {
	SYS_READ = 0,
	SYS_WRITE = 1,
	SYS_CLOSE = 3,
	SYS_POLL = 7,
	SYS_IOCTL = 16,
	SYS_SELECT = 23,
	SYS_DUP = 32,
	SYS_DUP2 = 33,
	SYS_SENDFILE = 40,
	SYS_SOCKET = 41,
	SYS_CONNECT = 42,
	SYS_ACCEPT = 43,
	SYS_RECVMSG = 47,
	SYS_LISTEN = 50,
	SYS_CLONE = 56,
	SYS_EXECVE = 59,
	SYS_FCNTL = 72,
	SYS_EPOLL_WAIT = 232,
	SYS_EPOLL_CTL = 233,
	SYS_OPENAT = 257,
	SYS_FSTATAT = 262,
	SYS_EVENTFD = 290,
	SYS_EPOLL_CREATE = 291,
	SYS_DUP3 = 292,
	SYS_PIPE = 293,
	SYS_CLOSE_RANGE = 436,
};

enum {
	CLOEXEC = 02000000,
	HERE = -100,
	THREAD = 101,
	STACK = 0x7000,
	IN_SOFTIRQ = 0x10,
	ESTABLISHED = 1,
	SYN_SENT = 2,
	SYN_RECEIVED = 3,
	FIN_WAIT = 4,
	CLOSED = 7,
	LISTENING = 10,
};

#define ARGS(...) ((const uint64_t[6]){ __VA_ARGS__ })

/* Each event comes 10 us after the last, in the thread `current`. */
static struct builder *b;
static uint64_t now;
static int32_t current;

static struct at next(void)
{
	now += 10 * WR_US;
	return (struct at){ now, current != APP, current };
}

static void start_on(struct setup setup)
{
	b = start_app(setup);
	now = TIME(1);
	current = APP;
}

static void start(void)
{
	start_on((struct setup){ 0 });
}

static void call(int64_t number, const uint64_t *args, int64_t result)
{
	sys_enter(b, next(), number, args);
	sys_exit(b, next(), number, result);
}

static void fetch_path(const char *path)
{
	static const struct tracepoint probe = {
		"probe:vfs_getname",
		{ { "unsigned long", "__probe_ip" }, { DYNAMIC_TEXT, "pathname" } },
	};

	trace(b, next(), &probe, (struct sample){ 0 }, VALUES({ 0 }, { .text = path }));
}

static void open_at(int folder, const char *path, uint64_t flags, int result)
{
	sys_enter(b, next(), SYS_OPENAT, ARGS((uint64_t)folder, 1, flags));
	fetch_path(path);
	sys_exit(b, next(), SYS_OPENAT, result);
}

static void write_to(uint64_t fd)
{
	call(SYS_WRITE, ARGS(fd), 1);
}

/** Sleep for a millisecond. */
static void wait_in(const char *chain)
{
	const struct at at = next();

	sched_switch(b, at, 'S', IDLE, chain);
	switch_out(b, at, false, IDLE);
	now += WR_MS - 10 * WR_US;
	switch_in(b, next(), IDLE);
}

static void read_in(uint64_t fd, const char *chain)
{
	sys_enter(b, next(), SYS_READ, ARGS(fd));
	wait_in(chain);
	sys_exit(b, next(), SYS_READ, 5);
}

static void start_child(int32_t pid, int32_t tid)
{
	fork_thread(b, next(), pid, tid);
	current = tid;
}

static void save_all(void)
{
	exit_thread(b, AT(100, 0, APP));
	save(b, "perf.data");
}

static struct table rows_of(const char *syscall)
{
	return where(csv("files " BUILT), "syscall", syscall);
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/** Such as "3=/a 4=pipe", for the rows of a syscall. */
static const char *targets(struct table rows)
{
	const char **items = keep(wr_alloc(rows.count + 1, sizeof(*items)));
	const char *all = "";

	for (size_t i = 0; i < rows.count; i++)
		items[i] = text("%s=%s", cell(rows, i, "fd"), cell(rows, i, "target"));
	qsort(items, rows.count, sizeof(*items), by_text);
	for (size_t i = 0; i < rows.count; i++)
		all = text("%s%s%s", all, i ? " " : "", items[i]);
	return all;
}

static const char *finish_with(const char *syscall)
{
	save_all();
	return targets(rows_of(syscall));
}

#define INHERITED "unknown, open before the recording"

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
	ck_assert_uint_eq(total(csv("files perf.data " BUILT), "bytes"), 128);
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

/** Addresses end in 1 at this end, and in 2 at the other. */
static void change_state(bool ipv6, uint8_t flags, int64_t from, int64_t to, int64_t port,
			 int64_t peer_port)
{
	static const struct tracepoint set_state = {
		"sock:inet_sock_set_state",
		{ { "unsigned long", "skaddr" },
		  { "int", "oldstate" },
		  { "int", "newstate" },
		  { "unsigned int", "sport" },
		  { "unsigned int", "dport" },
		  { "unsigned int", "family" },
		  { "char", "saddr", 4 },
		  { "char", "daddr", 4 },
		  { "char", "saddr_v6", 16 },
		  { "char", "daddr_v6", 16 } },
	};
	struct at at = next();

	at.flags = flags;
	trace(b, at, &set_state, (struct sample){ 0 },
	      VALUES({ 0x1000 + peer_port }, { from }, { to }, { port }, { peer_port },
		     { ipv6 ? 10 : 2 }, { .text = "\x0a\x01\x01\x01" },
		     { .text = "\x0a\x01\x01\x02" }, { .text = "\xfd\x01" },
		     { .text = "\xfd\x02" }));
}

TEST_TIMES(a_connection_has_its_addresses, 2)
{
	start();
	call(SYS_SOCKET, ARGS(turn ? 10 : 2, 1), 3);
	sys_enter(b, next(), SYS_CONNECT, ARGS(3));
	change_state(turn, 0, CLOSED, SYN_SENT, 0, 42);
	sys_exit(b, next(), SYS_CONNECT, -115);
	write_to(3);
	change_state(turn, IN_SOFTIRQ, SYN_SENT, ESTABLISHED, 5000, 42);
	assert_spans(finish_with("write"), turn ? "3=tcp [fd01::]:5000 -> [fd02::]:42"
						: "3=tcp 10.1.1.1:5000 -> 10.1.1.2:42");
}

TEST(an_accepted_socket_is_a_guess_until_it_is_closed)
{
	start();
	call(SYS_SOCKET, ARGS(2, 1), 3);
	sys_enter(b, next(), SYS_LISTEN, ARGS(3));
	change_state(false, 0, CLOSED, LISTENING, 80, 0);
	sys_exit(b, next(), SYS_LISTEN, 0);
	change_state(false, IN_SOFTIRQ, SYN_RECEIVED, ESTABLISHED, 80, 5001);
	change_state(false, IN_SOFTIRQ, SYN_RECEIVED, ESTABLISHED, 81, 5009);
	change_state(false, IN_SOFTIRQ, SYN_RECEIVED, ESTABLISHED, 80, 5002);
	for (uint64_t fd = 4; fd <= 6; fd++) {
		call(SYS_ACCEPT, ARGS(3), (int64_t)fd);
		write_to(fd);
	}
	call(SYS_CLOSE, ARGS(4), 0);
	change_state(false, 0, ESTABLISHED, FIN_WAIT, 80, 6000);
	change_state(false, IN_SOFTIRQ, ESTABLISHED, FIN_WAIT, 80, 6001);
	assert_spans(finish_with("write"), "4=tcp 10.1.1.1:80 -> 10.1.1.2:6000 "
					   "5=tcp 10.1.1.1:80 -> 10.1.1.2:5002 (guessed) "
					   "6=tcp accepted on 10.1.1.1:80");
	assert_spans(targets(rows_of("accept")), "3=tcp listening on 10.1.1.1:80");
}

TEST(an_epoll_wait_names_the_members_that_it_had)
{
	start();
	call(SYS_EPOLL_CREATE, NULL, 3);
	call(SYS_EVENTFD, NULL, 4);
	call(SYS_SOCKET, ARGS(1, 1), 5);
	call(SYS_SOCKET, ARGS(2, 2), 6);
	for (uint64_t fd = 6; fd >= 4; fd--)
		call(SYS_EPOLL_CTL, ARGS(3, 1, fd), 0);
	call(SYS_EPOLL_WAIT, ARGS(3), 0);
	call(SYS_EPOLL_CTL, ARGS(3, 2, 6), 0);
	call(SYS_CLOSE, ARGS(4), 0);
	call(SYS_EPOLL_WAIT, ARGS(3), 0);
	call(SYS_EPOLL_WAIT, ARGS(9), 0);
	for (uint64_t fd = 10; fd < 30; fd++) {
		call(SYS_EVENTFD, NULL, (int64_t)fd);
		call(SYS_EPOLL_CTL, ARGS(3, 1, fd), 0);
	}
	call(SYS_EPOLL_WAIT, ARGS(3), 0);
	assert_spans(finish_with("epoll_wait"),
		     "3=epoll of fd 5 (unix socket) "
		     "3=epoll of fds 4 (eventfd), 5 (unix socket), 6 (udp socket) "
		     "3=epoll of more than 16 fds (socket, eventfd) 9=epoll of unknown fds");
}

TEST(epoll_instances_that_watch_each_other_do_no_harm)
{
	start();
	call(SYS_EPOLL_CREATE, NULL, 3);
	call(SYS_EPOLL_CREATE, NULL, 4);
	call(SYS_EPOLL_CTL, ARGS(3, 1, 4), 0);
	call(SYS_EPOLL_CTL, ARGS(4, 1, 3), 0);
	call(SYS_EPOLL_CTL, ARGS(3, 1, 3), 0);
	call(SYS_EPOLL_WAIT, ARGS(3), 0);
	assert_spans(finish_with("epoll_wait"), "3=epoll of fds 3 (epoll), 4 (epoll)");
}

TEST(a_copy_names_both_ends)
{
	start();
	open_at(HERE, "/a", 0, 3);
	call(SYS_SOCKET, ARGS(2, 1), 4);
	call(SYS_SENDFILE, ARGS(4, 3), 100);
	assert_spans(finish_with("sendfile"), "=fds 3 (/a), 4 (tcp socket)");
}

/** A call that sleeps with these bytes on the top of its stack. */
static void call_with_stack(int64_t number, const uint64_t *args, const void *stack, size_t size)
{
	sys_enter(b, next(), number, args);
	trace(b, next(), &tp_sched_switch,
	      (struct sample){
		      .regs = (uint64_t[]){ STACK, 0 }, .stack = stack, .stack_size = size },
	      VALUES({ .text = "app" }, { APP }, { 0 }, { 1 }, { .text = "idle" }, { IDLE },
		     { 0 }));
	sys_exit(b, next(), number, 0);
}

static void start_with_dumps(bool big_endian)
{
	start_on((struct setup){ .big_endian = big_endian });
	add_event(b,
		  (struct event){ tp_sched_switch.name, PERF_TYPE_TRACEPOINT, 999,
				  PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					  PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW |
					  PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
				  .user_regs = 3 << 7, .stack_size = 64,
				  .tracepoint = &tp_sched_switch });
	call(SYS_EVENTFD, NULL, 3);
	call(SYS_SOCKET, ARGS(1, 1), 9);
}

TEST_TIMES(a_poll_has_the_descriptors_on_its_stack, 2)
{
	uint8_t entries[24] = { [8] = 0xff, 0xff, 0xff, 0xff };

	entries[turn ? 3 : 0] = 9;
	entries[turn ? 19 : 16] = 3;
	start_with_dumps(turn);
	call_with_stack(SYS_POLL, ARGS(STACK, 3), entries, sizeof(entries));
	call_with_stack(SYS_POLL, ARGS(STACK, 1), entries, sizeof(entries));
	call_with_stack(SYS_POLL, ARGS(STACK, UINT32_MAX), entries, sizeof(entries));
	call_with_stack(SYS_POLL, ARGS(0, 0), entries, sizeof(entries));
	assert_spans(finish_with("poll"),
		     "9=unix socket =fds 3 (eventfd), 9 (unix socket) =unknown fds");
	ck_assert_uint_eq(total(rows_of("poll"), "calls"), 3);
}

TEST_TIMES(a_select_has_the_descriptors_on_its_stack, 2)
{
	uint8_t sets[16] = { 0 };

	sets[turn ? 7 : 0] = 1 << 3;
	sets[turn ? 14 : 9] = 1 << 1 | 1 << 5;
	start_with_dumps(turn);
	call_with_stack(SYS_SELECT, ARGS(10, STACK, STACK + 8), sets, sizeof(sets));
	call_with_stack(SYS_SELECT, ARGS(10, STACK, 0x1000), sets, sizeof(sets));
	assert_spans(finish_with("select"), "=fds 3 (eventfd), 9 (unix socket) =unknown fds");
}

TEST(a_local_socket_has_the_address_on_its_stack)
{
	static const char address[16] = "\1\0/run/db";

	start_with_dumps(false);
	call_with_stack(SYS_CONNECT, ARGS(9, STACK, sizeof(address)), address, sizeof(address));
	write_to(9);
	assert_spans(finish_with("write"), "9=unix to /run/db");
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
	struct wr_catalog catalog = { 0 };
	struct wr_files files = { 0 };

	assert_ok(wr_recording_create((const char *[]){ "perf.data" }, 1,
				      &(struct wr_stacks_options){ 0 }, &recording));

	struct wr_study study = { &catalog,
				  &(struct wr_filter){ 0 },
				  recording->timeline,
				  recording->stacks,
				  wr_reader_meta(recording->reader),
				  wr_events_contents(recording->events) };

	wr_study_init(&study);
	wr_files_attach(&files, &study);
	wr_files_seed(&files, &(struct wr_descriptor_seed){ APP, 4, WR_FILE_EPOLL,
							    .members = (int32_t[]){ 5 },
							    .member_count = 1 });
	wr_files_seed(&files, &(struct wr_descriptor_seed){ APP, 5, WR_FILE_PIPE, "/fifo" });
	// The command's own exec closes this one.
	wr_files_seed(&files, &(struct wr_descriptor_seed){ APP, 6, WR_FILE_REGULAR, "/a", true });
	assert_ok(wr_recording_run(recording));
	wr_files_collect(&files);
	ck_assert_uint_eq(files.rows.count, 2);
	wr_vec_each(each, &files.rows)
		ck_assert_str_eq(wr_catalog_text(&catalog, each->key.target),
				 each->key.fd == 4 ? "epoll of fd 5 (/fifo)" : "unknown");
	wr_files_free(&files);
	wr_study_free(&study);
	wr_recording_close(recording);
	wr_catalog_free(&catalog);
}

/** Calls that no kernel would allow, in any order: each on a descriptor is in exactly one row. */
TEST_TIMES(random_calls_lose_none, 10)
{
	static const int64_t numbers[] = { SYS_READ,        SYS_WRITE,      SYS_CLOSE,
					   SYS_DUP,         SYS_DUP2,       SYS_FCNTL,
					   SYS_SOCKET,      SYS_ACCEPT,     SYS_EPOLL_CREATE,
					   SYS_EPOLL_CTL,   SYS_EPOLL_WAIT, SYS_SENDFILE,
					   SYS_OPENAT,      SYS_LISTEN,     SYS_PIPE,
					   SYS_CLOSE_RANGE, SYS_EXECVE };
	uint64_t seed = (uint64_t)turn + 1, expected = 0;
	int32_t threads = 1;

	start();
	for (int i = 0; i < 1500; i++) {
		const size_t pick = random_below(&seed, WR_COUNT(numbers));
		uint64_t args[6];

		current = APP + (int32_t)random_below(&seed, (uint64_t)threads);
		if (!random_below(&seed, 200)) {
			start_child(random_below(&seed, 2) ? APP : APP + threads, APP + threads);
			threads++;
			call(SYS_EXECVE, NULL, -2);
		}
		for (size_t j = 0; j < WR_COUNT(args); j++)
			args[j] = (uint64_t)random_below(&seed, 9) - 1;
		sys_enter(b, next(), numbers[pick], args);
		if (!random_below(&seed, 5))
			change_state(false, 0, random_below(&seed, 11), random_below(&seed, 11), 80,
				     1);
		sys_exit(b, next(), numbers[pick],
			 random_below(&seed, 8) ? (int64_t)random_below(&seed, 8) : -9);
		expected += pick < WR_COUNT(numbers) - 3;
	}
	save_all();
	ck_assert_uint_eq(total(csv("files " BUILT), "calls"), expected);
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
