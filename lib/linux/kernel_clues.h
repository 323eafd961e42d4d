/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Kernel clues: what the function names in a kernel call chain tell about a wait or a wake-up. They
 * stand in for events that were not recorded, such as the syscall or sched_stat_iowait.
 */
#pragma once

#include "base/intern.h"
#include "linux/faults.h"
#include "linux/subsystems.h"
#include "model/frame.h"

/** In place of a syscall's name, for a thread that has no user part. */
#define WR_KERNEL_THREAD "[kernel thread]"

/** Names are numbers in a pool, and 0 where the chain does not tell. */
struct wr_kernel_clues {
	/** The syscall, or in brackets what else brought the task into the kernel. */
	uint32_t syscall_name;
	/** Its wr_syscall_classes. */
	uint32_t syscall_classes;
	/** If the syscall is restart_syscall, the one that it has resumed. */
	uint32_t resumed_name;
	/** The interrupt's or softirq's handler. */
	uint32_t handler;
	enum wr_subsystem subsystem;
	/** Some frame has a name, so that a clue's absence means something. */
	bool has_names;
	/** It ends in the scheduler, so it is a switch-out's. */
	bool switches;
	bool preempted;
	/** The kernel was entered through x86's gate for 32-bit syscalls. */
	bool through_32bit_gate;
	bool waits_for_io, waits_for_timer, waits_for_child;
	/** It sleeps in a way that can have a time limit. */
	bool may_time_out;
	/** It waits for what a process gives back as it ends: a file lock or a System V semaphore.
	 */
	bool waits_for_holder;
	/** It is handling a page fault, whether of user code or within a syscall. */
	bool in_fault;
	struct wr_fault_clue fault;
	/** Of a wake-up: a timer has fired. */
	bool timer_fired;
	/** Of a wake-up: another CPU asked for it, so this chain is not the waker's. */
	bool relayed;
	/** Of a wake-up in a softirq: the task is delivering its own packet to this machine. */
	bool loopback;
	/** The chain has been looked at; for callers that cache the clues. */
	bool known;
};

struct wr_kernel_clues wr_kernel_clues_of(struct wr_frames kernel_frames, struct wr_pool *names);

/** Whether the task sleeps in a syscall, so that its registers are that syscall's arguments. */
static inline bool wr_sleeps_in_syscall(const struct wr_kernel_clues *clues,
					const struct wr_pool *names)
{
	return clues->syscall_name && *wr_pool_text(names, clues->syscall_name) != '[' &&
	       !clues->preempted && !clues->in_fault;
}

/** Whether a kernel function is one of the scheduler's, in which every wait's chain ends. */
static inline bool wr_is_scheduler_function(const char *function)
{
	return strstr(function, "schedule");
}
