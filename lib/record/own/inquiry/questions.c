/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/inquiry/questions.h"

#include "model/span.h"

/** A wait that has lasted this long is likely to last until the answer. */
#define LASTING_WAIT (2 * WR_MS)

enum {
	MOST_PENDING = 256,
	MOST_REMEMBERED = 1 << 17,
	/** In ms: how soon to ask again where no event would tell of a change. */
	SHORT_MEMORY = 100,
	/** The same for a poll or an epoll set whose changes are recorded. */
	LONG_MEMORY = 1000,
	/** In place of a descriptor: all of a process's; or a thread's poll list. */
	ANY_FD = -1,
};

void wr_questions_free(struct wr_questions *questions)
{
	wr_inspector_stop(questions->inspector);
	wr_vec_free(&questions->pending);
	wr_vec_free(&questions->waiters);
	wr_map_free(&questions->asked);
	wr_map_free(&questions->closed);
}

static uint64_t key_of(int32_t id, int32_t fd)
{
	return wr_pair((uint32_t)id, (uint32_t)fd);
}

static bool sees_closes(const struct wr_questions *questions)
{
	return questions->packer->tasks.description->contents.all_syscall_exits;
}

static uint32_t in_ms(uint64_t time)
{
	return (uint32_t)(time / WR_MS) | 1;
}

/** False if there are too many. */
static bool add(struct wr_questions *questions, struct wr_question question)
{
	if (questions->pending.count >= MOST_PENDING)
		return false;
	wr_vec_push(&questions->pending, question);
	return true;
}

static void remember(struct wr_questions *questions, uint64_t key, uint64_t now)
{
	if (questions->asked.count >= MOST_REMEMBERED)
		wr_map_free(&questions->asked);
	wr_map_set(&questions->asked, key, in_ms(now));
}

static void ask_descriptor(struct wr_questions *questions, const struct wr_task *task, int32_t fd,
			   uint64_t now)
{
	if (add(questions, (struct wr_question){ WR_EVENT_DESCRIPTOR, task->pid, task->tid, fd }))
		remember(questions, key_of(task->pid, fd), now);
}

static void ask_arguments(struct wr_questions *questions, int32_t pid)
{
	wr_vec_each(question, &questions->pending)
		if (question->kind == WR_EVENT_ARGUMENTS && question->pid == pid)
			return;
	add(questions, (struct wr_question){ WR_EVENT_ARGUMENTS, pid, pid });
}

static void take_entry(struct wr_questions *questions, const struct wr_event *event,
		       struct wr_task *task)
{
	const struct wr_text path = event->syscall.path;
	const size_t length = path.size ? strnlen(path.bytes, path.size) : 0,
		     mark = strlen(WR_CUT_MARK);
	const int32_t fd = questions->asks_about_all ? wr_task_descriptor(task) : -1;

	task->has_cut_path |=
		length >= mark && memcmp(path.bytes + length - mark, WR_CUT_MARK, mark) == 0;
	if (fd >= 0 && !wr_map_get(&questions->asked, key_of(task->pid, fd)))
		ask_descriptor(questions, task, fd, event->time);
}

static void note_closed(struct wr_questions *questions, int32_t pid, struct wr_fd_range fds)
{
	const bool is_one = fds.first == fds.last;

	if (is_one)
		wr_map_set(&questions->asked, key_of(pid, (int32_t)fds.first), 0);
	// An inspector that is stuck must not make this grow.
	if (questions->is_out && questions->closed.count < MOST_REMEMBERED)
		wr_map_set(&questions->closed, key_of(pid, is_one ? (int32_t)fds.first : ANY_FD),
			   1);
}

static void take_return(struct wr_questions *questions, const struct wr_event *event,
			struct wr_task *task)
{
	struct wr_fd_range closed;

	if (wr_task_has_closed(task, &closed))
		note_closed(questions, task->pid, closed);
	else if (wr_unlikely(task->has_cut_path) && event->syscall.result >= 0)
		ask_descriptor(questions, task, (int32_t)event->syscall.result, event->time);
	task->has_cut_path = false;
}

void wr_questions_take(struct wr_questions *questions, const struct wr_event *event,
		       struct wr_task *task)
{
	if (event->pid == questions->own_pid)
		return;
	if (!task) {
		const bool execs = event->kind == WR_EVENT_COMM && event->comm.exec;

		// A forked child may soon give itself a title, as a database's sessions do.
		if (execs || (event->kind == WR_EVENT_FORK && event->pid == event->tid))
			ask_arguments(questions, event->pid);
		if (execs)
			note_closed(questions, event->pid, (struct wr_fd_range){ 0, UINT32_MAX });
	} else if (event->kind == WR_EVENT_SYSCALL_ENTER) {
		take_entry(questions, event, task);
	} else if (event->kind == WR_EVENT_SYSCALL_EXIT) {
		take_return(questions, event, task);
	} else if (task->left_at && !task->is_waiter && task->syscall &&
		   task->syscall->operation.action) {
		task->is_waiter = true;
		wr_vec_push(&questions->waiters, task->tid);
	}
}

/** Whether to ask now about what a task is waiting on, which has this key. */
static bool is_due(const struct wr_questions *questions, const struct wr_task *task, uint64_t key,
		   uint64_t now)
{
	const enum wr_descriptor_action action = task->syscall->operation.action;
	const uint32_t last = wr_map_get(&questions->asked, key), age = in_ms(now) - last;
	const bool is_lasting = now >= task->left_at + LASTING_WAIT;

	if (!sees_closes(questions))
		return is_lasting || !last || age >= SHORT_MEMORY;
	return is_lasting && (!last || (age >= LONG_MEMORY && (action == WR_ACTION_EPOLL_WAIT ||
							       wr_has_pointee(action))));
}

/** False if its wait is to be looked at again, once it is older. */
static bool consider(struct wr_questions *questions, const struct wr_task *task, uint64_t now)
{
	if (!task->left_at || !task->syscall || !task->has_args || !wr_is_asleep(task->state))
		return true;

	const int32_t fd = wr_task_descriptor(task);
	const uint64_t list = key_of(task->tid, ANY_FD);

	if (wr_has_pointee(task->syscall->operation.action) &&
	    (!task->has_pointee || is_due(questions, task, list, now))) {
		struct wr_question question = { WR_EVENT_POINTEE,
						task->pid,
						task->tid,
						.operation = task->syscall->operation,
						.narrow = wr_task_is_narrow(
							&questions->packer->tasks, task),
						task->left_at };

		memcpy(question.args, task->args, sizeof(question.args));
		remember(questions, list, now);
		return add(questions, question);
	}
	if (fd >= 0 && is_due(questions, task, key_of(task->pid, fd), now)) {
		ask_descriptor(questions, task, fd, now);
		return true;
	}
	return now >= task->left_at + LASTING_WAIT;
}

void wr_questions_end_pass(struct wr_questions *questions, uint64_t now)
{
	struct wr_inquiry *batch =
		questions->is_out ? NULL : wr_inspector_batch(questions->inspector);
	size_t kept = 0;

	wr_vec_each(tid, &questions->waiters) {
		struct wr_task *task = wr_tasks_find(&questions->packer->tasks, *tid);

		if (task && (!batch || questions->pending.count >= MOST_PENDING ||
			     !consider(questions, task, now)))
			questions->waiters.data[kept++] = *tid;
		else if (task)
			task->is_waiter = false;
	}
	questions->waiters.count = kept;
	if (!batch || !questions->pending.count)
		return;
	batch->questions.count = 0;
	// One that has been closed since is no longer among those asked about.
	wr_vec_each(question, &questions->pending)
		if (question->kind != WR_EVENT_DESCRIPTOR ||
		    wr_map_get(&questions->asked, key_of(question->pid, question->fd)))
			wr_vec_push(&batch->questions, *question);
	questions->pending.count = 0;
	questions->is_out = batch->questions.count;
	if (questions->is_out)
		wr_inspector_ask(questions->inspector);
}

static void go_to_next(struct wr_questions *questions)
{
	const struct wr_inquiry *batch = questions->answered;

	if (questions->next < batch->answers.count) {
		questions->next_time = batch->answers.data[questions->next].event.time;
		return;
	}
	questions->answered = NULL;
	questions->next_time = UINT64_MAX;
	questions->is_out = false;
	wr_map_free(&questions->closed);
}

void wr_questions_begin_pass(struct wr_questions *questions)
{
	if (questions->answered)
		return;
	questions->next = 0;
	questions->next_time = UINT64_MAX;
	if (questions->is_out && (questions->answered = wr_inspector_batch(questions->inspector)))
		go_to_next(questions);
}

static bool still_holds(struct wr_questions *questions, const struct wr_answer *answer)
{
	const struct wr_event *event = &answer->event;
	struct wr_task *task = wr_tasks_find(&questions->packer->tasks, event->tid);

	if (event->kind == WR_EVENT_DESCRIPTOR)
		return questions->closed.count < MOST_REMEMBERED &&
		       !wr_map_get(&questions->closed, key_of(event->pid, ANY_FD)) &&
		       !wr_map_get(&questions->closed, key_of(event->pid, event->descriptor->fd));
	if (event->kind != WR_EVENT_POINTEE)
		return true;
	if (!task || task->left_at != answer->question->left_at || task->has_pointee)
		return false;
	return task->has_pointee = true;
}

void wr_questions_give_answers(struct wr_questions *questions, uint64_t earliest, uint64_t until)
{
	while (questions->next_time <= until) {
		struct wr_answer *answer = &questions->answered->answers.data[questions->next++];

		answer->event.time = wr_max(answer->event.time, earliest);
		if (still_holds(questions, answer))
			wr_packer_add_fact(questions->packer, &answer->event);
		go_to_next(questions);
	}
}
