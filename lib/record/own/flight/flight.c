/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/flight/flight.h"

enum {
	/** What is kept is longer than was asked for by at most this part. */
	LEGS = 8
};

static void free_leg(struct wr_flight_leg *leg)
{
	wr_vec_each(thread, &leg->threads)
		wr_snapshot_thread_free(thread);
	wr_vec_free(&leg->threads);
	wr_vec_free(&leg->records);
	wr_vec_each(change, &leg->changes)
		wr_vec_free(&change->descriptor.watched);
	wr_vec_free(&leg->changes);
	wr_pool_free(&leg->texts);
}

void wr_flight_free(struct wr_flight *flight)
{
	wr_vec_each(leg, &flight->legs)
		free_leg(leg);
	wr_vec_free(&flight->legs);
	wr_past_free(&flight->past);
}

struct wr_flight_leg *wr_flight_last_leg(struct wr_flight *flight)
{
	return wr_vec_at(&flight->legs, wr_minus(flight->legs.count, 1));
}

uint64_t wr_flight_size(const struct wr_flight *flight)
{
	uint64_t size = 0;

	wr_vec_each(leg, &flight->legs)
		size += leg->records.count;
	return size;
}

static const char *keep(struct wr_flight_leg *leg, const char *bytes, size_t size)
{
	return wr_pool_text(&leg->texts, wr_intern(&leg->texts, bytes, size));
}

static void note_change(struct wr_flight_leg *leg, const struct wr_event *event,
			struct wr_fd_range closed)
{
	wr_vec_push(&leg->changes, (struct wr_leg_change){ *event, closed });

	struct wr_leg_change *change = wr_vec_last(&leg->changes);

	if (event->kind == WR_EVENT_MMAP)
		change->event.mmap.path = keep(leg, event->mmap.path, strlen(event->mmap.path));
	else if (event->kind == WR_EVENT_COMM)
		change->event.comm.name = keep(leg, event->comm.name, strlen(event->comm.name));
	else if (event->kind == WR_EVENT_ARGUMENTS)
		change->event.arguments.bytes =
			keep(leg, event->arguments.bytes, event->arguments.size);
	else if (event->kind == WR_EVENT_DESCRIPTOR)
		wr_snapshot_descriptor_copy(event->descriptor, &leg->texts, &change->descriptor);
}

void wr_flight_take(struct wr_flight *flight, const struct wr_event *event,
		    const struct wr_task *task)
{
	static const struct wr_event_set lasting = { { [WR_EVENT_FORK] = true,
						       [WR_EVENT_EXIT] = true,
						       [WR_EVENT_COMM] = true,
						       [WR_EVENT_MMAP] = true,
						       [WR_EVENT_ARGUMENTS] = true,
						       [WR_EVENT_DESCRIPTOR] = true } };
	struct wr_fd_range closed = { 0 };

	if (wr_unlikely(!event->time))
		wr_past_take(&flight->past, event);
	else if (lasting.has[event->kind] || (event->kind == WR_EVENT_SYSCALL_EXIT && task &&
					      wr_task_has_closed(task, &closed)))
		note_change(wr_flight_last_leg(flight), event, closed);
}

void wr_flight_seed(struct wr_flight *flight, const struct wr_snapshot *snapshot)
{
	wr_vec_each(process, &snapshot->processes)
		wr_vec_each(descriptor, &process->descriptors)
			wr_past_take(&flight->past,
				     &(struct wr_event){ WR_EVENT_DESCRIPTOR, .pid = process->pid,
							 .descriptor = descriptor });
}

bool wr_flight_needs_leg(struct wr_flight *flight, uint64_t since, uint64_t now)
{
	const struct wr_flight_leg *leg = wr_flight_last_leg(flight);

	return now > wr_max(leg->start, since) + flight->length / LEGS ||
	       leg->records.count > flight->most_size / LEGS;
}

void wr_flight_drop_leg(struct wr_flight *flight)
{
	struct wr_flight_leg *leg = flight->legs.data;

	wr_vec_each(change, &leg->changes) {
		if (change->event.kind == WR_EVENT_DESCRIPTOR)
			change->event.descriptor = &change->descriptor;
		if (change->event.kind == WR_EVENT_SYSCALL_EXIT)
			wr_past_close(&flight->past, change->event.pid, change->closed);
		else
			wr_past_take(&flight->past, &change->event);
	}
	free_leg(leg);
	memmove(leg, leg + 1, --flight->legs.count * sizeof(*leg));
}

void wr_flight_add_leg(struct wr_flight *flight, const struct wr_whereabouts *whereabouts,
		       uint64_t now)
{
	struct wr_flight_leg *leg = wr_vec_add(&flight->legs);

	leg->start = now;
	wr_vec_each(thread, &whereabouts->all) {
		if (!thread->seen.tid || thread->seen.state == WR_STATE_UNKNOWN)
			continue;

		struct wr_snapshot_thread *seen = wr_vec_add(&leg->threads);

		if (thread->seen.state == WR_STATE_RUNNING)
			*seen = (struct wr_snapshot_thread){ thread->seen.pid, thread->seen.tid,
							     .state = WR_STATE_RUNNING };
		else
			wr_snapshot_thread_copy(&thread->seen, seen);
		seen->time = now;
		// A snapshot has no word for a thread that was woken and has yet to run.
		seen->state = seen->state == WR_STATE_RUNQUEUE ? WR_STATE_WAITING : seen->state;
	}
	while (flight->legs.count > 1) {
		const bool is_needed =
			flight->holds_on || flight->legs.data[1].start + flight->length > now;

		if (is_needed && wr_flight_size(flight) <= flight->most_size)
			break;
		flight->fell_short |= is_needed;
		wr_flight_drop_leg(flight);
	}
}

void wr_flight_rewrite(const struct wr_flight *flight, struct wr_snapshot *snapshot)
{
	const struct wr_flight_leg *first = flight->legs.data;

	if (!first->start)
		return;
	snapshot->start = first->start;
	wr_snapshot_forget_tasks(snapshot);
	wr_vec_each(thread, &first->threads)
		wr_snapshot_thread_copy(thread, wr_vec_add(&snapshot->threads));
	wr_past_add_descriptors(&flight->past, snapshot);
	wr_vec_each(quota, &snapshot->quotas) {
		const size_t dropped =
			wr_vec_first(rise, &quota->rises, rise->from >= first->start);

		quota->rises.count -= dropped;
		if (dropped)
			memmove(quota->rises.data, quota->rises.data + dropped,
				quota->rises.count * sizeof(*quota->rises.data));
	}
}
