/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What -o refuses: names that promise another format, and files that are recordings. */
#include "support/command.h"
#include "support/scenario.h"

static void save_app(void)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	finish_and_save(b);
}

static const struct {
	const char *name, *remedy;
} promises[] = {
	{ "x.svg", "for a flame graph, name the file .html" },
	{ "x.PNG", "writes no .PNG files" },
	{ "x.pdf", "give --format text, csv" },
	{ "x.xlsx", "for a table, name the file .csv" },
	{ "x.csv.gz", "writes no .gz files" },
	{ "x.data", "for text, name the file .txt" },
};

TEST_EACH(a_format_that_we_do_not_write_is_refused, promises)
{
	save_app();

	const struct run run = shell("waitreport -o %s " BUILT, row->name);

	ck_assert_int_eq(run.status, 2);
	assert_contains(run.err, row->remedy);
	ck_assert_int_ne(shell("test -e %s", row->name).status, 0);
	waitreport("--format text -o %s " BUILT, row->name);
	assert_contains(read_file(row->name, NULL), "Recorded");
}

static const char *const texts[] = { "x.txt", "x.LOG", "x.out", "x", "svg", "run.2", "x.svg.txt" };

TEST_EACH(other_names_get_text, texts)
{
	save_app();
	shell("echo earlier >%s", *row);
	waitreport("-o %s " BUILT, *row);
	assert_contains(read_file(*row, NULL), "Recorded");
}

static const struct {
	const char *fixture, *line, *output;
} recordings[] = {
	{ "6.1/sleeps-fp.data", "", "kept" },
	{ "6.1/sleeps-pipe.data", "", "kept" },
	{ "6.1/killed.data", "", "kept" },
	{ "6.1/thief.data.zst", "", "kept" },
	{ "6.1/sleeps-fp.data", "gzip kept", "kept.gz" },
	{ "6.1/sleeps-fp.data", "truncate -s 20 kept", "kept" },
	{ "6.1/sleeps-fp.data", "ln -s kept link.txt", "link.txt" },
	{ "6.1/sleeps-fp.data", "mv kept base.data", "base.data" },
	{ "6.1/sleeps-threads.data", "", "kept/data" },
	{ "6.1/sleeps-threads.data", "ln -s kept/data.2 link", "link" },
};

TEST_EACH(no_recording_is_replaced_by_a_result, recordings)
{
	save_app();
	shell("cp -r %s kept; chmod -R u+w kept; %s", fixture_path(row->fixture), row->line);
	shell("cp %s before", row->output);

	const struct run run = shell("waitreport threads --csv -o %s " BUILT, row->output);

	ck_assert_int_eq(run.status, 1);
	assert_contains(run.err, "is a recording, or part of one");
	ck_assert_int_eq(shell("cmp before %s", row->output).status, 0);
}

TEST(a_packed_result_is_replaced)
{
	save_app();
	waitreport("-o x.pb.gz " BUILT);
	waitreport("-o x.pb.gz " BUILT);
}
