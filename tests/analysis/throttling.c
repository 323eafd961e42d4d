/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which waits a cgroup's CPU quota throttled, and what `threads`, `cpu` and `why` make of that. */
#include "support/command.h"
#include "support/scenario.h"
#include "support/sidecar.h"

enum {
	HOG = 201,
	WORKER = APP + 1,
	CHILD = 150,
};

/** In these tests its periods end at 3 ms, 23 ms, 43 ms and so on. */
#define QUOTA "quota /web 5000000 20000000\n"
#define IN_WEB "cgroup 100 0 0 /web\n"

static const char *rise(double from, double to, int periods, double ms)
{
	return text("throttled %" PRIu64 " %" PRIu64 " %d %" PRIu64 "\n", TIME(from), TIME(to),
		    periods, MS(ms));
}

/** One for each of the periods that end at 23, 43, 63 and 83 ms. */
static const char *four_rises(double ms)
{
	return text("%s%s%s%s", rise(21, 26, 1, ms), rise(41, 46, 1, ms), rise(61, 66, 1, ms),
		    rise(81, 86, 1, ms));
}

static struct builder *machine(const char *release)
{
	struct builder *b = start_app((struct setup){
		.release = release, .system_wide = true, .cmdline = "perf record -a app" });

	bystander(b, HOG, "hog");
	return b;
}

/** A runnable thread loses its CPU to `rival`, which may be IDLE, and gets it back. */
static void lose_cpu(struct builder *b, int32_t cpu, int32_t tid, double from, double to,
		     int32_t rival)
{
	sched_switch(b, AT(from, cpu, tid), 'R', rival, "preempt_schedule");
	sched_switch(b, AT(to, cpu, rival), 'R', tid, "preempt_schedule");
}

/** APP is off the CPU for the last 15 ms of four periods. */
static struct builder *throttled_by_turns(struct builder *b, int32_t rival)
{
	for (int end = 23; end < 100; end += 20)
		lose_cpu(b, 0, APP, end - 15, end, rival);
	return b;
}

static void finish_with(struct builder *b, const char *lines)
{
	finish_and_save(b);
	save_sidecar("perf.data", text("command 100 app\n%s", lines));
}

static uint64_t throttled(int32_t tid)
{
	return total(csv("threads --tid %d " BUILT, tid), "throttled_ns");
}

static uint64_t blamed_on(const char *name)
{
	return total(where(csv("cpu " BUILT), "name", name), "total_ns");
}

TEST(the_quota_is_blamed_and_not_whoever_ran)
{
	finish_with(throttled_by_turns(machine(NULL), HOG),
		    text(IN_WEB QUOTA "%s", four_rises(15)));

	const struct table threads = csv("threads " BUILT), thieves = csv("cpu " BUILT);
	const struct run why = waitreport("why " BUILT);

	ck_assert_uint_eq(total(threads, "throttled_ns"), MS(60));
	ck_assert_uint_eq(total(threads, "preempted_ns"), MS(60));
	assert_contains(waitreport("threads " BUILT).out,
			"60.0 ms was throttled by the CPU quota of cgroup /web (0.25 CPUs)");
	assert_lacks(waitreport("threads " BUILT).err, "cgroup");
	ck_assert_str_eq(distinct(thieves, "kind"), "quota");
	ck_assert_str_eq(distinct(thieves, "victim_state"), "runnable");
	ck_assert_uint_eq(total(thieves, "count"), 4);
	ck_assert_uint_eq(blamed_on("/web (0.25 CPUs)"), MS(60));
	assert_contains(waitreport("cpu " BUILT).out, "no task is to blame: 60.0 ms");
	assert_contains(why.out, "by the CPU quota of cgroup /web (0.25 CPUs)");
	assert_lacks(why.out, "preempted by hog");
}

static const char *const innocent_quotas[] = {
	"",
	IN_WEB QUOTA,
	"cgroup 100 0 0 /web2\n" QUOTA "throttled 100000000000 100090000000 4 60000000\n",
	"cgroup 201 0 0 /web\n" QUOTA "throttled 100000000000 100090000000 4 60000000\n",
	IN_WEB QUOTA "throttled 100090000000 100095000000 1 15000000\n",
};

TEST_EACH(a_hog_is_blamed_if_no_quota_of_the_thread_was_hit_then, innocent_quotas)
{
	finish_with(throttled_by_turns(machine(NULL), HOG), *row);
	ck_assert_uint_eq(throttled(APP), 0);
	ck_assert_uint_eq(blamed_on("hog"), MS(60));
	assert_lacks(waitreport("threads " BUILT).out, "throttled");
	assert_lacks(waitreport("why " BUILT).out, "quota");
}

TEST(a_hog_keeps_the_waits_within_a_period_and_the_time_after_its_end)
{
	struct builder *b = machine(NULL);

	for (int end = 23; end < 100; end += 20) {
		lose_cpu(b, 0, APP, end - 16, end - 13, HOG);
		lose_cpu(b, 0, APP, end - 10, end + 2, HOG);
	}
	finish_with(b, text(IN_WEB QUOTA "%s", four_rises(10)));
	ck_assert_uint_eq(throttled(APP), MS(40));
	ck_assert_uint_eq(blamed_on("hog"), MS(20));
	assert_contains(waitreport("why " BUILT).out, "40.0 ms  app was throttled by");
	assert_contains(waitreport("why " BUILT).out, "preempted by hog (20.0 ms)");
	ck_assert_uint_eq(total(csv("threads --time +20ms,+35ms " BUILT), "throttled_ns"), MS(5));
	ck_assert_uint_eq(
		total(where(csv("cpu --time +20ms,+35ms " BUILT), "kind", "quota"), "total_ns"),
		MS(5));
}

TEST(a_per_task_recording_spares_the_first_task_too)
{
	struct builder *b = per_task();

	for (int end = 23; end < 100; end += 20) {
		sched_switch(b, AT(end - 10, 0, APP), 'R', HOG, "preempt_schedule");
		switch_in(b, AT(end + 2, 0, APP), 0);
	}
	finish_with(b, text(IN_WEB QUOTA "%s", four_rises(10)));
	ck_assert_uint_eq(throttled(APP), MS(40));
	ck_assert_uint_eq(total(where(csv("cpu " BUILT), "kind", "task"), "total_ns"), MS(8));
}

TEST(no_more_time_is_claimed_than_was_counted)
{
	finish_with(throttled_by_turns(machine(NULL), HOG),
		    text(IN_WEB QUOTA "%s", four_rises(13.5)));
	ck_assert_uint_eq(throttled(APP), MS(54));
	ck_assert_uint_eq(blamed_on("hog"), MS(6));
}

TEST(no_more_periods_are_claimed_than_were_counted)
{
	struct builder *b = machine(NULL);

	lose_cpu(b, 0, APP, 8, 23, HOG);
	lose_cpu(b, 0, APP, 40, 44, HOG);
	lose_cpu(b, 0, APP, 48, 63, HOG);
	finish_with(b, text(IN_WEB QUOTA "%s", rise(0, 99, 2, 30)));
	ck_assert_uint_eq(throttled(APP), MS(30));
	ck_assert_uint_eq(total(csv("threads --time +39ms,+45ms " BUILT), "throttled_ns"), 0);
}

TEST(a_wait_off_the_grid_is_not_throttled_however_much_was_counted)
{
	struct builder *b = machine(NULL);

	lose_cpu(b, 0, APP, 8, 23, HOG);
	lose_cpu(b, 0, APP, 26, 38, HOG);
	lose_cpu(b, 0, APP, 48, 63, HOG);
	lose_cpu(b, 0, APP, 68, 83, HOG);
	finish_with(b, text(IN_WEB QUOTA "%s", rise(0, 99, 4, 200)));
	ck_assert_uint_eq(throttled(APP), MS(45));
	assert_contains(waitreport("threads " BUILT).err,
			"was throttled for 200 ms, of which 45.0 ms shows as waits for a CPU");
}

TEST(an_overdraft_lasts_through_several_periods)
{
	struct builder *b = machine(NULL);

	lose_cpu(b, 0, APP, 8, 63, IDLE);
	finish_with(b, text(IN_WEB QUOTA "%s%s%s", rise(21, 26, 1, 0), rise(41, 46, 1, 0),
			    rise(61, 66, 1, 55)));
	ck_assert_uint_eq(throttled(APP), MS(55));
	ck_assert_uint_eq(json_number(waitreport("cpu --format json " BUILT).out, "idle_cpu_ns"),
			  0);
}

TEST(a_wake_up_into_a_throttled_cgroup_counts_and_the_sleep_does_not)
{
	struct builder *b = machine(NULL);

	sched_switch(b, AT(8, 0, APP), 'S', HOG, NAP);
	sched_waking(b, AT(12, 0, HOG), APP);
	sched_switch(b, AT(23, 0, HOG), 'R', APP, "preempt_schedule");
	finish_with(b, text(IN_WEB QUOTA "%s", rise(21, 26, 1, 15)));
	ck_assert_uint_eq(throttled(APP), MS(11));
	ck_assert_uint_eq(total(csv("threads " BUILT), "runqueue_ns"), MS(11));
}

TEST(without_the_wake_up_it_is_only_a_note)
{
	struct builder *b = machine(NULL);

	sched_switch(b, AT(8, 0, APP), 'S', HOG, NAP);
	sched_switch(b, AT(23, 0, HOG), 'R', APP, "preempt_schedule");
	finish_with(b, text(IN_WEB QUOTA "%s", rise(21, 26, 1, 11)));
	ck_assert_uint_eq(throttled(APP), 0);
	assert_contains(waitreport("threads " BUILT).err, "in sleeps with no recorded wake-up");
}

TEST(each_cpu_has_its_share_of_what_was_counted)
{
	struct builder *b = machine(NULL);

	spawn(b, 1, 1, APP, WORKER, "worker");
	sched_switch(b, AT(8, 0, APP), 'R', IDLE, "preempt_schedule");
	sched_switch(b, AT(10, 1, WORKER), 'R', IDLE, "preempt_schedule");
	run_on(b, 23, 0, APP);
	run_on(b, 23, 1, WORKER);
	finish_with(b, text(IN_WEB QUOTA "%s", rise(21, 26, 1, 28)));
	ck_assert_uint_eq(throttled(APP), MS(15));
	ck_assert_uint_eq(throttled(WORKER), MS(13));
}

static const struct {
	const char *release;
	double first;
} kernels[] = { { "6.1.0", 11 }, { "6.18.0", 15 } };

/** The counters have room for more, as if other processes were throttled on other CPUs. */
TEST_EACH(a_sibling_that_runs_later_moves_the_start_only_on_old_kernels, kernels)
{
	struct builder *b = machine(row->release);

	fork_thread(b, AT(1, 0, APP), APP, WORKER);
	sched_switch(b, AT(8, 0, APP), 'R', WORKER, "preempt_schedule");
	sched_switch(b, AT(12, 0, WORKER), 'R', IDLE, "preempt_schedule");
	run_on(b, 23, 0, WORKER);
	sched_switch(b, AT(25, 0, WORKER), 'S', APP, NAP);
	finish_with(b, text(IN_WEB QUOTA "%s", rise(18, 23, 1, 40)));
	ck_assert_uint_eq(throttled(APP), MS(row->first));
	ck_assert_uint_eq(throttled(WORKER), MS(11));
}

TEST(a_child_that_was_never_seen_is_where_its_parent_was)
{
	struct builder *b = machine(NULL);

	spawn(b, 1, 1, CHILD, CHILD, "child");
	lose_cpu(b, 1, CHILD, 8, 23, IDLE);
	finish_with(b, text("cgroup 100 0 0 /web/a\n" QUOTA "%s", rise(21, 26, 1, 15)));
	ck_assert_uint_eq(throttled(CHILD), MS(15));

	save_sidecar("perf.data", text(IN_WEB "cgroup 150 0 %" PRIu64 " /\n" QUOTA "%s", TIME(5),
				       rise(21, 26, 1, 15)));
	ck_assert_uint_eq(throttled(CHILD), 0);
}

TEST(a_quota_counts_from_the_move_into_its_cgroup)
{
	finish_with(throttled_by_turns(machine(NULL), HOG),
		    text("cgroup 100 0 0 /\ncgroup 100 %" PRIu64 " %" PRIu64 " /web\n" QUOTA "%s",
			 TIME(45), TIME(50), four_rises(15)));
	ck_assert_uint_eq(throttled(APP), MS(30));
}

TEST(two_quotas_at_once_count_once)
{
	finish_with(throttled_by_turns(machine(NULL), HOG),
		    text(IN_WEB QUOTA "%squota / 20000000 20000000\n%s", four_rises(15),
			 rise(21, 26, 1, 15)));
	ck_assert_uint_eq(throttled(APP), MS(60));
}

TEST(a_wait_at_the_stop_is_throttled_if_a_later_reading_counts_it)
{
	struct builder *b = throttled_by_turns(machine(NULL), HOG);

	sched_switch(b, AT(88, 0, APP), 'R', HOG, "preempt_schedule");
	clock_sample(b, AT(95, 0, HOG), NULL);
	save_sidecar(save(b, "perf.data"), text(IN_WEB QUOTA "%s", four_rises(15)));
	ck_assert_uint_eq(throttled(APP), MS(60));
	save_sidecar("perf.data", text(IN_WEB QUOTA "%s%s", four_rises(15), rise(95, 200, 5, 75)));
	ck_assert_uint_eq(throttled(APP), MS(67));
}

static const struct {
	double period, wait;
	int32_t rival;
	const char *sign;
} patterns[] = {
	{ 77, 30, IDLE, "10 long waits began with a CPU going idle" },
	{ 100, 60, HOG, "10 long waits for a CPU in a row ended 100 ms apart" },
	{ 77, 30, HOG, NULL },
	// Its turn among 25 busy tasks.
	{ 100, 96, HOG, NULL },
};

TEST_EACH(without_counters_the_pattern_is_only_a_note, patterns)
{
	struct builder *b = machine(NULL);

	for (int i = 1; i <= 10; i++)
		lose_cpu(b, 0, APP, i * row->period - row->wait, i * row->period, row->rival);
	save(b, "perf.data");

	const char *notes = waitreport("threads " BUILT).err;

	ck_assert_uint_eq(throttled(APP), 0);
	if (row->sign) {
		assert_contains(notes, row->sign);
		assert_contains(waitreport("cpu " BUILT).err, "`waitreport record` would tell");
	} else {
		assert_lacks(notes, "quota");
	}
}

TEST_TIMES(any_counters_stay_within_the_time_spent_runnable, 20)
{
	uint64_t seed = (uint64_t)turn;
	const uint64_t huge = turn % 4 ? 1 : UINT64_C(1) << 36;
	const char *lines = text(IN_WEB "quota /web 1 %" PRIu32 "\n",
				 1 + random_below(&seed, turn % 2 ? 100 : MS(50)));

	for (int from = 0; from < 100; from += 10)
		lines = text("%sthrottled %" PRIu64 " %" PRIu64 " %" PRIu32 " %" PRIu64 "\n", lines,
			     TIME(from), TIME(from + 11), random_below(&seed, 3),
			     huge * random_below(&seed, MS(30)));
	finish_with(throttled_by_turns(machine(NULL), HOG), lines);
	ck_assert_uint_le(throttled(APP), MS(60));
	ck_assert_uint_eq(total(csv("cpu " BUILT), "total_ns"), MS(60));
}
