/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The snapshot's threads. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "record/snapshot.h"

enum {
	/** The places of some fields in a stat file, counted from the state. */
	USER_TIME_FIELD = 11,
	THREADS_FIELD = 17,
};

struct task_status {
	/** The letter that ps shows; 0 if the task is gone. */
	char state;
	uint64_t cpu_ticks, threads;
};

static struct task_status status_of(int32_t pid, int32_t tid)
{
	WR_AUTO_FREE char *text = system_text("/proc/%" PRId32 "/task/%" PRId32 "/stat", pid, tid);
	// The name before it may hold anything.
	char *rest = text ? strrchr(text, ')') : NULL;
	struct task_status status = { 0 };

	if (!rest || rest[1] != ' ')
		return status;
	rest += 2;
	status.state = *rest;
	for (int field = 0; rest && field <= THREADS_FIELD; field++) {
		const uint64_t value = strtoull(strsep(&rest, " "), NULL, 10);

		if (field == USER_TIME_FIELD || field == USER_TIME_FIELD + 1)
			status.cpu_ticks += value;
		status.threads = value;
	}
	return status;
}

bool process_is_alive(int32_t pid)
{
	const struct task_status status = status_of(pid, pid);

	return status.state && (!strchr("ZX", status.state) || status.threads > 1);
}

bool process_is_busy(int32_t pid)
{
	const char state = status_of(pid, pid).state;

	return state && state != 'S';
}

static enum wr_state state_of(char letter)
{
	switch (letter) {
	case 'R':
		return WR_STATE_RUNNING;
	case 'S':
		return WR_STATE_SLEEP;
	case 'D':
		return WR_STATE_BLOCKED;
	case 'T':
	case 't':
		return WR_STATE_STOPPED;
	case 'I':
	case 'P':
		return WR_STATE_IDLE;
	default:
		return WR_STATE_UNKNOWN;
	}
}

static char *task_text(const struct wr_snapshot_thread *thread, const char *name)
{
	return system_text("/proc/%" PRId32 "/task/%" PRId32 "/%s", thread->pid, thread->tid, name);
}

/** "NUMBER ARGUMENT... SP PC"; outside a syscall "-1 SP PC"; or "running". */
static void read_syscall(struct snapshot *snapshot, struct wr_snapshot_thread *thread)
{
	WR_AUTO_FREE char *text = task_text(thread, "syscall");
	uint64_t values[WR_SYSCALL_ARGS + 2];
	size_t count = 0;
	char *at, *end;

	if (!text) {
		snapshot->was_refused |= errno == EPERM || errno == EACCES;
		return;
	}

	const int64_t number = strtoll(text, &at, 10);

	for (; count < WR_COUNT(values); count++, at = end) {
		values[count] = strtoull(at, &end, 16);
		if (end == at)
			break;
	}
	// A kernel thread has zeroes throughout.
	if (count < 2 || !values[count - 1])
		return;
	thread->sp = values[count - 2];
	thread->pc = values[count - 1];
	thread->in_syscall = count == WR_COUNT(values) && number >= 0 && number <= INT32_MAX;
	thread->syscall = number;
	if (thread->in_syscall)
		memcpy(thread->args, values, sizeof(thread->args));
}

/** Only root may read the kernel's stack: "[<0>] pipe_read+0x2f1/0x410", innermost first. */
static void read_kernel_chain(struct wr_snapshot *sidecar, struct wr_snapshot_thread *thread)
{
	WR_AUTO_FREE char *stack = task_text(thread, "stack");

	for (char *mark; stack && (mark = strrchr(stack, '>'));) {
		const char *name = mark + strspn(mark, ">] ");
		const size_t length = strcspn(name, "+ \n");

		if (length && !wr_starts_with(name, "0x"))
			wr_vec_push(&thread->kernel, wr_snapshot_keep(sidecar, name, length));
		*mark = '\0';
	}
	if (thread->kernel.count)
		return;

	WR_AUTO_FREE char *channel = task_text(thread, "wchan");

	if (channel && *channel && *channel != '0')
		wr_vec_push(&thread->kernel,
			    wr_snapshot_keep(sidecar, channel, strcspn(channel, " \n")));
}

static void read_stack(struct wr_snapshot *sidecar, struct wr_snapshot_thread *thread, size_t most)
{
	WR_AUTO_FREE char *path =
		system_path("/proc/%" PRId32 "/task/%" PRId32 "/mem", thread->pid, thread->tid);
	WR_AUTO_FREE uint8_t *bytes = wr_alloc(most, 1);
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;

	// It comes out short where the stack ends.
	const ssize_t size = pread(fd, bytes, most, (off_t)thread->sp);

	close(fd);
	if (size <= 0)
		return;
	thread->stack_size = (size_t)size;
	thread->stack = (const uint8_t *)wr_snapshot_keep(sidecar, bytes, thread->stack_size);
}

/** The files are read one after another. A thread that moves meanwhile shows in the recording. */
static void list_thread(struct snapshot *snapshot, int32_t pid, int32_t tid, size_t stack_size)
{
	const struct task_status status = status_of(pid, tid);
	const struct wr_snapshot_thread seen = { pid, tid, recording_clock(),
						 state_of(status.state) };

	if (seen.state == WR_STATE_RUNNING)
		wr_vec_push(&snapshot->runners, (struct runner){ seen, status.cpu_ticks });
	if (seen.state == WR_STATE_RUNNING || seen.state == WR_STATE_UNKNOWN)
		return;
	wr_vec_push(&snapshot->sidecar->threads, seen);

	struct wr_snapshot_thread *thread = wr_vec_last(&snapshot->sidecar->threads);

	read_syscall(snapshot, thread);
	read_kernel_chain(snapshot->sidecar, thread);
	if (stack_size && thread->pc)
		read_stack(snapshot->sidecar, thread, stack_size);
	thread->time = recording_clock();
}

void snapshot_threads(struct snapshot *snapshot, int32_t pid, size_t stack_size)
{
	id_list tids = { 0 };

	system_ids(&tids, "/proc/%" PRId32 "/task", pid);
	wr_vec_each(tid, &tids)
		list_thread(snapshot, pid, *tid, stack_size);
	wr_vec_free(&tids);
}

void snapshot_runners(struct snapshot *snapshot)
{
	wr_vec_each(runner, &snapshot->runners)
		if (status_of(runner->thread.pid, runner->thread.tid).cpu_ticks > runner->used)
			wr_vec_push(&snapshot->sidecar->threads, runner->thread);
}

void snapshot_free(struct snapshot *snapshot)
{
	wr_pool_free(&snapshot->sockets.namespaces);
	wr_vec_free(&snapshot->sockets.list);
	wr_map_free(&snapshot->sockets.by_inode);
	wr_vec_free(&snapshot->runners);
}
