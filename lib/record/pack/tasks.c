/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/pack/tasks.h"

#include "linux/registers.h"

enum {
	/** No architecture that has its arguments in registers has more. */
	MOST_SYSCALLS = 1024
};

void wr_tasks_free(struct wr_tasks *tasks)
{
	wr_vec_free(&tasks->all);
	wr_vec_free(&tasks->spare);
	wr_map_free(&tasks->by_tid);
	wr_pool_free(&tasks->names);
	wr_vec_each(traits, &tasks->traits)
		free(*traits);
	wr_vec_free(&tasks->traits);
	wr_map_free(&tasks->by_number);
	wr_map_free(&tasks->numbers);
	wr_vec_free(&tasks->clues);
}

struct wr_task *wr_tasks_get(struct wr_tasks *tasks, int32_t pid, int32_t tid)
{
	struct wr_task *task = wr_tasks_find(tasks, tid);

	if (wr_likely(task) || tid <= 0)
		return task;

	const size_t place =
		tasks->spare.count ? tasks->spare.data[--tasks->spare.count] : tasks->all.count;

	task = wr_vec_at(&tasks->all, place);
	*task = (struct wr_task){ pid, tid, .number = -1 };
	wr_map_set(&tasks->by_tid, (uint32_t)tid, (uint32_t)place + 1);
	return task;
}

void wr_tasks_forget(struct wr_tasks *tasks, int32_t tid)
{
	struct wr_task *task = wr_tasks_find(tasks, tid);

	if (!task)
		return;
	*task = (struct wr_task){ 0 };
	wr_map_set(&tasks->by_tid, (uint32_t)tid, 0);
	wr_vec_push(&tasks->spare, (uint32_t)(task - tasks->all.data));
}

static const struct wr_syscall_traits *traits_of(struct wr_tasks *tasks, uint32_t name)
{
	struct wr_syscall_traits **traits = wr_vec_at(&tasks->traits, name);

	if (wr_unlikely(!*traits)) {
		const char *text = wr_pool_text(&tasks->names, name);

		*traits = wr_new(struct wr_syscall_traits);
		**traits = (struct wr_syscall_traits){ text, wr_descriptor_syscall_of(text),
						       wr_syscall_classes_of(text) };
	}
	return *traits;
}

static uint32_t name_of_number(struct wr_tasks *tasks, bool is_32bit, int64_t number)
{
	const uint64_t key = wr_pair(is_32bit, (uint32_t)number);

	if (wr_unlikely(!wr_map_get(&tasks->by_number, key))) {
		WR_AUTO_FREE char *name =
			wr_syscall_name(tasks->description->machine->arch, is_32bit, number);

		wr_map_set(&tasks->by_number, key,
			   wr_intern_text(&tasks->names, name ? name : "unknown"));
	}
	return wr_map_get(&tasks->by_number, key);
}

void wr_task_enter(struct wr_tasks *tasks, struct wr_task *task, const char *name, int64_t number,
		   const uint64_t args[WR_SYSCALL_ARGS])
{
	// One entry may be told twice: by the event for all syscalls, and by that for its own.
	if (name && task->syscall && task->number == number)
		return;
	if (wr_unlikely(!task->knows_size)) {
		task->is_32bit = wr_stacks_is_32bit(tasks->stacks, task->pid);
		task->knows_size = true;
	}
	task->syscall = traits_of(tasks, name ? wr_intern_text(&tasks->names, name)
					      : name_of_number(tasks, task->is_32bit, number));
	task->number = number;
	task->has_pointee = false;
	task->left_at = 0;
	if (wr_unlikely(task->syscall->classes & WR_SYSCALL_RESTARTS && task->interrupted)) {
		task->syscall = task->interrupted;
		return;
	}
	task->has_args = true;
	memcpy(task->args, args, sizeof(task->args));
}

void wr_task_return(struct wr_task *task)
{
	task->interrupted = task->syscall;
	task->syscall = NULL;
	task->number = -1;
	task->left_at = 0;
}

bool wr_task_leave(struct wr_tasks *tasks, struct wr_task *task, const struct wr_event *event,
		   uint32_t kernel_chain)
{
	const struct wr_sample *sample = event->sample;
	struct wr_kernel_clues *clues = wr_vec_at(&tasks->clues, kernel_chain);

	if (wr_unlikely(!clues->known)) {
		*clues = wr_kernel_clues_of(wr_stacks_frames(tasks->stacks, kernel_chain),
					    &tasks->names);
		clues->known = true;
	}
	task->left_at = event->time;
	task->state = event->kind == WR_EVENT_SWITCH ? event->context_switch.state
		      : clues->preempted             ? WR_STATE_PREEMPTED
						     : WR_STATE_WAITING;
	if (!wr_sleeps_in_syscall(clues, &tasks->names))
		return false;

	const struct wr_syscall_traits *syscall = traits_of(tasks, clues->syscall_name);

	// Where its return is not recorded, an entry that was told may be long over.
	if (task->number >= 0 &&
	    (tasks->description->contents.all_syscall_exits || task->syscall == syscall))
		return true;
	task->syscall = syscall;
	task->number = -1;
	task->has_pointee = false;
	task->is_32bit = sample->regs_abi == WR_REGS_32 || clues->through_32bit_gate;
	task->has_args =
		wr_arguments_in_registers(wr_architecture_of(tasks->description->machine->arch),
					  task->is_32bit, sample, task->args);
	return true;
}

void wr_task_run(struct wr_task *task)
{
	task->left_at = 0;
	if (task->number < 0)
		task->syscall = NULL;
}

bool wr_task_has_closed(const struct wr_task *task, struct wr_fd_range *ret)
{
	const enum wr_descriptor_action action =
		task->interrupted ? task->interrupted->operation.action : WR_ACTION_NONE;
	const uint32_t first = (uint32_t)task->args[0], second = (uint32_t)task->args[1];

	*ret = (struct wr_fd_range){ action == WR_ACTION_DUP_TO ? second : first,
				     action == WR_ACTION_CLOSE ? first : second };
	return action == WR_ACTION_CLOSE || action == WR_ACTION_CLOSE_RANGE ||
	       action == WR_ACTION_DUP_TO;
}

int32_t wr_task_descriptor(const struct wr_task *task)
{
	switch (task->syscall && task->has_args ? task->syscall->operation.action
						: WR_ACTION_NONE) {
	case WR_ACTION_USE:
	case WR_ACTION_FCNTL:
	case WR_ACTION_IOCTL:
	case WR_ACTION_CONNECT:
	case WR_ACTION_ACCEPT:
	case WR_ACTION_EPOLL_WAIT:
	case WR_ACTION_COPY:
		return (int32_t)task->args[0] < 0 ? -1 : (int32_t)task->args[0];
	default:
		return -1;
	}
}

int64_t wr_task_syscall_number(struct wr_tasks *tasks, const struct wr_task *task)
{
	const uint64_t key = (uintptr_t)task->syscall + task->is_32bit;

	if (task->number >= 0 || !task->syscall)
		return task->number;
	if (!wr_map_get(&tasks->numbers, key)) {
		uint32_t number = 0;

		while (number < MOST_SYSCALLS &&
		       traits_of(tasks, name_of_number(tasks, task->is_32bit, number)) !=
			       task->syscall)
			number++;
		wr_map_set(&tasks->numbers, key, number + 1);
	}

	const int64_t number = wr_map_get(&tasks->numbers, key) - 1;

	return number < MOST_SYSCALLS ? number : -1;
}
