/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/inquiry/inspector.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/uio.h>
#include <time.h>

#include "base/thread.h"
#include "record/host/processes.h"
#include "record/own/kernel/prologue.h"
#include "record/snapshot/taker.h"

/** How long to wait for an exec to set its arguments up, and for the thread to end. */
#define EXEC_TIME (200 * WR_US)
#define STOPPING_TIME (200 * WR_MS)

enum {
	/** It rests for this many times as long as it has worked. */
	REST_FACTOR = 10,
	/** The tables of sockets take milliseconds to read, so this goes for them alone. */
	TABLE_REST_FACTOR = 100,
	/** The members of a larger set are not described. */
	MOST_MEMBERS = 64,
	MOST_TEXTS = 1 << 16,
};

struct wr_inspector {
	struct wr_system system;
	pthread_t thread;
	sem_t asked;
	atomic_bool is_at_work, must_stop;
	struct wr_inquiry batch;

	/** The taker keeps the tables of sockets, with their texts in a snapshot of its own. */
	struct wr_snapshot_taker taker;
	struct wr_snapshot scratch;
	uint64_t tables_due;
	/** The CPU time that the tables have taken in this batch. */
	uint64_t table_time;

	int32_t peeked_tid;
	WR_VEC(uint8_t) peeked;
	struct wr_pointee_store pointee;
};

static const void *keep(struct wr_inquiry *batch, const void *bytes, size_t size)
{
	return size ? wr_pool_bytes(&batch->texts, wr_intern(&batch->texts, bytes, size)) : NULL;
}

static struct wr_answer *add_answer(struct wr_inspector *inspector,
				    const struct wr_question *question, enum wr_event_kind kind)
{
	struct wr_answer *answer = wr_vec_add(&inspector->batch.answers);

	answer->event = wr_prologue_event(kind, question->pid, question->tid);
	answer->event.time = wr_system_now(&inspector->system);
	answer->question = question;
	return answer;
}

static void answer_arguments(struct wr_inspector *inspector, const struct wr_question *question)
{
	size_t size;
	WR_AUTO_FREE char *words =
		wr_process_arguments(&inspector->system, question->pid, question->tid, &size);

	if (!words && wr_process_is_busy(&inspector->system, question->pid) &&
	    wr_process_is_alive(&inspector->system, question->pid)) {
		nanosleep(&(struct timespec){ .tv_nsec = EXEC_TIME }, NULL);
		words = wr_process_arguments(&inspector->system, question->pid, question->tid,
					     &size);
	}
	if (words)
		add_answer(inspector, question, WR_EVENT_ARGUMENTS)->event.arguments =
			(struct wr_text){ keep(&inspector->batch, words, size), size };
}

static void forget_tables(struct wr_inspector *inspector)
{
	wr_snapshot_taker_free(&inspector->taker);
	wr_snapshot_free(&inspector->scratch);
	inspector->scratch = (struct wr_snapshot){ 0 };
	wr_snapshot_taker_init(&inspector->taker, &inspector->system, &inspector->scratch);
}

/** False if it is not open, or is a socket that the tables do not have. Free its list. */
static bool describe(struct wr_inspector *inspector, int32_t tid, int32_t fd,
		     struct wr_snapshot_descriptor *ret)
{
	const uint32_t tables = wr_pool_count(&inspector->taker.sockets.namespaces);
	const uint64_t before = wr_cpu_time_used();
	const bool is_open = wr_describe_descriptor(&inspector->taker, tid, fd, ret);

	if (wr_pool_count(&inspector->taker.sockets.namespaces) > tables) {
		const uint64_t taken = wr_cpu_time_used() - before;

		inspector->table_time += taken;
		inspector->tables_due =
			wr_system_now(&inspector->system) + TABLE_REST_FACTOR * taken;
	}
	return is_open && !wr_equal(ret->kind, "socket");
}

/** Gives the answer's place, plus one; or 0. */
static size_t answer_descriptor(struct wr_inspector *inspector, const struct wr_question *question,
				int32_t fd)
{
	struct wr_snapshot_descriptor found;
	bool is_known = describe(inspector, question->tid, fd, &found);

	if (!is_known && found.kind && wr_system_now(&inspector->system) >= inspector->tables_due) {
		forget_tables(inspector);
		is_known = describe(inspector, question->tid, fd, &found);
	}
	if (is_known)
		wr_snapshot_descriptor_copy(
			&found, &inspector->batch.texts,
			&add_answer(inspector, question, WR_EVENT_DESCRIPTOR)->descriptor);
	wr_vec_free(&found.watched);
	return is_known ? inspector->batch.answers.count : 0;
}

static void answer_members(struct wr_inspector *inspector, const struct wr_question *question,
			   const int32_t *fds, size_t count)
{
	for (size_t i = 0; count <= MOST_MEMBERS && i < count; i++)
		answer_descriptor(inspector, question, fds[i]);
}

static const uint8_t *peek(void *arg, uint64_t address, size_t size)
{
	struct wr_inspector *inspector = arg;

	wr_vec_reserve(&inspector->peeked, size + 1);

	const struct iovec here = { inspector->peeked.data, size },
			   there = { (void *)(uintptr_t)address, size };

	return process_vm_readv(inspector->peeked_tid, &here, 1, &there, 1, 0) == (ssize_t)size
		       ? inspector->peeked.data
		       : NULL;
}

static void answer_pointee(struct wr_inspector *inspector, const struct wr_question *question)
{
	const struct wr_memory memory = { peek, inspector, question->narrow, WR_HOST_BIG_ENDIAN };
	struct wr_pointee pointee;

	inspector->peeked_tid = question->tid;
	if (!wr_read_pointee(&question->operation, question->args, &memory, &inspector->pointee,
			     &pointee))
		return;
	pointee.fds = keep(&inspector->batch, pointee.fds, pointee.fd_count * sizeof(*pointee.fds));
	pointee.address = keep(&inspector->batch, pointee.address, pointee.address_size);
	add_answer(inspector, question, WR_EVENT_POINTEE)->event.pointee = pointee;
	answer_members(inspector, question, pointee.fds, pointee.fd_count);
}

static void clear_answers(struct wr_inquiry *batch)
{
	wr_vec_each(answer, &batch->answers)
		wr_vec_free(&answer->descriptor.watched);
	batch->answers.count = 0;
	wr_pool_free(&batch->texts);
}

static struct wr_error *answer_all(void *arg)
{
	struct wr_inspector *inspector = arg;
	struct wr_inquiry *batch = &inspector->batch;

	clear_answers(batch);
	if (wr_pool_count(&inspector->scratch.pool) >
	    MOST_TEXTS + 2 * inspector->taker.sockets.list.count)
		forget_tables(inspector);
	wr_vec_each(question, &batch->questions) {
		const size_t place = question->kind == WR_EVENT_DESCRIPTOR
					     ? answer_descriptor(inspector, question, question->fd)
					     : 0;

		if (place)
			answer_members(inspector, question,
				       batch->answers.data[place - 1].descriptor.watched.data,
				       batch->answers.data[place - 1].descriptor.watched.count);
		else if (question->kind == WR_EVENT_POINTEE)
			answer_pointee(inspector, question);
		else if (question->kind == WR_EVENT_ARGUMENTS)
			answer_arguments(inspector, question);
	}
	wr_vec_each(answer, &batch->answers)
		if (answer->event.kind == WR_EVENT_DESCRIPTOR)
			answer->event.descriptor = &answer->descriptor;
	return NULL;
}

static void *work(void *arg)
{
	struct wr_inspector *inspector = arg;

	while (sem_wait(&inspector->asked) == 0 && !atomic_load(&inspector->must_stop)) {
		const uint64_t before = wr_cpu_time_used();

		inspector->table_time = 0;
		// Without memory the recording goes on, with fewer names.
		if (wr_guard(answer_all, inspector))
			clear_answers(&inspector->batch);
		atomic_store(&inspector->is_at_work, false);

		const uint64_t rest =
			REST_FACTOR * wr_minus(wr_cpu_time_used() - before, inspector->table_time);

		nanosleep(&(struct timespec){ .tv_nsec = (long)wr_min(rest, STOPPING_TIME / 2) },
			  NULL);
	}
	return NULL;
}

static void destroy(struct wr_inspector *inspector)
{
	clear_answers(&inspector->batch);
	wr_vec_free(&inspector->batch.answers);
	wr_vec_free(&inspector->batch.questions);
	forget_tables(inspector);
	wr_vec_free(&inspector->peeked);
	wr_vec_free(&inspector->pointee.fds);
	sem_destroy(&inspector->asked);
	free(inspector);
}

struct wr_inspector *wr_inspector_start(const struct wr_system *system)
{
	struct wr_inspector *inspector = wr_new(struct wr_inspector);

	inspector->system = *system;
	sem_init(&inspector->asked, 0, 0);
	wr_snapshot_taker_init(&inspector->taker, &inspector->system, &inspector->scratch);
	if (wr_thread_start(&inspector->thread, work, inspector))
		return inspector;
	destroy(inspector);
	return NULL;
}

void wr_inspector_stop(struct wr_inspector *inspector)
{
	struct timespec now;

	if (!inspector)
		return;
	atomic_store(&inspector->must_stop, true);
	sem_post(&inspector->asked);
	clock_gettime(CLOCK_REALTIME, &now);

	const uint64_t limit = wr_date_of(now) + STOPPING_TIME;

	if (pthread_timedjoin_np(inspector->thread, NULL,
				 &(struct timespec){ (time_t)(limit / WR_SECOND),
						     (long)(limit % WR_SECOND) }) == 0)
		destroy(inspector);
	else
		pthread_detach(inspector->thread);
}

struct wr_inquiry *wr_inspector_batch(struct wr_inspector *inspector)
{
	return inspector && !atomic_load(&inspector->is_at_work) ? &inspector->batch : NULL;
}

void wr_inspector_ask(struct wr_inspector *inspector)
{
	atomic_store(&inspector->is_at_work, true);
	sem_post(&inspector->asked);
}
