/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cpu view. */
#include "support/command.h"
#include "support/scenario.h"

enum {
	HOG = 201
};

#define PREEMPTED "preempt_schedule"

static const struct tracepoint irq_entry = { "irq:irq_handler_entry",
					     { { "int", "irq" }, { DYNAMIC_TEXT, "name" } } };
static const struct tracepoint irq_exit = { "irq:irq_handler_exit",
					    { { "int", "irq" }, { "int", "ret" } } };
static const struct tracepoint softirq_entry = { "irq:softirq_entry",
						 { { "unsigned int", "vec" } } };
static const struct tracepoint softirq_exit = { "irq:softirq_exit", { { "unsigned int", "vec" } } };
static const struct tracepoint migrate = { "sched:sched_migrate_task",
					   { { "char", "comm", 16 },
					     { "pid_t", "pid" },
					     { "int", "prio" },
					     { "int", "orig_cpu" },
					     { "int", "dest_cpu" } } };

static struct builder *with_hogs(void)
{
	struct builder *b = system_wide_command();

	bystander(b, OTHER, "other");
	bystander(b, HOG, "hog");
	return b;
}

/** APP is preempted 10..20 by two tasks. It sleeps 30..50 while HOG runs, and queues until 54. */
static void build_theft(void)
{
	struct builder *b = with_hogs();

	sched_switch(b, AT(10, 0, APP), 'R', OTHER, PREEMPTED);
	sched_switch(b, AT(13, 0, OTHER), 'S', HOG, NAP);
	sched_switch(b, AT(20, 0, HOG), 'R', APP, PREEMPTED);
	sched_switch(b, AT(30, 0, APP), 'S', HOG, NAP);
	sched_waking(b, AT(50, 0, HOG), APP);
	sched_switch(b, AT(54, 0, HOG), 'R', APP, PREEMPTED);
	finish_and_save(b);
}

TEST(each_task_is_charged_its_turns)
{
	build_theft();

	const struct table rows = csv("cpu " BUILT), hog = where(rows, "name", "hog");

	ck_assert_str_eq(distinct(rows, "victim_state"), "runnable");
	ck_assert_uint_eq(total(where(rows, "name", "other"), "total_ns"), 3 * WR_MS);
	ck_assert_uint_eq(total(hog, "id"), HOG);
	ck_assert_uint_eq(total(hog, "count"), 2);
	ck_assert_uint_eq(total(hog, "total_ns"), 11 * WR_MS);
	ck_assert_uint_eq(total(hog, "min_ns"), 4 * WR_MS);
	ck_assert_uint_eq(total(hog, "max_ns"), 7 * WR_MS);
	ck_assert_uint_eq(
		total(where(csv("cpu --asleep " BUILT), "victim_state", "asleep"), "total_ns"),
		20 * WR_MS);
	ck_assert_uint_eq(total(csv("cpu --time +12ms,+15ms " BUILT), "total_ns"), 3 * WR_MS);
}

TEST(histograms_have_powers_of_two)
{
	build_theft();

	const struct table rows = csv("cpu --histogram " BUILT),
			   off = where(rows, "histogram", "off-cpu");

	ck_assert_uint_eq(total(where(rows, "histogram", "on-cpu"), "total_ns"), 66 * WR_MS);
	ck_assert_uint_eq(total(where(rows, "histogram", "runqueue"), "total_ns"), 14 * WR_MS);
	ck_assert_uint_eq(total(off, "count"), 2);
	ck_assert_uint_eq(total(where(off, "from_ns", "16777216"), "total_ns"), 24 * WR_MS);
	ck_assert_uint_eq(total(where(off, "below_ns", "16777216"), "total_ns"), 10 * WR_MS);
	assert_contains(waitreport("cpu --format json " BUILT).out, "\"histograms\"");
}

TEST(a_moved_thread_waits_on_its_new_cpu)
{
	struct builder *b = with_hogs();

	run_on(b, 5, 1, HOG);
	sched_switch(b, AT(10, 0, APP), 'R', OTHER, PREEMPTED);
	trace(b, AT(12, 0, OTHER), &migrate, (struct sample){ 0 },
	      VALUES({ .text = "app" }, { APP }, { 120 }, { 0 }, { 1 }));
	sched_switch(b, AT(20, 1, HOG), 'R', APP, PREEMPTED);
	exit_thread(b, AT(100, 1, APP));
	save(b, "perf.data");

	const struct table rows = csv("cpu " BUILT);
	const struct table hog = where(rows, "name", "hog");

	ck_assert_uint_eq(total(rows, "total_ns"), 10 * WR_MS);
	ck_assert_uint_eq(total(rows, "moved_ns"), 8 * WR_MS);
	ck_assert_uint_eq(total(hog, "count"), 1);
	ck_assert_uint_eq(total(hog, "moved_count"), 1);
	ck_assert_uint_eq(total(hog, "total_ns"), 8 * WR_MS);
	ck_assert_uint_eq(total(hog, "min_ns"), 8 * WR_MS);
	ck_assert_uint_eq(total(hog, "max_ns"), 8 * WR_MS);
	assert_contains(waitreport("cpu " BUILT).out, "while they were runnable: 10.0 ms");
	assert_contains(waitreport("cpu " BUILT).out, "moved while preempted: 8.00 ms");
	assert_contains(waitreport("cpu " BUILT).out, "1 from CPU 0 to CPU 1");
}

TEST(nested_interrupts_count_once)
{
	struct builder *b = with_hogs();

	trace(b, AT(10, 0, APP), &softirq_entry, (struct sample){ 0 }, VALUES({ 3 }));
	trace(b, AT(11, 0, APP), &irq_entry, (struct sample){ 0 },
	      VALUES({ 24 }, { .text = "eth0" }));
	trace(b, AT(13, 0, APP), &irq_exit, (struct sample){ 0 }, VALUES({ 24 }, { 1 }));
	trace(b, AT(17, 0, APP), &softirq_exit, (struct sample){ 0 }, VALUES({ 3 }));
	trace(b, AT(20, 1, IDLE), &irq_entry, (struct sample){ 0 },
	      VALUES({ 24 }, { .text = "eth0" }));
	trace(b, AT(29, 1, IDLE), &irq_exit, (struct sample){ 0 }, VALUES({ 24 }, { 1 }));
	sched_switch(b, AT(30, 0, APP), 'R', APP, PREEMPTED);
	finish_and_save(b);

	const struct table rows = csv("cpu " BUILT), irq = where(rows, "kind", "irq");

	ck_assert_str_eq(distinct(rows, "name"), "NET_RX eth0");
	ck_assert_uint_eq(total(irq, "id"), 24);
	ck_assert_uint_eq(total(irq, "total_ns"), 2 * WR_MS);
	ck_assert_uint_eq(total(where(rows, "kind", "softirq"), "total_ns"), 5 * WR_MS);
}

TEST(a_per_task_recording_bounds_the_first_thief)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'R', OTHER, PREEMPTED);
	switch_out(b, AT(10, 0, APP), true, OTHER);
	switch_in(b, AT(25, 0, APP), HOG);
	finish_and_save(b);

	const struct table rows = csv("cpu " BUILT);

	ck_assert_uint_eq(total(rows, "id"), OTHER);
	ck_assert_uint_eq(total(rows, "total_ns"), 15 * WR_MS);
	ck_assert_str_eq(distinct(rows, "bound"), "at-most");
	assert_contains(waitreport("cpu " BUILT).err, "-a adds");
}

/** Turns are dropped many times meanwhile, and none that the long wait needs may be among them. */
TEST(a_long_wait_is_charged_every_turn)
{
	enum {
		TURNS = 60000
	};
	struct builder *b = with_hogs();
	const double step = 0.03125;

	sched_switch(b, AT(10, 0, APP), 'R', OTHER, PREEMPTED);
	for (int i = 1; i < TURNS; i++)
		sched_switch(b, AT(10 + i * step, 0, i % 2 ? OTHER : HOG), 'R', i % 2 ? HOG : OTHER,
			     PREEMPTED);
	sched_switch(b, AT(10 + TURNS * step, 0, HOG), 'R', APP, PREEMPTED);
	exit_thread(b, AT(3000, 0, APP));
	save(b, "perf.data");

	const struct table rows = csv("cpu " BUILT);

	ck_assert_uint_eq(total(where(rows, "name", "hog"), "count"), TURNS / 2);
	ck_assert_uint_eq(total(rows, "total_ns"), TURNS * 31250);
}

TEST(a_recording_without_switches_is_refused)
{
	const struct run run = shell("waitreport cpu %s", fixture("6.1/sleeps-syscalls-only.data"));

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, "perf record -a");
}

/** The figures are sums over the file's sched_switch and sched_migrate_task records, as perf prints
 * them. */
TEST(a_real_victim_is_accounted_for)
{
	const char *file = fixture("6.1/thief.data.zst");
	const struct table rows = csv("cpu --comm victim %s", file),
			   hog = where(rows, "name", "hog-a");
	const struct table victim = csv("threads --comm victim %s", file);
	const struct table tasks = where(rows, "kind", "task");

	ck_assert_uint_eq(total(victim, "involuntary_switches"), 41);
	ck_assert_uint_eq(total(victim, "preempted_ns"), 615192950);
	ck_assert_uint_eq(total(victim, "migrations"), 3);
	ck_assert_uint_eq(total(hog, "count"), 39);
	ck_assert_uint_eq(total(hog, "moved_count"), 1);
	ck_assert_uint_eq(total(hog, "total_ns"), 303382526 + 3451904);
	ck_assert_uint_eq(total(hog, "moved_ns"), 3451904);
	ck_assert_uint_eq(total(where(rows, "name", "local_timer"), "count"), 83);
	ck_assert_uint_eq(
		total(tasks, "total_ns") +
			json_number(waitreport("cpu --comm victim --format json %s", file).out,
				    "idle_cpu_ns"),
		615192950);
}
