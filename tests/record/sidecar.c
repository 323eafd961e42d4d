/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file beside a recording: what it adds to the timeline, and what is made of a bad one. */
#include "sources/sidecar/sidecar.h"

#include "record/machine.h"
#include "support/sidecar.h"

/** Times in its text: the recording starts at 10 ms and stops at 90 ms. */
#define EDGES "start 100010000000\nstop 100090000000\n"
#define AT_12_MS "100012000000"
#define IN_READ                                                                                    \
	"thread 100 100 " AT_12_MS " sleep\nsyscall 0 3 0 8 0 0 0\nkernel vfs_read pipe_read\n"

static struct builder *attach(void)
{
	struct builder *b = new_builder((struct setup){ .cmdline = "perf record --delay=-1 -p 100",
							.switch_events = true });

	enable(b, &tp_sched_switch);
	existing_thread(b, APP, APP, "app");
	return b;
}

static struct spans spans_with(struct builder *b, const char *lines)
{
	save_sidecar(save(b, "perf.data"), lines);
	return spans_of(b);
}

TEST(a_thread_that_never_wakes_waits_from_start_to_stop)
{
	const struct spans spans = spans_with(attach(), EDGES IN_READ);

	assert_spans(life_of(spans, APP), "sleep 10..90 at-least end");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, "vfs_read;pipe_read");
	ck_assert_str_eq(spans.warnings, "");
	ck_assert_str_eq(distinct(csv("waits"), "syscall"), "read");
}

TEST(the_listed_wait_is_only_the_first)
{
	struct builder *b = attach();

	switch_in(b, AT(30, 0, APP), 0);
	sched_switch(b, AT(40, 0, APP), 'D', IDLE, NAP);

	const struct spans spans = spans_with(b, EDGES IN_READ);

	assert_spans(
		life_of(spans, APP),
		"sleep 10..30 at-least switch-in, running 30..40, blocked 40..90 at-least end");
	ck_assert_str_eq(cell(csv("waits " BUILT), 0, "syscall"), "read");
	ck_assert_str_eq(cell(csv("waits " BUILT), 1, "syscall"), "");
}

TEST(the_listed_syscall_is_a_lower_bound_with_its_result)
{
	struct builder *b = attach();

	switch_in(b, AT(30, 0, APP), 0);
	sys_exit(b, AT(31, 0, APP), 0, 8);
	sys_enter(b, AT(32, 0, APP), 1, NULL);
	sys_exit(b, AT(34, 0, APP), 1, 8);
	spans_with(b, EDGES IN_READ "process 100 " AT_12_MS "\nfd 3 0 file /a%20b %\n");

	const struct table calls = csv("syscalls --each " BUILT);

	ck_assert_str_eq(distinct(where(calls, "syscall", "read"), "bound"), "at-least");
	ck_assert_str_eq(distinct(where(calls, "syscall", "write"), "bound"), "exact");
	ck_assert_uint_eq(total(where(csv("files " BUILT), "target", "/a b"), "total_ns"), MS(21));
}

TEST(a_listing_after_the_wait_says_nothing_of_it)
{
	struct builder *b = attach();

	switch_in(b, AT(11, 0, APP), 0);

	const struct spans spans = spans_with(b, EDGES IN_READ);

	assert_spans(waits_of(spans, APP), "waiting 10..11 at-least switch-in");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, "");
}

TEST(a_number_that_was_used_again_before_the_listing_has_no_old_name)
{
	struct builder *b = attach();
	const uint64_t args[6] = { 3 };

	sys_enter(b, AT(10.5, 0, APP), 0, args);
	sys_exit(b, AT(11, 0, APP), 0, 8);
	sys_enter(b, AT(11.2, 0, APP), 3, args);
	sys_exit(b, AT(11.4, 0, APP), 3, 0);
	spans_with(b, EDGES "process 100 " AT_12_MS "\nfd 3 0 file /later %\n");
	assert_lacks(waitreport("files --csv " BUILT).out, "/later");
}

TEST(a_thread_that_spins_unseen_is_running)
{
	assert_spans(
		life_of(spans_with(attach(), EDGES "thread 100 100 " AT_12_MS " running\n"), APP),
		"running 10..90");
}

TEST(events_outside_the_edges_only_tell_who_is_there)
{
	struct builder *b = attach();

	fork_thread(b, AT(2, 0, APP), APP, APP + 1);
	fork_thread(b, AT(3, 0, APP), APP, APP + 2);
	exit_thread(b, AT(4, 1, APP + 2));
	sched_switch(b, AT(5, 0, APP), 'D', IDLE, NAP);
	switch_in(b, AT(95, 0, APP), 0);

	const struct spans spans = spans_with(b, EDGES IN_READ);

	assert_spans(life_of(spans, APP), "sleep 10..90 at-least end");
	assert_spans(life_of(spans, APP + 1), "waiting 10..90 at-least end");
	ck_assert_str_eq(nth_wait(spans, APP + 1, 0)->comm, "app");
	assert_spans(life_of(spans, APP + 2), "");
}

TEST(edges_far_from_the_events_are_a_warning)
{
	struct builder *b = attach();

	sched_switch(b, AT(50, 0, APP), 'D', IDLE, NAP);
	assert_contains(spans_with(b, "start 5\nstop 6\n").warnings, "far outside");
}

static const bool kinds[] = { false, true };

TEST_EACH(a_held_command_lives_from_its_exec, kinds)
{
	struct builder *b = new_builder((struct setup){
		.cmdline = *row ? "perf record -a" : "perf record -p 100", .system_wide = *row });

	if (*row)
		existing_thread(b, OTHER, OTHER, "other");
	existing_thread(b, APP, APP, "perf-exec");
	switch_in(b, AT(15, 0, APP), 0);
	sys_enter(b, AT(16, 0, APP), 59, NULL);
	exec_program(b, AT(20, 0, APP), "app");
	exit_thread(b, AT(80, 0, APP));
	assert_spans(life_of(spans_with(b, EDGES "command 100 ./app a%20b %\n"), APP),
		     "running 20..80");
	assert_contains(waitreport("threads " BUILT).out, "./app 'a b' ''");
	ck_assert_str_eq(distinct(csv("threads " BUILT), "comm"), "app");
	assert_lacks(waitreport("info " BUILT).out, "./app 'a b' ''\nRecorded");
	if (!*row)
		assert_spans(life_of((shell("rm perf.data.waitreport"), spans_of(b)), APP),
			     "running 20..80");
}

TEST(a_filtered_delay_gives_the_waker_its_chain)
{
	static const struct tracepoint waking = { "sched:sched_waking",
						  { { "char", "comm", 16 }, { "pid_t", "pid" } } };
	struct builder *b = start_app((struct setup){
		.system_wide = true,
		.cmdline = "perf record -a -e sched:sched_stat_sleep --filter delay>=5 app" });

	existing_thread(b, OTHER, OTHER, "other");
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	trace(b, AT(30, 1, OTHER), &waking, (struct sample){ 0 },
	      VALUES({ .text = "app" }, { APP }));
	sched_stat(b, AT(30.001, 1, OTHER), "sleep", APP, MS(20));
	run_on(b, 31, 0, APP);
	finish(b);
	assert_contains(waitreport("--wakers --state sleep " BUILT).out, "try_to_wake_up");
}

static const char *const harmless[] = {
	"sed 's/$/\\r/'",
	"tr '\\n' '\\r'",
	"tr ' ' '\\t'",
	"sed 's/$/  \\n/; s/^/ /'",
	"(printf '\\357\\273\\277'; cat)",
	"head -c -1",
	"sed '2a # a remark\\nfrom-the-future 1 2'",
};

TEST_EACH(an_editors_changes_do_no_harm, harmless)
{
	struct builder *b = attach();

	spans_with(b, EDGES IN_READ);
	shell("mv perf.data.waitreport before; (%s) <before >perf.data.waitreport", *row);

	const struct spans spans = spans_of(b);

	ck_assert_str_eq(spans.warnings, "");
	assert_spans(life_of(spans, APP), "sleep 10..90 at-least end");
	ck_assert_str_eq(nth_wait(spans, APP, 0)->chain, "vfs_read;pipe_read");
}

static const struct {
	const char *change, *warning;
} harmful[] = {
	{ "sed 's/^recording .*/recording 1/'", "it belongs to another recording" },
	{ "sed 's/sidecar 1/sidecar 2/'", "it has version 2 of the format" },
	{ "sed 1d", "it does not start with" },
	{ "sed 2d", "it has no \"recording\" line" },
	{ "sed '$d'", "it has no \"end\" line" },
	{ "true", "it does not start with" },
	{ "sed '$a start 1'", "line 9: it comes after the end" },
	{ "sed 's/^stop .*/stop 5/'", "it stops before it starts" },
	{ "sed 's/^start .*/start 1,000/'", "line 3: a value is not a number" },
	{ "sed 's/^start .*/start -1/'", "line 3: a value is not a number" },
	{ "sed 's/^start .*/start 99999999999999999999/'", "line 3: a number is too large" },
	{ "sed 's/^start .*/& 2/'", "line 3: it has too many values" },
	{ "sed 's/^start/START/'", "line 3: it does not start with a keyword" },
	{ "sed 's/ sleep//'", "line 5: a value is missing" },
	{ "sed 's/ sleep/ dozing/'", "line 5: the state is none of" },
	{ "sed /^thread/d", "line 5: no thread comes before it" },
	{ "sed 's/vfs_read/a%0/'", "line 7: a % is not followed" },
	{ "sed 's/vfs_read/a%00/'", "line 7: a % is not followed" },
	{ "sed '7a user 1 2 abc'", "line 8: the stack is not pairs" },
	{ "sed '7a fd 1 0 file a b'", "line 8: no process comes before it" },
	{ "sed '7a throttled 1 2 1 1'", "line 8: no quota comes before it" },
	{ "sed '7a quota /a 1000000 0'", "line 8: a quota or its period is 0" },
	{ "sed '7a quota /a 1 1\\nthrottled 2 1 1 1'", "line 9: its times are out of order" },
	{ "tr k '\\0'", "it is not plain text" },
};

TEST_EACH(a_bad_one_is_ignored_whole_with_a_warning, harmful)
{
	struct builder *b = attach();

	switch_in(b, AT(30, 0, APP), 0);
	sched_switch(b, AT(40, 0, APP), 'S', IDLE, NAP);
	switch_in(b, AT(50, 0, APP), 0);
	spans_with(b, EDGES IN_READ);
	shell("mv perf.data.waitreport before; (%s) <before >perf.data.waitreport", row->change);

	const struct spans spans = spans_of(b);

	assert_contains(spans.warnings, text("perf.data.waitreport is ignored: %s", row->warning));
	ck_assert_uint_eq(spans.all.data[0].start, TIME(30));
	ck_assert_int_eq(shell("waitreport --strict " BUILT).status, 1);
}

TEST_TIMES(any_damage_ends_in_a_result, 40)
{
	struct builder *b = attach();
	uint64_t seed = (uint64_t)turn;
	size_t size;

	switch_in(b, AT(30, 0, APP), 0);
	sys_exit(b, AT(31, 0, APP), 0, 8);
	sys_enter(b, AT(32, 0, APP), 232, (const uint64_t[6]){ 4 });
	spans_with(b, EDGES IN_READ "user 7000 401000 00ff00ff00ff00ff\ncommand 100 a\n"
				    "process 100 " AT_12_MS
				    "\nfd 3 0 tcp 1:2 *\nfd 4 1 epoll % % 3 4 5\n");

	char *bytes = read_file("perf.data.waitreport", &size);

	// Changes of digits keep it readable, and so reach the timeline.
	for (int changes = 0; changes < 4;) {
		const size_t at = 50 + random_below(&seed, size - 50);

		if (bytes[at] >= '0' && bytes[at] <= '9' && ++changes)
			bytes[at] = (char)('0' + random_below(&seed, 10));
	}
	write_file("perf.data.waitreport", bytes, size);
	waitreport(turn % 2 ? "files " BUILT : "threads " BUILT);
}

TEST(it_is_found_through_links_and_compression_and_kept_from_output)
{
	spans_with(attach(), EDGES IN_READ);
	shell("ln -s perf.data link; gzip -k perf.data; mkdir far; cp perf.data perf.data.waitreport far");
	ck_assert_uint_eq(total(csv("link"), "total_ns"), MS(80));
	ck_assert_uint_eq(total(csv("perf.data.gz"), "total_ns"), MS(80));
	ck_assert_uint_eq(total(csv("far/perf.data"), "total_ns"), MS(80));

	const char *before = read_file("perf.data.waitreport", NULL);

	assert_contains(shell("waitreport -o perf.data.waitreport").err, "give -o another name");
	assert_contains(shell("waitreport -o far/perf.data.waitreport").err,
			"give -o another name");
	ck_assert_str_eq(read_file("perf.data.waitreport", NULL), before);

	shell("rm perf.data.waitreport; mkfifo perf.data.waitreport");
	assert_contains(shell("waitreport info").err, "it is no regular file");
}
