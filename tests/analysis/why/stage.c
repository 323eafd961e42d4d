/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stage.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/intern.h"

/** Above 4 GiB, or APP would be taken for a 32-bit program. */
#define CODE UINT64_C(0x550000000000)
#define OPTIONS "--symfs root " BUILT

enum {
	CPUS = 16,
	FUNCTION_SIZE = 0x100,
	PAUSE = 34,
	NANOSLEEP = 35,
	WAIT4 = 61,
	TIMED_OUT = -110,
};

struct builder *stage;
static struct wr_pool functions;
/** By CPU: the syscall that its thread is in, and that thread's process. */
static int64_t current_syscall[CPUS];
static int32_t pid_of[CPUS];

struct at on(double ms, int32_t tid)
{
	ck_assert(tid >= APP && tid < APP + CPUS);
	return AT(ms, tid - APP, tid);
}

void raise_curtain(void)
{
	stage = start_app((struct setup){
		.system_wide = true, .cpus = CPUS, .cmdline = "perf record -a app" });
	pid_of[0] = APP;
	map_file(stage, on(0, APP), CODE, WR_MIB, 0, "//anon");
	// Views tell by these which events there are.
	make_syscall(0, APP, FUTEX, ARGS(0, 1), 0);
}

static void start(double ms, int32_t parent, int32_t pid, int32_t tid, const char *comm)
{
	pid_of[tid - APP] = pid;
	fork_thread(stage, on(ms, parent), pid, tid);
	run_on(stage, ms, tid - APP, tid);
	rename_thread(stage, on(ms, tid), comm);
}

void start_thread(double ms, int32_t parent, int32_t tid, const char *comm)
{
	start(ms, parent, pid_of[parent - APP], tid, comm);
}

void start_process(double ms, int32_t parent, int32_t pid, const char *comm)
{
	start(ms, parent, pid, pid, comm);
}

void end_thread(double ms, int32_t tid, int32_t woken)
{
	exit_thread(stage, on(ms, tid));
	if (woken)
		wake(ms, tid, woken, current_syscall[woken - APP] == WAIT4 ? tid : 0);
	sched_switch(stage, on(ms, tid), 'X', IDLE, NULL);
}

void make_syscall(double ms, int32_t tid, int64_t number, const uint64_t *args, int64_t result)
{
	sys_enter(stage, on(ms, tid), number, args);
	sys_exit(stage, on(ms, tid), number, result);
}

static const char *chain_at(const char *place)
{
	char *rest = text("%s", place), *chain = text("%s", "");

	for (const char *name; (name = strsep(&rest, ";"));)
		chain = text("%s%#" PRIx64 ";", chain,
			     CODE + (uint64_t)wr_intern_text(&functions, name) * FUNCTION_SIZE + 8);
	return text("%sschedule", chain);
}

void sleep_in(double ms, int32_t tid, int64_t number, const uint64_t *args, const char *place)
{
	current_syscall[tid - APP] = number;
	sys_enter(stage, on(ms, tid), number, args);
	sched_switch(stage, on(ms, tid), 'S', IDLE, chain_at(place));
}

void wake(double ms, int32_t waker, int32_t tid, int64_t result)
{
	if (waker == IDLE)
		interrupt_wakes(stage, ms, tid - APP, tid);
	else
		wake_on(stage, on(ms, waker), tid - APP, tid);
	sys_exit(stage, on(ms, tid), current_syscall[tid - APP], result);
}

void time_out(double ms, int32_t tid)
{
	wake(ms, IDLE, tid, current_syscall[tid - APP] == FUTEX ? TIMED_OUT : 0);
}

void join(double ms, int32_t tid, int32_t other, const char *place)
{
	sleep_in(ms, tid, FUTEX, ARGS(0x7000 + (uint64_t)other * 0x100, 0x109, (uint64_t)other),
		 place);
}

void wait_for_any_child(double ms, int32_t tid)
{
	sleep_in(ms, tid, WAIT4, ARGS(UINT64_MAX), "main;reap");
}

void lock_mutex(double ms, int32_t tid, uint64_t address, const char *place)
{
	sleep_in(ms, tid, FUTEX, ARGS(address, 0x80, 2), text("%s;pthread_mutex_lock", place));
}

void await(double ms, int32_t tid, uint64_t address, const char *place)
{
	sleep_in(ms, tid, FUTEX, ARGS(address, 0x189, 0), text("%s;pthread_cond_wait", place));
}

void pause_forever(double ms, int32_t tid)
{
	sleep_in(ms, tid, PAUSE, NULL, "main");
}

void nap(double from, double to, int32_t tid, const char *place)
{
	sleep_in(from, tid, NANOSLEEP, NULL, place);
	time_out(to, tid);
}

static struct table why_now(const char *options)
{
	const char *map = "";

	for (uint32_t id = 1; id <= wr_pool_count(&functions); id++)
		map = text("%s%" PRIx64 " %x %s\n", map, CODE + (uint64_t)id * FUNCTION_SIZE,
			   FUNCTION_SIZE, wr_pool_text(&functions, id));
	wr_pool_free(&functions);
	ck_assert(mkdir("root", 0700) == 0 && mkdir("root/tmp", 0700) == 0);
	write_file("root/tmp/perf-100.map", map, strlen(map));
	save(stage, "perf.data");
	return csv("why %s " OPTIONS, options);
}

struct table why_after_exit(const char *options)
{
	exit_thread(stage, on(100, APP));
	return why_now(options);
}

struct table why_while_running(const char *options)
{
	clock_sample(stage, AT(100, CPUS - 1, IDLE), NULL);
	return why_now(options);
}

const char *why_text(const char *options)
{
	return waitreport("why %s " OPTIONS, options).out;
}
