/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files view: sockets, and calls on several descriptors. */
#include "support/file-calls.h"
#include "support/sockets.h"

/** Addresses end in 1 at this end, and in 2 at the other. */
static void change_state(bool ipv6, uint8_t flags, int64_t from, int64_t to, int64_t port,
			 int64_t peer_port)
{
	struct at at = next();

	at.flags = flags;
	set_socket_state(b, at, (struct socket_ends){ port, peer_port, ipv6 }, from, to);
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

static void watch(int64_t maker, const uint64_t *args, int fd)
{
	call(maker, args, fd);
	call(SYS_EPOLL_CTL, ARGS(3, 1, (uint64_t)fd), 0);
	call(SYS_EPOLL_WAIT, ARGS(3), 1);
}

TEST(text_sums_up_a_long_list_of_members)
{
	start();
	call(SYS_EPOLL_CREATE, NULL, 3);
	watch(SYS_SOCKET, ARGS(1, 1), 4);
	for (int fd = 5; fd < 25; fd++)
		watch(SYS_EVENTFD, NULL, fd);
	save_all();

	const char *out = waitreport("files --percent-limit 0 " BUILT).out;

	ck_assert_ptr_nonnull(strstr(out, "fd 3, epoll of fds 4 (unix socket), 5 (eventfd)\n"));
	ck_assert_ptr_nonnull(strstr(out, "fd 3, epoll: 8 eventfds, socket\n"));
	ck_assert_ptr_nonnull(strstr(out, "fd 3, epoll: 20 eventfds, socket\n"));
	ck_assert_ptr_null(strstr(waitreport("files --csv " BUILT).out, "epoll:"));
}
