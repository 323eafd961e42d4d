/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Tracepoints for the builder. One is a list of fields, from which come both its format text and
 * its samples' bytes. A test can define its own:
 *
 *	static const struct tracepoint softirq_entry = {
 *		"irq:softirq_entry", { { "unsigned int", "vec" } }
 *	};
 *	trace(b, AT(5, 0, 100), &softirq_entry, (struct sample){ 0 }, VALUES({ 3 }));
 */
#pragma once

#include "support/builder.h"

/** The type of a string that follows the fixed fields. */
#define DYNAMIC_TEXT "__data_loc char[]"

struct field {
	const char *type, *name;
	/** For an array. */
	size_t length;
};

struct tracepoint {
	/** Such as "sched:sched_switch". */
	const char *name;
	struct field fields[12];
};

/** A field's value: a number, a string, or an array of as many numbers as the field has. */
struct value {
	int64_t number;
	const char *text;
	const uint64_t *array;
};

/** One for each field, in their order. */
#define VALUES(...) ((const struct value[]){ __VA_ARGS__ })

/** Record a tracepoint even if it never fires. Firing it enables it too. */
size_t enable(struct builder *b, const struct tracepoint *tracepoint);
void trace(struct builder *b, struct at at, const struct tracepoint *tracepoint,
	   struct sample sample, const struct value *values);

extern const struct tracepoint tp_sched_switch, tp_sched_waking, tp_sched_stat_sleep;

/**
 * `at.tid` leaves the CPU to `next`. `state` is a letter of ps: S, D, T, t, I, X or Z; or R for a
 * preemption, r for a thread that yields, and K for a D that can be killed.
 */
void sched_switch(struct builder *b, struct at at, char state, int32_t next, const char *chain);
/** The same with all of a sample, such as its registers. */
void sched_switch_sample(struct builder *b, struct at at, char state, int32_t next,
			 struct sample sample);
/** The same for a thread that has been reaped: the header has tid -1. */
void sched_switch_reaped(struct builder *b, struct at at, int32_t next);
/** What `perf inject -s` writes at the end of a wait of `at.tid`. */
void sched_switch_injected(struct builder *b, struct at at, char state, uint64_t delay,
			   const char *chain);
/** From a kernel whose sched_switch fires in the incoming `at.tid`, and says how long it slept. */
void sched_switch_with_delay(struct builder *b, struct at at, int32_t previous, char state,
			     uint64_t delay, const char *chain);

/* These fire in the waker, `at.tid`, and have its call chain, which ends in "try_to_wake_up". */
void sched_waking(struct builder *b, struct at at, int32_t tid);
void sched_wakeup(struct builder *b, struct at at, int32_t tid);
void sched_wakeup_new(struct builder *b, struct at at, int32_t tid);
/** `kind` is "sleep", "blocked", "iowait", "wait" or "runtime". */
void sched_stat(struct builder *b, struct at at, const char *kind, int32_t tid, uint64_t delay);

void sched_process_exec(struct builder *b, struct at at, int32_t old_tid, const char *path);

/** `args` has six numbers, or is NULL for zeroes. */
void sys_enter(struct builder *b, struct at at, int64_t number, const uint64_t *args);
void sys_exit(struct builder *b, struct at at, int64_t number, int64_t result);
