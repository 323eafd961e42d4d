/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/watch/purposes.h"

#include "linux/file_locking.h"
#include "linux/locks/kinds.h"

enum {
	/** Those of processes that have ended are forgotten only when there are this many. */
	MOST_CONNECTIONS = 1 << 18
};

void wr_live_purposes_free(struct wr_live_purposes *purposes)
{
	wr_map_free(&purposes->outbound);
}

static uint64_t key_of(int32_t pid, uint64_t fd)
{
	return wr_pair((uint32_t)pid, (uint32_t)fd);
}

void wr_live_purposes_seed(struct wr_live_purposes *purposes, const struct wr_snapshot *snapshot)
{
	struct wr_map served = { 0 };

	wr_vec_each(process, &snapshot->processes)
		wr_vec_each(descriptor, &process->descriptors)
			if (wr_is_listening(descriptor))
				wr_map_set(&served, wr_port_of(descriptor->name), 1);
	wr_vec_each(process, &snapshot->processes) {
		wr_vec_each(descriptor, &process->descriptors) {
			const bool is_accepted =
				wr_equal(descriptor->kind, "unix")
					? *descriptor->name != '\0'
					: wr_map_get(&served, wr_port_of(descriptor->name));

			if (*descriptor->peer && !is_accepted)
				wr_map_set(&purposes->outbound,
					   key_of(process->pid, (uint32_t)descriptor->fd), 1);
		}
	}
	wr_map_free(&served);
}

void wr_live_purposes_note_return(struct wr_live_purposes *purposes, const struct wr_task *task)
{
	const enum wr_descriptor_action action =
		task->interrupted ? task->interrupted->operation.action : WR_ACTION_NONE;

	if (purposes->outbound.count >= MOST_CONNECTIONS)
		wr_map_free(&purposes->outbound);
	if (action == WR_ACTION_CONNECT || action == WR_ACTION_CLOSE)
		wr_map_set(&purposes->outbound, key_of(task->pid, task->args[0]),
			   action == WR_ACTION_CONNECT);
}

static bool awaits_answer(const struct wr_live_purposes *purposes,
			  const struct wr_whereabout *thread)
{
	const struct wr_snapshot_thread *seen = &thread->seen;
	const struct wr_descriptor_syscall *operation = &thread->syscall->operation;

	if (thread->asked_fd < 0 ||
	    !wr_map_get(&purposes->outbound, key_of(seen->pid, (uint32_t)thread->asked_fd)))
		return false;
	if (operation->action == WR_ACTION_POLL || operation->action == WR_ACTION_SELECT)
		return seen->has_polled && seen->polled.count == 1 &&
		       seen->polled.data[0] == thread->asked_fd;
	return operation->direction == WR_INWARD && (int32_t)seen->args[0] == thread->asked_fd;
}

static struct wr_lock_clues clues_of(struct wr_live_purposes *purposes,
				     const struct wr_snapshot_thread *seen)
{
	const struct wr_words addresses = { (const uint8_t *)seen->addresses.data,
					    seen->addresses.count };

	return wr_lock_clues_of(
		wr_stacks_frames(purposes->stacks,
				 wr_stacks_chain_of_words(purposes->stacks, seen->pid, addresses)));
}

static enum wr_live_purpose purpose_of_futex(const struct wr_whereabout *thread,
					     const struct wr_lock_clues *clues)
{
	const bool has_arguments =
		thread->seen.in_syscall && thread->syscall->classes & WR_SYSCALL_FUTEX;
	// musl's condition variables and joins have the arguments of glibc's mutexes.
	const enum wr_lock_kind by_syscall =
		has_arguments && !(clues->in_musl && clues->kind)
			? wr_lock_kind_of_futex(thread->seen.args, false)
			: WR_LOCK_NONE;
	const enum wr_lock_kind kind =
		clues->parked_for ? clues->parked_for : wr_lock_kind_of(by_syscall, clues->kind);

	if (kind == WR_LOCK_JOIN)
		return WR_LIVE_DELEGATED;
	return wr_lock_class_of(kind) == WR_CONTENTION || clues->parked_for ? WR_LIVE_WORK
									    : WR_LIVE_SIGNAL;
}

enum wr_live_purpose wr_live_purpose_of(struct wr_live_purposes *purposes,
					const struct wr_whereabout *thread, bool by_frames)
{
	const struct wr_snapshot_thread *seen = &thread->seen;

	if (seen->state != WR_STATE_SLEEP && seen->state != WR_STATE_WAITING)
		return seen->state == WR_STATE_IDLE ? WR_LIVE_IDLENESS : WR_LIVE_WORK;
	if (!thread->syscall)
		return WR_LIVE_IDLENESS;

	const wr_syscall_classes classes = thread->syscall->classes;
	const struct wr_lock_clues clues =
		by_frames ? clues_of(purposes, seen) : (struct wr_lock_clues){ 0 };

	if (clues.is_runtimes_rest)
		return WR_LIVE_IDLENESS;
	if (classes & WR_SYSCALL_MAY_WAIT_ON_FUTEX)
		return purpose_of_futex(thread, &clues);
	if (clues.parked_for || classes & WR_SYSCALL_WAITS_FOR_ROOM ||
	    wr_syscall_locks_file(classes, seen->args) || awaits_answer(purposes, thread))
		return WR_LIVE_WORK;
	if (classes & WR_SYSCALL_WAITS_FOR_CHILD)
		return WR_LIVE_DELEGATED;
	if (classes & WR_SYSCALL_WAITS_FOR_WORK ||
	    thread->syscall->operation.action == WR_ACTION_EPOLL_WAIT)
		return WR_LIVE_IDLENESS;
	// This is how Python sleeps, before version 3.11.
	if (thread->syscall->operation.action == WR_ACTION_SELECT && seen->in_syscall &&
	    !seen->args[0])
		return WR_LIVE_SLEEP;
	return classes & WR_SYSCALL_SLEEPS ? WR_LIVE_SLEEP : WR_LIVE_INPUT;
}
