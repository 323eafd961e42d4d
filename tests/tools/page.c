/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The HTML page in a browser. page/visit.js uses it, and its figures are held against the CSV. */
#include <stdio.h>

#include "support/command.h"
#include "support/scenario.h"

REQUIRE("command -v node && command -v \"${CHROMIUM:-chromium}\"",
	"node or chromium is missing; Debian has them in nodejs and chromium")

enum {
	SYS_READ = 0,
	SYS_NANOSLEEP = 35,
	WAKER = APP + 1,
};

static const char *visit(const char *visits, const char *arguments)
{
	waitreport("%s -o page.html", arguments);

	const struct run run =
		shell("node '%s' page.html %s", fixture_path("../tools/page/visit.js"), visits);

	if (run.status)
		fail_at(__FILE__, __LINE__, "%s", run.err);
	return run.out;
}

/** APP reads until a thread with a hostile name wakes it after 20 ms. Then it naps for 30 ms. */
static void save_scene(void)
{
	struct builder *b = system_wide();

	fork_thread(b, AT(1, 0, APP), APP, WAKER);
	run_on(b, 2, 1, WAKER);
	rename_thread(b, AT(3, 1, WAKER), "</script>");
	sys_enter(b, AT(5, 0, APP), SYS_READ, NULL);
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	sched_waking(b, AT(30, 1, WAKER), APP);
	run_on(b, 32, 0, APP);
	sys_exit(b, AT(33, 0, APP), SYS_READ, 7);
	sys_enter(b, AT(49, 0, APP), SYS_NANOSLEEP, NULL);
	sched_switch(b, AT(50, 0, APP), 'S', IDLE, NAP);
	run_on(b, 80, 0, APP);
	sys_exit(b, AT(81, 0, APP), SYS_NANOSLEEP, 0);
	clock_sample(b, AT(98, 3, IDLE), NULL);
	lose_records(b, AT(99, 3, IDLE), 5);
	exit_thread(b, AT(100, 0, APP));
	save(b, "perf.data");
}

/* One test, because most of its time goes into starting the browser. */
TEST(it_zooms_searches_and_sorts_by_mouse_and_keyboard)
{
	save_scene();

	const char *seen = visit("flameGraph timeline keyboard tables themes", BUILT);

	ck_assert_uint_eq(json_number(seen, "hovered"), MS(20));
	ck_assert_uint_eq(json_number(seen, "found"), MS(30));
	ck_assert_uint_eq(json_number(seen, "inverted"), MS(52));
	ck_assert_uint_eq(json_number(seen, "clicked"), MS(20));
	ck_assert_uint_eq(json_number(seen, "longest"), MS(32));
}

TEST(names_are_plain_text)
{
	visit("names", fixture("6.1/lives.data"));
}

static const struct {
	/** `waits` are the options that give the timeline's waits as a report. */
	const char *view, *waits, *recording;
} cases[] = {
	{ "report --wakers", "", "7.2/locks-zstd.data" },
	{ "report --wall --time +50ms,+1", "--time +50ms,+1", "6.1/sleeps-no-ends.data" },
	{ "report --comm nobody", "--comm nobody", "demo/naps.data" },
	{ "why", "", "6.1/lives.data" },
};

TEST_EACH(the_totals_are_the_csvs, cases)
{
	const char *input = fixture(row->recording);
	const char *seen = visit("totals", text("%s %s", row->view, input));

	ck_assert_uint_eq(json_number(seen, "flame"),
			  total(csv("%s %s", row->view, input), "total_ns"));
	ck_assert_uint_eq(json_number(seen, "lanes"),
			  total(csv("%s %s", row->waits, input), "total_ns"));
	if (wr_equal(row->view, "why"))
		ck_assert_uint_eq(json_number(seen, "path"), json_number(seen, "flame"));
}

/* Perfetto is not packaged, but any viewer starts by parsing the trace. */
TEST(a_trace_with_odd_names_is_json_with_the_csvs_total)
{
	waitreport("%s -o out.trace.json", fixture("6.1/lives.data"));

	const struct run run = shell(
		"node -p \"require('./out.trace.json').traceEvents.filter((e) => e.cat === 'wait')"
		".reduce((sum, e) => sum + Math.round(1000 * e.dur), 0)\"");

	ck_assert_str_eq(run.out, text("%" PRIu64 "\n",
				       total(csv("%s", fixture("6.1/lives.data")), "total_ns")));
}

TEST(a_large_recording_is_merged_but_loses_no_time)
{
	enum {
		WAITS = 45000,
		FUNCTIONS = 40
	};
	struct builder *b = system_wide();
	size_t size;

	for (int i = 0; i < WAITS; i++) {
		char chain[64];

		snprintf(chain, sizeof(chain), "f%d;f%d;f%d;schedule", i % FUNCTIONS,
			 i / FUNCTIONS % FUNCTIONS, i / FUNCTIONS / FUNCTIONS);
		sched_switch(b, AT(1 + i / 64.0, 0, APP), 'S', IDLE, chain);
		run_on(b, 1 + (i + 0.5) / 64.0, 0, APP);
	}
	sched_switch(b, AT(750, 0, APP), 'S', IDLE, NAP);
	run_on(b, 990, 0, APP);
	exit_thread(b, AT(1000, 0, APP));
	arrange_in_rounds(b, MS(10));
	save(b, "perf.data");

	const char *seen = visit("limits", BUILT);

	ck_assert_uint_eq(json_number(seen, "flame"), total(csv(BUILT), "total_ns"));
	ck_assert_uint_eq(json_number(seen, "lanes"), json_number(seen, "flame"));
	ck_assert_uint_eq(json_number(seen, "path"), MS(1000));
	ck_assert_uint_eq(json_number(seen, "clicked"), MS(240));
	read_file("page.html", &size);
	ck_assert_uint_lt(size, 10000000);
}
