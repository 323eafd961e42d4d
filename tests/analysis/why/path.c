/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The critical path. */
#include "support/command.h"
#include "support/scenario.h"

enum {
	WORKER = 101,
	BACKEND = 102,
	POOL = 103,
};

static uint64_t spent(struct table rows, const char *comm, const char *state)
{
	return total(where(where(rows, "comm", comm), "state", state), "total_ns");
}

/** APP waits 10..70 for WORKER, which waits 20..60 for BACKEND, which sleeps 15..55. POOL idles. */
static void build_relay(void)
{
	struct builder *b = system_wide();

	spawn(b, 1, 1, APP, WORKER, "worker");
	spawn(b, 2, 2, BACKEND, BACKEND, "backend");
	spawn(b, 3, 3, APP, POOL, "pool");
	sched_switch(b, AT(4, 3, POOL), 'S', IDLE, READ);
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, "await;" READ);
	sched_switch(b, AT(15, 2, BACKEND), 'S', IDLE, NAP);
	clock_sample(b, AT(16, 1, WORKER), "prepare");
	sched_switch(b, AT(20, 1, WORKER), 'S', IDLE, READ);
	interrupt_wakes(b, 55, 2, BACKEND);
	wake_on(b, AT(60, 2, BACKEND), 1, WORKER);
	clock_sample(b, AT(65, 1, WORKER), "finish");
	wake_on(b, AT(70, 1, WORKER), 0, APP);
	clock_sample(b, AT(75, 1, WORKER), "off_the_path");
	sched_switch(b, AT(80, 0, APP), 'S', IDLE, NAP);
	interrupt_wakes(b, 90, 0, APP);
	finish_and_save(b);
}

TEST(waits_give_way_to_what_their_wakers_did)
{
	build_relay();

	const struct table rows = csv("why " BUILT);
	const char *said = waitreport("why " BUILT).out;

	ck_assert_uint_eq(total(rows, "total_ns"), 100 * WR_MS);
	ck_assert_str_eq(distinct(rows, "comm"), "app backend worker");
	ck_assert_uint_eq(spent(rows, "app", "running"), 30 * WR_MS);
	ck_assert_uint_eq(spent(rows, "app", "sleep"), 10 * WR_MS);
	ck_assert_uint_eq(spent(rows, "worker", "running"), 20 * WR_MS);
	ck_assert_uint_eq(spent(rows, "backend", "sleep"), 35 * WR_MS);
	ck_assert_uint_eq(spent(rows, "backend", "running"), 5 * WR_MS);
	ck_assert_str_eq(cell(rows, 0, "waker_kind"), "timer");
	assert_contains(cell(rows, 0, "via"), "<- worker: ");
	assert_contains(said, "app (tid 100) took 100 ms\n 35%  35.0 ms  backend slept in ");
}

TEST(running_parts_have_the_chains_of_their_own_samples)
{
	build_relay();

	const struct table rows = csv("why " BUILT);

	ck_assert_uint_eq(total(under(rows, "prepare"), "total_ns"), 10 * WR_MS);
	ck_assert_uint_eq(total(under(rows, "finish"), "total_ns"), 10 * WR_MS);
	ck_assert_uint_eq(under(rows, "off_the_path").count, 0);
}

static const struct {
	const char *options;
	uint64_t total_ms, backend_ms;
} choices[] = {
	{ "--focus await", 60, 35 },   { "--ignore await", 40, 0 },
	{ "--min-wait 20ms", 60, 35 }, { "--time +30ms,+58ms", 28, 25 },
	{ "--state sleep", 45, 35 },   { "--tid 101", 99, 35 },
	{ "--comm backend", 98, 40 },  { "--pid 100", 100, 35 },
};

TEST_EACH(filters_choose_what_is_explained, choices)
{
	build_relay();

	const struct table rows = csv("why %s " BUILT, row->options);

	ck_assert_uint_eq(total(rows, "total_ns"), row->total_ms * WR_MS);
	ck_assert_uint_eq(spent(rows, "backend", "sleep"), row->backend_ms * WR_MS);
}

TEST(a_thread_that_is_not_there_is_an_error)
{
	build_relay();

	const struct run run = shell("waitreport why --tid 999 " BUILT);

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, "no such thread");
}

TEST(a_parent_stands_in_for_a_waker_that_is_not_born_yet)
{
	struct builder *b = system_wide();

	spawn(b, 1, 1, WORKER, WORKER, "shell");
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	fork_thread(b, AT(40, 1, WORKER), BACKEND, BACKEND);
	run_on(b, 40, 2, BACKEND);
	exec_program(b, AT(41, 2, BACKEND), "tool");
	wake_on(b, AT(50, 2, BACKEND), 0, APP);
	finish_and_save(b);

	const struct table rows = csv("why " BUILT);

	ck_assert_uint_eq(spent(rows, "shell", "running"), 30 * WR_MS);
	ck_assert_uint_eq(spent(rows, "tool", "running"), 10 * WR_MS);
	assert_contains(distinct(rows, "via"), "tool (not yet started) <- shell");
}

TEST(an_idle_kernel_worker_passes_the_device_on)
{
	struct builder *b = system_wide();

	bystander(b, OTHER, "kworker");
	run_on(b, 1, 1, OTHER);
	sched_switch(b, AT(2, 1, OTHER), 'I', IDLE, "worker_thread;schedule");
	sched_switch(b, AT(10, 0, APP), 'D', IDLE, "io_schedule;schedule");
	interrupt_wakes(b, 49, 1, OTHER);
	wake_on(b, AT(50, 1, OTHER), 0, APP);
	finish_and_save(b);

	const struct table rows = where(csv("why " BUILT), "state", "iowait");

	ck_assert_uint_eq(spent(rows, "app", "iowait"), 39 * WR_MS);
	ck_assert_str_eq(cell(rows, 0, "waker_kind"), "device");
}

TEST(a_wait_without_a_waker_ends_the_path)
{
	struct builder *b = system_wide();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	run_on(b, 90, 0, APP);
	finish_and_save(b);
	assert_contains(waitreport("why " BUILT).out, "waker not recorded");
	ck_assert_uint_eq(spent(csv("why " BUILT), "app", "sleep"), 80 * WR_MS);
}

/** Each is seen to wake the other at the same moment, while it is asleep itself. */
TEST(a_cycle_ends_the_path)
{
	struct builder *b = system_wide();

	spawn(b, 1, 1, APP, WORKER, "worker");
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	sched_switch(b, AT(10, 1, WORKER), 'S', IDLE, READ);
	sched_stat(b, AT(50, 0, WORKER), "sleep", WORKER, 40 * WR_MS);
	sched_waking(b, AT(50, 1, WORKER), APP);
	sched_waking(b, AT(50, 0, APP), WORKER);
	finish_and_save(b);

	const struct table rows = csv("why " BUILT);

	ck_assert_uint_eq(total(rows, "total_ns"), 100 * WR_MS);
	ck_assert_uint_eq(spent(rows, "worker", "sleep"), 40 * WR_MS);
}

TEST(a_chain_thousands_deep_is_followed_to_its_end)
{
	enum {
		DEPTH = 20000,
		FIRST = 1000
	};
	struct builder *b = system_wide();

	for (int32_t i = 0; i < DEPTH; i++) {
		spawn(b, 1, 1, APP, FIRST + i, i == DEPTH - 1 ? "last" : "link");
		sched_switch(b, AT(1, 1, FIRST + i), 'S', IDLE, i == DEPTH - 1 ? NAP : READ);
	}
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	interrupt_wakes(b, 60, 1, FIRST + DEPTH - 1);
	for (int32_t i = DEPTH - 1; i > 0; i--) {
		sched_waking(b, AT(60, 1, FIRST + i), FIRST + i - 1);
		sched_switch(b, AT(60, 1, FIRST + i), 'S', FIRST + i - 1, READ);
	}
	wake_on(b, AT(60, 1, FIRST), 0, APP);
	finish_and_save(b);

	const struct table rows = csv("why " BUILT);

	ck_assert_uint_eq(spent(rows, "last", "sleep"), 50 * WR_MS);
	assert_contains(cell(where(rows, "comm", "last"), 0, "via"), "... <- link");
}

TEST(the_root_cause_of_a_real_program_is_found)
{
	const char *file = fixture("7.2/chain.data.zst");
	const struct table rows = csv("why %s", file), slow = where(rows, "comm", "backend");

	ck_assert_uint_eq(total(rows, "total_ns"),
			  total(csv("threads --comm scenes %s", file), "lifetime_ns"));
	// It sleeps 100 ms eight times; the emulated timer is up to a millisecond late.
	assert_between(total(where(slow, "waker_kind", "timer"), "total_ns"), 800 * WR_MS,
		       808 * WR_MS);
	assert_contains(cell(slow, 0, "via"), " cache_lock) <- owner");
	assert_between(total(under(rows, "burn"), "total_ns"), 35 * WR_MS, 55 * WR_MS);
}

TEST(real_joins_and_exits_are_followed_without_wakeups)
{
	const struct table joined =
		where(where(csv("why %s", fixture("6.1/lives.data")), "comm", "a,b \"c\""), "state",
		      "sleep");

	assert_between(total(joined, "total_ns"), 40 * WR_MS, 41 * WR_MS);
	ck_assert_str_eq(distinct(joined, "via_inferred"), "true");
}

static const struct {
	const char *cmdline, *comm;
	bool keeps_time;
} commands[] = {
	{ "perf record -a /bin/sleep 1", "sleep", true },
	{ "perf record -a sleep 1", "coreutils", true },
	{ "perf record -a script", "sleep", false },
};

TEST_EACH(why_and_threads_agree_on_whether_the_command_only_keeps_the_time, commands)
{
	struct builder *b =
		start_app((struct setup){ .system_wide = true, .cmdline = row->cmdline });

	bystander(b, OTHER, "other");
	rename_thread(b, AT(1, 0, APP), row->comm);
	run_on(b, 5, 1, OTHER);
	finish_and_save(b);
	ck_assert_uint_eq(where(csv("threads " BUILT), "comm", "other").count, row->keeps_time);
	ck_assert_int_eq(strstr(waitreport("why " BUILT).err, "`sleep` only timed") != NULL,
			 row->keeps_time);
}
