/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For tests of the files view: a command whose syscalls are written one to a line, without times.
 */
#pragma once

#include "support/command.h"
#include "support/scenario.h"

enum {
	SYS_READ = 0,
	SYS_WRITE = 1,
	SYS_CLOSE = 3,
	SYS_POLL = 7,
	SYS_IOCTL = 16,
	SYS_SELECT = 23,
	SYS_DUP = 32,
	SYS_DUP2 = 33,
	SYS_SENDFILE = 40,
	SYS_SOCKET = 41,
	SYS_CONNECT = 42,
	SYS_ACCEPT = 43,
	SYS_RECVMSG = 47,
	SYS_LISTEN = 50,
	SYS_CLONE = 56,
	SYS_EXECVE = 59,
	SYS_FCNTL = 72,
	SYS_EPOLL_WAIT = 232,
	SYS_EPOLL_CTL = 233,
	SYS_OPENAT = 257,
	SYS_FSTATAT = 262,
	SYS_EVENTFD = 290,
	SYS_EPOLL_CREATE = 291,
	SYS_DUP3 = 292,
	SYS_PIPE = 293,
	SYS_CLOSE_RANGE = 436,
};

enum {
	CLOEXEC = 02000000,
	HERE = -100,
	THREAD = 101,
	STACK = 0x7000,
	IN_SOFTIRQ = 0x10,
};

#define ARGS(...) ((const uint64_t[6]){ __VA_ARGS__ })

/* Each event comes 10 us after the last, in the thread `current`. */
static struct builder *b;
static uint64_t now;
static int32_t current;

static inline struct at next(void)
{
	now += 10 * WR_US;
	return (struct at){ now, current != APP, current };
}

static inline void start_on(struct setup setup)
{
	b = start_app(setup);
	now = TIME(1);
	current = APP;
}

static inline void start(void)
{
	start_on((struct setup){ 0 });
}

static inline void call(int64_t number, const uint64_t *args, int64_t result)
{
	sys_enter(b, next(), number, args);
	sys_exit(b, next(), number, result);
}

static inline void fetch_path(const char *path)
{
	static const struct tracepoint probe = {
		"probe:vfs_getname",
		{ { "unsigned long", "__probe_ip" }, { DYNAMIC_TEXT, "pathname" } },
	};

	trace(b, next(), &probe, (struct sample){ 0 }, VALUES({ 0 }, { .text = path }));
}

static inline void open_at(int folder, const char *path, uint64_t flags, int result)
{
	sys_enter(b, next(), SYS_OPENAT, ARGS((uint64_t)folder, 1, flags));
	fetch_path(path);
	sys_exit(b, next(), SYS_OPENAT, result);
}

static inline void write_to(uint64_t fd)
{
	call(SYS_WRITE, ARGS(fd), 1);
}

/** Sleep for a millisecond. */
static inline void wait_in(const char *chain)
{
	const struct at at = next();

	sched_switch(b, at, 'S', IDLE, chain);
	switch_out(b, at, false, IDLE);
	now += WR_MS - 10 * WR_US;
	switch_in(b, next(), IDLE);
}

static inline void read_in(uint64_t fd, const char *chain)
{
	sys_enter(b, next(), SYS_READ, ARGS(fd));
	wait_in(chain);
	sys_exit(b, next(), SYS_READ, 5);
}

static inline void start_child(int32_t pid, int32_t tid)
{
	fork_thread(b, next(), pid, tid);
	current = tid;
}

static inline void save_all(void)
{
	exit_thread(b, AT(100, 0, APP));
	save(b, "perf.data");
}

static inline struct table rows_of(const char *syscall)
{
	return where(csv("files " BUILT), "syscall", syscall);
}

static inline int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/** Such as "3=/a 4=pipe", for the rows of a syscall. */
static inline const char *targets(struct table rows)
{
	const char **items = keep(wr_alloc(rows.count + 1, sizeof(*items)));
	const char *all = "";

	for (size_t i = 0; i < rows.count; i++)
		items[i] = text("%s=%s", cell(rows, i, "fd"), cell(rows, i, "target"));
	qsort(items, rows.count, sizeof(*items), by_text);
	for (size_t i = 0; i < rows.count; i++)
		all = text("%s%s%s", all, i ? " " : "", items[i]);
	return all;
}

static inline const char *finish_with(const char *syscall)
{
	save_all();
	return targets(rows_of(syscall));
}

#define INHERITED "unknown, open before the recording"
