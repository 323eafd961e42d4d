/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adjacent --time windows add up to the whole, in every view. */
#include "support/command.h"
#include "support/scenario.h"
#include "support/simulator.h"

enum {
	CUTS = 6,
};

/** Stands for the number of rows, among the columns. */
#define ROWS "rows"

static const struct additive {
	const char *view;
	/** The sums are compared for each value of this column. */
	const char *key;
	const char *columns[10];
} additives[] = {
	{ "report", "state", { "total_ns" } },
	{ "report --wall", "state", { "total_ns" } },
	{ "waits", "tid", { "duration_ns" } },
	{ "threads",
	  "tid",
	  { "lifetime_ns", "switches", "voluntary_switches", "migrations", "running_ns", "sleep_ns",
	    "runqueue_ns", "preempted_ns", "unknown_ns" } },
	{ "syscalls",
	  "syscall",
	  { "calls", "errors", "interrupted", "total_ns", "wait_ns", "runqueue_ns", "run_ns" } },
	{ "syscalls --state sleep", "syscall", { "calls", "errors", "total_ns", "wait_ns" } },
	{ "syscalls --each", "syscall", { ROWS, "duration_ns", "wait_ns" } },
	{ "syscalls --subsystems", "subsystem", { "total_ns" } },
	{ "files", "target", { "calls", "errors", "bytes", "total_ns", "wait_ns", "runqueue_ns" } },
	{ "locks", "waiter_callchain", { "count", "total_ns", "releaser_wait_ns" } },
	{ "cpu", "id", { "count", "total_ns", "moved_count", "moved_ns" } },
	{ "cpu --asleep", "id", { "count", "total_ns" } },
	{ "cpu --histogram", "from_ns", { "count", "total_ns" } },
	{ "why", "state", { "total_ns" } },
};

/** An empty cell counts as 0. */
static uint64_t sum_of(struct table rows, const char *column)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < rows.count; i++)
		sum += wr_equal(column, ROWS) ? 1 : strtoull(cell(rows, i, column), NULL, 10);
	return sum;
}

static const char *edge(uint64_t time)
{
	return time ? text("%" PRIu64 ".%09" PRIu64, time / WR_SECOND, time % WR_SECOND) : "";
}

static void assert_sums(const struct additive *additive, const char *key, struct table whole,
			const struct table parts[CUTS + 1])
{
	for (const char *const *column = additive->columns; *column; column++) {
		const uint64_t wanted =
			sum_of(key ? where(whole, additive->key, key) : whole, *column);
		uint64_t sum = 0;

		for (size_t i = 0; i <= CUTS; i++)
			sum += sum_of(key ? where(parts[i], additive->key, key) : parts[i],
				      *column);
		ck_assert_msg(sum == wanted,
			      "%s: %s of %s is %" PRIu64 " in the windows, and %" PRIu64
			      " in the whole",
			      additive->view, *column, key ? key : "all", sum, wanted);
	}
}

/** `cuts` are in order. False if the recording cannot answer the view. */
static bool assert_adds_up(const struct additive *additive, const char *recording,
			   const uint64_t cuts[CUTS])
{
	const struct run run = shell("waitreport %s --csv %s", additive->view, recording);
	struct table parts[CUTS + 1];
	const char *checked = "\n";

	if (run.status == 1)
		return false;
	ck_assert_msg(run.status == 0, "%s", run.err);

	const struct table whole = parse_csv(run.out);

	for (size_t i = 0; i <= CUTS; i++)
		parts[i] = csv("%s --time %s,%s %s", additive->view, edge(i ? cuts[i - 1] : 0),
			       edge(i < CUTS ? cuts[i] : 0), recording);
	assert_sums(additive, NULL, whole, parts);
	for (size_t i = 0; i < whole.count; i++) {
		const char *key = cell(whole, i, additive->key);

		if (strstr(checked, text("\n%s\n", key)))
			continue;
		checked = text("%s%s\n", checked, key);
		assert_sums(additive, key, whole, parts);
	}
	return true;
}

static int ascending(const void *a, const void *b)
{
	return wr_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

/** Cut at the start, in the middle and at the end of some of the longer waits. */
static void check_recording(const char *recording, uint64_t seed)
{
	const struct table waits = csv("waits --slowest 200 %s", recording);
	uint64_t cuts[CUTS];
	size_t answered = 0;

	for (size_t i = 0; i < CUTS;) {
		const size_t wait = random_below(&seed, waits.count);

		cuts[i] = number(waits, wait, "start_ns") +
			  number(waits, wait, "duration_ns") * (i % 3) / 2;
		if (!memmem(cuts, i * sizeof(*cuts), &cuts[i], sizeof(*cuts)))
			i++;
	}
	qsort(cuts, CUTS, sizeof(*cuts), ascending);
	for (size_t i = 0; i < WR_COUNT(additives); i++)
		answered += assert_adds_up(&additives[i], recording, cuts);
	ck_assert_uint_ge(answered, 6);
}

static const char *const fixtures[] = {
	"6.1/lives.data",        "6.1/locks-pidns.data.zst",
	"6.1/sched-record.data", "6.1/sleeps-syscall-ends.data",
	"6.1/thief.data.zst",    "7.2/chain.data.zst",
	"7.2/files.data.zst",    "7.2/locks-zstd.data",
};

TEST_EACH(windows_of_real_recordings_add_up, fixtures)
{
	check_recording(fixture(*row), 1);
}

static const struct recording_style styles[] = {
	{ .syscalls = true },
	{ .delays = true, .syscalls = true, .delivery = COPY_PER_CPU },
	{ .wakeups = true, .switch_records = true, .syscalls = true },
	{ .system_wide = true, .wakeups = true, .syscalls = true },
	{ .system_wide = true, .delays = true, .wakeups = true, .syscalls = true, .holes = 6 },
};

TEST_EACH(windows_of_simulated_recordings_add_up, styles)
{
	const uint64_t seed = (uint64_t)(row - styles);

	save(record_simulation(simulate(seed, 400), *row, seed), "perf.data");
	check_recording(BUILT, seed);
}

TEST(what_has_no_length_and_falls_on_a_cut_is_in_the_later_window)
{
	struct builder *b = system_wide_command();
	const uint64_t cuts[CUTS] = { TIME(10), TIME(20), TIME(30), TIME(35), TIME(40), TIME(100) };

	sys_enter(b, AT(10, 0, APP), 1, (const uint64_t[6]){ 1 });
	sys_exit(b, AT(10, 0, APP), 1, 7);
	clock_sample(b, AT(15, 0, APP), "main;alpha");
	clock_sample(b, AT(20, 0, APP), "main;beta");
	sched_switch(b, AT(30, 0, APP), 'S', IDLE, READ);
	interrupt_wakes(b, 40, 1, APP);
	exit_thread(b, AT(100, 1, APP));
	save(b, "perf.data");
	for (size_t i = 0; i < WR_COUNT(additives); i++)
		ck_assert_msg(assert_adds_up(&additives[i], BUILT, cuts), "%s", additives[i].view);
	ck_assert_uint_eq(total(csv("files --time +10ms, " BUILT), "bytes"), 7);
	ck_assert_uint_eq(total(csv("threads --time +40ms, " BUILT), "migrations"), 1);
	ck_assert_uint_eq(under(csv("--wall --time ,+20ms " BUILT), "beta").count, 0);
	ck_assert_uint_eq(under(csv("--wall --time +20ms, " BUILT), "beta").count, 1);
}

TEST(a_migration_in_a_threads_last_moment_is_in_the_window_that_starts_then)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	exit_thread(b, AT(100, 1, APP));
	save(b, "perf.data");
	ck_assert_uint_eq(total(csv("threads --time ,+100ms " BUILT), "migrations"), 0);
	ck_assert_uint_eq(total(csv("threads --time +100ms, " BUILT), "migrations"), 1);
}

TEST(a_locks_time_in_the_run_queue_is_in_the_window_after_its_sleep)
{
	struct builder *b = system_wide_command();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, "__x64_sys_futex;futex_wait;schedule");
	sched_waking(b, (struct at){ TIME(20), 0, IDLE, IN_HARD_IRQ }, APP);
	run_on(b, 25, 0, APP);
	finish_and_save(b);

	const struct table rows = csv("locks --time +22ms, " BUILT);

	ck_assert_uint_eq(total(rows, "total_ns"), MS(3));
	ck_assert_uint_eq(total(rows, "count"), 0);
}
