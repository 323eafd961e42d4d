/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a wait was on, and which peer kept a poll waiting. */
#include <inttypes.h>

#include "support/sidecar.h"
#include "talk.h"

/** Ask the quick peer every 10 ms. */
static void chat_until(double ms)
{
	for (int tens = (int)now / 10 + 1; tens * 10 <= ms; tens++) {
		put(QUICK);
		poll_until(tens * 10);
		get(QUICK);
	}
}

static uint64_t rounded(struct table rows)
{
	return (total(rows, "total_ns") + WR_MS / 2) / WR_MS;
}

static uint64_t ms_on(struct table rows, const char *target)
{
	return rounded(where(rows, "target", target));
}

/** The path of APP's main thread, with its idle waits. */
static struct table finish_path(void)
{
	return why_after_exit("--tid 100");
}

static uint64_t ms_idle(struct table rows)
{
	return rounded(where(rows, "idle", "true"));
}

/* Files. */

static void open_path(const char *path)
{
	static const struct tracepoint probe = {
		"probe:vfs_getname",
		{ { "unsigned long", "__probe_ip" }, { DYNAMIC_TEXT, "pathname" } },
	};

	sys_enter(stage, on(step(), APP), SYS_OPENAT, ARGS((uint64_t)-100));
	trace(stage, on(step(), APP), &probe, (struct sample){ 0 },
	      VALUES({ 0 }, { .text = path }));
}

TEST(a_wait_has_the_path_that_its_descriptor_had_then)
{
	begin();
	open_path("/first");
	sys_exit(stage, on(step(), APP), SYS_OPENAT, 4);
	block(SYS_FDATASYNC, 4, 30, 0);
	hang_up(4);
	open_path("/second");
	sched_switch(stage, on(step(), APP), 'D', IDLE, NULL);
	interrupt_wakes(stage, now = 40, 0, APP);
	sys_exit(stage, on(step(), APP), SYS_OPENAT, 4);
	block(SYS_FDATASYNC, 4, 90, 0);

	const struct table rows = finish_path();

	ck_assert_uint_eq(ms_on(rows, "/first"), 30);
	ck_assert_uint_eq(ms_on(where(rows, "syscall", "openat"), "/second"), 10);
	ck_assert_uint_eq(ms_on(rows, "/second"), 60);
}

/* Blocking sockets. */

TEST(a_read_after_a_question_waits_for_the_peer)
{
	begin();
	dial(SLOW);
	put(SLOW);
	block(SYS_READ, SLOW, 80, 10);
	why_after_exit("");
	assert_contains(why_text(""), "app waited for an answer from " SLOW_PEER);
}

TEST_TIMES(later_reads_do_too_if_the_talk_goes_on, 2)
{
	begin();
	dial(SLOW);
	put(SLOW);
	get(SLOW);
	block(SYS_READ, SLOW, 80, 10);
	if (turn)
		put(SLOW);
	ck_assert_uint_eq(ms_on(why_while_running("--tid 100"), SLOW_PEER), 80);
	ck_assert_int_eq(strstr(why_text("--tid 100"), "waited for an answer from " SLOW_PEER) !=
				 NULL,
			 turn);
}

TEST(an_end_of_a_socket_pair_is_neither_peer_nor_client)
{
	begin();
	call(SYS_SOCKETPAIR, ARGS(1, 1), 0);
	put(4);
	block(SYS_READ, 4, 80, 10);
	ck_assert_uint_eq(ms_idle(finish_path()), 0);
	assert_lacks(why_text("--tid 100"), "an answer from unix");
	assert_contains(why_text("--tid 100"), "unix socket");
}

TEST(a_server_is_idle_until_a_request_begins_and_works_until_its_answer_is_out)
{
	begin();
	listen_on(600);
	block(SYS_ACCEPT, LISTENER, 10, CLIENT);
	block(SYS_READ, CLIENT, 30, 10);
	block(SYS_READ, CLIENT, 35, 10);
	block(SYS_WRITE, CLIENT, 50, 10);
	block(SYS_READ, CLIENT, 90, 0);

	const struct table rows = finish_path(), idle = where(rows, "idle", "true");

	ck_assert_uint_eq(ms_on(idle, "tcp listening on 10.1.1.1:600"), 10);
	ck_assert_uint_eq(ms_on(idle, CLIENTS), 60);
	ck_assert_uint_eq(ms_on(rows, CLIENTS), 80);
}

TEST(connections_that_come_and_go_share_a_row)
{
	begin();
	listen_on(600);
	for (int i = 1; i <= 9; i++) {
		set_socket_state(stage, on(step(), APP), (struct socket_ends){ 600, 40000 + i },
				 SYN_RECEIVED, ESTABLISHED);
		take_client(CLIENT);
		block(SYS_READ, CLIENT, 10 * i, 10);
		put(CLIENT);
		hang_up(CLIENT);
	}

	const struct table rows = where(finish_path(), "syscall", "read");

	ck_assert_uint_eq(rows.count, 1);
	ck_assert_uint_eq(ms_on(rows, CLIENTS), 90);
}

/* A client's event loop. */

TEST(a_poll_is_for_the_slow_peer_while_that_is_asked)
{
	begin();
	dial(SLOW);
	dial(QUICK);
	put(SLOW);
	chat_until(30);
	call(SYS_READ, ARGS(SLOW), AGAIN);
	call(SYS_RECVFROM, ARGS(SLOW, 0, 1, PEEK), 1);
	chat_until(70);
	get(SLOW);
	chat_until(90);

	const struct table rows = finish_path();

	ck_assert_uint_eq(ms_on(rows, SLOW_PEER), 70);
	ck_assert_uint_eq(ms_on(rows, QUICK_PEER), 20);
}

TEST(a_question_may_be_sent_from_a_file)
{
	begin();
	dial(SLOW);
	call(SYS_SENDFILE, ARGS(SLOW, 9), 10);
	poll_until(70);
	get(SLOW);
	ck_assert_uint_eq(ms_on(why_while_running("--tid 100"), SLOW_PEER), 70);
}

TEST_TIMES(the_rest_of_an_answer_counts_if_the_talk_goes_on, 2)
{
	begin();
	dial(SLOW);
	dial(QUICK);
	put(SLOW);
	poll_until(10);
	get(SLOW);
	chat_until(70);
	get(SLOW);
	if (turn)
		hang_up(SLOW);
	ck_assert_uint_eq(ms_on(why_while_running("--tid 100"), SLOW_PEER), turn ? 70 : 10);
}

TEST(a_steady_stream_yields_to_a_slow_answer)
{
	begin();
	dial(SLOW);
	dial(QUICK);
	put(QUICK);
	for (int ms = 10; ms <= 90; ms += 10) {
		poll_until(ms);
		get(QUICK);
		if (ms == 20)
			put(SLOW);
		if (ms == 80)
			get(SLOW);
	}
	hang_up(QUICK);

	const struct table rows = finish_path();

	ck_assert_uint_eq(ms_on(rows, SLOW_PEER), 60);
	ck_assert_uint_eq(ms_on(rows, QUICK_PEER), 30);
}

TEST_TIMES(a_peer_that_never_answers_counts_if_the_thread_tried_to_read, 2)
{
	begin();
	dial(SLOW);
	put(SLOW);
	if (turn)
		call(SYS_READ, ARGS(SLOW), AGAIN);
	poll_until(80);
	hang_up(SLOW);
	ck_assert_uint_eq(ms_on(finish_path(), SLOW_PEER), turn ? 80 : 0);
}

TEST(a_log_that_is_acknowledged_at_last_was_not_waited_for)
{
	begin();
	dial(SLOW);
	for (int ms = 10; ms <= 80; ms += 10) {
		put(SLOW);
		poll_until(ms);
	}
	get(SLOW);
	ck_assert_uint_eq(ms_on(finish_path(), SLOW_PEER), 10);
}

TEST_TIMES(a_connection_is_waited_for_until_it_is_made, 2)
{
	begin();
	start_dialling(SLOW, false);
	if (!turn)
		get_through(SLOW, false);
	poll_until(60);
	if (turn)
		get_through(SLOW, false);
	put(SLOW);
	ck_assert_uint_eq(ms_on(finish_path(), SLOW_PEER), turn ? 60 : 0);
}

TEST_TIMES(so_is_room_for_a_question, 2)
{
	begin();
	dial(SLOW);
	put(SLOW);
	call(SYS_WRITE, ARGS(SLOW), turn ? AGAIN : 10);
	poll_until(60);
	put(SLOW);
	ck_assert_uint_eq(ms_on(finish_path(), SLOW_PEER), turn ? 60 : 0);
}

/* A server's event loop. */

TEST(a_proxy_waits_for_its_upstream_and_is_idle_beside_it_afterwards)
{
	begin_server();
	poll_until(10);
	get(CLIENT);
	put(SLOW);
	poll_until(40);
	get(SLOW);
	put(CLIENT);
	poll_until(95);

	const struct table rows = finish_path();

	ck_assert_uint_eq(ms_on(rows, SLOW_PEER), 30);
	ck_assert_uint_eq(ms_idle(rows), 65);
}

TEST(a_question_that_the_end_cuts_short_outweighs_quicker_ones)
{
	begin_server();
	dial(QUICK);
	get(CLIENT);
	put(SLOW);
	poll_until(30);
	get(SLOW);
	put(SLOW);
	chat_until(90);
	ck_assert_uint_eq(ms_on(why_while_running(""), SLOW_PEER), 90);
}

TEST_TIMES(a_server_that_writes_a_log_stays_idle, 2)
{
	begin_server();
	for (int ms = turn ? 30 : 90; ms <= 90; ms += 30) {
		get(CLIENT);
		put(SLOW);
		call(SYS_READ, ARGS(SLOW), AGAIN);
		put(CLIENT);
		poll_until(ms);
	}
	ck_assert_uint_eq(ms_idle(why_while_running("--tid 100")), 90);
}

TEST(a_poll_is_not_idle_while_a_client_is_owed_an_answer)
{
	begin_server();
	get(CLIENT);
	poll_until(30);
	call(SYS_WRITE, ARGS(CLIENT), AGAIN);
	poll_until(50);
	put(CLIENT);
	poll_until(90);
	ck_assert_uint_eq(ms_idle(finish_path()), 40);
}

/** The same reads are a subscription if the client asks only after the server has. */
TEST_TIMES(an_answer_that_is_passed_on_in_parts_is_for_the_client_that_asked_first, 2)
{
	begin_server();
	if (turn)
		get(CLIENT);
	put(SLOW);
	get(SLOW);
	if (!turn)
		get(CLIENT);
	put(CLIENT);
	for (int ms = 30; ms <= 90; ms += 30) {
		poll_until(ms);
		get(SLOW);
		put(CLIENT);
	}
	hang_up(SLOW);

	const struct table rows = finish_path();

	ck_assert_uint_eq(ms_on(rows, SLOW_PEER), turn ? 90 : 0);
	ck_assert_uint_eq(ms_idle(rows), turn ? 0 : 90);
}

TEST_TIMES(a_long_poll_counts_only_if_it_keeps_a_client_waiting, 2)
{
	begin_server();
	take_client(NEXT_CLIENT);
	if (turn)
		get(CLIENT);
	put(SLOW);
	poll_until(40);
	get(NEXT_CLIENT);
	put(NEXT_CLIENT);
	poll_until(80);
	get(SLOW);
	ck_assert_uint_eq(ms_on(finish_path(), SLOW_PEER), turn ? 80 : 0);
}

/* Peers that were recorded too. */

static void start_server(int32_t pid, const char *comm, int64_t fd)
{
	start_process(step(), APP, pid, comm);
	actor = pid;
	listen_on(100 * fd);
	actor = APP;
}

/** Without `arrives`, the server's end has no address, as in a recording of some tasks only. */
static void ask_server(int32_t pid, int64_t fd, bool arrives)
{
	start_dialling(fd, true);
	get_through(fd, true);
	if (arrives)
		set_socket_state(stage, on(step(), APP),
				 (struct socket_ends){ 100 * fd, 40000 + fd, .is_near = true },
				 SYN_RECEIVED, ESTABLISHED);
	put((uint64_t)fd);
	actor = pid;
	call(SYS_ACCEPT, ARGS(LISTENER), CLIENT);
	get(CLIENT);
	actor = APP;
}

static void answer_and_wake(double ms, int32_t server)
{
	sleep_in(step(), APP, EPOLL_WAIT, ARGS(EPOLL), "main;loop");
	sys_enter(stage, on(now = ms, server), SYS_WRITE, ARGS(CLIENT));
	wake(step(), server, APP, 1);
	sys_exit(stage, on(step(), server), SYS_WRITE, 10);
}

static const struct {
	bool arrives, wakes;
	uint64_t followed;
} answers[] = {
	{ false, true, 70 },
	{ true, false, 70 },
	// A wake-up by the other server says nothing about this answer.
	{ false, false, 0 },
};

TEST_EACH(the_path_goes_on_in_the_thread_that_answered, answers)
{
	begin();
	start_server(SLOW_SERVER, "slow", SLOW);
	start_server(QUICK_SERVER, "quick", QUICK);
	ask_server(SLOW_SERVER, SLOW, row->arrives);
	ask_server(QUICK_SERVER, QUICK, row->arrives);
	nap(step(), 69.9, SLOW_SERVER, "handle;think");
	answer_and_wake(30, QUICK_SERVER);
	get(QUICK);
	answer_and_wake(70, row->wakes ? SLOW_SERVER : QUICK_SERVER);
	if (!row->wakes)
		make_syscall(step(), SLOW_SERVER, SYS_WRITE, ARGS(CLIENT), 10);
	get(SLOW);

	const struct table rows = finish_path();

	ck_assert_uint_eq(rounded(under(rows, "think")), row->followed);
	ck_assert_uint_eq(ms_on(rows, "10.1.1.1:400"), 70 - row->followed);
	ck_assert_uint_eq(rounded(where(rows, "comm", "quick")), 0);
}

/* Connections from before the recording. */

static const struct {
	const char *socket, *others, *target;
	bool is_idle;
} snapshots[] = {
	{ "tcp 10.1.1.1:40001 10.1.1.2:5432", "", "10.1.1.2:5432" },
	{ "tcp 10.1.1.1:40000 10.1.1.2:50001", "", "10.1.1.2:50001" },
	{ "unix % /run/db", "", "/run/db" },
	{ "unix /run/db -", "", "unix accepted on /run/db", true },
	{ "tcp 10.1.1.1:5432 10.1.1.2:40000", "", "tcp accepted on 10.1.1.1:5432", true },
	{ "tcp 10.1.1.1:50000 10.1.1.2:40000", "process 99 0\nfd 3 0 tcp 0.0.0.0:50000 *\n",
	  "tcp accepted on 0.0.0.0:50000", true },
	{ "tcp 10.1.1.1:50000 10.1.1.2:40000", "", "tcp 10.1.1.1:50000 -> 10.1.1.2:40000" },
};

TEST_EACH(the_snapshot_tells_which_end_asks, snapshots)
{
	raise_curtain();
	put(SLOW);
	block(SYS_READ, SLOW, 80, 10);
	finish_path();
	save_sidecar("perf.data", text("process 100 %" PRIu64 "\nfd 4 0 %s\n%s", TIME(0),
				       row->socket, row->others));

	const struct table rows = csv("why --tid 100 --symfs root " BUILT);

	ck_assert_uint_eq(ms_on(rows, row->target), 80);
	ck_assert_uint_eq(ms_idle(rows), row->is_idle ? 80 : 0);
}
