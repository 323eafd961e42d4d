/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command's inputs, outputs, errors and exit codes. */
#include "support/command.h"
#include "support/scenario.h"

static struct builder *naps(struct setup setup, int count)
{
	struct builder *b = start_app(setup);

	for (int i = 1; i <= count; i++) {
		sched_switch(b, AT(20 * i, 0, APP), 'S', IDLE, NAP);
		switch_in(b, AT(20 * i + 10, 0, APP), IDLE);
	}
	return b;
}

static void save_a_nap(void)
{
	save(naps((struct setup){ 0 }, 1), "perf.data");
}

static void assert_one_line(const char *message)
{
	ck_assert_str_eq(message + strcspn(message, "\n"), "\n");
}

TEST(help_and_version)
{
	assert_contains(waitreport("--help").out, "perf record");
	ck_assert_str_eq(waitreport("--version").out, "waitreport " WR_VERSION "\n");
}

static const char *const wrong_usages[][2] = {
	{ "--no-such-option", "no-such-option" },
	{ "--format xml", "xml" },
	{ "--format", "--format" },
	{ "--pid twelve", "twelve" },
	{ "--tid 99999999999999999999", "--tid" },
	{ "--state dozing", "dozing" },
	{ "--min-wait 5parsecs", "5parsecs" },
	{ "--min-wait -1ms", "--min-wait" },
	{ "--max-wait 99999999999999999999s", "--max-wait" },
	{ "--time 9,3", "--time" },
	{ "--time noon", "noon" },
	{ "--percent-limit nan", "--percent-limit" },
};

TEST_EACH(wrong_usage_exits_with_2, wrong_usages)
{
	save_a_nap();
	assert_refused(shell("waitreport %s", (*row)[0]), 2, (*row)[1]);
}

static const char *const unreadable_inputs[][2] = {
	{ "waitreport", "perf record" },
	{ "waitreport info absent.data", "absent.data" },
	{ "echo 'Just some words, at length.' >notes; waitreport notes", "not a perf.data" },
	{ "waitreport - </dev/null", "empty" },
	{ "mkdir folder; waitreport folder", "folder" },
};

TEST_EACH(unreadable_input_gets_one_sentence, unreadable_inputs)
{
	const struct run run = shell("%s", (*row)[0]);

	assert_refused(run, 1, (*row)[1]);
	assert_one_line(run.err);
}

TEST(a_cpu_profile_gets_the_line_to_record_with_but_info_describes_it)
{
	struct builder *b = per_task();

	clock_sample(b, AT(1, 0, APP), "busy");
	save(b, "perf.data");

	const struct run run = shell("waitreport " BUILT);
	assert_refused(run, 1, "sched:sched_switch");
	assert_one_line(run.err);
	assert_contains(waitreport("info").out, "cpu-clock");
}

static const char *const ways_in[] = {
	"waitreport --csv",
	"mv perf.data other; waitreport --csv -i other",
	"mv perf.data other; waitreport report other --format=csv",
	"mv perf.data other; waitreport --csv - <other",
	"mv perf.data other; cat other | waitreport --csv -",
	"gzip perf.data; waitreport --csv perf.data.gz",
	"gzip perf.data; cat perf.data.gz | waitreport --csv -",
};

TEST_EACH(every_way_to_name_the_input, ways_in)
{
	for (enum container container = CONTAINER_FILE; container <= CONTAINER_PIPE; container++) {
		shell("rm -f perf.data.gz");
		save(naps((struct setup){ .container = container }, 3), "perf.data");

		const struct run run = shell("%s", *row);
		ck_assert_msg(run.status == 0, "%s", run.err);
		ck_assert_uint_eq(total(parse_csv(run.out), "total_ns"), MS(30));
	}
}

TEST(strict_turns_a_warning_into_exit_1)
{
	struct builder *b = naps((struct setup){ 0 }, 1);

	save(b, "perf.data");
	ck_assert_int_eq(shell("waitreport --strict " BUILT).status, 0);
	lose_records(b, AT(50, 0, APP), 3);
	save(b, "perf.data");
	assert_contains(waitreport(BUILT).err, "lost 3 events");
	ck_assert_int_eq(shell("waitreport --strict " BUILT).status, 1);
}

TEST(an_output_file_is_replaced_only_on_success)
{
	save_a_nap();
	write_file("result", "old", 3);
	ck_assert_int_eq(shell("waitreport -o result absent.data").status, 1);
	ck_assert_str_eq(read_file("result", NULL), "old");
	ck_assert_str_eq(waitreport("--csv -o result " BUILT).out, "");
	ck_assert_uint_eq(parse_csv(read_file("result", NULL)).count, 1);
	ck_assert_str_eq(shell("ls").out, "kallsyms\nperf.data\nresult\n");
}

TEST(an_output_file_that_is_standard_output_keeps_what_else_is_written_there)
{
	save_a_nap();
	shell("(echo before; waitreport -o /dev/stdout " BUILT "; echo after) >log");

	const char *log = read_file("log", NULL);

	ck_assert(wr_starts_with(log, "before\n"));
	assert_contains(log, "do_nanosleep");
	assert_contains(log, "\nafter\n");
}

static const char *const folder_inputs[] = { "perf.data", "perf.data/data" };

TEST_EACH(no_file_of_a_threads_folder_is_overwritten, folder_inputs)
{
	save(naps((struct setup){ .container = CONTAINER_FOLDER }, 1), "perf.data");
	assert_refused(shell("waitreport -o perf.data/data.0 %s", *row), 1, "recording itself");
	assert_refused(shell("waitreport -o perf.data/data %s", *row), 1, "recording itself");
	waitreport("-o perf.data/data.csv %s", *row);
	waitreport("-o perf.data/data.csv %s", *row);
}

static const char *const overwrites[] = {
	"waitreport -o perf.data",
	"waitreport -o ./perf.data perf.data",
	"ln -s perf.data alias; waitreport -o alias",
	"waitreport -o perf.data - <perf.data",
};

TEST_EACH(the_input_is_never_overwritten, overwrites)
{
	save_a_nap();
	ck_assert_int_ne(shell("%s", *row).status, 0);
	ck_assert(wr_starts_with(read_file("perf.data", NULL), "PERFILE2"));
}

TEST(a_failed_write_is_an_error)
{
	save_a_nap();
	assert_refused(shell("waitreport " BUILT " >/dev/full"), 1, "No space");
	assert_refused(shell("waitreport " BUILT " -o absent/result"), 1, "absent/result");
}

TEST(a_closed_pipe_is_quiet)
{
	save(naps((struct setup){ 0 }, 20000), "perf.data");
	assert_lacks(shell("waitreport waits --csv " BUILT " | head -n 1").err, "Broken pipe");
	assert_lacks(shell("trap '' PIPE; waitreport waits --csv " BUILT " | head -n 1").err,
		     "Broken pipe");
}

TEST(a_mapped_fifo_or_device_does_not_hang_us)
{
	struct builder *b = per_task();

	ck_assert_int_eq(shell("mkfifo fifo").status, 0);
	map_file(b, AT(1, 0, APP), 0x400000, 0x1000, 0, text("%s/fifo", getenv("HOME")));
	map_file(b, AT(2, 0, APP), 0x500000, 0x1000, 0, "/dev/zero");
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, "0x400100;0x500100;" NAP);
	switch_in(b, AT(20, 0, APP), IDLE);
	save(b, "perf.data");
	ck_assert_uint_eq(total(under(csv(BUILT), "nap"), "total_ns"), MS(10));
}

TEST(a_broken_format_costs_only_its_own_event)
{
	struct builder *b = naps((struct setup){ 0 }, 1);
	size_t size;

	sched_waking(b, AT(35, 0, APP), OTHER);
	char *file = read_file(save(b, "perf.data"), &size);
	char *field = memmem(file, size, "pid_t pid;", 10);
	ck_assert_ptr_nonnull(field);
	memset(field, '(', 10);
	write_file("perf.data", file, size);

	const struct run run = waitreport("--csv " BUILT);
	ck_assert_uint_eq(total(parse_csv(run.out), "total_ns"), MS(10));
	assert_contains(run.err, "sched_waking");
}

TEST(a_broken_kallsyms_costs_only_the_names)
{
	save_a_nap();
	write_file("kallsyms", "\177ELF\0\0\0 not a symbol table", 26);

	const struct run run = waitreport("--csv " BUILT);
	ck_assert_uint_eq(total(parse_csv(run.out), "total_ns"), MS(10));
	assert_contains(run.err, "kallsyms");
}

TEST(a_recording_in_which_nothing_happened_says_so)
{
	struct builder *b = new_builder((struct setup){ .switch_events = true });

	enable(b, &tp_sched_switch);
	existing_thread(b, APP, APP, "app");
	save(b, "perf.data");
	assert_contains(shell("waitreport " BUILT).err, "no event happened");
}
