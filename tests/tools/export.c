/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formats for other tools: how they are chosen, and what can be told without those tools. */
#include <fcntl.h>
#include <unistd.h>

#include "support/command.h"
#include "support/scenario.h"
#include "support/simulator.h"

enum {
	SYS_READ = 0,
	SYS_GETPID = 39,
	WAKER = APP + 1,
};

static void end_and_save(struct builder *b)
{
	exit_thread(b, AT(100, 0, APP));
	save(b, "perf.data");
}

/** APP reads from 5 to 40 ms. It sleeps at 10, is woken by WAKER at 30, and runs at 32. */
static void save_read(void)
{
	struct builder *b = system_wide();

	fork_thread(b, AT(1, 0, APP), APP, WAKER);
	run_on(b, 2, 1, WAKER);
	sys_enter(b, AT(5, 0, APP), SYS_READ, NULL);
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	sched_waking(b, AT(30, 1, WAKER), APP);
	run_on(b, 32, 0, APP);
	sys_exit(b, AT(40, 0, APP), SYS_READ, 7);
	end_and_save(b);
}

static const struct {
	const char *name, *start;
} extensions[] = {
	{ "a.html", "<!DOCTYPE html>" },
	{ "a.htm", "<!DOCTYPE html>" },
	{ "a.folded", "app;" },
	{ "a.pprof", "\x1f\x8b" },
	{ "a.pb.gz", "\x1f\x8b" },
	{ "a.PPROF.GZ", "\x1f\x8b" },
	{ "a.trace", "{" },
	{ "a.trace.json", "{" },
	{ "trace.json", "[" },
	{ "gz", "Recorded" },
};

TEST_EACH(the_extension_picks_the_format, extensions)
{
	save_read();
	waitreport(BUILT " -o %s", row->name);
	ck_assert(wr_starts_with(read_file(row->name, NULL), row->start));
}

TEST(a_view_names_the_formats_that_it_has)
{
	const struct run run = shell("waitreport locks -o locks.folded");

	ck_assert_int_eq(run.status, 2);
	assert_contains(run.err, "locks has no folded format; give --format text, csv or json");
}

TEST(pprof_is_not_written_to_a_terminal)
{
	const int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
	char byte;

	ck_assert(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
	save_read();
	for (int named = 0; named < 2; named++) {
		const struct run run = shell("waitreport " BUILT " --format pprof %s %s",
					     named ? "-o" : ">", ptsname(master));

		ck_assert_int_eq(run.status, 1);
		assert_contains(run.err, "is a terminal; give -o");
		ck_assert_int_le(read(master, &byte, 1), 0);
	}
	close(master);
}

TEST(a_folded_line_has_the_thread_the_chain_and_the_state)
{
	save_read();
	ck_assert_str_eq(waitreport(BUILT " --format folded").out,
			 "app;" READ ";[sleep] 20000000\n"
			 "app;" READ ";[runqueue] 2000000\n");
	assert_contains(waitreport(BUILT " --format folded --wakers --by thread").out,
			"try_to_wake_up;[woken by app (tid 101)];" READ ";[sleep] 20000000\n");
}

TEST(a_folded_line_says_that_it_is_a_bound)
{
	assert_contains(waitreport("%s --format folded", fixture("6.1/sleeps-no-ends.data")).out,
			";[sleep, at-most] ");
}

TEST(a_page_sums_the_threads_that_it_has_no_lanes_for)
{
	struct builder *b = system_wide();

	for (int32_t i = 0; i < 50100; i++)
		fork_thread(b, AT(1 + i / 1024.0, 0, APP), APP, 1000 + i);
	sched_switch(b, AT(60, 0, APP), 'S', IDLE, NAP);
	run_on(b, 70, 0, APP);
	end_and_save(b);

	const char *page = waitreport(BUILT " --format html").out;

	assert_contains(page, "\"is_crowded\":true");
	assert_contains(page, "\"[other threads]\"");
	ck_assert_uint_lt(strlen(page), 20000000);
}

TEST(a_page_has_the_options_that_change_its_figures_and_no_others)
{
	save_read();
	assert_contains(
		waitreport("perf.data --format html -q -a --comm='a*,app'").out,
		"\"options\":[[\"all\",\"filter\",\"--all\"],[\"comm\",\"filter\",\"--comm 'a*,app'\"]]");
}

struct slice {
	const char *category, *name;
	uint64_t tid, start, end;
};

typedef WR_VEC(struct slice) slices;

static const char *string_at(const char *line, const char *key)
{
	const char *value = strstr(line, key) + strlen(key);

	return text("%.*s", (int)strcspn(value, "\""), value);
}

static uint64_t time_at(const char *line, const char *key)
{
	char *end;
	const uint64_t whole = strtoull(strstr(line, key) + strlen(key), &end, 10);

	return 1000 * whole + strtoull(end + 1, NULL, 10);
}

/** In the order of the file, without the marks of wake-ups. */
static slices slices_of(const char *arguments)
{
	char *trace = text("%s", waitreport("%s --format trace", arguments).out);
	slices list = { 0 };

	for (const char *line; (line = strsep(&trace, "\n"));) {
		if (!strstr(line, "{\"ph\":\"X\"") || strstr(line, "\"cat\":\"wakeup\""))
			continue;

		const uint64_t start = time_at(line, "\"ts\":");

		wr_vec_push(&list, (struct slice){ string_at(line, "\"cat\":\""),
						   string_at(line, "\"name\":\""),
						   json_number(line, "tid"), start,
						   start + time_at(line, "\"dur\":") });
	}
	keep(list.data);
	return list;
}

static const char *track_of(slices list, uint64_t tid)
{
	char *words = wr_strdup("");

	wr_vec_each(slice, &list)
		if (slice->tid == tid)
			wr_append(&words, "%s%s %g..%g", *words ? ", " : "", slice->name,
				  (double)(slice->start - ORIGIN) / 1e6,
				  (double)(slice->end - ORIGIN) / 1e6);
	return keep(words);
}

/** Where a thread's last span and its last syscall end. */
struct reach {
	uint64_t spans, call;
};

/** Each slice comes after the last of its thread, or lies in that thread's last syscall. */
static void assert_sound(const char *arguments)
{
	const slices list = slices_of(arguments);
	const struct table rows = csv("%s", arguments);
	WR_VEC(struct reach) threads = { 0 };
	uint64_t waited = 0, waits = 0;

	wr_vec_each(slice, &list) {
		struct reach *reach = wr_vec_at(&threads, slice->tid);
		const bool is_call = wr_equal(slice->category, "syscall");
		const bool is_wait = wr_equal(slice->category, "wait");

		if (slice->start < reach->spans ||
		    (slice->start < reach->call && (!is_wait || slice->end > reach->call)))
			fail_at(__FILE__, __LINE__,
				"%s of %" PRIu64 " at %" PRIu64 " does not nest", slice->name,
				slice->tid, slice->start);
		reach->spans = is_call ? slice->start : slice->end;
		reach->call = is_call ? slice->end : reach->call;
		waited += is_wait ? slice->end - slice->start : 0;
		waits += is_wait;
	}
	wr_vec_free(&threads);
	ck_assert_uint_eq(waited, total(rows, "total_ns"));
	ck_assert_uint_eq(waits, total(rows, "count"));
}

static const struct {
	const char *options, *track;
} tracks[] = {
	{ "", "running 0..5, read 5..40, sleep 10..30, runqueue 30..32, running 40..100" },
	{ "--time +20ms,+50ms", "read 20..40, sleep 20..30, runqueue 30..32, running 40..50" },
	{ "--time ,+20ms", "running 0..5, read 5..20, sleep 10..20" },
	{ "--min-wait 5ms", "read 5..40, sleep 10..30" },
	{ "--min-wait 50ms", "" },
	{ "--state running", "running 0..5, running 40..100" },
};

TEST_EACH(waits_nest_in_their_syscall, tracks)
{
	save_read();
	assert_spans(track_of(slices_of(text(BUILT " %s", row->options)), APP), row->track);
}

TEST(an_arrow_leads_from_the_waker_to_the_woken)
{
	save_read();

	const char *trace = waitreport(BUILT " --format trace").out;

	assert_contains(trace, "{\"ph\":\"s\",\"cat\":\"wakeup\",\"name\":\"wakeup\",\"pid\":100,"
			       "\"tid\":101,\"ts\":100030000.000,\"id\":1}");
	assert_contains(trace, "{\"ph\":\"f\",\"cat\":\"wakeup\",\"name\":\"wakeup\",\"pid\":100,"
			       "\"tid\":100,\"ts\":100030000.001,\"id\":1,\"bp\":\"e\"}");
	assert_contains(trace, "\"waker\":\"app (tid 101)\",\"callchain\":\"" READ "\"");
	assert_contains(trace, "\"result\":7");
	assert_contains(trace, "\"name\":\"thread_name\",\"pid\":100,\"tid\":101,");
	assert_lacks(waitreport(BUILT " --format trace --tid 100").out, "\"ph\":\"s\"");
}

TEST(each_recording_has_tracks_of_its_own)
{
	save_read();
	save_again();

	const slices list = slices_of(BUILT " again.data");

	ck_assert_str_eq(track_of(list, APP), tracks[0].track);
	ck_assert_str_eq(track_of(list, 10000000 + APP), tracks[0].track);
}

TEST(thousands_of_calls_without_a_wait_leave_no_gap)
{
	struct builder *b = system_wide();
	uint64_t covered = 0;

	for (int i = 0; i < 3000; i++) {
		sys_enter(b, AT(1 + i / 64.0, 0, APP), SYS_GETPID, NULL);
		sys_exit(b, AT(1 + (i + 0.5) / 64.0, 0, APP), SYS_GETPID, APP);
	}
	sched_switch(b, AT(60, 0, APP), 'S', IDLE, NAP);
	run_on(b, 70, 0, APP);
	end_and_save(b);
	assert_sound(BUILT);

	const slices list = slices_of(BUILT " --time +1ms,");

	wr_vec_each(slice, &list)
		covered += slice->end - slice->start;
	ck_assert_uint_eq(covered, MS(99));
}

TEST(thousands_of_waits_in_one_call_nest)
{
	struct builder *b = system_wide();

	sys_enter(b, AT(1, 0, APP), SYS_READ, NULL);
	for (int i = 0; i < 3000; i++) {
		sched_switch(b, AT(2 + i / 64.0, 0, APP), 'D', IDLE, READ);
		run_on(b, 2 + (i + 0.5) / 64.0, 0, APP);
	}
	sys_exit(b, AT(60, 0, APP), SYS_READ, 1);
	end_and_save(b);
	assert_sound(BUILT);
	assert_lacks(track_of(slices_of(BUILT " --time +1ms,+60ms"), APP), "running");
}

TEST(sums_without_times_are_left_out_with_a_warning)
{
	struct builder *b = per_task();

	off_cpu_sample(b, AT(0, 0, APP), OFF_CPU_OLD_TOTAL, MS(30), "0x401000");
	end_and_save(b);
	assert_contains(waitreport(BUILT " --format trace").err,
			"warning: 30.0 ms of waits is not in the trace");
}

TEST(syscalls_alone_make_a_trace)
{
	assert_contains(
		waitreport("%s --format trace", fixture("6.1/sleeps-syscalls-only.data")).out,
		"\"cat\":\"syscall\",\"name\":\"clock_nanosleep\"");
}

static const char *const recordings[] = {
	"6.1/lives.data",          "6.1/attach.data",     "6.1/sleeps-syscall-ends.data",
	"6.1/sleeps-no-ends.data", "7.2/locks-zstd.data", "7.2/sleeps-deferred.data",
	"6.1-repeats/sleeps.data", "demo/naps.data",
};

TEST_EACH(a_real_trace_nests_and_has_the_csvs_total, recordings)
{
	assert_sound(fixture(*row));
	assert_sound(text("--all --time +5ms,+300ms %s", fixture(*row)));
}

TEST(the_critical_path_has_the_csvs_total)
{
	const char *arguments = text("why %s", fixture("7.2/locks-zstd.data"));
	const slices list = slices_of(arguments);
	uint64_t sum = 0;

	wr_vec_each(slice, &list) {
		ck_assert(slice == list.data || slice->start == slice[-1].end);
		sum += slice->end - slice->start;
	}
	ck_assert_uint_eq(sum, total(csv("%s", arguments), "total_ns"));
	assert_contains(waitreport("%s --format trace", arguments).out,
			"{\"ph\":\"f\",\"cat\":\"path\"");
}

TEST_TIMES(a_simulated_trace_nests_too, 16)
{
	const struct recording_style style = {
		.system_wide = turn & 1,
		.delays = turn & 2,
		.wakeups = turn & 4,
		.switch_records = turn & 4,
		.syscalls = true,
		.holes = turn & 8 ? 3 : 0,
	};

	save(record_simulation(simulate((uint64_t)turn, 1500), style, (uint64_t)turn), "perf.data");
	assert_sound(BUILT);
}
