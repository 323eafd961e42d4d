/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `waitreport diff`: how chains are matched, and what trips the gate. */
#include "base/map.h"
#include "support/command.h"
#include "support/scenario.h"

struct nap {
	const char *function;
	double ms;
	/** The last part of it is spent in the run queue. */
	double queued_ms;
};

#define NAPS(...) ((const struct nap[]){ __VA_ARGS__, { 0 } })

/** Both sides name their functions through one kallsyms, so each knows those of the other. */
static void save_side(const char *path, int32_t tid, const struct nap *naps,
		      const struct nap *const *both)
{
	struct builder *b = new_builder((struct setup){ .system_wide = true });
	double now = 1;

	start_command(b, AT(0, 0, tid), text("app-%d", (int)tid));
	for (int side = 0; side < 2; side++)
		for (const struct nap *nap = both[side]; nap->function; nap++)
			clock_sample(b, AT(0, 0, tid), text("%s;" NAP, nap->function));
	for (const struct nap *nap = naps; nap->function; nap++) {
		sched_switch(b, AT(now, 0, tid), 'S', IDLE, text("%s;" NAP, nap->function));
		if (nap->queued_ms > 0)
			sched_waking(b, AT(now + nap->ms - nap->queued_ms, 0, IDLE), tid);
		run_on(b, now + nap->ms, 0, tid);
		now += nap->ms + 1;
	}
	exit_thread(b, AT(now, 0, tid));
	save(b, path);
}

#define PAIR "diff --kallsyms kallsyms before.data after.data"

static void save_pair(const struct nap *before, const struct nap *after)
{
	const struct nap *const both[] = { before, after };

	save_side("before.data", APP, before, both);
	save_side("after.data", OTHER, after, both);
}

static void save_changes(void)
{
	save_pair(NAPS({ "same", 50 }, { "grows", 10 }, { "goes", 30 }),
		  NAPS({ "comes", 5 }, { "grows", 20 }, { "grows", 40 }, { "same", 50, 10 }));
}

TEST(rows_have_both_sides_and_the_largest_change_is_first)
{
	save_changes();

	const struct table rows = csv(PAIR);
	char *words = NULL;

	for (size_t i = 0; i < rows.count; i++)
		wr_append(&words, "%.4s %s %s %s|", cell(rows, i, "callchain"),
			  cell(rows, i, "change_ns"), cell(rows, i, "change_count"),
			  cell(rows, i, "after_count"));
	assert_spans(keep(words),
		     "grow 50000000 1 2|goes -30000000 -1 0|come 5000000 1 1|same 0 0 1|");
	ck_assert_uint_eq(total(rows, "before_ns"), MS(90));
	ck_assert_uint_eq(total(rows, "after_ns"), MS(115));
}

TEST(every_format_has_the_figures)
{
	save_changes();
	assert_contains(waitreport(PAIR " --format folded").out,
			"grows;" NAP " 10000000 60000000\ngoes;" NAP " 30000000 0\n");
	assert_contains(waitreport(PAIR " --format json").out,
			"\"change_ns\":-30000000,\"before_ns\":30000000,\"after_ns\":0");

	const char *lines = shell("waitreport " PAIR " | tr -s ' '").out;

	assert_contains(lines, "+25.0 ms +27.8% 90.0 ms 115 ms 3 -> 4 [all chains]");
	assert_contains(lines, "-30.0 ms gone 30.0 ms 0 ns 1 -> 0 app-100: sleep");
	assert_contains(lines, "[1 smaller change;");
}

static const struct {
	const char *before, *after;
	size_t rows;
} renamings[] = {
	{ "f", "f.isra.0", 1 },
	{ "f.constprop.1.isra.0", "f.cold", 1 },
	{ "f.llvm.123", "f.llvm.456", 1 },
	{ "f", "f;f.part.0", 1 },
	{ "f", "f;f", 2 },
	{ "main.coldStart", "main.coldPath", 2 },
};

TEST_EACH(a_compilers_suffixes_do_not_matter, renamings)
{
	save_pair(NAPS({ row->before, 10 }), NAPS({ row->after, 10 }));
	ck_assert_uint_eq(csv(PAIR).count, row->rows);
}

/* Before: "big" takes 1000 ms, "medium" 100 ms and "tiny" 1 ms. */
static const struct {
	double big, medium, tiny;
	const char *limits;
	/** What the message names; NULL if the gate holds. */
	const char *tripped;
} gates[] = {
	{ 1000, 100, 1, "0%", NULL },
	{ 1090, 100, 1, "10%", NULL },
	{ 1100, 100, 1, "10%", NULL },
	{ 1101, 100, 1, "10%", "1 call chain" },
	{ 1000, 120, 1, "10%", "from 100 ms to 120 ms" },
	{ 500, 120, 1, "10%", "from 100 ms to 120 ms" },
	{ 1000, 100, 9, "10%", NULL },
	{ 1000, 100, 20, "10%", "from 1.00 ms to 20.0 ms" },
	{ 1050, 100, 1, "50ms", NULL },
	{ 1051, 100, 1, "50ms", "1 call chain" },
	{ 1030, 130, 1, "50ms", "the total" },
	{ 1000, 120, 1, "10% --fail-over 50ms", NULL },
	{ 1060, 100, 1, "10% --fail-over 50ms", NULL },
	{ 1000, 100, 9, "10% --fail-over 2ms", "1 call chain" },
	{ 10, 10, 1, "1ns", NULL },
};

TEST_EACH(the_gate_trips_on_growth_but_not_on_noise, gates)
{
	save_pair(NAPS({ "big", 1000 }, { "medium", 100 }, { "tiny", 1 }),
		  NAPS({ "big", row->big }, { "medium", row->medium }, { "tiny", row->tiny }));

	const struct run run =
		shell("waitreport " PAIR " -q -o out.csv --fail-over %s", row->limits);
	const struct table rows = parse_csv(read_file("out.csv", NULL));

	ck_assert_int_eq(run.status, row->tripped ? 3 : 0);
	ck_assert_uint_eq(where(rows, "regression", "true").count,
			  row->tripped && !wr_equal(row->tripped, "the total"));
	if (row->tripped)
		assert_contains(run.err, row->tripped);
	else
		ck_assert_str_eq(run.err, "");
}

TEST(a_new_chain_trips_a_percentage_but_nothing_trips_without_a_limit)
{
	save_changes();
	ck_assert_int_eq(shell("waitreport " PAIR " --focus comes --fail-over 1000%%").status, 3);
	waitreport(PAIR);
}

static const struct {
	const char *arguments, *message;
} misuses[] = {
	{ "diff", "diff takes 2 recordings: BEFORE AFTER" },
	{ "diff a.data", "diff takes 2 recordings" },
	{ "diff a.data b.data c.data", "diff takes 2 recordings" },
	{ "diff a.data b.data --fail-over 10", "a percentage such as 10%, or a time" },
	{ "diff a.data b.data --fail-over -5%", "a percentage such as 10%, or a time" },
	{ "diff a.data b.data --format pprof", "give --format text, csv, json or folded" },
	{ "diff a.data b.data --fail-over-count 5ms", "or a number of waits" },
	{ "diff a.data b.data --fail-over-count 1.5", "or a number of waits" },
	{ "diff --before a.data b.data", "give --after too" },
	{ "diff --after a.data", "give --before too" },
	{ "diff --before --after a.data", "--before takes a recording, not '--after'" },
	{ "diff c.data --before a.data --after b.data", "every recording needs a side" },
	{ "diff --before a.data -q c.data --after b.data", "every recording needs a side" },
	{ "diff --before - --after -", "can be read only once" },
	{ "report --before a.data --after b.data", "not an option of report" },
	{ "report --fail-over 1s", "not an option of report" },
};

TEST_EACH(wrong_usage_is_explained, misuses)
{
	const struct run run = shell("waitreport %s", row->arguments);

	ck_assert_int_eq(run.status, 2);
	assert_contains(run.err, row->message);
}

TEST(a_missing_side_is_no_result)
{
	save_changes();

	const struct run run = shell("waitreport diff before.data missing.data --fail-over 1ms");

	ck_assert_int_eq(run.status, 1);
	ck_assert_str_eq(run.out, "");
}

TEST(two_real_runs_match_though_recorded_differently)
{
	const char *pair = text("diff %s '%s'", fixture("demo/naps.data"),
				fixture_path("demo/naps-task.data"));
	const struct table rows = csv("%s --fail-over 10%%", pair);

	ck_assert_uint_eq(under(rows, "sleep_100ms").count, 1);
	assert_between(total(under(rows, "sleep_100ms"), "before_ns"), MS(100), MS(105));
	assert_between(total(under(rows, "sleep_100ms"), "after_ns"), MS(100), MS(105));
	ck_assert_uint_eq(total(rows, "before_ns"),
			  total(csv("%s", fixture("demo/naps.data")), "total_ns"));
}

TEST(recordings_that_cannot_match_are_pointed_out)
{
	save_pair(NAPS({ "one", 10 }), NAPS({ "another", 10 }));
	assert_contains(waitreport(PAIR).err,
			"100% of the wait time before is in chains that are gone");
}

TEST(bounds_are_marked)
{
	const char *pair = text("diff %s '%s'", fixture("6.1/sleeps-fp.data"),
				fixture_path("6.1/sleeps-no-ends.data"));

	assert_contains(distinct(csv("%s", pair), "after_bound"), "at-most");
	assert_contains(waitreport("%s", pair).out, "~ +");
}

/** Two sleeps with time in the run queue, one without, and a new thread's wait for a CPU. */
TEST(info_and_diff_count_a_wait_and_its_run_queue_time_as_one)
{
	static const struct {
		const char *filter;
		uint64_t waits;
	} cases[] = {
		{ "", 4 },
		{ "--state sleep", 3 },
		{ "--state runqueue", 3 },
		{ "--state sleep,runqueue", 4 },
		{ "--max-wait 3ms", 3 },
		{ "--time +21ms,+60ms", 3 },
	};
	struct builder *b = system_wide_command();

	fork_thread(b, AT(1, 0, APP), APP, APP + 1);
	sched_wakeup_new(b, AT(1, 0, APP), APP + 1);
	run_on(b, 3, 1, APP + 1);
	exit_thread(b, AT(4, 1, APP + 1));
	for (int ms = 10; ms < 70; ms += 20) {
		sched_switch(b, AT(ms, 0, APP), 'S', IDLE, NAP);
		if (ms < 50)
			sched_waking(b, AT(ms + 10, 0, IDLE), APP);
		run_on(b, ms + 12, 0, APP);
	}
	finish_and_save(b);
	ck_assert_uint_eq(csv("waits " BUILT).count, 6);
	for (size_t i = 0; i < WR_COUNT(cases); i++) {
		const char *filter = cases[i].filter;

		ck_assert_uint_eq(
			json_number(waitreport("info --format json %s " BUILT, filter).out,
				    "waits"),
			cases[i].waits);
		ck_assert_uint_eq(total(csv("diff %s " BUILT " perf.data", filter), "before_count"),
				  cases[i].waits);
	}
}

/** Where records were lost, the wait before a run-queue span may be missing. */
TEST(info_and_diff_count_alike_across_holes)
{
	const char *file = fixture("6.1/storm-lost.data.zst");
	const struct table spans = csv("waits %s", file);
	struct wr_map ends = { 0 };
	uint64_t waits = 0;

	for (size_t i = 0; i < spans.count; i++) {
		const uint64_t tid = strtoull(cell(spans, i, "tid"), NULL, 10);
		const uint64_t start = strtoull(cell(spans, i, "start_ns"), NULL, 10);
		const uint64_t length = strtoull(cell(spans, i, "duration_ns"), NULL, 10);

		waits += !wr_equal(cell(spans, i, "state"), "runqueue") ||
			 wr_map_get(&ends, tid) != (uint32_t)start;
		wr_map_set(&ends, tid, (uint32_t)(start + length));
	}
	wr_map_free(&ends);
	ck_assert_uint_lt(waits, spans.count);
	ck_assert_uint_eq(json_number(waitreport("info --format json %s", file).out, "waits"),
			  waits);
	ck_assert_uint_eq(total(csv("diff %s %s", file, fixture_path("6.1/storm-lost.data.zst")),
				"before_count"),
			  waits);
}
