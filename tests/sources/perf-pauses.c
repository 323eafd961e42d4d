/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times at which perf was not recording: pauses, a late start, and a stop that it did not store. */
#include "support/command.h"
#include "support/scenario.h"

enum {
	NR_READ = 0
};

static void sleep_between(struct builder *b, double from, double to, bool ends_round)
{
	sched_switch(b, AT(from, 0, APP), 'S', IDLE, NAP);
	if (ends_round)
		finish_round(b);
	switch_in(b, AT(to, 0, APP), IDLE);
}

/** Three times off the CPU. perf woke up during the second, which is the longest. */
static struct builder *three_sleeps(struct setup setup)
{
	struct builder *b = start_app(setup);

	sleep_between(b, 10, 20, false);
	sleep_between(b, 30, 70, true);
	sleep_between(b, 80, 90, false);
	return b;
}

static const struct setup controlled[] = {
	{ .cmdline = "perf record --control fifo:a,b app" },
	{ .cmdline = "perf record --cont=fd:3,4 app" },
	{ .cmdline = "perf record --control fd:3 app", .compression = COMPRESSED2 },
	{ .cmdline = "perf record --control fd:3 -o - app", .container = CONTAINER_PIPE },
};

TEST_EACH(silence_at_the_end_of_a_round_may_be_a_pause, controlled)
{
	assert_spans(life_of(finish(three_sleeps(*row)), APP),
		     "unknown 0..10, sleep 10..20 switch-in, running 20..30, "
		     "sleep 30..30 at-least end, unknown 30..70, running 70..80, "
		     "sleep 80..90 switch-in, running 90..100");
	assert_contains(waitreport(BUILT).err, "--control may have had the events switched off");
	assert_contains(shell("cat perf.data | waitreport -").err, "in 1 silent period,");
}

static const char *const never_paused[] = {
	"perf record app",
	"perf record app --control fd:3",
	"perf record -D 0-500 app",
	"perf record --delay=-1 --control=fd:5,8 -p 100 --no-bpf-event",
};

TEST_EACH(other_recordings_keep_their_waits_across_rounds, never_paused)
{
	assert_spans(waits_of(finish(three_sleeps((struct setup){ .cmdline = *row })), APP),
		     "sleep 10..20 switch-in, sleep 30..70 switch-in, sleep 80..90 switch-in");
}

TEST(a_busy_moment_at_the_end_of_a_round_is_no_pause)
{
	struct builder *b = start_app(controlled[0]);

	sleep_between(b, 10, 10.5, true);
	assert_spans(waits_of(finish(b), APP), "sleep 10..10.5 switch-in");
}

TEST(a_pause_is_not_running_time_and_splits_a_syscall)
{
	struct builder *b = start_app(controlled[0]);

	sleep_between(b, 1, 2, false);
	sys_enter(b, AT(10, 0, APP), NR_READ, NULL);
	finish_round(b);
	sys_exit(b, AT(60, 0, APP), NR_READ, 1);
	assert_spans(life_of(finish(b), APP), "unknown 0..1, sleep 1..2 switch-in, running 2..10, "
					      "unknown 10..60, running 60..100");
	assert_contains(waitreport("syscalls --format json " BUILT).out, "\"total_ns\":0,");
}

TEST(a_pause_is_no_upper_bound_of_a_sleep)
{
	struct builder *b = start_app(controlled[0]);

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	finish_round(b);
	sched_switch(b, AT(60, 0, APP), 'S', IDLE, NAP);
	assert_spans(waits_of(finish(b), APP), "sleep 60..100 at-most next-event");
}

/* Between ranges the bookkeeping goes on, and the command may end there. */
TEST(the_time_outside_the_ranges_of_a_delay_is_unknown)
{
	struct builder *b =
		start_app((struct setup){ .cmdline = "perf record -D 5-25,50-75,900-990 app" });

	finish_round(b);
	sleep_between(b, 10, 15, true);
	sleep_between(b, 20, 22, true);
	map_file(b, AT(40, 0, APP), 0x1000, 0x1000, 0, "/lib");
	finish_round(b);
	sleep_between(b, 55, 60, false);
	sched_switch(b, AT(70, 0, APP), 'S', IDLE, NAP);
	finish_round(b);
	assert_spans(life_of(finish(b), APP),
		     "unknown 0..10, sleep 10..15 switch-in, running 15..20, "
		     "sleep 20..20 at-least end, unknown 20..55, sleep 55..60 switch-in, "
		     "running 60..70, sleep 70..70 at-least end, unknown 70..100");
	assert_contains(waitreport(BUILT).err, "-D with ranges may have");
}

TEST(without_rounds_a_pause_may_be_anywhere)
{
	const struct setup setup = { .cmdline = "perf record --control fd:3 --overwrite app" };

	assert_spans(waits_of(finish(three_sleeps(setup)), APP),
		     "sleep 10..20 at-most switch-in, sleep 30..70 at-most switch-in, "
		     "sleep 80..90 at-most switch-in");
	assert_contains(waitreport(BUILT).err, "nothing tells when");
}

TEST(a_syscall_does_not_reach_back_before_a_late_start)
{
	struct builder *b = start_app((struct setup){ .cmdline = "perf record -D 50 app" });

	switch_out(b, AT(1, 0, APP), false, IDLE);
	switch_in(b, AT(2, 0, APP), IDLE);
	sys_exit(b, AT(60, 0, APP), NR_READ, 1);
	assert_spans(waits_of(finish(b), APP), "waiting 1..2 switch-in");
	assert_contains(waitreport("syscalls --format json " BUILT).out, "\"total_ns\":0,");
}

static const struct {
	const char *cmdline;
	bool exits, is_told;
} stops[] = {
	{ "perf record app", false, true },
	{ "perf record -p 100", false, true },
	{ "perf record app", true, false },
	{ "perf record -p 100", true, false },
};

TEST_EACH(a_wait_that_is_open_when_perf_stops_may_be_longer, stops)
{
	struct builder *b = start_app((struct setup){ .cmdline = row->cmdline });

	sleep_between(b, 10, 20, false);
	if (row->exits)
		exit_thread(b, AT(30, 0, APP));
	else
		sched_switch(b, AT(30, 0, APP), 'S', IDLE, NAP);
	save(b, "perf.data");
	ck_assert_int_eq(strstr(waitreport(BUILT).err, "when it stopped") != NULL, row->is_told);
}
