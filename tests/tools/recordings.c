/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The command on real recordings. Expected values come from the recorded program's own clocks, or
 * from the raw records as `perf script` shows them.
 */
#include "support/builder.h"
#include "support/command.h"
#include "support/suite.h"

struct range {
	uint64_t low, high;
};

/* Where a function's time off the CPU must lie, by the truth file beside the recording. */
static struct range true_range(const char *recording, const char *function)
{
	const int stem = (int)(strstr(recording, ".data") - recording);
	char *at = strstr(read_file(fixture_path(text("%.*s.truth", stem, recording)), NULL),
			  text("%s\t", function));

	ck_assert_ptr_nonnull(at);
	const uint64_t calls = strtoull(at + strlen(function), &at, 10);
	const uint64_t wall = strtoull(at, &at, 10), cpu = strtoull(at, &at, 10);
	const uint64_t slack = calls * 100 * WR_US + wall / 500;

	return (struct range){ wall - cpu - slack, wall + slack };
}

static const char *const callers[] = { "sleep_1s", "sleep_100ms", "sleep_10ms" };

/* These need no C library to be unwound. */
static const char *const named_sleeps[] = {
	"demo/naps.data",           "demo/naps-task.data",      "6.1/sleeps-fp.data",
	"7.2/sleeps-deferred.data", "6.1-arm64/sleeps-fp.data",
};

TEST_EACH(each_caller_gets_its_sleep, named_sleeps)
{
	const struct table rows = under(csv("%s", fixture(*row)), "do_nanosleep");

	for (size_t i = 0; i < WR_COUNT(callers); i++) {
		const struct range range = true_range(*row, callers[i]);

		assert_between(total(under(rows, callers[i]), "total_ns"), range.low, range.high);
	}
}

static const char *const other_sleeps[] = {
	"6.1-once/sleeps.data",         "6.1-delay/sleeps.data",     "6.1-s390x/sleeps.data",
	"6.1/sleeps-cs.data",           "6.1/sleeps-overwrite.data", "6.1/sleeps-pipe.data",
	"6.1/sleeps-syscall-ends.data", "6.1/sleeps-threads.data",   "6.1/sleeps-zstd.data",
};

TEST_EACH(three_sleeps_however_they_were_recorded, other_sleeps)
{
	const struct table rows =
		under(csv("waits --comm scenes --min-wait 9ms %s", fixture(*row)), "do_nanosleep");

	ck_assert_uint_eq(rows.count, WR_COUNT(callers));
	for (size_t i = 0; i < WR_COUNT(callers); i++) {
		const struct range range = true_range(*row, callers[i]);

		assert_between(number(rows, i, "duration_ns"), range.low, range.high);
	}
}

TEST(the_demo_is_whole_and_warns_of_nothing)
{
	const char *demo = fixture("demo/naps.data");
	const struct run run = waitreport("--strict %s", demo);
	const struct table rows = where(csv("%s", demo), "state", "sleep");

	assert_lacks(run.err, "warning");
	assert_contains(run.out, "(1.00 s)-- sleep_1s");
	ck_assert_uint_eq(total(rows, "total_ns"), 1000320808 + 100293089 + 10246803);
	ck_assert_str_eq(cell(under(rows, "sleep_10ms"), 0, "callchain"),
			 "_start;main;sleep_10ms;nap;entry_SYSCALL_64_after_hwframe;do_syscall_64;"
			 "__x64_sys_nanosleep;hrtimer_nanosleep;do_nanosleep;schedule;__schedule");
}

static const char *const eight_copies[] = { "6.1-repeats/sleeps.data",
					    "6.1-repeats/sleeps-injected.data" };

TEST_EACH(eight_copies_count_once, eight_copies)
{
	const uint64_t delays[] = { 1000367036, 100337085, 10173248 };
	const struct table rows = under(csv("waits %s", fixture(*row)), "do_nanosleep");

	ck_assert_uint_eq(rows.count, WR_COUNT(delays));
	for (size_t i = 0; i < WR_COUNT(delays); i++)
		ck_assert_uint_eq(number(rows, i, "duration_ns"), delays[i]);
}

static struct table twin_sleeps(const char *recording)
{
	return where(where(csv("%s", fixture(recording)), "comm", "twin"), "state", "sleep");
}

static const char *const twins[] = { "6.1-repeats/twins.data.zst", "7.2/twins.data.zst",
				     "6.1/sched-record.data" };

TEST_EACH(every_one_of_120_sleeps_is_counted, twins)
{
	ck_assert_uint_eq(total(twin_sleeps(*row), "count"), 120);
}

TEST(uneven_copies_add_up_to_the_nanosecond)
{
	ck_assert_uint_eq(total(twin_sleeps("6.1-repeats/twins.data.zst"), "total_ns"), 1622627311);
}

TEST(only_the_sleeps_that_passed_a_filter_end_at_a_wake_up)
{
	const char *recording = "6.1-once/twins-filtered.data.zst";
	const struct table woken = where(twin_sleeps(recording), "ended_by", "wakeup");
	const struct range range = true_range(recording, "twin_long");

	ck_assert_uint_eq(total(woken, "count"), 60);
	assert_between(total(woken, "total_ns"), range.low, range.high);
}

TEST(missing_ends_are_admitted_with_a_remedy)
{
	const char *recording = fixture("6.1/sleeps-no-ends.data");
	const struct run run = waitreport("%s", recording);

	ck_assert_str_eq(distinct(under(csv("%s", recording), "do_nanosleep"), "bound"), "at-most");
	assert_contains(text("%s%s", run.out, run.err), "--switch-events");
}

static const char *const locks[] = { "6.1/locks-pidns.data.zst", "7.2/locks-zstd.data" };

TEST_EACH(lock_waits_agree_with_the_programs_clocks, locks)
{
	const struct table rows = where(csv("--comm hot %s", fixture(*row)), "syscall", "futex");
	const struct range range = true_range(*row, "want_hot");

	assert_between(total(rows, "total_ns"), range.low, range.high);
	assert_contains(distinct(rows, "ended_by"), "wakeup");
}

TEST(preemptions_are_waits)
{
	const struct table rows = csv("--comm victim %s", fixture("6.1/thief.data.zst"));

	ck_assert_uint_eq(total(where(rows, "state", "preempted"), "count"), 41);
	ck_assert_uint_eq(total(where(rows, "state", "preempted"), "total_ns"), 615192950);
}

TEST(stopped_killed_and_abandoned_threads)
{
	const struct table rows = csv("%s", fixture("6.1/lives.data"));
	const struct range stopped = true_range("6.1/lives.data", "stopped");

	assert_between(total(where(rows, "state", "stopped"), "total_ns"), stopped.low - MS(1),
		       stopped.high);
	assert_between(total(where(where(rows, "comm", "killed"), "state", "sleep"), "total_ns"),
		       MS(123.1), MS(123.4));
	assert_between(total(where(rows, "comm", "left-asleep"), "total_ns"), MS(45), MS(60));
}

TEST(an_attached_recording_has_open_ends)
{
	const struct table rows = csv("%s", fixture("6.1/attach.data"));

	ck_assert_str_eq(distinct(where(rows, "comm", "ticker"), "bound"), "at-least exact");
	ck_assert_str_eq(distinct(where(rows, "comm", "stuck"), "bound"), "at-least");
}

TEST(losses_are_told)
{
	const char *recording = fixture("6.1/storm-lost.data.zst");

	ck_assert_uint_eq(
		json_number(waitreport("info --format json %s", recording).out, "samples"), 2613);
	assert_contains(waitreport("%s", recording).err, "lost");
}

TEST(a_killed_recording_is_salvaged)
{
	const struct run run = waitreport("--csv --comm ticker %s", fixture("6.1/killed.data"));

	assert_between(number(where(parse_csv(run.out), "bound", "exact"), 0, "max_ns"), MS(695),
		       MS(720));
	assert_contains(run.err, "offset");
}

TEST(a_recording_of_syscalls_alone_says_what_it_lacks)
{
	const struct run run = shell("waitreport %s", fixture("6.1/sleeps-syscalls-only.data"));

	ck_assert_int_eq(run.status, 0);
	assert_contains(run.out, "clock_nanosleep");
	assert_contains(run.err, "this is the syscalls view");
	assert_contains(run.err, "sched:sched_switch");
}
