/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters that match nothing, lists of names, and inputs that are given twice. */
#include "support/command.h"
#include "support/scenario.h"

/** APP sleeps in nap() from 10 to 30 ms. Its thread `name` lives from 40 to 70, and waits in
 * grab(). */
static void save_app(const char *path, const char *name)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, "outer;nap;schedule");
	switch_out(b, AT(10, 0, APP), false, 0);
	switch_in(b, AT(30, 0, APP), 0);
	fork_thread(b, AT(40, 0, APP), APP, APP + 1);
	switch_in(b, AT(40, 1, APP + 1), 0);
	rename_thread(b, AT(41, 1, APP + 1), name);
	sched_switch(b, AT(50, 1, APP + 1), 'S', IDLE, "outer;grab;schedule");
	switch_out(b, AT(50, 1, APP + 1), false, 0);
	switch_in(b, AT(60, 1, APP + 1), 0);
	exit_thread(b, AT(70, 1, APP + 1));
	exit_thread(b, AT(100, 0, APP));
	save(b, path);
}

static const struct {
	const char *filter, *warning;
} misses[] = {
	{ "--comm wroker", "--comm 'wroker' matches no thread; did you mean 'worker'?" },
	{ "--comm 'app, nosuch'",
	  "'nosuch' matches no thread; the recorded names are 'app', 'worker'" },
	{ "--pid 100,7", "--pid 7 matches no process" },
	{ "--pid 101", "but a thread of process 100; give --tid" },
	{ "--tid 7,101", "--tid 7 matches no thread" },
	{ "--focus nap,Grabb",
	  "'Grabb' matches no function in a call chain; did you mean 'grab'?" },
	{ "--ignore 'x*'", "--ignore 'x*' matches no function" },
	{ "--time +5,+6", "--time is outside" },
	{ "--tid 100 --comm worker", "nothing matches --tid and --comm together" },
	{ "--tid 101 --focus nap", "nothing matches --tid and --focus together" },
	{ "--tid 101 --time +80ms,", "nothing matches --tid and --time together" },
	{ "--focus nap --ignore outer", "nothing matches --focus and --ignore together" },
};

TEST_EACH(a_filter_that_matches_nothing_warns, misses)
{
	static const char *const views[] = {
		"report", "report --format html", "report --format trace", "waits", "threads",
		"info",   "diff perf.data"
	};

	save_app("perf.data", "worker");
	for (size_t i = 0; i < WR_COUNT(views); i++) {
		const struct run run =
			shell("waitreport %s --strict %s " BUILT, views[i], row->filter);

		ck_assert_msg(run.status == 1, "%s exits with %d", views[i], run.status);
		assert_contains(run.err, row->warning);
	}
	assert_contains(waitreport("%s " BUILT, row->filter).err, row->warning);
}

static const char *const honest[] = {
	"--state iowait", "--comm worker --state blocked",
	"--min-wait 1s",  "--focus nap --max-wait 1ms",
	"--ignore outer", "--comm worker --time +61ms,",
};

TEST_EACH(no_such_waits_is_an_answer, honest)
{
	save_app("perf.data", "worker");
	ck_assert_uint_eq(csv("waits --strict %s " BUILT, *row).count, 0);
}

TEST(a_state_that_was_not_recorded_is_no_answer)
{
	struct builder *b = per_task();

	context_switch_sample(b, AT(10, 0, APP), NAP);
	switch_out(b, AT(10, 0, APP), false, 0);
	switch_in(b, AT(30, 0, APP), 0);
	finish_and_save(b);
	assert_contains(waitreport("--state iowait " BUILT).err, "give --state waiting");
	waitreport("--strict --state preempted " BUILT);
}

TEST(threads_go_by_their_last_names)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	switch_in(b, AT(30, 0, APP), 0);
	rename_thread(b, AT(40, 0, APP), "later");
	finish_and_save(b);
	waitreport("waits --strict --comm app " BUILT);
	waitreport("threads --strict --comm later --focus schedule " BUILT);
	assert_contains(waitreport("threads --comm app " BUILT).err, "matches no thread");
}

TEST(a_filter_is_judged_over_all_inputs)
{
	save_app("before.data", "other");
	save_app("perf.data", "worker");
	ck_assert_uint_eq(csv("waits --strict --comm worker,other before.data " BUILT).count, 2);
	ck_assert_int_eq(
		shell("waitreport diff --strict --fail-over 1ms --comm worker before.data " BUILT)
			.status,
		3);

	const struct run run = shell("waitreport why --comm wroker " BUILT);

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, "did you mean 'worker'?");
}

static const struct {
	const char *name, *filter;
	size_t waits;
} lists[] = {
	{ "worker", "--comm ' app , worker '", 2 },
	{ "worker", "--focus 'nap, grab'", 2 },
	{ "worker", "--ignore 'nap, gr*'", 0 },
	{ "worker", "--state 'sleep, blocked' --pid ' 100' --tid '100, 101'", 2 },
	{ "Web Content", "--comm 'app, Web Content'", 2 },
	{ "f<a, b>", "--comm 'f<a, b>, app'", 2 },
	{ "operator<", "--comm 'operator<, app'", 2 },
	{ "one, two", "--comm 'one, two'", 1 },
	{ "one, two", "--comm 'app, one\\, two'", 2 },
	{ " padded ", "--comm 'app, padded '", 2 },
	{ "a_rather_long_p", "--comm a_rather_long_program_name", 1 },
	{ "fourteen_bytes\xc3", "--comm fourteen_bytes\xc3\xa9x", 1 },
	{ "fourteen_bytes", "--comm fourteen_bytes\xc3\xa9x", 1 },
	{ "fourteen_bytes\xc3", "--comm fourteen_bytes\xef\xbf\xbd", 1 },
};

TEST_EACH(lists_may_have_spaces_and_long_names, lists)
{
	save_app("perf.data", row->name);
	ck_assert_uint_eq(csv("waits --strict %s " BUILT, row->filter).count, row->waits);
}

TEST(only_a_name_that_was_cut_matches_a_longer_one)
{
	save_app("perf.data", "fourteen_bytes");
	ck_assert_uint_eq(csv("waits --comm fourteen_bytes_and_more " BUILT).count, 0);
	save_app("perf.data", "fifteen_bytes_x");
	assert_contains(waitreport("--comm fifteen_bytes_x,typo " BUILT).err, "'typo' matches no");
}

static const char *const twins[] = {
	"waitreport waits --csv perf.data",
	"waitreport waits --csv ./perf.data perf.data",
	"ln -s perf.data link; waitreport waits --csv link",
	"cp perf.data copy; waitreport waits --csv copy",
	"gzip -k perf.data; waitreport waits --csv perf.data.gz",
	"cp perf.data copy; <copy waitreport waits --csv -",
};

TEST_EACH(the_same_recording_is_counted_once, twins)
{
	save_app("perf.data", "worker");

	const struct run run = shell("%s " BUILT, *row);

	ck_assert_int_eq(run.status, 0);
	ck_assert_uint_eq(parse_csv(run.out).count, 2);
	assert_contains(run.err, "is counted once");
}

TEST(a_folder_is_the_same_as_its_copy_and_its_header)
{
	const char *folder = fixture("6.1/sleeps-threads.data");

	shell("cp -r %s copy", fixture_path("6.1/sleeps-threads.data"));
	ck_assert_str_eq(waitreport("waits --csv %s copy copy/data", folder).out,
			 waitreport("waits --csv %s", folder).out);
	shell("chmod -R u+w copy");
}

TEST(a_twin_in_a_pipe_is_noticed)
{
	save_app("perf.data", "worker");
	assert_contains(shell("cat perf.data | waitreport - " BUILT).err, "is counted twice");
}

TEST(recordings_that_differ_are_summed_and_a_diff_may_have_twins)
{
	save_app("other.data", "wurker");
	save_app("perf.data", "worker");
	ck_assert_uint_eq(csv("waits --strict other.data " BUILT).count, 4);
	waitreport("diff --strict --fail-over 1%% perf.data " BUILT);
}

TEST(a_run_counts_once_on_its_side)
{
	save_app("other.data", "wurker");
	save_app("perf.data", "worker");

	static const char diff[] = "diff --csv --kallsyms kallsyms --comm worker";
	const struct run once =
		waitreport("%s --strict --before other.data perf.data --after perf.data", diff);
	const struct run twice =
		waitreport("%s --before other.data ./other.data perf.data --after perf.data", diff);

	ck_assert_str_eq(twice.out, once.out);
	assert_contains(twice.err, "./other.data is the same recording as other.data");
}
