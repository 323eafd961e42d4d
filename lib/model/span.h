/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the timeline gives out: threads, the spans that fill their time, and their syscalls.
 *
 * A name here is a number, whose text wr_timeline_text() gives. A chain is a number of lib/stacks.
 * Both belong to one recording.
 */
#pragma once

#include "model/event.h"

enum {
	WR_STATE_COUNT = WR_STATE_UNKNOWN + 1
};

/** The syscall with which a thread ended. */
enum wr_departure {
	/** It was not recorded, or the thread was killed. */
	WR_DEPARTURE_UNKNOWN,
	/** exit(), which leaves the other threads of its process running. */
	WR_LEFT_ALONE,
	WR_ENDED_PROCESS,
};

/**
 * A thread from its start to its end. When the kernel gives its tid to another, that is another
 * wr_thread. It stays at its address as long as the timeline does.
 */
struct wr_thread {
	/** From 1 up, never used twice; likewise `process`, which threads of a process share. */
	uint32_t id, process;
	int32_t pid, tid;
	/** Its name now. */
	uint32_t comm;
	/** The name that is its process's command line, quoted for a shell; 0 if not known. */
	uint32_t arguments;
	/** `end` is set when it has ended. */
	uint64_t start, end;
	/** Who made it, if that is known. */
	const struct wr_thread *parent;
	/** Its fork, and its exit, are in the recording. */
	bool forked, exited;
	/** It is the recorded command, or descends from it. */
	bool in_command;
	/** False if it was only mentioned by the events of others. It then has no spans. */
	bool recorded;
	enum wr_departure departure;
};

/** What ended a wait. */
struct wr_waker {
	enum wr_waker_kind kind;
	/** No wake-up was recorded; this is concluded from what else was. */
	bool inferred;
	/** The thread's name at the time, or the interrupt's, if known. */
	uint32_t name;
	uint32_t chain;
	/** For WR_WAKER_THREAD. */
	const struct wr_thread *thread;
};

/** It ends a path that the kernel recorded only the start of. */
#define WR_CUT_MARK "..."

/** One syscall of one thread, from its entry to its return. */
struct wr_syscall {
	const struct wr_thread *thread;
	uint64_t start, end;
	/** At least, if an end is outside the recording; at most, if returns were not recorded. */
	enum wr_bound bound;
	uint32_t comm;
	/** Its name. For restart_syscall, `resumes` names the one that goes on; else it is the
	 * same. */
	uint32_t name, resumes;
	/** Those of the syscall that `resumes` names. */
	uint64_t args[WR_SYSCALL_ARGS];
	/** The first path that it was given, if that was recorded. */
	uint32_t path;
	/** The chain of its entry, or else of its first wait. */
	uint32_t chain;
	int64_t result;
	bool has_args, has_result;
	/** A hole cut it in two. This is the second part, and the first has been given out. */
	bool continued;
	/** Its arguments and result are those of a 32-bit task. */
	bool is_32bit;
	/**
	 * No event told of it. It is known from the kernel chain and the registers of one
	 * switch-out, and stands for that one wait: the call began earlier, and may have slept more
	 * than once.
	 */
	bool glimpsed;
	/** The wr_syscall_classes of `resumes`. */
	uint32_t classes;
};

/** A stretch of a thread's time in one state. A thread's spans neither overlap nor leave any out.
 */
struct wr_span {
	const struct wr_thread *thread;
	/** A first wait whose length was measured may start before the recording does. */
	uint64_t start, end;
	enum wr_state state;
	enum wr_bound bound;
	enum wr_ending ended_by;
	uint32_t comm;
	uint32_t chain;
	/** Where it ran, left the CPU, or (in the run queue) got one; -1 if not known. */
	int32_t cpu;
	/** That of `syscall`; 0 if there is none. wr_span_syscall() asks the chain too. */
	uint32_t syscall_name;
	/** With WR_WANT_FAULTS: the name of the mapped file whose page it waits for, if that is
	 * known. */
	uint32_t faulted_file;
	/** The name that `successor` had then. */
	uint32_t successor_comm;
	/** The syscall that it is within, as that was on entry; or NULL. If some sink wants wakers,
	 * it may be a glimpsed one. */
	const struct wr_syscall *syscall;
	/** Filled in for sinks that want wakers. A run-queue span has that of its wait. */
	struct wr_waker waker;
	/** Who got the CPU at the switch-out. NULL for the idle task, and if it is not known. */
	const struct wr_thread *successor;
	/** The thread whose exit `syscall` waits for, if it is the futex wait of a join; or NULL.
	 */
	const struct wr_thread *joined;
	/** It counts as one with the wait before it: it is that wait's time in the run queue, or
	 * its part after a hole. */
	bool follows;
	/** Its switch-out was recorded. */
	bool switched_out;
	/** It is a sum of waits at unknown times, and so starts at 0. */
	bool summed;
};

static inline uint64_t wr_span_length(const struct wr_span *span)
{
	return span->end - span->start;
}

static inline bool wr_is_wait(enum wr_state state)
{
	return state != WR_STATE_RUNNING && state != WR_STATE_UNKNOWN;
}

/** Waiting for a CPU, and for nothing else. */
static inline bool wr_is_runnable(enum wr_state state)
{
	return state == WR_STATE_RUNQUEUE || state == WR_STATE_PREEMPTED;
}

/** Waiting for something to happen. */
static inline bool wr_is_asleep(enum wr_state state)
{
	return wr_is_wait(state) && !wr_is_runnable(state);
}

struct wr_interrupt {
	enum wr_interrupt_kind kind;
	int32_t number, cpu;
	uint32_t name;
	uint64_t start, end;
	/** Without the interrupts that hit it in turn. */
	uint64_t own_time;
	/** Whom it hit; NULL for the idle task. */
	const struct wr_thread *thread;
};

/** A thread caught running by a clock or cycle counter. */
struct wr_tick {
	const struct wr_thread *thread;
	uint64_t time;
	/** The sample's period: how much of its clock it stands for. At least 1. */
	uint64_t weight;
	uint32_t comm, chain;
};
