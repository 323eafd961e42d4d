/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A stage for the rules of `why`: a system-wide recording of the command APP in which every thread
 * has a CPU of its own, and call chains have functions of the program.
 *
 *	raise_curtain();
 *	start_thread(1, APP, WORKER, "worker");
 *	join(2, APP, WORKER, "main;collect");
 *	nap(5, 60, WORKER, "work");
 *	end_thread(61, WORKER, APP);
 *	const struct table rows = why_after_exit("");
 *
 * Times are milliseconds, and each thread's calls must come in order. APP starts at 0.
 */
#pragma once

#include "support/command.h"
#include "support/scenario.h"

enum {
	FUTEX = 202,
	EPOLL_WAIT = 232,
};

#define ARGS(...) ((const uint64_t[6]){ __VA_ARGS__ })

extern struct builder *stage;

void raise_curtain(void);
/** A moment on a thread's own CPU. Tids are from APP to APP + 15. */
struct at on(double ms, int32_t tid);

void start_thread(double ms, int32_t parent, int32_t tid, const char *comm);
void start_process(double ms, int32_t parent, int32_t pid, const char *comm);
/** It exits, and unless `woken` is 0, that wakes that thread. */
void end_thread(double ms, int32_t tid, int32_t woken);

/** A syscall that returns at once. */
void make_syscall(double ms, int32_t tid, int64_t number, const uint64_t *args, int64_t result);
/** The thread falls asleep in a syscall. `place` is its functions, outermost first: "main;work". */
void sleep_in(double ms, int32_t tid, int64_t number, const uint64_t *args, const char *place);
/** Its syscall returns, as `waker` wakes it; or as an interrupt does, if that is IDLE. */
void wake(double ms, int32_t waker, int32_t tid, int64_t result);
/** Its syscall returns at its time limit. */
void time_out(double ms, int32_t tid);

/* Common ways to fall asleep. */
void join(double ms, int32_t tid, int32_t other, const char *place);
void wait_for_any_child(double ms, int32_t tid);
void lock_mutex(double ms, int32_t tid, uint64_t address, const char *place);
/** On a futex that has no holder, such as a condition variable. */
void await(double ms, int32_t tid, uint64_t address, const char *place);
void pause_forever(double ms, int32_t tid);
/** A whole sleep. */
void nap(double from, double to, int32_t tid, const char *place);

/** APP exits at 100 ms. Gives the rows of `why` with these options. */
struct table why_after_exit(const char *options);
/** The same for a recording that ends at 100 ms while APP is still there. */
struct table why_while_running(const char *options);
/** After either: the text. */
const char *why_text(const char *options);

/** The milliseconds of the rows whose chain has this function. */
static inline uint64_t ms_in(struct table rows, const char *function)
{
	return total(under(rows, function), "total_ns") / WR_MS;
}

/** The same by the thread's name. */
static inline uint64_t ms_of(struct table rows, const char *comm)
{
	return total(where(rows, "comm", comm), "total_ns") / WR_MS;
}
