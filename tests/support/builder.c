/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The builder's state, its threads, and every record but samples. */
#include <sys/mman.h>

#include "support/builder-internal.h"
#include "support/suite.h"

#define USUAL_SAMPLE_TYPE                                                                          \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW)
#define KERNEL_SIZE 0x1000000

static const struct at prologue;

void put_header(struct bytes *out, uint32_t type, uint16_t misc, size_t body_size)
{
	if (8 + body_size > UINT16_MAX)
		ck_abort_msg("a record of %zu bytes is too long", body_size);
	put32(out, type);
	put16(out, misc);
	put16(out, (uint16_t)(8 + body_size));
}

int32_t pid_of(const struct builder *b, int32_t tid)
{
	const uint32_t pid = wr_map_get(&b->pid_of, (uint32_t)tid);

	return pid ? (int32_t)pid : tid;
}

const char *comm_of(const struct builder *b, int32_t tid)
{
	const uint32_t comm = wr_map_get(&b->comm_of, (uint32_t)tid);

	if (comm)
		return wr_pool_text(&b->comms, comm);
	return tid ? "stranger" : "swapper";
}

uint32_t visible_id(const struct builder *b, int32_t id)
{
	if (id <= 0)
		return (uint32_t)id;
	return id > b->setup.namespace_offset ? (uint32_t)(id - b->setup.namespace_offset) : 0;
}

static void put_ids(const struct builder *b, struct bytes *out, int32_t tid)
{
	put32(out, visible_id(b, pid_of(b, tid)));
	put32(out, visible_id(b, tid));
}

static void put_trailer(const struct builder *b, struct bytes *out, size_t event, struct at at)
{
	if (b->events.count && b->events.data[event].no_sample_id_all)
		return;
	const uint64_t type =
		b->events.count ? b->events.data[event].sample_type : b->setup.sample_type;
	const uint64_t id = at.time ? event_id(b, event, (uint32_t)at.cpu) : 0;

	if (type & PERF_SAMPLE_TID)
		put_ids(b, out, at.tid);
	if (type & PERF_SAMPLE_TIME)
		put64(out, at.time);
	if (type & PERF_SAMPLE_ID)
		put64(out, id);
	if (type & PERF_SAMPLE_STREAM_ID)
		put64(out, id);
	if (type & PERF_SAMPLE_CPU) {
		put32(out, (uint32_t)at.cpu);
		put32(out, 0);
	}
	if (type & PERF_SAMPLE_IDENTIFIER)
		put64(out, id);
}

static void emit_as(struct builder *b, size_t event, struct at at, uint32_t type, uint16_t misc,
		    struct bytes *body)
{
	const size_t offset = b->data.count;

	if (type != PERF_RECORD_SAMPLE && type < RECORD_ATTR)
		put_trailer(b, body, event, at);
	put_header(&b->data, type, misc, body->count);
	put_and_free(&b->data, body);
	*wr_vec_add(&b->records) =
		(struct built_record){ at.time, at.cpu, offset, b->data.count - offset };
}

/* As in perf, the first event is the one that tracks tasks and mappings. */
void emit(struct builder *b, struct at at, uint32_t type, uint16_t misc, struct bytes *body)
{
	emit_as(b, 0, at, type, misc, body);
}

void add_record(struct builder *b, struct at at, uint32_t type, uint16_t misc, const void *body,
		size_t size)
{
	struct bytes copy = new_bytes(b);

	put_bytes(&copy, body, size);
	emit(b, at, type, misc, &copy);
}

static void list_recorded_thread(struct builder *b, int32_t tid)
{
	struct bytes body = new_bytes(b);

	put64(&body, 1);
	put64(&body, tid < 0 ? UINT64_MAX : visible_id(b, tid));
	put_zeroes(&body, 16);
	emit(b, prologue, RECORD_THREAD_MAP, 0, &body);
}

static void map_kernel(struct builder *b)
{
	struct bytes body = new_bytes(b);

	put32(&body, UINT32_MAX);
	put32(&body, 0);
	put64(&body, kernel_address(b, 0));
	put64(&body, KERNEL_SIZE);
	put64(&body, kernel_address(b, 0));
	put_text(&body, "[kernel.kallsyms]_text", 8);
	emit(b, prologue, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, &body);
}

struct builder *new_builder(struct setup setup)
{
	struct builder *b = keep(wr_new(struct builder));

	setup.release = setup.release ?: "6.1.0-test";
	setup.arch = setup.arch ?: "x86_64";
	setup.hostname = setup.hostname ?: "builder";
	setup.cmdline = setup.cmdline ?: setup.system_wide ? "perf record -a" : "perf record app";
	setup.cpus = setup.cpus ?: 4;
	setup.attr_size = setup.attr_size ?: 128;
	setup.sample_type = setup.sample_type ?: USUAL_SAMPLE_TYPE;
	b->setup = setup;
	b->data = new_bytes(b);
	if (setup.system_wide)
		list_recorded_thread(b, -1);
	return b;
}

size_t add_event(struct builder *b, struct event event)
{
	event.sample_type = event.sample_type ?: b->setup.sample_type;
	wr_vec_push(&b->events, event);
	if (b->events.count == 1) {
		/* Only now is its trailer known, but it belongs at the very start. */
		map_kernel(b);
		const struct built_record mapping = *wr_vec_last(&b->records);
		memmove(b->records.data + 1, b->records.data,
			(b->records.count - 1) * sizeof(mapping));
		b->records.data[0] = mapping;
	}
	return b->events.count - 1;
}

void divert_sample(struct builder *b, size_t event)
{
	b->diverted_to = event + 1;
}

struct event *settings_of(struct builder *b, size_t event)
{
	return &b->events.data[event];
}

size_t find_event(struct builder *b, struct event event)
{
	for (size_t i = 0; i < b->events.count; i++)
		if (wr_equal(b->events.data[i].name, event.name))
			return i;
	return add_event(b, event);
}

static void name_thread(struct builder *b, struct at at, int32_t tid, const char *comm,
			uint16_t misc)
{
	struct bytes body = new_bytes(b);

	wr_map_set(&b->comm_of, (uint32_t)tid, wr_intern_text(&b->comms, comm));
	put_ids(b, &body, tid);
	put_text(&body, comm, 8);
	emit(b, at, PERF_RECORD_COMM, misc, &body);
}

static void task_record(struct builder *b, struct at at, uint32_t type, int32_t tid, int32_t parent)
{
	struct bytes body = new_bytes(b);

	put32(&body, visible_id(b, pid_of(b, tid)));
	put32(&body, visible_id(b, pid_of(b, parent)));
	put32(&body, visible_id(b, tid));
	put32(&body, visible_id(b, parent));
	put64(&body, at.time);
	emit(b, at, type, at.time ? 0 : PERF_RECORD_MISC_FORK_EXEC, &body);
}

void existing_thread(struct builder *b, int32_t pid, int32_t tid, const char *comm)
{
	wr_map_set(&b->pid_of, (uint32_t)tid, (uint32_t)pid);
	task_record(b, prologue, PERF_RECORD_FORK, tid, pid == tid ? 0 : pid);
	name_thread(b, prologue, tid, comm, 0);
}

void start_command(struct builder *b, struct at at, const char *comm)
{
	if (!b->setup.system_wide)
		list_recorded_thread(b, at.tid);
	name_thread(b, prologue, at.tid, "perf-exec", 0);
	exec_program(b, at, comm);
}

void fork_thread(struct builder *b, struct at at, int32_t pid, int32_t tid)
{
	wr_map_set(&b->pid_of, (uint32_t)tid, (uint32_t)pid);
	wr_map_set(&b->comm_of, (uint32_t)tid, wr_map_get(&b->comm_of, (uint32_t)at.tid));
	task_record(b, at, PERF_RECORD_FORK, tid, at.tid);
}

void rename_thread(struct builder *b, struct at at, const char *comm)
{
	name_thread(b, at, at.tid, comm, 0);
}

void exec_program(struct builder *b, struct at at, const char *comm)
{
	name_thread(b, at, at.tid, comm, PERF_RECORD_MISC_COMM_EXEC);
}

void exit_thread(struct builder *b, struct at at)
{
	task_record(b, at, PERF_RECORD_EXIT, at.tid, 0);
}

void map_file(struct builder *b, struct at at, uint64_t start, uint64_t size, uint64_t offset,
	      const char *path)
{
	struct bytes body = new_bytes(b);

	put_ids(b, &body, at.tid);
	put64(&body, start);
	put64(&body, size);
	put64(&body, offset);
	put_zeroes(&body, 24); /* Device and inode. */
	put32(&body, PROT_READ | PROT_EXEC);
	put32(&body, MAP_PRIVATE);
	put_text(&body, path, 8);
	emit(b, at, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, &body);
}

static void switch_record(struct builder *b, struct at at, uint16_t misc, int32_t other)
{
	struct bytes body = new_bytes(b);

	b->setup.switch_events = true;
	if (b->setup.system_wide)
		put_ids(b, &body, other);
	emit(b, at, b->setup.system_wide ? PERF_RECORD_SWITCH_CPU_WIDE : PERF_RECORD_SWITCH, misc,
	     &body);
}

void switch_out(struct builder *b, struct at at, bool preempted, int32_t next)
{
	const uint16_t still_runnable = preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0;

	switch_record(b, at, PERF_RECORD_MISC_SWITCH_OUT | still_runnable, next);
}

void switch_in(struct builder *b, struct at at, int32_t previous)
{
	switch_record(b, at, 0, previous);
}

void deferred_chain(struct builder *b, struct at at, uint64_t cookie, const char *chain)
{
	struct bytes body = new_bytes(b);

	put64(&body, cookie);
	put_chain(b, &body, chain, false);
	emit(b, at, RECORD_DEFERRED_CHAIN, PERF_RECORD_MISC_USER, &body);
}

void lose_records(struct builder *b, struct at at, uint64_t count)
{
	struct bytes body = new_bytes(b);

	put64(&body, event_id(b, 0, (uint32_t)at.cpu));
	put64(&body, count);
	emit(b, at, PERF_RECORD_LOST, 0, &body);
}

void lost_samples_summary(struct builder *b, uint64_t count)
{
	struct bytes body = new_bytes(b);

	put64(&body, count);
	emit(b, prologue, PERF_RECORD_LOST_SAMPLES, 0, &body);
}

void throttle(struct builder *b, size_t event, struct at at, bool on)
{
	struct bytes body = new_bytes(b);

	put64(&body, at.time);
	put64(&body, event_id(b, event, (uint32_t)at.cpu));
	put64(&body, event_id(b, event, (uint32_t)at.cpu));
	emit_as(b, event, at, on ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE, 0, &body);
}

void auxtrace(struct builder *b, const void *payload, size_t size)
{
	struct bytes body = new_bytes(b);

	put64(&body, size);
	put_zeroes(&body, 32); /* Offset, reference, buffer, thread and CPU. */
	emit(b, prologue, RECORD_AUXTRACE, 0, &body);
	put_bytes(&b->data, payload, size);
	wr_vec_last(&b->records)->size += size;
}

void finish_round(struct builder *b)
{
	add_record(b, prologue, RECORD_FINISHED_ROUND, 0, NULL, 0);
}

/* Each CPU's buffer is emptied a little later than the one before, so rounds overlap in time. */
static uint64_t round_of(const struct built_record *record, uint64_t period, uint32_t cpus)
{
	return wr_minus(record->time, (uint32_t)record->cpu * period / cpus) / period;
}

struct rounds {
	uint64_t period;
	uint32_t cpus;
};

static int compare_in_rounds(const void *left, const void *right, void *arg)
{
	const struct built_record *a = left, *b = right;
	const struct rounds *rounds = arg;

	return wr_compare(round_of(a, rounds->period, rounds->cpus),
			  round_of(b, rounds->period, rounds->cpus))
		       ?: wr_compare((uint32_t)a->cpu, (uint32_t)b->cpu)
		       ?: wr_compare(a->time, b->time)
		       ?: wr_compare(a->offset, b->offset);
}

void arrange_in_rounds(struct builder *b, uint64_t period_ns)
{
	struct rounds rounds = { period_ns, b->setup.cpus };
	const size_t count = b->records.count;
	WR_AUTO_FREE struct built_record *sorted = b->records.data;

	qsort_r(sorted, count, sizeof(*sorted), compare_in_rounds, &rounds);
	memset(&b->records, 0, sizeof(b->records));
	for (size_t i = 0; i < count; i++) {
		if (i && round_of(&sorted[i], period_ns, rounds.cpus) !=
				 round_of(&sorted[i - 1], period_ns, rounds.cpus))
			finish_round(b);
		wr_vec_push(&b->records, sorted[i]);
	}
}

static int compare_backward(const void *left, const void *right)
{
	const struct built_record *a = left, *b = right;

	if (!a->time || !b->time)
		return wr_compare(b->time, a->time) ?: wr_compare(a->offset, b->offset);
	return wr_compare((uint32_t)a->cpu, (uint32_t)b->cpu) ?: wr_compare(b->time, a->time);
}

void arrange_backward(struct builder *b)
{
	b->backward = true;
	wr_vec_sort(&b->records, compare_backward);
}
