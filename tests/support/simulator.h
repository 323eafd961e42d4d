/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A scheduler that makes random choices, and remembers what truly happened. One simulation can be
 * recorded in any style, and whatever is read back from the recording can be held against the
 * truth.
 */
#pragma once

#include "base/vec.h"
#include "support/at.h"
#include "waitreport/waitreport.h"

enum {
	/** The first thread is the recorded command, and the others follow it. */
	SIM_FIRST_TID = 100,
	SIM_MOST_THREADS = 12,
	SIM_MOST_CPUS = 8,
};

/** Things happen at least this far apart. */
#define SIM_STEP (50 * WR_US)
/** A record's time is at most this far from what it records. */
#define SIM_SKEW (5 * WR_US)

struct true_span {
	uint64_t start, end;
	/** Never WAITING or UNKNOWN. */
	enum wr_state state;
	/** Who ended a voluntary wait: a thread, or 0 for an interrupt. */
	int32_t waker;
	/** Of a wait's switch-out, which a RUNQUEUE span inherits; "" if there was none. */
	const char *chain;
};

struct true_life {
	/** They tile the life. */
	WR_VEC(struct true_span) spans;
	/** The thread that forked it; 0 for the first. */
	int32_t parent;
};

struct sim_event {
	enum {
		SIM_FORK,
		SIM_SWITCH,
		SIM_WAKE,
		SIM_EXIT,
	} type;
	/** With the thread that was on the CPU before it. */
	struct at at;
	/** The thread that is forked, switched in or woken; 0 for the idle task. */
	int32_t other;
	/** For SIM_SWITCH the span that `at.tid` enters, if any; for SIM_WAKE, the one that ends.
	 */
	struct true_span span;
	/** For SIM_SWITCH: whether `other` returns from the system call in which it waited. */
	bool resumes_call;
};

struct simulation {
	uint32_t threads, cpus;
	struct true_life lives[SIM_MOST_THREADS];
	WR_VEC(struct sim_event) events;
	/** Between these times no thread begins or ends. */
	uint64_t all_forked, first_exit;
};

/** The result lives until the test ends. */
const struct simulation *simulate(uint64_t seed, uint32_t steps);

/** What is recorded beside sched_switch. */
struct recording_style {
	bool system_wide;
	/** sched_stat_sleep, _blocked and _iowait. */
	bool delays;
	/** sched_waking and sched_wakeup_new. */
	bool wakeups;
	bool switch_records;
	bool syscalls;
	/** How a per-task recording gets the events of a wake-up. */
	enum {
		ONE_COPY,
		/** And now and then a copy goes missing. */
		COPY_PER_CPU,
		ONLY_FROM_RECORDED_WAKERS,
	} delivery;
	/** Stretches in which one CPU's records are lost. */
	uint32_t holes;
};

/** One thing that a recorder would have seen. */
struct observation {
	enum observation_type {
		SEEN_FORK,
		SEEN_EXIT,
		SEEN_SWITCH,
		SEEN_SWITCH_OUT,
		SEEN_SWITCH_IN,
		SEEN_WAKING,
		SEEN_WAKEUP_NEW,
		SEEN_DELAY,
		SEEN_SYSCALL_ENTER,
		SEEN_SYSCALL_EXIT,
	} type;
	struct at at;
	/** The thread that is forked or woken, or on the other side of a switch. */
	int32_t other;
	/** For a switch: the letter of the state that the thread leaves in, and its chain. */
	char state;
	const char *chain;
	/** For SEEN_DELAY: "sleep", "blocked" or "iowait", and the wait's length. */
	const char *kind;
	uint64_t delay;
};

/** A stretch in which one CPU's observations were lost. */
struct sim_hole {
	uint64_t start, end;
	int32_t cpu;
	uint64_t lost;
};

struct observations {
	/** Roughly in time order. */
	WR_VEC(struct observation) all;
	WR_VEC(struct sim_hole) holes;
};

/** The only syscall that is made: read. */
#define SIM_SYSCALL 0

/** What a recording in this style would hold. The result lives until the test ends. */
struct observations observe_simulation(const struct simulation *simulation,
				       struct recording_style style, uint64_t seed);

/** The same as perf would have stored it. */
struct builder *record_simulation(const struct simulation *simulation, struct recording_style style,
				  uint64_t seed);
