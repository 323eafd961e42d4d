/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/pack/packer.h"

#include "linux/futexes.h"
#include "linux/registers.h"
#include "sources/sidecar/sidecar.h"

enum {
	MOST_NAMED_WORDS = 1 << 16
};

void wr_packer_init(struct wr_packer *packer, const struct wr_meta *meta,
		    const struct wr_description *description,
		    const struct wr_stacks_options *options, struct wr_diag *diag)
{
	wr_stacks_create(&meta->machine, options, diag, &packer->stacks);
	packer->tasks = (struct wr_tasks){ description, packer->stacks };
	packer->records.swap = meta->attrs.swap;
	packer->wants_witnesses = true;
	wr_encoder_init(meta, wr_argument_registers(wr_architecture_of(meta->machine.arch)),
			&packer->encoder);
}

void wr_packer_free(struct wr_packer *packer)
{
	wr_kept_names_free(&packer->ending.names);
	wr_vec_free(&packer->ending.build_ids);
	free(packer->snapshot_text);
	wr_map_free(&packer->named_words);
	wr_vec_free(&packer->records);
	wr_encoder_free(&packer->encoder);
	wr_tasks_free(&packer->tasks);
	wr_stacks_destroy(packer->stacks);
}

void wr_packer_add_fact(struct wr_packer *packer, const struct wr_event *event)
{
	wr_encode_fact(&packer->encoder, event, &packer->records);
	if (packer->on_fact)
		packer->on_fact(packer->arg, event);
}

/** Views name a lock by the variable that its futex word, or the pair of words, is in. */
static void name_futex(struct wr_packer *packer, const struct wr_task *task)
{
	const uint64_t address = task->args[WR_FUTEX_ARG_ADDRESS];
	const uint64_t key = address + ((uint64_t)task->pid << 42);

	if (!(task->syscall->classes & WR_SYSCALL_MAY_WAIT_ON_FUTEX) || !task->has_args ||
	    wr_likely(wr_map_get(&packer->named_words, key)))
		return;
	if (packer->named_words.count >= MOST_NAMED_WORDS)
		wr_map_free(&packer->named_words);
	wr_map_set(&packer->named_words, key, 1);
	wr_stacks_datum(packer->stacks, task->pid, address);
	wr_stacks_datum(packer->stacks, task->pid, address & ~UINT64_C(7));
}

static bool find_pointee(struct wr_packer *packer, const struct wr_task *task,
			 const struct wr_sample *sample, struct wr_pointee *ret)
{
	return sample->stack_size && task->has_args && !task->has_pointee &&
	       wr_stacks_pointee(packer->stacks, sample, &task->syscall->operation, task->args,
				 wr_task_is_narrow(&packer->tasks, task), ret);
}

static void keep_pointee(struct wr_packer *packer, struct wr_task *task,
			 const struct wr_event *event)
{
	struct wr_event fact = { WR_EVENT_POINTEE, .time = event->time, event->pid, event->tid,
				 .cpu = event->cpu };

	if (!find_pointee(packer, task, event->sample, &fact.pointee))
		return;
	task->has_pointee = true;
	wr_packer_add_fact(packer, &fact);
}

static void take_bookkeeping(struct wr_packer *packer, const struct wr_event *event)
{
	const bool execs = event->kind == WR_EVENT_COMM && event->comm.exec;
	struct wr_task *task = execs ? wr_tasks_find(&packer->tasks, event->tid) : NULL;

	wr_stacks_apply(packer->stacks, event);
	if (event->kind == WR_EVENT_EXIT || event->kind == WR_EVENT_FORK)
		wr_tasks_forget(&packer->tasks, event->tid);
	else if (event->kind == WR_EVENT_DEFERRED_CHAIN)
		wr_stacks_chain_of_words(packer->stacks, event->pid, event->deferred.chain);
	if (task)
		task->knows_size = false;
	// Another variable may now be at the same address.
	if (execs || (event->kind == WR_EVENT_MMAP && event->mmap.executable))
		wr_map_free(&packer->named_words);
}

/** Follow the event's task. True if the sample's registers are a syscall's arguments. */
static bool follow(struct wr_packer *packer, const struct wr_event *event, uint32_t kernel_chain,
		   struct wr_task **ret)
{
	struct wr_tasks *tasks = &packer->tasks;
	struct wr_task *task = NULL;
	bool has_arguments = false;

	if (event->kind == WR_EVENT_SYSCALL_ENTER &&
	    (task = wr_tasks_get(tasks, event->pid, event->tid))) {
		wr_task_enter(tasks, task, event->syscall.name, event->syscall.number,
			      event->syscall.args);
	} else if (event->kind == WR_EVENT_SYSCALL_EXIT &&
		   (task = wr_tasks_find(tasks, event->tid))) {
		// A pair must be known before the return has its effect.
		if (task->syscall && task->syscall->operation.action == WR_ACTION_CREATE_PAIR)
			keep_pointee(packer, task, event);
		wr_task_return(task);
	} else if (event->kind == WR_EVENT_SWITCH &&
		   event->context_switch.state == WR_STATE_UNKNOWN) {
		// A task that has been reaped has no id of its own any more.
		wr_tasks_forget(tasks, event->tid < 0 ? event->subject.global_tid : event->tid);
	} else if ((event->kind == WR_EVENT_SWITCH || event->kind == WR_EVENT_SWITCH_OUT) &&
		   (task = wr_tasks_get(tasks, event->pid, event->tid))) {
		has_arguments = wr_task_leave(tasks, task, event, kernel_chain);
	} else if (event->kind == WR_EVENT_SWITCH_NOTICE && !event->notice.out &&
		   (task = wr_tasks_find(tasks, event->tid))) {
		wr_task_run(task);
	}
	*ret = task;
	return has_arguments;
}

/** Some events have addresses outside their sample's chain, which need names too. */
static void meet_other_sites(struct wr_packer *packer, const struct wr_event *event)
{
	uint64_t words[2];

	if (event->kind == WR_EVENT_WHOLE_ABSENCE || event->kind == WR_EVENT_SUMMED_ABSENCES)
		wr_stacks_chain_of_words(packer->stacks, event->pid, event->wait.chain);
	else if (event->kind == WR_EVENT_CPU_SAMPLE)
		wr_stacks_chain_of_words(packer->stacks, event->pid,
					 wr_words_of_instruction(event, words));
}

struct wr_task *wr_packer_take(struct wr_packer *packer, const struct wr_record *record,
			       const struct wr_event *event)
{
	const struct wr_sample *sample =
		record->type == WR_RECORD_SAMPLE ? &record->sample : &wr_no_sample;
	struct wr_task *task = NULL;
	uint32_t kernel_chain = 0;

	if (wr_unlikely(!wr_is_observation(event->kind)))
		take_bookkeeping(packer, event);
	else if (wr_unlikely(packer->wants_witnesses))
		packer->wants_witnesses = wr_stacks_witness(packer->stacks, event);
	if (sample->chain.count || sample->regs_abi) {
		kernel_chain = wr_stacks_flatten(packer->stacks, record->pid, sample, packer->sheds,
						 &packer->flat);
		packer->ending.packing.shed += packer->sheds && sample->stack_size;
		sample = &packer->flat;
	} else {
		packer->flat.chain.count = 0;
	}

	const bool has_arguments = follow(packer, event, kernel_chain, &task);

	wr_encode_record(&packer->encoder, record, sample, has_arguments, &packer->records);
	if (task && task->syscall) {
		name_futex(packer, task);
		if (wr_has_pointee(task->syscall->operation.action))
			keep_pointee(packer, task, event);
	}
	meet_other_sites(packer, event);
	return task;
}

void wr_packer_take_made_up(struct wr_packer *packer, const struct wr_event *event)
{
	wr_stacks_apply(packer->stacks, event);
	wr_encode_made_up(&packer->encoder, event, &packer->records);
}

static void flatten_thread(struct wr_packer *packer, struct wr_snapshot_thread *thread)
{
	struct wr_dump dump = { thread->sp, thread->pc, thread->stack, thread->stack_size };
	struct wr_task task = { thread->pid, thread->tid, .number = -1 };
	struct wr_pointee pointee;
	struct wr_sample flat;

	wr_stacks_chain_of_words(packer->stacks, thread->pid,
				 (struct wr_words){ (const uint8_t *)thread->addresses.data,
						    thread->addresses.count });
	wr_stacks_dress(packer->stacks, thread->pid, &dump);
	if (thread->in_syscall) {
		wr_task_enter(&packer->tasks, &task, NULL, thread->syscall, thread->args);
		name_futex(packer, &task);
	}
	if (!thread->pc || thread->addresses.count)
		return;
	if (task.syscall && find_pointee(packer, &task, &dump.sample, &pointee) &&
	    !pointee.address) {
		thread->has_polled = true;
		for (size_t i = 0; i < pointee.fd_count; i++)
			wr_vec_push(&thread->polled, pointee.fds[i]);
	}
	wr_stacks_flatten(packer->stacks, thread->pid, &dump.sample, false, &flat);
	for (size_t i = 0; i < flat.chain.count; i++)
		wr_vec_push(&thread->addresses, wr_word(flat.chain, i));
	thread->unwound = flat.unwound;
	thread->stack_size = 0;
}

void wr_packer_flatten_snapshot(struct wr_packer *packer, struct wr_snapshot *snapshot)
{
	wr_vec_each(thread, &snapshot->threads)
		flatten_thread(packer, thread);
}

void wr_packer_name_all(struct wr_packer *packer)
{
	struct wr_ending_of_file *ending = &packer->ending;
	struct wr_file_build_id file;

	wr_stacks_keep_names(packer->stacks, &ending->names);
	for (size_t i = 0; wr_stacks_opened_binary(packer->stacks, i, &file); i++)
		if (file.id.size)
			wr_vec_push(&ending->build_ids, file);
}

void wr_packer_set_snapshot(struct wr_packer *packer, const struct wr_snapshot *snapshot)
{
	char *text = wr_sidecar_text(snapshot);

	free(packer->snapshot_text);
	packer->ending.packing.snapshot = packer->snapshot_text = text;
}
