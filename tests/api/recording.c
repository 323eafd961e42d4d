/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opening and reading recordings through the public header, and the wakers of their spans. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "support/command.h"
#include "support/scenario.h"

static const char *const path = "perf.data";

static void save_three_naps(void)
{
	struct builder *b = per_task();

	for (int ms = 10; ms < 70; ms += 20) {
		sched_switch(b, AT(ms, 0, APP), 'S', IDLE, NAP);
		switch_in(b, AT(ms + 10, 0, APP), IDLE);
	}
	save(b, path);
}

static int count_span(struct wr_recording *recording, const struct wr_span *span, void *count)
{
	(void)recording, (void)span;
	++*(int *)count;
	return 0;
}

static int stop_at_once(struct wr_recording *recording, const struct wr_span *span, void *count)
{
	return !count_span(recording, span, count);
}

static void assert_error(struct wr_error *error, const char *words)
{
	ck_assert_ptr_nonnull(error);
	assert_contains(wr_error_message(error), words);
	wr_error_free(error);
}

TEST(names_of_constants)
{
	static const char *const states[] = { "running",   "sleep",  "blocked", "iowait",
					      "stopped",   "idle",   "waiting", "runqueue",
					      "preempted", "unknown" };

	for (enum wr_state state = 0; state < WR_COUNT(states); state++)
		ck_assert_pstr_eq(wr_state_name(state), states[state]);
	ck_assert_ptr_null(wr_state_name(WR_STATE_UNKNOWN + 1));
	ck_assert(wr_state_is_wait(WR_STATE_PREEMPTED));
	ck_assert(!wr_state_is_wait(WR_STATE_UNKNOWN) && !wr_state_is_wait(WR_STATE_UNKNOWN + 1));
	ck_assert_pstr_eq(wr_bound_name(WR_BOUND_AT_MOST), "at-most");
	ck_assert_ptr_null(wr_bound_name(WR_BOUND_AT_LEAST + 1));
	ck_assert_pstr_eq(wr_ending_name(WR_ENDED_BY_NEXT_EVENT), "next-event");
	ck_assert_ptr_null(wr_ending_name(WR_ENDED_BY_END + 1));
	ck_assert_pstr_eq(wr_waker_kind_name(WR_WAKER_TIMER), "timer");
	ck_assert_ptr_null(wr_waker_kind_name(WR_WAKER_SOFTIRQ + 1));
	ck_assert_str_eq(wr_version(), WR_VERSION);
}

TEST(a_failed_open_says_why)
{
	struct wr_recording *recording = NULL;

	assert_error(wr_recording_open(&path, 1, NULL, &recording), path);
	ck_assert_ptr_null(recording);
	assert_error(wr_recording_open(NULL, 0, NULL, &recording), "recording");
	wr_recording_close(NULL);
	wr_error_free(NULL);
}

TEST(the_callback_can_stop_the_reading_and_it_cannot_start_again)
{
	struct wr_recording *recording;
	int count = 0;

	save_three_naps();
	assert_ok(wr_recording_open(&path, 1, NULL, &recording));
	assert_ok(wr_recording_read(recording, stop_at_once, &count));
	assert_error(wr_recording_read(recording, count_span, &count), "read");
	ck_assert_int_eq(count, 1);
	wr_recording_close(recording);
}

TEST(two_recordings_can_be_open_at_once)
{
	struct wr_recording *recordings[2];
	int counts[2] = { 0 };

	save_three_naps();
	for (int i = 0; i < 2; i++)
		assert_ok(wr_recording_open(&path, 1, NULL, &recordings[i]));
	for (int i = 0; i < 2; i++) {
		assert_ok(wr_recording_read(recordings[i], count_span, &counts[i]));
		ck_assert_ptr_null(wr_chain_function(recordings[i], 0, 0));
		ck_assert_ptr_null(wr_chain_function(recordings[i], UINT32_MAX, 0));
		wr_recording_close(recordings[i]);
	}
	ck_assert_int_ge(counts[0], 6);
	ck_assert_int_eq(counts[0], counts[1]);
}

TEST(options_from_a_newer_header_work_unless_they_are_used)
{
	struct {
		struct wr_options known;
		const char *newer;
	} options = { { .size = sizeof(options), .kallsyms = "kallsyms" } };
	struct wr_recording *recording;

	save_three_naps();
	ck_assert_str_eq(nth_wait(read_spans(&path, 1, &options.known), APP, 0)->chain, NAP);
	options.newer = "something";
	assert_error(wr_recording_open(&path, 1, &options.known, &recording), "option");
}

TEST(options_past_their_size_are_not_read)
{
	const struct wr_options options = { .size = offsetof(struct wr_options, kallsyms),
					    .kallsyms = "kallsyms" };

	save_three_naps();
	assert_lacks(nth_wait(read_spans(&path, 1, &options), APP, 0)->chain, "do_nanosleep");
}

static int count_spans(struct wr_recording *recording)
{
	int count = 0;

	assert_ok(wr_recording_read(recording, count_span, &count));
	wr_recording_close(recording);
	return count;
}

TEST_TIMES(a_file_or_a_pipe_can_be_opened_by_its_descriptor, 2)
{
	const char *name = fixture_path("6.1/sleeps-pipe.data");
	// NOLINTNEXTLINE(cert-env33-c): the command is the test's own.
	FILE *file = turn ? popen(text("cat '%s'", name), "r") : fopen(name, "r");
	struct wr_recording *by_path, *by_fd;

	assert_ok(wr_recording_open(&name, 1, NULL, &by_path));
	assert_ok(wr_recording_open_fd(fileno(file), NULL, &by_fd));

	const int count = count_spans(by_path);

	ck_assert_int_gt(count, 0);
	ck_assert_int_eq(count_spans(by_fd), count);
	ck_assert_int_eq(turn ? pclose(file) : fclose(file), 0);
}

TEST(a_closed_descriptor_is_named_in_the_error)
{
	struct wr_recording *recording;

	assert_error(wr_recording_open_fd(987, NULL, &recording), "descriptor 987");
	ck_assert_ptr_null(recording);
}

static void keep_warning(enum wr_level level, const char *message, void *arg)
{
	const char **log = arg;

	if (level == WR_LEVEL_WARNING)
		*log = text("%s%s\n", *log, message);
}

TEST(the_log_gets_each_warning_once)
{
	const char *name = fixture_path("6.1/storm-lost.data.zst"), *log = "", *listed = "",
		   *warning;
	const struct wr_options options = { .size = sizeof(options),
					    .log = keep_warning,
					    .log_arg = &log };
	struct wr_recording *recording;
	int count = 0;

	assert_ok(wr_recording_open(&name, 1, &options, &recording));
	assert_ok(wr_recording_read(recording, count_span, &count));
	for (size_t i = 0; (warning = wr_recording_warning(recording, i)); i++)
		listed = text("%s%s\n", listed, warning);
	assert_contains(log, "lost");
	ck_assert_str_eq(log, listed);
	wr_recording_close(recording);
}

static int describe_waker(struct wr_recording *recording, const struct wr_span *span, void *arg)
{
	const char **wakers = arg,
		   *function = wr_chain_function(recording, wr_span_waker_chain(span), 0);
	const enum wr_state state = wr_span_state(span);

	if (wr_span_tid(span) == APP && state == WR_STATE_SLEEP)
		*wakers = text("%s%s %d/%d '%s' in %s%s\n", *wakers,
			       wr_waker_kind_name(wr_span_waker_kind(span)),
			       wr_span_waker_pid(span), wr_span_waker_tid(span),
			       wr_span_waker_name(recording, span), function ? function : "nothing",
			       wr_span_waker_is_inferred(span) ? ", inferred" : "");
	return 0;
}

static const char *wakers_of_app(void)
{
	const struct wr_options options = { .size = sizeof(options), .kallsyms = "kallsyms" };
	struct wr_recording *recording;
	const char *wakers = "";

	assert_ok(wr_recording_open(&path, 1, &options, &recording));
	assert_ok(wr_recording_read(recording, describe_waker, &wakers));
	wr_recording_close(recording);
	return wakers;
}

TEST(a_span_names_the_thread_that_woke_it)
{
	struct builder *b = system_wide();

	spawn(b, 1, 1, APP, APP + 1, "writer");
	sched_switch(b, AT(10, 0, APP), 'S', IDLE, READ);
	sched_waking(b, AT(20, 1, APP + 1), APP);
	run_on(b, 21, 0, APP);
	finish_and_save(b);
	ck_assert_str_eq(wakers_of_app(), "thread 100/101 'writer' in the_waker\n");
}

TEST(a_waker_that_was_not_recorded_is_marked_as_inferred)
{
	struct builder *b = per_task();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	switch_in(b, AT(20, 0, APP), IDLE);
	finish_and_save(b);
	ck_assert_str_eq(wakers_of_app(), "timer -1/-1 '' in nothing, inferred\n");
}
