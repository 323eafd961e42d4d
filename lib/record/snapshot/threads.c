/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The snapshot's threads: the state of each, and where it sleeps. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "record/host/processes.h"
#include "record/snapshot/taker.h"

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

static char *thread_text(struct wr_snapshot_taker *taker, const struct wr_snapshot_thread *thread,
			 const char *name)
{
	return wr_system_text(taker->system, "/proc/%" PRId32 "/task/%" PRId32 "/%s", thread->pid,
			      thread->tid, name);
}

/** The file has "NUMBER ARGUMENT... SP PC"; outside a syscall "-1 SP PC"; or "running". */
void wr_snapshot_read_syscall(struct wr_snapshot_taker *taker, struct wr_snapshot_thread *thread)
{
	WR_AUTO_FREE char *text = thread_text(taker, thread, "syscall");
	uint64_t values[WR_SYSCALL_ARGS + 2];
	size_t count = 0;
	char *at, *end;

	if (!text) {
		taker->was_refused |= errno == EPERM || errno == EACCES;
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

/** Only root may read the kernel's chain: "[<0>] pipe_read+0x2f1/0x410", innermost first. */
static void read_kernel_chain(struct wr_snapshot_taker *taker, struct wr_snapshot_thread *thread)
{
	WR_AUTO_FREE char *chain = thread_text(taker, thread, "stack");

	for (char *mark; chain && (mark = strrchr(chain, '>'));) {
		const char *name = mark + strspn(mark, ">] ");
		const size_t length = strcspn(name, "+ \n");

		if (length && !wr_starts_with(name, "0x"))
			wr_vec_push(&thread->kernel,
				    wr_snapshot_keep(taker->snapshot, name, length));
		*mark = '\0';
	}
	if (thread->kernel.count)
		return;

	WR_AUTO_FREE char *channel = thread_text(taker, thread, "wchan");

	if (channel && *channel && *channel != '0')
		wr_vec_push(&thread->kernel,
			    wr_snapshot_keep(taker->snapshot, channel, strcspn(channel, " \n")));
}

static void read_stack(struct wr_snapshot_taker *taker, struct wr_snapshot_thread *thread,
		       size_t most)
{
	WR_AUTO_FREE char *path = wr_system_path(
		taker->system, "/proc/%" PRId32 "/task/%" PRId32 "/mem", thread->pid, thread->tid);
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
	thread->stack =
		(const uint8_t *)wr_snapshot_keep(taker->snapshot, bytes, thread->stack_size);
}

/** The files are read one after another. A thread that moves meanwhile shows in the recording. */
static void take_thread(struct wr_snapshot_taker *taker, int32_t pid, int32_t tid,
			size_t stack_size)
{
	const struct wr_proc_stat status = wr_proc_stat_of(taker->system, pid, tid);
	const struct wr_snapshot_thread seen = { pid, tid, wr_system_now(taker->system),
						 state_of(status.state) };

	if (seen.state == WR_STATE_RUNNING)
		wr_vec_push(&taker->runners, (struct wr_runner){ seen, status.cpu_ticks });
	if (seen.state == WR_STATE_RUNNING || seen.state == WR_STATE_UNKNOWN)
		return;
	wr_vec_push(&taker->snapshot->threads, seen);

	struct wr_snapshot_thread *thread = wr_vec_last(&taker->snapshot->threads);

	wr_snapshot_read_syscall(taker, thread);
	read_kernel_chain(taker, thread);
	if (stack_size && thread->pc)
		read_stack(taker, thread, stack_size);
	thread->time = wr_system_now(taker->system);
}

void wr_snapshot_take_threads(struct wr_snapshot_taker *taker, int32_t pid, size_t stack_size)
{
	wr_id_list tids = { 0 };

	wr_system_ids(taker->system, &tids, "/proc/%" PRId32 "/task", pid);
	wr_vec_each(tid, &tids)
		take_thread(taker, pid, *tid, stack_size);
	wr_vec_free(&tids);
}

void wr_snapshot_take_runners(struct wr_snapshot_taker *taker)
{
	wr_vec_each(runner, &taker->runners)
		if (wr_proc_stat_of(taker->system, runner->thread.pid, runner->thread.tid)
			    .cpu_ticks > runner->cpu_ticks)
			wr_vec_push(&taker->snapshot->threads, runner->thread);
}
