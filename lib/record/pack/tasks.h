/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What each living thread is doing: the syscall that it is in, and whether it is off the CPU. The
 * timeline knows far more, but it remembers every thread, and a recorder must not grow.
 */
#pragma once

#include "base/map.h"
#include "linux/kernel_clues.h"
#include "linux/syscall_classes.h"
#include "model/description.h"
#include "stacks/stacks.h"

struct wr_syscall_traits {
	const char *name;
	struct wr_descriptor_syscall operation;
	wr_syscall_classes classes;
};

struct wr_task {
	int32_t pid, tid;
	/** The syscall that it is in, or NULL. */
	const struct wr_syscall_traits *syscall;
	/** The one that a signal interrupted last, and that restart_syscall would resume. */
	const struct wr_syscall_traits *interrupted;
	uint64_t args[WR_SYSCALL_ARGS];
	/** The syscall's number, if an event told of its entry; else -1. */
	int64_t number;
	bool has_args, is_32bit, knows_size;
	/** What its syscall points at has been told. */
	bool has_pointee;
	/** For the recorder's questions: its syscall's path was cut short; it is on a list. */
	bool has_cut_path, is_waiter;
	/** If it is off the CPU: since when, and in which state. Else the time is 0. */
	uint64_t left_at;
	enum wr_state state;
};

/** Set the first two, and zero the rest. */
struct wr_tasks {
	const struct wr_description *description;
	struct wr_stacks *stacks;

	/** One whose tid is 0 is spare. A task keeps its place for as long as it lives. */
	WR_VEC(struct wr_task) all;
	WR_VEC(uint32_t) spare;
	/** From a tid to its place, plus one. */
	struct wr_map by_tid;

	/** Syscalls by their names' numbers; those by a syscall's number, and the reverse; clues by
	 * kernel chain. */
	struct wr_pool names;
	WR_VEC(struct wr_syscall_traits *) traits;
	struct wr_map by_number, numbers;
	WR_VEC(struct wr_kernel_clues) clues;
};

void wr_tasks_free(struct wr_tasks *tasks);

/** NULL if nothing is known of it. A task's address is valid until the next is added. */
static inline struct wr_task *wr_tasks_find(const struct wr_tasks *tasks, int32_t tid)
{
	const uint32_t place = wr_map_get(&tasks->by_tid, (uint32_t)tid);

	return place ? &tasks->all.data[place - 1] : NULL;
}

/** NULL for the idle task, and for one whose id is not known. */
struct wr_task *wr_tasks_get(struct wr_tasks *tasks, int32_t pid, int32_t tid);
void wr_tasks_forget(struct wr_tasks *tasks, int32_t tid);

/** The task makes a syscall: the one that has this name, or if that is NULL this number. */
void wr_task_enter(struct wr_tasks *tasks, struct wr_task *task, const char *name, int64_t number,
		   const uint64_t args[WR_SYSCALL_ARGS]);
void wr_task_return(struct wr_task *task);
/**
 * The task leaves the CPU. Unless events have told its syscall, the kernel chain and the registers
 * do. True if those registers are a syscall's arguments.
 */
bool wr_task_leave(struct wr_tasks *tasks, struct wr_task *task, const struct wr_event *event,
		   uint32_t kernel_chain);
/** The task is on a CPU. */
void wr_task_run(struct wr_task *task);

/** Some descriptors, from the first to the last. */
struct wr_fd_range {
	uint32_t first, last;
};

/** Just after its return from a syscall: whether that has closed descriptors, and which. */
bool wr_task_has_closed(const struct wr_task *task, struct wr_fd_range *ret);
/** The one descriptor that its syscall is about, or -1. */
int32_t wr_task_descriptor(const struct wr_task *task);
/** Its syscall's number, even if only the name was seen; or -1. */
int64_t wr_task_syscall_number(struct wr_tasks *tasks, const struct wr_task *task);

/** Whether its syscall's pointers have 32 bits. */
static inline bool wr_task_is_narrow(const struct wr_tasks *tasks, const struct wr_task *task)
{
	return task->is_32bit || tasks->description->contents.kernel_is_32bit;
}
