/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Events that hold less or more than one sample for each firing, and perf's spellings of options.
 */
#include "sources/perf/header/record_options.h"
#include "support/command.h"
#include "support/scenario.h"

enum {
	NR_READ = 0,
};

static size_t copy_of(struct builder *b, size_t event)
{
	return add_event(b, *settings_of(b, event));
}

static void drop_chains(struct builder *b, size_t event)
{
	settings_of(b, event)->sample_type &= ~(uint64_t)PERF_SAMPLE_CALLCHAIN;
}

static void switch_as(struct builder *b, size_t event, double ms, char state)
{
	divert_sample(b, event);
	sched_switch(b, AT(ms, 0, APP), state, IDLE, NAP);
}

/** The first event tracks tasks, and is kept apart from those that the tests change. */
static struct builder *start(const char *cmdline)
{
	struct builder *b = new_builder((struct setup){ .cmdline = cmdline });

	add_event(b, (struct event){ "dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY });
	start_command(b, AT(0, 0, APP), "app");
	return b;
}

/* The first copy has no chains. Each row says which copies tell of a sleep and a blocked wait. */
static const struct {
	const char *cmdline, *sleep, *blocked;
} copies[] = {
	{ "perf record -e sched:sched_s* -e sched:sched_switch app", "01", "10" },
	{ "perf record -e sched:sched_switch --filter x -e sched:sched_switch app", "01", "1" },
	{ "perf record -e sched:sched_switch -e cs,sched:*/a=1,b/ --filt x app", "01", "10" },
	{ "perf record -e sched:sched_switch --filter x -e sched:sched_switch --filter y app", "01",
	  "1" },
};

TEST_EACH(a_switch_that_is_told_twice_counts_once_with_its_chain, copies)
{
	struct builder *b = start(row->cmdline);
	const size_t first = enable(b, &tp_sched_switch);

	copy_of(b, first);
	drop_chains(b, first);
	for (size_t i = 0; row->sleep[i]; i++)
		switch_as(b, first + (size_t)(row->sleep[i] - '0'), 10, 'S');
	switch_in(b, AT(20, 0, APP), IDLE);
	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; row->blocked[i]; i++)
			switch_as(b, first + (size_t)(row->blocked[i] - '0'), 30 + 20 * round, 'D');
		switch_in(b, AT(40 + 20 * round, 0, APP), IDLE);
	}

	const struct spans spans = finish(b);
	assert_spans(waits_of(spans, APP),
		     "sleep 10..20 switch-in, blocked 30..40 switch-in, blocked 50..60 switch-in");
	for (size_t i = 0; i < 3; i++)
		ck_assert_str_eq(nth_wait(spans, APP, i)->chain, NAP);
}

TEST(a_filter_on_one_copy_drops_nothing)
{
	struct builder *b = start("perf record -e sched:sched_switch --filter x -e sched:* app");
	const size_t whole = copy_of(b, enable(b, &tp_sched_switch));

	switch_as(b, whole, 10, 'S');
	assert_spans(life_of(finish(b), APP), "running 0..10, sleep 10..100 at-most next-event");
}

TEST(a_syscall_that_is_told_twice_counts_once)
{
	struct builder *b = start("perf record app");

	sys_enter(b, AT(10, 0, APP), NR_READ, NULL);
	divert_sample(b, copy_of(b, 1));
	sys_enter(b, AT(10.5, 0, APP), NR_READ, NULL);
	sys_exit(b, AT(20, 0, APP), NR_READ, 1);
	divert_sample(b, copy_of(b, 3));
	sys_exit(b, AT(20.5, 0, APP), NR_READ, 1);
	finish_and_save(b);
	assert_contains(waitreport("syscalls --csv " BUILT).out, "\nread,1,0,0,10000000,");
}

TEST(a_wakeup_gets_the_chain_of_a_later_copy)
{
	struct builder *b = start("perf record -e sched:sched_waking -e sched:sched_waking "
				  "--filter x app");
	const size_t first = enable(b, &tp_sched_waking), second = copy_of(b, first);

	drop_chains(b, first);
	fork_thread(b, AT(1, 0, APP), APP, OTHER);
	switch_in(b, AT(2, 1, OTHER), IDLE);
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_waking(b, AT(20, 1, OTHER), APP);
	divert_sample(b, second);
	sched_waking(b, AT(20.5, 1, OTHER), APP);
	switch_in(b, AT(21, 0, APP), IDLE);
	assert_spans(waits_of(finish(b), APP), "sleep 10..20 wakeup, runqueue 20..21 switch-in");
	assert_contains(waitreport("report --wakers " BUILT).out, "try_to_wake_up");
	ck_assert_uint_eq(
		json_number(waitreport("info --format json " BUILT).out, "repeats_removed"), 0);
}

static struct event counter(void)
{
	return (struct event){ "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES };
}

static const struct {
	bool counts_only;
	const char *cause;
} silences[] = { { true, "cs was only counted" }, { false, "without --all-user or :u" } };

TEST_EACH(an_event_without_samples_shows_no_running, silences)
{
	struct builder *b = start("perf record app");
	struct event *event = settings_of(b, add_event(b, counter()));

	event->counts_only = row->counts_only;
	event->exclude_kernel = !row->counts_only;
	clock_sample(b, AT(1, 0, APP), NULL);
	assert_spans(life_of(finish(b), APP), "unknown 0..100");

	const struct run run = shell("waitreport " BUILT);
	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, row->cause);
}

TEST(a_counter_that_misses_switches_takes_nothing_from_the_tracepoint)
{
	struct builder *b = start("perf record app");

	settings_of(b, add_event(b, counter()))->counts_only = true;
	settings_of(b, add_event(b, counter()))->frequency = 99;
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);

	const struct spans spans = finish(b);
	assert_spans(life_of(spans, APP), "running 0..10, sleep 10..100 at-most next-event");
	ck_assert_str_eq(spans.warnings, "");
}

static const char *const halves[] = { "--user-callchains", "--kernel-callchains" };

TEST_EACH(half_a_chain_is_explained, halves)
{
	struct builder *b = start("perf record app");
	struct event *event = settings_of(b, enable(b, &tp_sched_switch));

	event->no_kernel_frames = row == halves;
	event->no_user_frames = row != halves;
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	finish_and_save(b);
	assert_contains(waitreport(BUILT).err, *row);
}

static const struct {
	const char *spelling, *name;
	enum wr_perf_value value;
	bool negated, ambiguous;
} spellings[] = {
	{ "call", "call-graph", WR_PERF_VALUE },
	{ "mmap-p=8", "mmap-pages", WR_PERF_VALUE },
	{ "switch-output", "switch-output", WR_PERF_OPTIONAL_VALUE },
	{ "switch-output-", "switch-output-event", WR_PERF_VALUE },
	{ "all-c", "all-cpus", .ambiguous = true },
	{ "no-buildid", "no-buildid" },
	{ "no-inh", "no-inherit" },
	{ "inherit", "no-inherit", .negated = true },
	{ "no-call", "call-graph", .negated = true },
	{ "unheard-of", "" },
};

TEST_EACH(long_options_are_read_as_perf_reads_them, spellings)
{
	const struct wr_perf_option option = wr_perf_long_option(row->spelling);

	ck_assert_str_eq(option.name, row->name);
	ck_assert_int_eq(option.value, row->value);
	ck_assert_int_eq(option.negated, row->negated);
	ck_assert_int_eq(option.ambiguous, row->ambiguous);
}

TEST(the_command_follows_the_last_option_and_its_value)
{
	struct builder *b = start("perf record --call dwarf -gz3 --no-call --no-all-cpus app 1");

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	finish_and_save(b);
	assert_contains(waitreport(BUILT).out, "100 ms of app 1,");
}

/* A killed perf leaves no formats, and nothing to tell the kernel's symbols by. */
TEST(a_switch_is_known_by_its_habits_where_nothing_has_a_name)
{
	struct builder *b = start_app((struct setup){ .container = CONTAINER_KILLED });
	const struct wr_options options = { .size = sizeof(options) };

	map_file(b, AT(1, 0, APP), 0x400000, 0x10000, 0, "/nowhere/app");
	sys_enter(b, AT(5, 0, APP), NR_READ, NULL);
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, "0x401000;__schedule");
	switch_out(b, AT(10, 0, APP), false, IDLE);
	switch_in(b, AT(20, 0, APP), IDLE);
	// Another event may happen to come just before a switch that has no sample.
	sched_waking(b, AT(25, 0, APP), OTHER);
	sched_waking(b, AT(30, 0, APP), OTHER);
	switch_out(b, AT(30, 0, APP), false, IDLE);
	switch_in(b, AT(40, 0, APP), IDLE);
	finish_round(b);

	const char *path = save(b, "perf.data");
	const struct spans spans = read_spans(&path, 1, &options);
	assert_contains(nth_wait(spans, APP, 0)->chain, "[app]");
	ck_assert_str_eq(nth_wait(spans, APP, 1)->chain, "");
}
