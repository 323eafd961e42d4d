/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/tracepoints.h"

#include "support/builder-internal.h"
#include "support/suite.h"

#define PRIORITY 120
#define WAKER_CHAIN "the_waker;try_to_wake_up"

/* clang-format off */
#define SWITCH_FIELDS \
	{ "char", "prev_comm", 16 }, { "pid_t", "prev_pid" }, { "int", "prev_prio" }, \
	{ "long", "prev_state" }, \
	{ "char", "next_comm", 16 }, { "pid_t", "next_pid" }, { "int", "next_prio" }
#define WAKE_FIELDS \
	{ "char", "comm", 16 }, { "pid_t", "pid" }, { "int", "prio" }, { "int", "target_cpu" }
#define STAT_FIELDS { "char", "comm", 16 }, { "pid_t", "pid" }, { "u64", "delay" }
/* clang-format on */

const struct tracepoint tp_sched_switch = { "sched:sched_switch", { SWITCH_FIELDS } };
const struct tracepoint tp_sched_waking = { "sched:sched_waking", { WAKE_FIELDS } };
const struct tracepoint tp_sched_stat_sleep = { "sched:sched_stat_sleep", { STAT_FIELDS } };

static int64_t encode_state(enum state_encoding states, char state)
{
	static const char letters[] = "RrSDKTtXZI";
	static const int64_t values[][sizeof(letters) - 1] = {
		[STATES_CURRENT] = { 256, 0, 1, 2, 2, 4, 8, 16, 32, 128 },
		[STATES_RAW_1024] = { 1024, 0, 1, 2, 130, 4, 8, 64, 64, 2 },
		[STATES_RAW_2048] = { 2048, 0, 1, 2, 130, 4, 8, 64, 64, 1026 },
		[STATES_RAW_4096] = { 4096, 0, 1, 2, 130, 4, 8, 64, 64, 1026 },
		[STATES_INDEX] = { 4096, 0, 1, 2, 2, 3, 4, 5, 6, 8 },
		[STATES_SHIFTED] = { 256, 1, 2, 4, 4, 8, 16, 32, 64, 256 },
	};
	const char *letter = strchr(letters, state);

	if (!letter)
		ck_abort_msg("no such state: %c", state);
	return values[states][letter - letters];
}

static void trace_switch(struct builder *b, struct at at, const struct tracepoint *tracepoint,
			 struct sample sample, int32_t previous, char state, int32_t next,
			 uint64_t delay)
{
	trace(b, at, tracepoint, sample,
	      VALUES({ .text = comm_of(b, previous) }, { previous }, { PRIORITY },
		     { encode_state(b->setup.states, state) }, { .text = comm_of(b, next) },
		     { next }, { PRIORITY }, { (int64_t)delay }));
}

void sched_switch(struct builder *b, struct at at, char state, int32_t next, const char *chain)
{
	trace_switch(b, at, &tp_sched_switch, (struct sample){ .chain = chain }, at.tid, state,
		     next, 0);
}

void sched_switch_sample(struct builder *b, struct at at, char state, int32_t next,
			 struct sample sample)
{
	trace_switch(b, at, &tp_sched_switch, sample, at.tid, state, next, 0);
}

void sched_switch_reaped(struct builder *b, struct at at, int32_t next)
{
	trace_switch(b, (struct at){ at.time, at.cpu, -1 }, &tp_sched_switch, (struct sample){ 0 },
		     at.tid, 'X', next, 0);
}

void sched_switch_injected(struct builder *b, struct at at, char state, uint64_t delay,
			   const char *chain)
{
	trace_switch(b, at, &tp_sched_switch, (struct sample){ .period = delay, .chain = chain },
		     at.tid, state, 0, 0);
}

void sched_switch_with_delay(struct builder *b, struct at at, int32_t previous, char state,
			     uint64_t delay, const char *chain)
{
	static const struct tracepoint tracepoint = { "sched:sched_switch",
						      { SWITCH_FIELDS, { "u64", "delay" } } };

	trace_switch(b, at, &tracepoint, (struct sample){ .chain = chain }, previous, state, at.tid,
		     delay);
}

static void trace_wake(struct builder *b, struct at at, const struct tracepoint *tracepoint,
		       int32_t tid)
{
	trace(b, at, tracepoint, (struct sample){ .chain = WAKER_CHAIN },
	      VALUES({ .text = comm_of(b, tid) }, { tid }, { PRIORITY }, { at.cpu }));
}

void sched_waking(struct builder *b, struct at at, int32_t tid)
{
	trace_wake(b, at, &tp_sched_waking, tid);
}

void sched_wakeup(struct builder *b, struct at at, int32_t tid)
{
	static const struct tracepoint tracepoint = { "sched:sched_wakeup", { WAKE_FIELDS } };

	trace_wake(b, at, &tracepoint, tid);
}

void sched_wakeup_new(struct builder *b, struct at at, int32_t tid)
{
	static const struct tracepoint tracepoint = { "sched:sched_wakeup_new", { WAKE_FIELDS } };

	trace_wake(b, at, &tracepoint, tid);
}

void sched_stat(struct builder *b, struct at at, const char *kind, int32_t tid, uint64_t delay)
{
	struct tracepoint *tracepoint = keep(wr_new(struct tracepoint));

	*tracepoint = (struct tracepoint){ text("sched:sched_stat_%s", kind), { STAT_FIELDS } };
	if (b->setup.dynamic_comms)
		tracepoint->fields[0] = (struct field){ DYNAMIC_TEXT, "comm" };
	if (wr_equal(kind, "runtime"))
		tracepoint->fields[2].name = "runtime";
	trace(b, at, tracepoint, (struct sample){ .period = delay, .chain = WAKER_CHAIN },
	      VALUES({ .text = comm_of(b, tid) }, { tid }, { (int64_t)delay }));
}

void sched_process_exec(struct builder *b, struct at at, int32_t old_tid, const char *path)
{
	static const struct tracepoint tracepoint = {
		"sched:sched_process_exec",
		{ { DYNAMIC_TEXT, "filename" }, { "pid_t", "pid" }, { "pid_t", "old_pid" } },
	};

	trace(b, at, &tracepoint, (struct sample){ 0 },
	      VALUES({ .text = path }, { at.tid }, { old_tid }));
}

void sys_enter(struct builder *b, struct at at, int64_t number, const uint64_t *args)
{
	static const struct tracepoint tracepoint = {
		"raw_syscalls:sys_enter",
		{ { "long", "id" }, { "unsigned long", "args", 6 } },
	};

	trace(b, at, &tracepoint, (struct sample){ 0 }, VALUES({ number }, { .array = args }));
}

void sys_exit(struct builder *b, struct at at, int64_t number, int64_t result)
{
	static const struct tracepoint tracepoint = {
		"raw_syscalls:sys_exit",
		{ { "long", "id" }, { "long", "ret" } },
	};

	trace(b, at, &tracepoint, (struct sample){ 0 }, VALUES({ number }, { result }));
}
