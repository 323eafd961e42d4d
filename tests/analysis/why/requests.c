/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The requests view: what counts as a request, how long it took, and where its time went. */
#include <inttypes.h>

#include "support/sidecar.h"
#include "talk.h"

#define OPTIONS "--symfs root " BUILT
#define OUR_ADDRESS "10.1.1.1:600"

enum {
	SYS_POLL = 7,
	SYS_IO_URING_ENTER = 426,
	WORKER = 103,
};

static struct table requests(const char *options)
{
	return csv("requests %s " OPTIONS, options);
}

/** The recording ends at 100 ms. */
static struct table of_kind(const char *kind)
{
	why_while_running("");
	return where(requests(""), "kind", kind);
}

static const char *notes(void)
{
	return waitreport("requests " OPTIONS).err;
}

static uint64_t ms(struct table rows, const char *column)
{
	return (number(rows, 0, column) + WR_MS / 2) / WR_MS;
}

static void ask_until(double until)
{
	put(SLOW);
	block(SYS_READ, SLOW, until, 10);
}

static void doze(double until, const char *place)
{
	nap(step(), until, actor, place);
	now = until;
}

static void begin_client(void)
{
	begin();
	dial(SLOW);
}

/* Counts and lengths. */

TEST(a_client_has_a_row_for_its_peer)
{
	begin_client();
	for (int i = 1; i <= 4; i++)
		ask_until(10 * i);
	ask_until(90);

	const struct table rows = of_kind("sent");

	ck_assert_uint_eq(rows.count, 1);
	ck_assert_str_eq(cell(rows, 0, "peer"), SLOW_PEER);
	ck_assert_uint_eq(number(rows, 0, "count"), 5);
	ck_assert_uint_eq(ms(rows, "p50_ns"), 10);
	ck_assert_uint_eq(ms(rows, "p99_ns"), 50);
	ck_assert_uint_eq(number(rows, 0, "max_ns"), 50 * WR_MS - WR_US);
	assert_contains(cell(rows, 0, "slow"), "waited for an answer from " SLOW_PEER);
	ck_assert_uint_eq(number(requests("--min-wait 20ms"), 0, "count"), 1);
	ck_assert_uint_eq(total(requests("--time ,+25ms"), "count"), 3);
	ck_assert_uint_eq(total(requests("--time +25ms,"), "count"), 2);
}

/* As in TLS 1.3, where session tickets come long before the answer. */
TEST(a_request_in_pieces_ends_with_the_last_piece_of_its_answer)
{
	begin_client();
	call(SYS_WRITE, ARGS(SLOW), 80);
	call(SYS_WRITE, ARGS(SLOW), 200);
	call(SYS_READ, ARGS(SLOW), 5);
	call(SYS_READ, ARGS(SLOW), 250);
	block(SYS_READ, SLOW, 40, 5);
	call(SYS_READ, ARGS(SLOW), 900);
	hang_up(SLOW);

	const struct table rows = of_kind("sent");

	ck_assert_uint_eq(number(rows, 0, "count"), 1);
	ck_assert_uint_eq(ms(rows, "max_ns"), 40);
}

TEST(a_farewell_is_no_part_of_the_last_answer)
{
	begin_server();
	get(CLIENT);
	doze(10, "main;handle");
	call(SYS_WRITE, ARGS(CLIENT), 500);
	poll_until(90);
	call(SYS_WRITE, ARGS(CLIENT), 24);
	hang_up(CLIENT);
	ck_assert_uint_eq(ms(of_kind("served"), "max_ns"), 10);
}

TEST(connections_and_processes_of_one_listener_share_a_row)
{
	begin();
	listen_on(600);
	for (int i = 1; i <= 3; i++) {
		actor = APP;
		call(SYS_ACCEPT, ARGS(LISTENER), CLIENT);
		start_process(step(), APP, APP + i, "app");
		hang_up(CLIENT);
		actor = APP + i;
		get(CLIENT);
		doze(now + 10, "main;handle");
		put(CLIENT);
		hang_up(CLIENT);
	}

	const struct table rows = of_kind("served");

	ck_assert_uint_eq(rows.count, 1);
	ck_assert_str_eq(cell(rows, 0, "peer"), OUR_ADDRESS);
	ck_assert_uint_eq(number(rows, 0, "count"), 3);
	ck_assert_uint_eq(requests("--by process").count, 3);
}

TEST(the_typical_and_the_slow_ones_have_causes_of_their_own)
{
	begin_server();
	for (int i = 0; i < 20; i++) {
		get(CLIENT);
		doze(now + (i == 7 ? 50 : 1), i == 7 ? "main;slow_query" : "main;fast_query");
		put(CLIENT);
		poll_until(now + 1);
	}

	const struct table rows = of_kind("served");

	assert_contains(cell(rows, 0, "typical_callchain"), "fast_query");
	assert_contains(cell(rows, 0, "slow_callchain"), "slow_query");
	assert_contains(why_text(""), "app served 20 requests on " OUR_ADDRESS);
	assert_contains(why_text(""), "the slowest: for 100%, app slept in slow_query");
}

TEST(a_real_servers_slowest_requests_wait_for_the_holder_of_its_lock)
{
	const char *shop = fixture("6.1/shop.data");
	const struct table rows = csv("requests %s", shop),
			   worst = csv("requests --slowest 6 %s", shop);

	ck_assert_uint_eq(total(where(rows, "kind", "served"), "count"), 300);
	ck_assert_uint_eq(total(where(rows, "kind", "sent"), "count"), 300);
	ck_assert_uint_eq(with_frame(rows, "typical_callchain", "look_up_price").count, 4);
	ck_assert_uint_eq(under(worst, "download_catalogue").count, 6);
}

/* The edges of the recording. */

TEST(a_request_without_its_answer_is_a_bound)
{
	begin_client();
	ask_until(10);
	put(SLOW);
	sleep_in(step(), APP, SYS_READ, ARGS(SLOW), "main;query");

	const struct table rows = of_kind("sent");

	ck_assert_uint_eq(number(rows, 0, "count"), 1);
	ck_assert_uint_eq(number(rows, 0, "cut"), 1);
	ck_assert_uint_eq(ms(rows, "p99_ns"), 10);
	ck_assert_uint_eq(ms(rows, "max_ns"), 90);
	ck_assert_str_eq(cell(rows, 0, "bound"), "at-least");
	ck_assert_str_eq(cell(requests("--slowest 1"), 0, "bound"), "at-least");
}

TEST(so_is_an_answer_without_its_request)
{
	raise_curtain();
	block(SYS_READ, SLOW, 60, 10);
	ask_until(70);
	why_while_running("");
	save_sidecar("perf.data",
		     text("process 100 %" PRIu64 "\nfd 4 0 tcp 10.1.1.1:40001 " SLOW_PEER "\n",
			  TIME(0)));

	const struct table worst = requests("--slowest 1");

	ck_assert_uint_eq(ms(worst, "duration_ns"), 60);
	ck_assert_str_eq(cell(worst, 0, "bound"), "at-least");
}

TEST(a_line_of_a_log_is_no_request)
{
	begin_client();
	put(SLOW);
	doze(90, "main");
	ck_assert_uint_eq(of_kind("sent").count, 0);
}

/* Other traffic. */

static void subscribe(void)
{
	put(SLOW);
	for (int i = 1; i <= 9; i++)
		block(SYS_READ, SLOW, 10 * i, 100);
}

static void upload(void)
{
	for (int i = 0; i < 50; i++)
		call(SYS_WRITE, ARGS(SLOW), 65536);
	doze(50, "main");
}

static void send_batches(void)
{
	for (int i = 0; i < 8; i++) {
		if (i % 4 == 0)
			for (int question = 0; question < 4; question++)
				put(SLOW);
		block(SYS_READ, SLOW, 10 + 10 * i, 10);
	}
}

static void keep_a_window(void)
{
	put(SLOW);
	for (int i = 1; i <= 9; i++)
		ask_until(10 * i);
}

static void multiplex(void)
{
	for (int i = 0; i < 9; i++) {
		call(SYS_WRITE, ARGS(SLOW), 30);
		poll_until(10 * i + 2);
		call(SYS_WRITE, ARGS(SLOW), 300);
		poll_until(10 * i + 5);
		get(SLOW);
		poll_until(10 * i + 9);
		get(SLOW);
	}
}

static const struct {
	void (*play)(void);
	const char *said;
} other_traffic[] = {
	{ subscribe, "a stream" },      { upload, "a stream" },       { send_batches, "pipelined" },
	{ keep_a_window, "pipelined" }, { multiplex, "multiplexed" },
};

TEST_EACH(other_traffic_is_named_and_gets_no_latency, other_traffic)
{
	begin_client();
	row->play();
	ck_assert_uint_eq(of_kind("sent").count, 0);
	ck_assert_uint_eq(where(requests("--slowest 99"), "kind", "sent").count, 0);
	assert_contains(notes(), "1 connection to " SLOW_PEER);
	assert_contains(notes(), row->said);
}

TEST(io_uring_is_named)
{
	begin();
	block(SYS_IO_URING_ENTER, 5, 50, 1);
	ck_assert_uint_eq(of_kind("sent").count, 0);
	assert_contains(notes(), "app uses io_uring");
}

TEST(a_request_with_a_hole_is_left_out)
{
	begin_client();
	ask_until(10);
	put(SLOW);
	lose_records(stage, on(now = 50, APP), 9);
	get(SLOW);
	ck_assert_uint_le(total(of_kind("sent"), "count"), 1);
	assert_contains(notes(), "events were lost during");
}

TEST(without_syscalls_it_says_how_to_record)
{
	assert_refused(shell("waitreport requests %s", fixture("demo/naps.data")), 1,
		       "raw_syscalls:sys_enter");
}

/* Paths. */

TEST(a_proxys_request_waits_for_its_own_upstream)
{
	begin_server();
	take_client(NEXT_CLIENT);
	dial(QUICK);
	get(CLIENT);
	put(SLOW);
	for (int i = 1; i < 9; i++) {
		get(NEXT_CLIENT);
		put(QUICK);
		poll_until(10 * i);
		get(QUICK);
		put(NEXT_CLIENT);
	}
	poll_until(90);
	get(SLOW);
	put(CLIENT);

	const struct table rows = of_kind("served");

	assert_contains(cell(rows, 0, "slow"), SLOW_PEER);
	assert_contains(cell(rows, 0, "typical"), QUICK_PEER);
}

TEST(a_busy_proxy_has_its_slow_upstream_first)
{
	begin_server();
	poll_until(0.5);
	get(CLIENT);
	put(SLOW);
	for (int i = 1; i <= 90; i++) {
		now = i;
		call(EPOLL_WAIT, ARGS(EPOLL), 1);
	}
	get(SLOW);
	put(CLIENT);
	why_while_running("");
	assert_contains(waitreport("why " OPTIONS " | sed -n 2p").out,
			"waited for an answer from " SLOW_PEER);
}

TEST(the_path_goes_on_in_an_upstream_that_was_recorded)
{
	begin();
	start_thread(step(), APP, SLOW_SERVER, "db");
	actor = SLOW_SERVER;
	listen_on(100 * SLOW);
	call(SYS_ACCEPT, ARGS(LISTENER), CLIENT);
	actor = APP;
	start_dialling(SLOW, true);
	get_through(SLOW, true);
	put(SLOW);
	sleep_in(step(), APP, EPOLL_WAIT, ARGS(EPOLL), "main;loop");
	actor = SLOW_SERVER;
	get(CLIENT);
	doze(80, "serve;slow_query");
	sys_enter(stage, on(step(), actor), SYS_WRITE, ARGS(CLIENT));
	wake(step(), actor, APP, 1);
	sys_exit(stage, on(step(), actor), SYS_WRITE, 10);
	actor = APP;
	get(SLOW);
	why_while_running("");

	const struct table worst = requests("--comm app --slowest 1");

	ck_assert_str_eq(cell(worst, 0, "kind"), "sent");
	assert_contains(cell(worst, 0, "callchain"), "slow_query");
}

TEST(a_hand_off_is_followed_to_the_worker_that_had_this_request)
{
	begin_server();
	start_thread(step(), APP, WORKER, "worker");
	start_thread(step(), APP, WORKER + 1, "worker");
	get(CLIENT);
	sleep_in(step(), WORKER, 35, NULL, "work;this_job");
	sleep_in(step(), APP, EPOLL_WAIT, ARGS(EPOLL), "main;loop");
	nap(step(), 70, WORKER + 1, "work;other_job");
	wake(now = 70.1, WORKER + 1, APP, 1);
	sleep_in(step(), APP, EPOLL_WAIT, ARGS(EPOLL), "main;loop");
	time_out(80, WORKER);
	wake(now = 80.1, WORKER, APP, 1);
	put(CLIENT);

	const struct table rows = of_kind("served");

	assert_contains(cell(rows, 0, "slow_callchain"), "this_job");
	ck_assert_uint_ge(strtoul(cell(rows, 0, "slow_percent"), NULL, 10), 99);
}

TEST(an_early_request_is_still_explained_after_a_long_recording)
{
	begin_server();
	get(CLIENT);
	doze(20, "main;slow_query");
	put(CLIENT);
	for (int i = 0; i < 140000; i++) {
		sched_switch(stage, on(21 + i / 2000.0, APP), 'S', IDLE, NULL);
		run_on(stage, 21.0002 + i / 2000.0, 0, APP);
	}
	now = 95;
	get(CLIENT);
	put(CLIENT);
	assert_contains(cell(of_kind("served"), 0, "slow_callchain"), "slow_query");
}

/* Turns. */

TEST(a_long_turn_names_the_handler_although_that_polls_too)
{
	begin();
	poll_until(10);
	sleep_in(step(), APP, SYS_POLL, ARGS(0x7000, 1), "main;resolve_name");
	time_out(now = 70, APP);
	poll_until(80);
	poll_until(99.9);
	why_while_running("");

	const struct table worst = requests("--slowest 1");

	ck_assert_str_eq(cell(worst, 0, "kind"), "turn");
	ck_assert_uint_eq(ms(worst, "duration_ns"), 60);
	assert_contains(cell(worst, 0, "callchain"), "resolve_name");
}

TEST(a_turn_that_never_ends_is_a_bound)
{
	begin();
	poll_until(10);
	poll_until(20);
	lock_mutex(step(), APP, 0x1000, "main;handler");

	const struct table rows = of_kind("turn");

	ck_assert_uint_eq(ms(rows, "max_ns"), 80);
	ck_assert_str_eq(cell(rows, 0, "bound"), "at-least");
}

TEST(a_loop_that_threads_share_keeps_nobody_waiting)
{
	begin();
	start_thread(step(), APP, WORKER, "worker");
	poll_until(10);
	poll_until(20);
	actor = WORKER;
	poll_until(30);
	actor = APP;
	poll_until(90);
	ck_assert_uint_eq(of_kind("turn").count, 0);
}

TEST(nor_does_one_with_a_single_client)
{
	begin();
	listen_on(600);
	take_client(CLIENT);
	poll_until(10);
	get(CLIENT);
	doze(50, "main;query");
	put(CLIENT);
	poll_until(90);
	ck_assert_uint_eq(of_kind("turn").count, 0);
}
