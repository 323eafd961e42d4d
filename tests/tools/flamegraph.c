/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Folded output, as flamegraph.pl reads it. */
#include "support/command.h"
#include "support/scenario.h"

/* Debian keeps it in a Perl module's folder. */
#define FLAMEGRAPH                                                                                 \
	"$(command -v flamegraph.pl || echo /usr/share/perl5/Devel/NYTProf/flamegraph.pl)"

REQUIRE("test -r " FLAMEGRAPH " && perl -v",
	"flamegraph.pl is missing; Debian has it in libdevel-nytprof-perl")

static const char *draw(const char *arguments)
{
	waitreport("%s -o out.folded", arguments);

	const struct run run = shell("perl " FLAMEGRAPH " --countname ns --minwidth 0 out.folded");

	ck_assert_int_eq(run.status, 0);
	ck_assert_str_eq(run.err, "");
	return run.out;
}

/** The number in the first frame of that name, which reads as in "main (1,234 ns, 50.00%)". */
static uint64_t width_of(const char *svg, const char *frame)
{
	const char *title = text("<title>%s (", frame);
	uint64_t value = 0;

	assert_contains(svg, title);
	for (const char *at = strstr(svg, title) + strlen(title); *at != ' '; at++)
		if (*at != ',')
			value = 10 * value + (uint64_t)(*at - '0');
	return value;
}

static const struct {
	const char *view, *recording;
} cases[] = {
	{ "report", "demo/naps.data" },
	{ "report --all", "demo/naps.data" },
	{ "report", "6.1/lives.data" },
	{ "report --by thread --lines", "6.1/lives.data" },
	{ "report --wakers", "7.2/locks-zstd.data" },
	{ "report", "6.1/sleeps-no-ends.data" },
	{ "report", "6.1/sleeps-cs.data" },
	{ "report --wall", "6.1/lives.data" },
	{ "why", "7.2/locks-zstd.data" },
};

TEST_EACH(the_graph_is_as_wide_as_the_csv, cases)
{
	const char *arguments = text("%s %s", row->view, fixture(row->recording));

	ck_assert_uint_eq(width_of(draw(arguments), "all"),
			  total(csv("%s", arguments), "total_ns"));
}

static const struct {
	const char *name, *frame;
} names[] = {
	{ "pool 12", "pool_12" },     { "v 1.5", "v_1.5" },   { "a;b", "a:b" },
	{ "a\nb 7", "a\\nb_7" },      { "end 7 ", "end 7_" }, { "# note", "#_note" },
	{ "two words", "two words" },
};

TEST_EACH(no_name_is_taken_for_syntax, names)
{
	struct builder *b = system_wide();

	rename_thread(b, AT(1, 0, APP), row->name);
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NULL);
	run_on(b, 30, 0, APP);
	exit_thread(b, AT(100, 0, APP));
	save(b, "perf.data");
	ck_assert_uint_eq(width_of(draw(BUILT), row->frame), MS(20));
}

TEST(a_diff_is_as_wide_as_after_and_coloured_by_the_change)
{
	const char *arguments = text("diff %s '%s'", fixture("demo/naps.data"),
				     fixture_path("demo/naps-task.data"));
	const char *svg = draw(arguments);

	ck_assert_uint_eq(width_of(svg, "all"), total(csv("%s", arguments), "after_ns"));
	ck_assert_uint_eq(width_of(svg, "sleep_1s"),
			  total(under(csv("%s", arguments), "sleep_1s"), "after_ns"));
	assert_contains(svg, "%; ");
}
