/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* pprof output, as `go tool pprof` reads it. */
#include "support/command.h"
#include "support/suite.h"

REQUIRE("go tool -n pprof", "`go tool pprof` is missing; Debian has it in golang-go")

static const char *pprof(const char *options)
{
	const struct run run = shell("go tool pprof %s out.pb.gz", options);

	ck_assert_msg(run.status == 0, "%s", run.err);
	return run.out;
}

/** The sum of the samples that pass pprof's own filters. */
static uint64_t shown(const char *options)
{
	static const char before[] = "accounting for ";
	const char *top = pprof(text("-top -nodefraction 0 %s", options));

	assert_contains(top, before);
	return strtoull(strstr(top, before) + strlen(before), NULL, 10);
}

static const struct {
	const char *view, *recording;
} cases[] = {
	{ "report --all", "demo/naps.data" },
	{ "report", "6.1/lives.data" },
	{ "report --by name --lines --inline", "6.1/sleeps-fp.data" },
	{ "report --wakers", "7.2/locks-zstd.data" },
	{ "report", "6.1/sleeps-cs.data" },
	{ "report --wall", "6.1/lives.data" },
	{ "why", "7.2/locks-zstd.data" },
};

TEST_EACH(the_totals_are_the_csvs, cases)
{
	const struct table rows = csv("%s %s", row->view, fixture(row->recording));

	waitreport("%s %s -o out.pb.gz", row->view, fixture(row->recording));
	ck_assert_uint_eq(shown("-unit ns"), total(rows, "total_ns"));
	ck_assert_uint_eq(shown("-contentions"), total(rows, "count"));
}

TEST(labels_and_frames_pick_the_same_waits)
{
	const struct table rows = csv("%s", fixture("7.2/locks-zstd.data"));
	const char *tid = cell(rows, 0, "tid");

	waitreport("%s -o out.pb.gz", fixture("7.2/locks-zstd.data"));
	ck_assert_uint_eq(shown("-unit ns -tagfocus 'thread=^hot$'"),
			  total(where(rows, "comm", "hot"), "total_ns"));
	ck_assert_uint_eq(shown("-unit ns -tagfocus 'state=^sleep$'"),
			  total(where(rows, "state", "sleep"), "total_ns"));
	ck_assert_uint_eq(shown("-unit ns -tagfocus 'syscall=^futex$'"),
			  total(where(rows, "syscall", "futex"), "total_ns"));
	// In brackets, so that pprof does not take the pattern for a range of numbers.
	ck_assert_uint_eq(shown(text("-unit ns -tagfocus 'tid=^[%.1s]%s$'", tid, tid + 1)),
			  total(where(rows, "tid", tid), "total_ns"));
	ck_assert_uint_eq(shown("-unit ns -focus '^do_nanosleep$'"),
			  total(under(rows, "do_nanosleep"), "total_ns"));
}

TEST(it_has_types_lines_and_the_programs_build_id_first)
{
	const char *notes = shell("readelf -n '%s'", fixture_path("demo/symfs/data/naps")).out;

	assert_contains(notes, "Build ID: ");
	waitreport("%s --lines -o out.pb.gz", fixture("demo/naps.data"));

	const char *raw = pprof("-raw");

	assert_contains(raw, "contentions/count delay/nanoseconds[dflt]");
	assert_contains(raw, text("Mappings\n1: 0x0/0x0/0x0 /data/naps %.40s [FN]",
				  strstr(notes, "Build ID: ") + strlen("Build ID: ")));
	assert_contains(raw, "naps.c:");
	// The innermost frame has the time as its own.
	assert_contains(pprof("-top -nodecount 1"), "__schedule");
}

TEST(an_empty_result_is_a_profile_too)
{
	waitreport("%s --comm nobody -o out.pb.gz", fixture("demo/naps.data"));
	assert_contains(pprof("-raw"), "delay/nanoseconds");
}
