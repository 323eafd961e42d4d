/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame that most timeline tests share: the command APP starts at 0 ms and exits at 100 ms. */
#pragma once

#include "support/spans.h"
#include "support/suite.h"
#include "support/tracepoints.h"

enum {
	IDLE = 0,
	APP = 100,
	OTHER = 200,
};

#define NAP "nap;do_nanosleep;schedule"
#define READ "ksys_read;pipe_read;schedule"

static inline struct builder *start_app(struct setup setup)
{
	struct builder *b = new_builder(setup);

	start_command(b, AT(0, 0, APP), "app");
	/* Until its first sample, such a recording's events may not have been on yet. */
	if (setup.system_wide)
		clock_sample(b, AT(0, 0, APP), NULL);
	return b;
}

static inline struct builder *per_task(void)
{
	return start_app((struct setup){ 0 });
}

static inline struct builder *system_wide(void)
{
	return start_app((struct setup){ .system_wide = true });
}

/** APP exits on CPU 0, and the recording is read. */
static inline struct spans finish(struct builder *b)
{
	exit_thread(b, AT(100, 0, APP));
	return spans_of(b);
}

/** In a system-wide recording, a thread gets an idle CPU. */
static inline void run_on(struct builder *b, double ms, int32_t cpu, int32_t tid)
{
	sched_switch(b, AT(ms, cpu, IDLE), 'r', tid, "do_idle;schedule_idle");
}

/** ck_assert_str_eq() for long texts that are best compared one above the other. */
#define assert_spans(actual, expected) assert_spans_at(__FILE__, __LINE__, actual, expected)

static inline void assert_spans_at(const char *file, int line, const char *actual,
				   const char *expected)
{
	if (!wr_equal(actual, expected))
		fail_at(file, line, "\n     got: %s\nexpected: %s", actual, expected);
}
