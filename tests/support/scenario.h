/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame that most tests of a built perf.data share: the command APP starts at 0 ms and exits at
 * 100 ms. */
#pragma once

#include "support/cast.h"
#include "support/spans.h"
#include "support/suite.h"
#include "support/tracepoints.h"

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

/** Views then show only APP and its descendants. */
static inline struct builder *system_wide_command(void)
{
	return start_app((struct setup){ .system_wide = true, .cmdline = "perf record -a app" });
}

/** Save as "perf.data", and read that. */
static inline struct spans spans_of(struct builder *b)
{
	const struct wr_options options = { .size = sizeof(options), .kallsyms = "kallsyms" };
	const char *path = save(b, "perf.data");

	return read_spans(&path, 1, &options);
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

/** A thread of a system-wide recording that is not the command's. */
static inline void bystander(struct builder *b, int32_t tid, const char *comm)
{
	fork_thread(b, AT(0, 3, 1), tid, tid);
	rename_thread(b, AT(0, 3, tid), comm);
}

/** APP, which is on CPU 0, starts a thread or, if `pid` is `tid`, a process; it gets an idle CPU.
 */
static inline void spawn(struct builder *b, double ms, int32_t cpu, int32_t pid, int32_t tid,
			 const char *comm)
{
	fork_thread(b, AT(ms, 0, APP), pid, tid);
	run_on(b, ms, cpu, tid);
	rename_thread(b, AT(ms, cpu, tid), comm);
}

/** `at.tid` wakes a thread, which at once gets an idle CPU. */
static inline void wake_on(struct builder *b, struct at at, int32_t cpu, int32_t tid)
{
	sched_waking(b, at, tid);
	sched_switch(b, (struct at){ at.time, cpu, IDLE }, 'r', tid, "do_idle;schedule_idle");
}

/** The same for an interrupt on that idle CPU. */
static inline void interrupt_wakes(struct builder *b, double ms, int32_t cpu, int32_t tid)
{
	wake_on(b, (struct at){ TIME(ms), cpu, IDLE, IN_HARD_IRQ }, cpu, tid);
}

/** APP exits on CPU 0, and the recording is saved for a command that is given BUILT. */
static inline void finish_and_save(struct builder *b)
{
	exit_thread(b, AT(100, 0, APP));
	save(b, "perf.data");
}
