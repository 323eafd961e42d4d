/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Feeds the timeline events that a test has made up, with no file in between.
 *
 *	struct rig *t = system_wide();
 *	sched_switch(t, AT(10, 0, APP), 'S', IDLE, "do_nanosleep;schedule");
 *	run_on(t, 30, 0, APP);
 *	assert_spans(waits_of(finish(t), APP), "sleep 10..30 switch-in");
 *
 * The events are sorted by time, and those of one time stay in the order of the calls. Adding one
 * also notes in the description that the recording holds its kind.
 *
 * A call chain is text: frames joined by ';', outermost first, or NULL for none. A name is a kernel
 * function, "0x401000" is a user address, and "deferred:7" stands for the user part with cookie 7.
 *
 * The functions are named like those that write perf.data in tests/support, so that a test reads
 * the same in either. One program cannot use both.
 */
#pragma once

#include "base/intern.h"
#include "base/map.h"
#include "model/description.h"
#include "model/event.h"
#include "support/cast.h"
#include "support/spans.h"

#define APP_COMMAND ((struct wr_command_line){ (const char *const[]){ "app" }, 1 })
/** The call chain of every wake-up. */
#define WAKER_CHAIN "the_waker;try_to_wake_up"

/** It lives until the test ends. */
struct rig {
	/** A test may set what its events do not show, such as that a filter dropped some. */
	struct wr_description description;
	struct wr_machine machine;
	WR_VEC(struct wr_event) events;
	/** From a tid to its pid, and to its name in `comms`. */
	struct wr_map pid_of, comm_of;
	struct wr_pool comms, kernel_functions;
};

/** The address of the function with this number in `kernel_functions`. */
static inline uint64_t kernel_address(uint32_t function)
{
	return 0xffffffff81000000 + function * UINT64_C(256);
}

/** A recording of Linux 6.1 on x86-64, with no events yet. */
struct rig *new_rig(struct wr_target target);
/** Recordings in which the command APP has started, at 0 ms on CPU 0. */
struct rig *per_task(void);
struct rig *system_wide(void);

/** Run the events through a timeline. The rig takes no more after that. */
struct spans spans_of(struct rig *t);
/** The same, once APP has exited at 100 ms on CPU 0. */
struct spans finish(struct rig *t);

/** A thread that was there before the recording. */
void existing_thread(struct rig *t, int32_t pid, int32_t tid, const char *comm);
/** The recorder's own child, `at.tid`, executes the recorded command. */
void start_command(struct rig *t, struct at at, const char *comm);
/** `at.tid` creates a thread; a process if pid and tid are equal. */
void fork_thread(struct rig *t, struct at at, int32_t pid, int32_t tid);
void rename_thread(struct rig *t, struct at at, const char *comm);
void exec_program(struct rig *t, struct at at, const char *comm);
void exit_thread(struct rig *t, struct at at);

/** Say that sched_switch was recorded, even if it never fires. */
void expect_switches(struct rig *t);
/**
 * `at.tid` leaves the CPU to `next`. `state` is S or D, as in ps; X or Z for a thread's last
 * switch; R for a preemption, or r for a thread that yields.
 */
void sched_switch(struct rig *t, struct at at, char state, int32_t next, const char *chain);
/** The last switch of a thread that has been reaped: the event's own task is not known. */
void sched_switch_reaped(struct rig *t, struct at at, int32_t next);
/** From a kernel whose sched_switch fires in the incoming `at.tid`, and says how long it slept. */
void sched_switch_with_delay(struct rig *t, struct at at, int32_t previous, char state,
			     uint64_t delay, const char *chain);
/** A wait of `at.tid` that has just ended, told in one event. */
void whole_wait(struct rig *t, struct at at, char state, uint64_t length, const char *chain);
/** Switch notices of `at.tid`. Only a system-wide recording names the other thread. */
void switch_out(struct rig *t, struct at at, bool preempted, int32_t next);
void switch_in(struct rig *t, struct at at, int32_t previous);
/** Samples of the context-switch counter, and of a clock. */
void context_switch_sample(struct rig *t, struct at at, const char *chain);
void clock_sample(struct rig *t, struct at at, const char *chain);
void deferred_chain(struct rig *t, struct at at, uint64_t cookie, const char *chain);

/* These fire in the waker, `at.tid`. */
void sched_waking(struct rig *t, struct at at, int32_t tid);
void sched_wakeup(struct rig *t, struct at at, int32_t tid);
void sched_wakeup_new(struct rig *t, struct at at, int32_t tid);
/** `kind` is "sleep", "blocked" or "iowait". */
void sched_stat(struct rig *t, struct at at, const char *kind, int32_t tid, uint64_t delay);

/** `args` has six numbers, or is NULL for zeroes. */
void sys_enter(struct rig *t, struct at at, int64_t number, const uint64_t *args);
void sys_exit(struct rig *t, struct at at, int64_t number, int64_t result);

/** A hole: the events of a CPU are missing between two times. */
void lose_events(struct rig *t, int32_t cpu, uint64_t start, uint64_t end);
void throttle_switches(struct rig *t, struct at at, bool on);

/** In a system-wide recording, a thread gets an idle CPU. */
static inline void run_on(struct rig *t, double ms, int32_t cpu, int32_t tid)
{
	sched_switch(t, AT(ms, cpu, IDLE), 'r', tid, "do_idle;schedule_idle");
}

/** APP, on CPU 0, starts a thread or, if `pid` is `tid`, a process, which gets an idle CPU. */
static inline void spawn(struct rig *t, double ms, int32_t cpu, int32_t pid, int32_t tid,
			 const char *comm)
{
	fork_thread(t, AT(ms, 0, APP), pid, tid);
	run_on(t, ms, cpu, tid);
	rename_thread(t, AT(ms, cpu, tid), comm);
}

/** `at.tid` wakes a thread, which at once gets an idle CPU. */
static inline void wake_on(struct rig *t, struct at at, int32_t cpu, int32_t tid)
{
	sched_waking(t, at, tid);
	sched_switch(t, (struct at){ at.time, cpu, IDLE }, 'r', tid, "do_idle;schedule_idle");
}
