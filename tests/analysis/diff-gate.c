/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The gate of `waitreport diff` on repeated runs and on counts: what fails, and what is noise. */
#include <math.h>

#include "analysis/diff/spread.h"
#include "support/command.h"
#include "support/scenario.h"

/*
 * The runs of a side are written as one text, with spaces between the runs and commas between a
 * run's chains. A chain is a letter, its milliseconds in all, and optionally "x" and its number of
 * waits: "a80x40,b5". These letters are special:
 *
 *	p	is preempted
 *	q	sleeps for 1 ms, and spends the rest in the run queue
 *	u	has no recorded end, so that its time is an upper bound; its function is that of a
 */
static void add_wait(struct builder *b, char letter, double now, double ms)
{
	const char *chain = text("fn_%c;" NAP, letter == 'u' ? 'a' : letter);

	sched_switch(b, AT(now, 0, APP), letter == 'p' ? 'R' : 'S', IDLE, chain);
	if (letter == 'q')
		sched_waking(b, AT(now + 1, 0, IDLE), APP);
	if (letter == 'u')
		clock_sample(b, AT(now + ms, 0, APP), chain);
	else
		run_on(b, now + ms, 0, APP);
}

static void save_run(const char *path, char *chains)
{
	// Without a host of its own, a run with the same waits as another would be its copy.
	struct builder *b = new_builder((struct setup){ .system_wide = true, .hostname = path });
	double now = 1;

	start_command(b, AT(0, 0, APP), "app");
	// All runs name their functions through one kallsyms, so each has to know them all.
	for (int letter = 'a'; letter <= 'z'; letter++)
		clock_sample(b, AT(0, 0, APP), text("fn_%c;" NAP, letter));
	for (char *chain, *rest; (chain = strsep(&chains, ","));) {
		const double ms = (double)strtoul(chain + 1, &rest, 10);
		const unsigned long waits = *rest ? strtoul(rest + 1, NULL, 10) : 1;

		for (unsigned long i = 0; i < waits; i++) {
			add_wait(b, chain[0], now, ms / (double)waits);
			now += ms / (double)waits + 1;
		}
	}
	exit_thread(b, AT(now, 0, APP));
	save(b, path);
}

static void save_runs(const char *before, const char *after)
{
	char *sides[] = { text("%s", before), text("%s", after) }, *run;

	for (size_t side = 0; side < WR_COUNT(sides); side++)
		for (int i = 1; (run = strsep(&sides[side], " ")); i++)
			save_run(text("%s-%d.data", side ? "new" : "old", i), run);
}

#define DIFF "diff --kallsyms kallsyms "
#define RUNS DIFF "--before old-*.data --after new-*.data "
#define BY_TIME "--fail-over 10% "
#define BY_COUNT "--fail-over-count 10% "
/** A disk that is up to three times as slow in one run as in another. */
#define NOISY "a80x40 a240x40 a120x40 a200x40"

static const struct {
	const char *before, *after, *options;
	int status;
	/** Part of what is said. If it is empty, no growth past a limit may be mentioned. */
	const char *message;
} gates[] = {
	// Growth has to stand clear of the spread.
	{ NOISY, "a200x40", BY_TIME, 0, "1 call chain grew past the limit, but not clear" },
	{ NOISY, "a280x40", BY_TIME, 0, "not clear of the spread" },
	{ NOISY, "a800x40", BY_TIME, 3, "went from 160 ms to 800 ms" },
	{ "a159 a160 a161 a160", "a200", BY_TIME, 3, "from 160 ms to 200 ms" },
	{ NOISY, "a800 a2400", BY_TIME, 3, "from 160 ms to 1.60 s" },
	{ "a100", "a200 a201 a199", BY_TIME, 3, "from 100 ms to 200 ms" },
	{ "a100", "a110 a200 a300", BY_TIME, 0, "not clear of the spread" },
	{ "a100", "a200", BY_TIME, 3, "one run on each side shows no spread" },
	// It has to be over the limit too, however steady it is. One slow run is not growth.
	{ "a100 a100 a100", "a110 a110 a110", BY_TIME, 0, "" },
	{ "a100 a100 a100", "a111 a111 a111", BY_TIME, 3, "1 call chain grew past --fail-over;" },
	{ "a100 a100 a100", "a111 a111 a111", BY_TIME "--fail-over 11ms", 0, "" },
	{ "a100 a100 a100", "a100 a900 a100", BY_TIME, 0, "" },
	{ "a200 a200 a200", "a100 a100 a100", "--fail-over 0%", 0, "" },
	// A run that lacks a chain has 0 of it.
	{ "a100 a100 a100", "a100,b50 a100,b52 a100,b51", BY_TIME, 3, "from 0 ns to 51.0 ms" },
	{ "a100,b50 a100 a100", "a100,b50 a100 a100,b50", BY_TIME, 0, "not clear of the spread" },
	{ "a100 a100 a100", "a100,b50 a100 a100,b50", BY_TIME "--focus fn_b", 0, "not clear" },
	// A noisy chain does not hide a steady one, and the total can fail alone.
	{ "a80,b20 a240,b21 a120,b20", "a90,b40 a200,b41 a130,b40", BY_TIME, 3,
	  "from 20.0 ms to 40.0 ms" },
	{ "a50,b50 a50,b50", "a80,b80 a80,b80", "--fail-over 50ms", 3, "the total wait time" },
	// Evidence that is enough for one chain alone is not enough for one of many.
	{ "a20 a24 a22", "a29 a33 a31", BY_TIME, 3, "from 22.0 ms to 31.0 ms" },
	{ "a20,b99,c99,d99,e99,f99 a24,b99,c99,d99,e99,f99 a22,b99,c99,d99,e99,f99",
	  "a29,b99,c99,d99,e99,f99 a33,b99,c99,d99,e99,f99 a31,b99,c99,d99,e99,f99", BY_TIME, 0,
	  "not clear of the spread" },
	// Tiny growth passes a percentage, but not a limit of its own.
	{ "a1000,b1 a1000,b1", "a1000,b9 a1000,b9", BY_TIME, 0, "" },
	{ "a1000,b1 a1000,b1", "a1000,b9 a1000,b9", "--fail-over 5ms", 3,
	  "from 1.00 ms to 9.00 ms" },
	{ "a10 a10", "a9x3 a9x3", BY_COUNT, 0, "" },
	{ "a10 a10", "a8x4 a8x4", BY_COUNT, 3, "from 1 to 4 waits" },
	{ "a10 a10", "a10x2 a10x2", "--fail-over-count 0", 3, "from 1 to 2 waits" },
	// Each gate looks at its own measure.
	{ NOISY, "a200x50", BY_TIME, 0, "not clear of the spread" },
	{ NOISY, "a200x50", BY_TIME BY_COUNT, 3, "--fail-over-count; the largest went from 40" },
	{ NOISY, "a800x40", BY_COUNT, 0, "" },
	{ NOISY, "a800x40", BY_TIME BY_COUNT, 3, "past --fail-over;" },
	{ NOISY, "a220x44", BY_COUNT, 0, "" },
	{ NOISY, "a200x50", "--fail-over-count 10", 0, "" },
	{ NOISY, "a200x50", "--fail-over-count 9", 3, "from 40 to 50 waits" },
	{ NOISY, "a200x50", "--fail-over-count 9 --fail-over-count 25%", 0, "" },
	{ "a60x20 a60x60 a60x30 a50x50", "a50x50", BY_COUNT, 0, "not clear of the spread" },
	{ "a900x900,b4x4 a900x900,b4x4", "a900x900,b8x8 a900x900,b8x8", BY_COUNT, 3,
	  "from 4 to 8 waits" },
	{ "a9x9,b9x9 a9x9,b9x9", "a12x12,b12x12", "--fail-over-count 5", 3,
	  "total number of waits" },
	// Waits for a CPU are judged only on request, and hide nothing else.
	{ "a100,p5 a100,p5", "a100,p90x30 a100,p90x30", BY_TIME BY_COUNT, 0,
	  "only by waits for a CPU" },
	{ "a100,p5 a100,p5", "a100,p90x30", BY_COUNT "--state preempted", 3, "from 1 to 30 waits" },
	{ "q10 q10", "q90 q90", BY_TIME, 0, "only by waits for a CPU" },
	{ "q10 q10", "q90 q90", BY_TIME "--state sleep,runqueue", 3, "from 10.0 ms to 90.0 ms" },
	{ "q20x10 q900x10 q300x10", "q400x20 q40x20", BY_TIME, 3, "from 10.0 ms to 20.0 ms" },
	// Upper bounds are compared only with their like.
	{ "a100 a100", "u200 u200", BY_TIME, 0, "only by upper bounds" },
	{ "a100 a100", "u200 u200", BY_TIME "--strict", 1, "only by upper bounds" },
	{ "a100 a100", "a200,u5 a200,u5", BY_TIME, 3, "from 100 ms to <= 200 ms" },
	{ "u100 u100", "u200 u200", BY_TIME, 3, "from <= 100 ms to <= 200 ms" },
	{ "a100 a100", "u200x10 u200x10", BY_COUNT, 3, "from 1 to 10 waits" },
};

TEST_EACH(growth_fails_only_if_it_is_over_the_limit_and_clear_of_the_noise, gates)
{
	save_runs(row->before, row->after);

	const struct run run = shell("waitreport " RUNS "%s", row->options);

	ck_assert_int_eq(run.status, row->status);
	if (*row->message)
		assert_contains(run.err, row->message);
	else
		assert_lacks(run.err, "grew past");
}

static const struct {
	const char *before, *after, *options;
	int status;
} pairs[] = {
	{ "a80x40", "a800x40", BY_COUNT, 0 },
	{ "a80x40", "a800x40", BY_COUNT BY_TIME, 3 },
	{ "a80x40", "a50x50", BY_COUNT, 3 },
	{ "a80x40", "a50x50", BY_TIME, 0 },
	// Without a spread, a hundredth of all waits is noise.
	{ "a900x900,b4x4", "a900x900,b8x8", BY_COUNT, 0 },
	{ "a900x900,b4x4", "a900x900,b8x8", "--fail-over-count 3", 3 },
	// Preemptions are not counted, but the times of two files are judged as they stand.
	{ "a100", "a100,p90x30", BY_COUNT, 0 },
	{ "a100", "a100,p90x30", BY_TIME, 3 },
	{ "a100", "u200", BY_TIME, 3 },
};

TEST_EACH(two_files_have_both_gates, pairs)
{
	save_runs(row->before, row->after);
	ck_assert_int_eq(shell("waitreport " DIFF "old-1.data new-1.data %s", row->options).status,
			 row->status);
}

TEST(every_format_has_the_medians_and_the_spread)
{
	save_runs("a80x40,b6 a240x20 a120x30,b2 a200x50", "a200x40 a190x38 a210x42");

	const struct table rows = csv(RUNS "--fail-over 10%%");
	static const char *const cells[][3] = {
		{ "before_ns", "160000000", "1000000" },
		{ "before_min_ns", "80000000", "0" },
		{ "before_max_ns", "240000000", "6000000" },
		{ "after_ns", "200000000", "0" },
		{ "after_min_ns", "190000000", "0" },
		{ "after_max_ns", "210000000", "0" },
		{ "change_ns", "40000000", "-1000000" },
		{ "before_count", "35", "0" },
		{ "before_min_count", "20", "0" },
		{ "before_max_count", "50", "1" },
		{ "after_min_count", "38", "0" },
		{ "after_max_count", "42", "0" },
		{ "regression", "false", "false" },
		{ "time_verdict", "noise", "pass" },
		{ "count_verdict", "", "" },
	};

	ck_assert_uint_eq(rows.count, 2);
	for (size_t i = 0; i < WR_COUNT(cells); i++)
		for (size_t line = 0; line < rows.count; line++)
			ck_assert_str_eq(cell(rows, line, cells[i][0]), cells[i][line + 1]);
	assert_contains(waitreport(RUNS "--format json").out,
			"\"before_min_ns\":80000000,\"before_max_ns\":240000000");
	assert_contains(waitreport(RUNS "--format folded").out, " 160000000 200000000\n");

	const char *lines = shell("waitreport " RUNS "--fail-over 10%% | tr -s ' '").out;

	assert_contains(lines, "Before: medians of 4 runs");
	assert_contains(lines, "? +39.0 ms +24.2% 161 ms 200 ms 36 -> 40 [all chains]\n"
			       " min 86.0 ms 190 ms 20 38\n"
			       " max 240 ms 210 ms 50 42\n");
}

TEST(the_gated_figures_leave_out_waits_for_a_cpu)
{
	save_runs("q10x2,p5", "q90x3,p8x4");

	const struct table rows = csv(RUNS);

	ck_assert_uint_eq(total(rows, "after_ns"), MS(98));
	ck_assert_uint_eq(total(rows, "before_gated_ns"), MS(2));
	ck_assert_uint_eq(total(rows, "after_gated_ns"), MS(3));
	ck_assert_uint_eq(total(rows, "before_gated_count"), 2);
	ck_assert_uint_eq(total(rows, "after_gated_count"), 3);
}

TEST(two_files_have_the_first_columns_of_repeated_runs)
{
	save_runs("a10,p3", "a20,q5");
	ck_assert_str_eq(waitreport(DIFF "--csv old-1.data new-1.data").out,
			 shell("waitreport " RUNS "--csv | cut -d , -f 1-13").out);
}

TEST(runs_may_come_in_any_order)
{
	save_runs("a10 a30", "a50 a90");
	ck_assert_str_eq(waitreport(DIFF "--csv --after new-2.data --before=old-1.data --after "
					 "new-1.data --before - <old-2.data")
				 .out,
			 waitreport(RUNS "--csv").out);
}

TEST(a_run_is_neither_overwritten_nor_skipped)
{
	save_runs("a10 a30", "a50");
	assert_contains(shell("waitreport " RUNS "-o old-2.data").err, "is the recording itself");

	const struct run run = shell("waitreport " RUNS "missing.data");

	ck_assert_int_eq(run.status, 1);
	ck_assert_str_eq(run.out, "");
}

/* Printed tables of Student's t: its degrees of freedom, a value, and the chance above that. */
static const struct {
	size_t freedom;
	double t, chance;
} quantiles[] = {
	{ 1, 6.314, 0.05 }, { 2, 6.965, 0.01 },  { 3, 4.541, 0.01 },
	{ 4, 2.132, 0.05 }, { 7, 4.785, 0.001 }, { 30, 2.457, 0.01 },
};

TEST_EACH(the_chance_is_that_of_students_t, quantiles)
{
	// Two runs before lie 1e6 either side of the others, so the sum of squares is 2e12.
	const size_t count = row->freedom + 1;
	const double error = sqrt(2e12 / (double)row->freedom * (1 + 1 / (double)count));
	uint64_t before[32] = { 9000000, 11000000 }, after = (uint64_t)(1e7 + row->t * error);

	for (size_t i = 2; i < count; i++)
		before[i] = 10000000;
	ck_assert_double_eq_tol(
		wr_chance_of_growth(wr_series_of(before, count), wr_series_of(&after, 1)),
		row->chance, row->chance / 500);
}

TEST(the_notes_of_a_run_are_not_said_again_for_its_repeats)
{
	save_runs("a80,u1 a80,u2 a80,u3", "a80,u1 a80,u2");

	const char *said = waitreport(RUNS).err;
	size_t notes = 0;

	for (const char *at = said; (at = strstr(at, "have no recorded wake-up")); at++)
		notes++;
	ck_assert_msg(notes == 1, "%s", said);
}
