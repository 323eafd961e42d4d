/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the command prints: its views, formats and filters, and names made safe. */
#include "support/builder-internal.h"
#include "support/command.h"
#include "support/scenario.h"

#define NANOSLEEP 35

enum {
	WORKER = APP + 1,
	CHILD = APP + 2,
	KWORKER = OTHER + 1,
};

static void wait_between(struct builder *b, int32_t cpu, int32_t tid, char state, double from,
			 double to, const char *chain)
{
	sched_switch(b, AT(from, cpu, tid), state, IDLE, chain);
	run_on(b, to, cpu, tid);
}

/*
 * app sleeps 10 and 30 ms, its thread "worker" is blocked 5 ms and its child process sleeps 2 ms.
 * Outside the command, "other" sleeps 50 ms and a kernel thread idles 70 ms.
 */
static void save_machine(const char *cmdline)
{
	struct builder *b =
		start_app((struct setup){ .system_wide = true, .cpus = 5, .cmdline = cmdline });

	existing_thread(b, OTHER, OTHER, "other");
	existing_thread(b, KWORKER, KWORKER, "kworker");
	fork_thread(b, AT(1, 0, APP), APP, WORKER);
	run_on(b, 2, 1, WORKER);
	rename_thread(b, AT(3, 1, WORKER), "worker");
	fork_thread(b, AT(4, 1, WORKER), CHILD, CHILD);
	run_on(b, 5, 2, CHILD);
	exec_program(b, AT(6, 2, CHILD), "child");
	wait_between(b, 0, APP, 'S', 10, 20, "short_caller;" NAP);
	wait_between(b, 0, APP, 'S', 30, 60, "long_caller;" NAP);
	wait_between(b, 1, WORKER, 'D', 40, 45, READ);
	wait_between(b, 2, CHILD, 'S', 70, 72, READ);
	wait_between(b, 3, OTHER, 'S', 25, 75, NAP);
	wait_between(b, 4, KWORKER, 'I', 15, 85, "worker_thread;schedule");
	exit_thread(b, AT(100, 0, APP));
	arrange_in_rounds(b, MS(10));
	save(b, "perf.data");
}

static void save_command(void)
{
	save_machine("perf record -a -e sched:sched_switch app");
}

static const struct {
	const char *options;
	uint64_t total_ms;
} filters[] = {
	{ "", 47 },
	{ "--all", 167 },
	{ "--pid 100", 45 },
	{ "--pid 102,200", 52 },
	{ "--tid 101", 5 },
	{ "--comm other", 50 },
	{ "--comm worker", 5 },
	{ "--comm app,child", 42 },
	{ "--state blocked", 5 },
	{ "--state idle", 70 },
	{ "--pid 100 --state sleep", 40 },
	{ "--pid 100 --min-wait 10ms", 40 },
	{ "--pid 100 --min-wait 10001us", 30 },
	{ "--pid 100 --max-wait 0.01s", 15 },
	{ "--pid 100 --focus nap", 40 },
	{ "--pid 100 --ignore long_caller", 15 },
	{ "--pid 100 --focus nap --ignore long_caller", 10 },
	{ "--pid 100 --time 100.015,100.042", 5 + 12 + 2 },
	{ "--pid 100 --time 100.050,", 10 },
	{ "--pid 100 --time ,100.012", 2 },
	{ "--pid 999", 0 },
};

TEST_EACH(filters_pick_what_is_shown, filters)
{
	save_command();
	ck_assert_uint_eq(total(csv(BUILT " %s", row->options), "total_ns"), row->total_ms * WR_MS);
}

TEST(the_waits_view_takes_the_same_filters)
{
	save_command();
	ck_assert_str_eq(distinct(csv("waits " BUILT), "comm"), "app child worker");
	ck_assert_uint_eq(total(csv("waits --all --min-wait 30ms " BUILT), "duration_ns"), MS(150));
}

TEST(a_report_that_opens_on_the_command_says_so)
{
	save_command();

	const struct run run = waitreport(BUILT);
	assert_lacks(run.out, "kworker");
	assert_contains(text("%s%s", run.out, run.err), "--all");
	assert_lacks(waitreport(BUILT " --format json").out, "kworker");
}

TEST(a_recording_of_sleep_is_about_the_machine_but_not_its_idle_threads)
{
	save_machine("perf record -a -e sched:sched_switch sleep 1");
	ck_assert_str_eq(distinct(csv(BUILT), "comm"), "app child other worker");
}

TEST(a_report_row_sums_the_waits_that_are_alike)
{
	struct builder *b = system_wide();

	for (int i = 1; i <= 3; i++) {
		sys_enter(b, AT(20 * i - 1, 0, APP), NANOSLEEP, NULL);
		wait_between(b, 0, APP, 'S', 20 * i, 21 * i, NAP);
		sys_exit(b, AT(21 * i + 1, 0, APP), NANOSLEEP, 0);
	}
	save(b, "perf.data");

	static const char *const expected[][2] = {
		{ "comm", "app" },          { "pid", "100" },        { "tid", "100" },
		{ "state", "sleep" },       { "bound", "exact" },    { "ended_by", "switch-in" },
		{ "syscall", "nanosleep" }, { "count", "3" },        { "total_ns", "6000000" },
		{ "min_ns", "1000000" },    { "max_ns", "3000000" }, { "callchain", NAP },
	};
	const struct table rows = csv(BUILT);
	const char *json = waitreport(BUILT " --format json").out;

	ck_assert_uint_eq(rows.count, 1);
	for (size_t i = 0; i < WR_COUNT(expected); i++) {
		ck_assert_str_eq(cell(rows, 0, expected[i][0]), expected[i][1]);
		assert_contains(json, text("\"%s\":", expected[i][0]));
	}
	ck_assert_uint_eq(json_number(json, "max_ns"), MS(3));
	assert_contains(json, "\"do_nanosleep\"");
}

TEST(waits_come_in_the_order_of_their_ends)
{
	save_command();

	const struct table rows = csv("waits --all " BUILT);
	ck_assert_uint_eq(rows.count, 6);
	for (size_t i = 1; i < rows.count; i++)
		ck_assert_uint_ge(number(rows, i, "start_ns") + number(rows, i, "duration_ns"),
				  number(rows, i - 1, "start_ns") +
					  number(rows, i - 1, "duration_ns"));
}

TEST(a_wait_names_its_waker_unless_that_was_interrupted)
{
	struct builder *b = system_wide();

	existing_thread(b, OTHER, OTHER, "other");
	sched_switch(b, AT(10, 2, APP), 'S', IDLE, NAP);
	sched_waking(b, AT(20, 1, OTHER), APP);
	run_on(b, 21, 0, APP);
	sched_switch(b, AT(30, 0, APP), 'S', IDLE, NAP);
	sched_waking(b, (struct at){ TIME(40), 1, OTHER, IN_HARD_IRQ }, APP);
	run_on(b, 41, 0, APP);
	save(b, "perf.data");

	const struct table rows = where(csv("waits --tid 100 " BUILT), "state", "sleep");
	ck_assert_uint_eq(number(rows, 0, "start_ns"), TIME(10));
	ck_assert_uint_eq(number(rows, 0, "cpu"), 2);
	assert_contains(cell(rows, 0, "waker"), "other");
	assert_lacks(cell(rows, 1, "waker"), "other");
}

static void assert_before(const char *output, const char *first, const char *second)
{
	assert_contains(output, first);
	assert_contains(strstr(output, first), second);
}

TEST(the_graph_has_a_time_on_every_branch)
{
	save_command();

	const char *graph = waitreport("--tid 100 " BUILT).out;
	assert_before(graph, "---schedule", "do_nanosleep");
	assert_before(graph, "75.00% (30.0 ms)-- long_caller", "25.00% (10.0 ms)-- short_caller");
	assert_before(waitreport("--tid 100 --callers " BUILT).out, "long_caller", "do_nanosleep");
	assert_contains(waitreport("--tid 100 --ns " BUILT).out, "30000000");
	assert_lacks(waitreport("--tid 100 --percent-limit 30 " BUILT).out, "short_caller");
}

TEST(several_files_are_summed)
{
	save_command();
	save_again();
	ck_assert_uint_eq(total(csv(BUILT " again.data"), "total_ns"), MS(2 * 47));
}

TEST(info_counts_samples_losses_and_repeats)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	for (int32_t cpu = 0; cpu < 4; cpu++)
		sched_stat(b, AT(30 + cpu * 0.1, cpu, IDLE), "sleep", APP, MS(20));
	lose_records(b, AT(40, 1, APP), 17);
	lost_samples_summary(b, 17);
	save(b, "perf.data");

	const char *json = waitreport("info --format json " BUILT).out;
	ck_assert(json[0] == '{');
	ck_assert_uint_eq(json_number(json, "samples"), 5);
	ck_assert_uint_eq(json_number(json, "lost"), 17);
	ck_assert_uint_eq(json_number(json, "repeats_removed"), 3);
	assert_contains(waitreport("info " BUILT).out, "6.1.0-test");
	assert_contains(waitreport("info " BUILT).out, "sched:sched_stat_sleep");
	ck_assert_uint_gt(csv("info " BUILT).count, 0);
}

static const struct {
	enum off_cpu_layout layout;
	bool big_endian;
} off_cpu_files[] = {
	{ OFF_CPU_OLD_TOTAL },       { OFF_CPU_NEW_TOTAL },       { OFF_CPU_NEW_DIRECT },
	{ OFF_CPU_OLD_TOTAL, true }, { OFF_CPU_NEW_TOTAL, true }, { OFF_CPU_NEW_DIRECT, true },
};

TEST_EACH(perf_record_off_cpu, off_cpu_files)
{
	struct builder *b = start_app((struct setup){ .big_endian = row->big_endian });

	clock_sample(b, AT(1, 0, APP), NULL);
	map_file(b, AT(1, 0, APP), 0x400000, 0x2000, 0, "/nowhere/app");
	map_file(b, AT(1, 0, APP), 0x500000, 0x2000, 0, "/nowhere/library");
	fork_thread(b, AT(2, 0, APP), APP, WORKER);
	off_cpu_sample(b, AT(900, 0, WORKER), row->layout, MS(700), "0x401000;0x501000");
	exit_thread(b, AT(1000, 0, WORKER));
	exit_thread(b, AT(1001, 0, APP));
	save(b, "perf.data");

	const struct table rows = csv(BUILT);
	ck_assert_uint_eq(total(rows, "total_ns"), MS(700));
	ck_assert_uint_eq(number(rows, 0, "pid"), APP);
	ck_assert_uint_eq(number(rows, 0, "tid"), WORKER);
	ck_assert_str_eq(cell(rows, 0, "state"), "waiting");
	ck_assert_str_eq(cell(rows, 0, "callchain"), "[app];[library]");
}

/* The name is a thread's, a function's, the machine's and a word of the command line. */
static void save_with_name(const char *name)
{
	struct builder *b = new_builder((struct setup){
		.hostname = name, .release = name, .cmdline = text("perf record %s", name) });

	start_command(b, AT(0, 0, APP), name);
	map_file(b, AT(1, 0, APP), 0x400000, 0x1000, 0, text("/nowhere/%s", name));
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, "0x400100;" NAP);
	switch_in(b, AT(20, 0, APP), IDLE);
	save(b, "perf.data");
}

static const char *const csv_cells[][2] = {
	{ "a,b \"c\"", "a,b \"c\"" },
	{ "=1+1", "'=1+1" },
	{ "+1", "'+1" },
	{ "-1", "'-1" },
	{ "@sum", "'@sum" },
	{ "\xc3\xa9t\xc3\xa9", "\xc3\xa9t\xc3\xa9" },
};

TEST_EACH(a_name_stays_text_in_a_spreadsheet, csv_cells)
{
	save_with_name((*row)[0]);
	ck_assert_str_eq(cell(csv(BUILT), 0, "comm"), (*row)[1]);
	ck_assert_str_eq(cell(csv("waits " BUILT), 0, "comm"), (*row)[1]);
}

TEST(a_semicolon_in_a_frame_becomes_a_colon_except_in_json)
{
	save_with_name("a;b");
	ck_assert_str_eq(cell(csv(BUILT), 0, "callchain"), "[a:b];" NAP);
	assert_contains(waitreport("--format json " BUILT).out, "\"[a;b]\"");
}

/* A name, and the bytes of it that must not come out. */
static const char *const harmful_names[][2] = {
	{ "red\033[31m", "\033" },
	{ "bell\a", "\a" },
	{ "delete\177", "\177" },
	{ "csi\xc2\x9b"
	  "31m",
	  "\xc2\x9b" },
	{ "cut\xe6\x97", "\xe6" },
	{ "stray\xff", "\xff" },
	{ "long\xc0\x80", "\xc0" },
	{ "half\xed\xa0\x80", "\xed" },
};

TEST_EACH(no_control_character_or_broken_utf8_comes_out, harmful_names)
{
	static const char *const views[] = { "report", "waits", "info" };
	static const char *const formats[] = { "text", "csv", "json" };

	save_with_name((*row)[0]);
	for (size_t view = 0; view < WR_COUNT(views); view++)
		for (size_t format = 0; format < WR_COUNT(formats); format++) {
			const struct run run =
				waitreport("%s --format %s " BUILT, views[view], formats[format]);

			assert_lacks(run.out, (*row)[1]);
			assert_lacks(run.err, (*row)[1]);
		}
}

TEST(a_thread_whose_fork_was_lost_still_belongs_to_the_command)
{
	struct builder *b = system_wide();
	const int32_t worker = APP + 1;

	lose_records(b, AT(5, 0, APP), 1);
	wr_map_set(&b->pid_of, (uint32_t)worker, APP);
	sched_switch(b, AT(10, 1, worker), 'S', IDLE, READ);
	sched_waking(b, AT(30, 0, APP), worker);
	run_on(b, 31, 1, worker);
	save(b, "perf.data");
	ck_assert_uint_eq(total(under(csv("--state sleep " BUILT), "pipe_read"), "total_ns"),
			  MS(20));
}

TEST(wake_ups_within_a_hole_are_not_counted_as_repeats)
{
	struct builder *b = system_wide();

	run_on(b, 1, 1, OTHER);
	sched_switch(b, AT(2, 1, OTHER), 'S', IDLE, READ);
	sched_waking(b, AT(10, 0, APP), OTHER);
	sched_waking(b, AT(10.02, 0, APP), OTHER);
	lose_records(b, AT(20, 1, IDLE), 2);
	save(b, "perf.data");
	ck_assert_uint_eq(
		json_number(waitreport("info --format json " BUILT).out, "repeats_removed"), 0);
}

TEST(sleeps_without_a_wakeup_are_counted_against_all_sleeps)
{
	struct builder *b = system_wide_command();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	sched_waking(b, (struct at){ TIME(20), 0, IDLE, IN_HARD_IRQ }, APP);
	run_on(b, 25, 0, APP);
	sched_switch(b, AT(30, 0, APP), 'S', IDLE, READ);
	run_on(b, 40, 0, APP);
	finish_and_save(b);
	assert_contains(waitreport(BUILT).err, "1 of 2 sleeps have no recorded wake-up");
}
