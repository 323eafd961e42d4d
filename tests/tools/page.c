/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The HTML page in the browser that $BROWSER_NAME names. page/visit.js uses it. */
#include <stdio.h>

#include "../analysis/why/stage.h"
#include "support/sidecar.h"

REQUIRE("command -v node && if [ \"$BROWSER_NAME\" = firefox ]; then command -v \"${FIREFOX:-firefox-esr}\"; else command -v \"${CHROMIUM:-chromium}\"; fi",
	"node or the browser is missing; Debian has them in nodejs, chromium and firefox-esr")

enum {
	SYS_READ = 0,
	SYS_NANOSLEEP = 35,
	WAKER = APP + 1,
};

/** Most of a short test's time goes into starting the browser, so each makes several visits. */
static const char *visit(const char *visits)
{
	const struct run run = shell("node '%s' \"${BROWSER_NAME:-chromium}\" %s",
				     fixture_path("../tools/page/visit.js"), visits);

	if (run.status)
		fail_at(__FILE__, __LINE__, "%.3000s", run.err);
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

/** A quota throttles APP for 15 ms of two periods. Then it and another thread wait for locks for
 * ever. */
static void save_trouble(void)
{
	const char *lines = "command 100 app\ncgroup 100 0 0 /web\nquota /web 5000000 20000000\n";

	raise_curtain();
	for (int end = 23; end < 60; end += 20) {
		sched_switch(stage, on(end - 15, APP), 'R', IDLE, "preempt_schedule");
		run_on(stage, end, 0, APP);
		lines = text("%sthrottled %" PRIu64 " %" PRIu64 " 1 %" PRIu64 "\n", lines,
			     TIME(end - 2), TIME(end + 3), MS(15));
	}
	start_thread(44, APP, WAKER, "backward");
	lock_mutex(45, APP, 0x1000, "main;forward");
	lock_mutex(45, WAKER, 0x2000, "backward");
	clock_sample(stage, AT(2000, 3, IDLE), NULL);
	save(stage, "perf.data");
	save_sidecar("perf.data", lines);
}

TEST(it_zooms_searches_and_sorts_by_mouse_and_keyboard)
{
	save_scene();
	waitreport(BUILT " -o p.html");
	save_trouble();
	waitreport(BUILT " -o trouble.html");

	const char *seen = visit(
		"trouble:trouble.html flameGraph:p.html timeline:p.html keyboard:p.html tables:p.html");

	ck_assert_uint_eq(json_number(seen, "hovered"), MS(20));
	ck_assert_uint_eq(json_number(seen, "found"), MS(30));
	ck_assert_uint_eq(json_number(seen, "inverted_zoom"), MS(20));
	ck_assert_uint_eq(json_number(seen, "inverted"), MS(52));
	ck_assert_uint_eq(json_number(seen, "clicked"), MS(20));
}

TEST(the_headline_and_the_tables_are_the_commands_for_the_whole_and_for_a_selection)
{
	waitreport("%s -o shop.html", fixture("6.1/shop.data"));
	ck_assert_uint_gt(
		json_number(visit("agreement:shop.html requests:shop.html contrast:shop.html"),
			    "compared"),
		200);
}

TEST(so_is_the_flame_graph_in_each_of_its_forms_and_names_stay_text)
{
	waitreport("--wakers %s -o wakers.html", fixture("7.2/locks-zstd.data"));
	waitreport("--wall --time +50ms,+1 %s -o wall.html", fixture("6.1/sleeps-no-ends.data"));
	waitreport("why %s -o why.html", fixture("7.2/chain.data.zst"));
	waitreport("--comm nobody %s -o none.html", fixture("demo/naps.data"));
	ck_assert_int_eq(
		shell("cp '%s' \"it's \\$(false);.data\"", fixture_path("6.1/lives.data")).status,
		0);
	waitreport("it* -o names.html");
	visit("flameAgrees:wakers.html flameAgrees:wall.html flameAgrees:why.html isEmpty:none.html names:names.html");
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

TEST(too_many_chains_are_summed_but_no_time_is_lost)
{
	enum {
		WAITS = 63000,
		FUNCTIONS = 40
	};
	struct builder *b = system_wide();

	for (int i = 0; i < WAITS; i++) {
		char chain[64];

		snprintf(chain, sizeof(chain), "f%d;f%d;f%d;schedule", i % FUNCTIONS,
			 i / FUNCTIONS % FUNCTIONS, i / FUNCTIONS / FUNCTIONS);
		sched_switch(b, AT(1 + i / 128.0, 0, APP), 'S', IDLE, chain);
		run_on(b, 1 + (i + 0.5) / 128.0, 0, APP);
	}
	sched_switch(b, AT(750, 0, APP), 'S', IDLE, NAP);
	run_on(b, 990, 0, APP);
	exit_thread(b, AT(1000, 0, APP));
	arrange_in_rounds(b, MS(10));
	save(b, "perf.data");

	waitreport(BUILT " -o p.html");
	ck_assert_uint_eq(json_number(visit("limits:p.html flameAgrees:p.html"), "clicked"),
			  MS(240));
}
