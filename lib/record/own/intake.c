/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/intake.h"

#include <unistd.h>

static void watch(struct wr_intake *intake, const struct wr_event *event,
		  const struct wr_task *task)
{
	wr_whereabouts_take(&intake->whereabouts, event, task, &intake->packer.flat);
	if (intake->output.flight.length)
		wr_flight_take(&intake->output.flight, event, task);
	if (intake->stalls.least_length && task && event->kind == WR_EVENT_SYSCALL_EXIT)
		wr_live_purposes_note_return(&intake->stalls.purposes, task);
}

static void watch_fact(void *intake, const struct wr_event *fact)
{
	watch(intake, fact, NULL);
}

int wr_intake_open(struct wr_intake *intake, const struct wr_meta *meta,
		   const struct wr_backend_job *job)
{
	const struct wr_recorder_request *request = job->setup->request;
	struct wr_packer *packer = &intake->packer;

	intake->description.machine = &meta->machine;
	intake->description.target.system_wide = meta->options.system_wide;
	intake->decoder.attrs = &meta->attrs;
	intake->own_pid = getpid();
	intake->follows_threads = request->last || request->until_wait;
	wr_events_create(meta, &intake->description.contents, &intake->events);
	wr_packer_init(packer, meta, &intake->description,
		       &(struct wr_stacks_options){
			       .are_live = wr_system_is_real(job->setup->host->system) },
		       meta->diag);
	wr_stacks_prefetch(packer->stacks);
	packer->on_fact = intake->follows_threads ? watch_fact : NULL;
	packer->arg = intake;
	intake->questions =
		(struct wr_questions){ packer, wr_inspector_start(job->setup->host->system),
				       intake->own_pid, request->last > 0,
				       .next_time = UINT64_MAX };
	intake->stalls = (struct wr_stalls){
		&intake->whereabouts, request->until_wait, intake->own_pid, { packer->stacks }
	};
	intake->whereabouts = (struct wr_whereabouts){
		&packer->tasks, request->until_wait ? wr_stalls_note_wait : NULL, &intake->stalls
	};
	intake->output.flight.past.command_pid = job->command_pid;
	return wr_output_open(&intake->output, packer, job->setup, job->path);
}

void wr_intake_free(struct wr_intake *intake)
{
	wr_questions_free(&intake->questions);
	wr_stalls_free(&intake->stalls);
	wr_whereabouts_free(&intake->whereabouts);
	wr_output_free(&intake->output);
	wr_packer_free(&intake->packer);
	wr_events_destroy(intake->events);
	wr_map_free(&intake->last_places);
	wr_vec_free(&intake->last_records);
	*intake = (struct wr_intake){ 0 };
}

void wr_intake_take_prologue(void *arg, const struct wr_event *event)
{
	struct wr_intake *intake = arg;

	wr_packer_take_made_up(&intake->packer, event);
	if (intake->output.flight.length)
		wr_flight_take(&intake->output.flight, event, NULL);
}

void wr_intake_take_snapshot(struct wr_intake *intake, struct wr_snapshot *snapshot)
{
	wr_packer_flatten_snapshot(&intake->packer, snapshot);
	wr_output_begin(&intake->output, snapshot);
	if (intake->follows_threads)
		wr_whereabouts_seed(&intake->whereabouts, snapshot);
	if (intake->stalls.least_length)
		wr_live_purposes_seed(&intake->stalls.purposes, snapshot);
}

void wr_intake_begin_pass(struct wr_intake *intake)
{
	wr_questions_begin_pass(&intake->questions);
}

/** The kernel hands an event to a thread's two counters in a row, which differ only in their ids.
 */
static bool is_repeat(struct wr_intake *intake, const uint8_t *bytes,
		      const struct wr_record *record)
{
	const size_t size = wr_load16(bytes + 6, false);
	const bool is_sample = record->type == WR_RECORD_SAMPLE;
	const uint64_t key =
		wr_pair((uint32_t)record->cpu, record->attr->index << 8 | record->type);
	const uint64_t content = !is_sample ? wr_hash(bytes, size - record->attr->at.trailer_time)
				 : record->raw_size ? wr_hash(record->raw, record->raw_size)
						    : 0;
	const struct wr_last_record now = { wr_attrs_id_of(intake->decoder.attrs, bytes, size,
							   is_sample),
					    content + (uint32_t)record->tid };

	if (!wr_map_get(&intake->last_places, key))
		wr_map_set(&intake->last_places, key, (uint32_t)intake->last_places.count + 1);

	struct wr_last_record *last =
		wr_vec_at(&intake->last_records, wr_map_get(&intake->last_places, key));

	if (last->content == now.content && last->id != now.id)
		return true;
	*last = now;
	return false;
}

static void take_loss(struct wr_intake *intake, const uint8_t *bytes, int32_t cpu)
{
	const uint64_t count = wr_load64(bytes + WR_RECORD_HEADER_SIZE + sizeof(uint64_t), false);

	intake->lost += count;
	wr_encode_loss(&intake->packer.encoder, cpu, intake->time, count, &intake->packer.records);
	if (intake->follows_threads)
		watch(intake, &(struct wr_event){ WR_EVENT_HOLE, .time = intake->time }, NULL);
}

/** If the recorder's own syscalls were kept, each write would give it more to write. */
static bool is_own_syscall(const struct wr_intake *intake, const struct wr_event *event)
{
	return event->pid == intake->own_pid &&
	       (event->kind == WR_EVENT_SYSCALL_ENTER || event->kind == WR_EVENT_SYSCALL_EXIT ||
		event->kind == WR_EVENT_PATH);
}

static void flush(struct wr_intake *intake)
{
	intake->output.flight.holds_on = intake->stalls.found_at;
	if (!intake->problem)
		intake->problem =
			wr_output_flush(&intake->output, &intake->whereabouts, intake->time);
}

void wr_intake_take(struct wr_intake *intake, const uint8_t *bytes, int32_t cpu, uint64_t time)
{
	struct wr_record record;
	struct wr_event event;

	// Records with one time stay together, so that the file can end between any two flushes.
	if (wr_unlikely(intake->packer.records.count >= WR_CHUNK_SIZE) && time > intake->time)
		flush(intake);
	if (wr_unlikely(intake->questions.next_time <= time))
		wr_questions_give_answers(&intake->questions, intake->time, time);
	intake->time = wr_max(intake->time, time);
	if (wr_unlikely(wr_load32(bytes, false) == WR_PERF_LOST)) {
		take_loss(intake, bytes, cpu);
		return;
	}
	record.time = time;
	if (wr_unlikely(!wr_decode(&intake->decoder, bytes, &record)))
		return;
	record.cpu = cpu;
	if (wr_unlikely(intake->may_repeat) && is_repeat(intake, bytes, &record))
		return;
	wr_events_decode(intake->events, &record, &event);
	if (wr_unlikely(is_own_syscall(intake, &event)))
		return;

	struct wr_task *task = wr_packer_take(&intake->packer, &record, &event);

	wr_questions_take(&intake->questions, &event, task);
	if (intake->follows_threads)
		watch(intake, &event, task);
}

void wr_intake_end_pass(struct wr_intake *intake, uint64_t time)
{
	wr_questions_give_answers(&intake->questions, intake->time, time);
	intake->time = wr_max(intake->time, time);
	wr_questions_end_pass(&intake->questions, time);
	if (intake->stalls.least_length && intake->output.start)
		intake->has_caught_stall = wr_stalls_look(&intake->stalls, time);
	flush(intake);
}
