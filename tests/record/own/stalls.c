/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --until-wait: which waits stop the recording, and which are idle. */
#include "record/own/feeder.h"

enum {
	WORKER = APP + 1,
	FUTEX_WAIT_PRIVATE = 0x80,
	FUTEX_WAIT_BITSET_PRIVATE = 0x189,
};

static const struct wr_recorder_request until_200ms = { .until_wait = MS(200) };

#define ON_CONDVAR ARGS(0x7000, FUTEX_WAIT_BITSET_PRIVATE, 0)

/** A program whose main thread is busy, and which has a WORKER. */
static struct builder *with_worker(void)
{
	struct builder *b = attached_app();

	switch_in(b, AT(0.1, 1, APP), IDLE);
	fork_thread(b, AT(0.2, 1, APP), APP, WORKER);
	return b;
}

/** The start of the stall in ms, or -1 if there is none within 3 s. */
static double stall_in(struct feeder *feeder)
{
	feed(feeder, 3000);

	const struct wr_stalls *stalls = &feeder->intake.stalls;
	const double start = stalls->found_at ? (double)(stalls->first.start - TIME(0)) / 1e6 : -1;

	ck_assert_int_eq(feeder->intake.has_caught_stall, start >= 0);
	ck_assert_int_eq(land(feeder), 0);
	return start;
}

static double stall_of(struct builder *b)
{
	return stall_in(new_feeder(b, until_200ms));
}

static const struct {
	char state;
	int64_t syscall;
	uint64_t args[WR_SYSCALL_ARGS];
	bool is_stall;
} first_waits[] = {
	{ 'D', NR_FSYNC, { 3 }, true },
	{ 'R', NR_READ, { 3 }, true },
	{ 'S', NR_FUTEX, { 0x7000, FUTEX_WAIT_PRIVATE, 2 }, true },
	{ 'S', NR_WRITE, { 3 }, true },
	{ 'S', NR_CONNECT, { 3 }, true },
	{ 'S', NR_FUTEX, { 0x7000, FUTEX_WAIT_BITSET_PRIVATE, 0 }, false },
	{ 'S', NR_FUTEX, { 0x7000, 0x109, APP }, false },
	{ 'S', NR_ACCEPT, { 3 }, false },
	{ 'S', NR_EPOLL_WAIT, { 3 }, false },
	{ 'S', NR_WAIT4, { 0 }, false },
	{ 'S', NR_READ, { 3 }, false },
	{ 'S', NR_NANOSLEEP, { 0 }, false },
	{ 'I', NR_READ, { 3 }, false },
};

TEST_EACH(a_threads_first_wait, first_waits)
{
	struct builder *b = with_worker();

	fall_asleep(b, AT(10, 0, WORKER), row->state, row->syscall, row->args, 0);
	ck_assert_double_eq(stall_of(b), row->is_stall ? 10 : -1);
}

TEST_TIMES(a_wait_must_be_long_enough, 2)
{
	struct builder *b = with_worker();

	sleep_in(b, WORKER, 10.5, turn ? 210.5 : 210.4, NR_WRITE, NULL, 0);
	ck_assert_double_eq(stall_of(b), turn ? 10.5 : -1);
}

TEST_TIMES(it_goes_on_until_the_stall_ends_but_not_for_long, 2)
{
	struct builder *b = with_worker();

	sleep_in(b, WORKER, 100, turn ? 2500 : 700, NR_WRITE, NULL, 0);

	struct feeder *feeder = new_feeder(b, until_200ms);

	feed(feeder, 3000);
	ck_assert_uint_eq(feeder->now, turn ? TIME(1300) : TIME(700));
	ck_assert_int_eq(land(feeder), 0);
}

TEST(the_sleep_of_a_programs_only_thread_is_not_idle)
{
	struct builder *b = attached_app();

	sleep_in(b, APP, 10, 400, NR_NANOSLEEP, NULL, 0);
	ck_assert_double_eq(stall_of(b), 10);
}

TEST_TIMES(a_ticker_is_idle_until_it_sleeps_far_longer_than_it_used_to, 2)
{
	struct builder *b = with_worker();

	for (int i = 0; i < 10; i++)
		sleep_in(b, WORKER, 1 + i * 100, i * 100 + 99, NR_NANOSLEEP, NULL, 0);
	sleep_in(b, WORKER, 1001, turn ? 1601 : 1301, NR_NANOSLEEP, NULL, 0);
	if (turn) {
		// It is judged once, when it becomes long enough; by then it must be unusual.
		ck_assert_double_eq(
			stall_in(new_feeder(b,
					    (struct wr_recorder_request){ .until_wait = MS(500) })),
			1001);
	} else {
		ck_assert_double_eq(stall_of(b), -1);
	}
}

/** WORKER waits briefly for work at place 1, and then for longer at place 2, ten times. */
static struct builder *busy_worker(void)
{
	struct builder *b = with_worker();

	for (int ms = 10; ms < 110; ms += 10) {
		sleep_in(b, WORKER, ms, ms + 1, NR_FUTEX, ON_CONDVAR, 1);
		sleep_in(b, WORKER, ms + 2, ms + 9, NR_READ, ARGS(3), 2);
	}
	return b;
}

TEST(a_worker_is_idle_where_it_gets_its_work)
{
	struct builder *b = busy_worker();

	fall_asleep(b, AT(200, 0, WORKER), 'S', NR_FUTEX, ON_CONDVAR, 1);
	ck_assert_double_eq(stall_of(b), -1);
}

static const int64_t other_syscalls[] = { NR_READ, NR_NANOSLEEP, NR_FUTEX };

TEST_EACH(and_stalled_anywhere_else, other_syscalls)
{
	struct builder *b = busy_worker();

	fall_asleep(b, AT(200, 0, WORKER), 'S', *row, ON_CONDVAR, *row == NR_READ ? 2 : 3);
	ck_assert_double_eq(stall_of(b), 200);
}

TEST_TIMES(a_client_waits_for_an_answer_but_a_server_for_the_next_request, 2)
{
	struct builder *b = with_worker();

	sys_enter(b, AT(1, 0, WORKER), turn ? NR_CONNECT : NR_ACCEPT, ARGS(turn ? 5 : 3));
	sys_exit(b, AT(2, 0, WORKER), turn ? NR_CONNECT : NR_ACCEPT, turn ? 0 : 5);
	sys_enter(b, AT(3, 0, WORKER), NR_WRITE, ARGS(5));
	sys_exit(b, AT(4, 0, WORKER), NR_WRITE, 20);
	fall_asleep(b, AT(5, 0, WORKER), 'S', NR_READ, ARGS(5), 0);
	ck_assert_double_eq(stall_of(b), turn ? 5 : -1);
}

TEST(a_thread_that_is_woken_from_idleness_and_gets_no_cpu_is_stalled)
{
	struct builder *b = with_worker();

	fall_asleep(b, AT(10, 0, WORKER), 'S', NR_EPOLL_WAIT, NULL, 0);
	sched_waking(b, AT(1000, 1, APP), WORKER);
	ck_assert_double_eq(stall_of(b), 1000);
}

TEST(a_thread_that_hangs_from_before_the_recording_is_stalled)
{
	struct feeder *feeder = new_feeder(with_worker(), until_200ms);

	wr_vec_push(&feeder->snapshot.threads,
		    (struct wr_snapshot_thread){ APP,
						 APP + 2,
						 TIME(0),
						 WR_STATE_SLEEP,
						 true,
						 NR_FUTEX,
						 { 0x7000, FUTEX_WAIT_PRIVATE, 2 } });
	ck_assert_double_eq(stall_in(feeder), 0);
}

TEST(a_wait_whose_end_may_have_been_lost_is_no_stall)
{
	struct builder *b = with_worker();

	fall_asleep(b, AT(10, 0, WORKER), 'D', NR_FSYNC, NULL, 0);
	lose_records(b, AT(20, 0, APP), 5);
	ck_assert_double_eq(stall_of(b), -1);
}
