/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The promises of the public header, apart from what the spans say. */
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
