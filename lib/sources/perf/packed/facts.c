/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/packed/facts.h"

/** Files store these numbers. A reader takes one that it does not know for TIME. */
enum type {
	TIME,
	POINTEE,
	DESCRIPTOR,
	ARGUMENTS,
	HOLE,
};

/** So that a fact fits in a record. */
enum {
	MOST_FDS = 8192
};

static void add_fds(struct wr_bytes *out, const int32_t *fds, size_t count)
{
	count = wr_min(count, MOST_FDS);
	wr_add32(out, (uint32_t)count);
	for (size_t i = 0; i < count; i++)
		wr_add32(out, (uint32_t)fds[i]);
}

static void add_block(struct wr_bytes *out, const void *bytes, size_t size)
{
	wr_add32(out, (uint32_t)size);
	wr_add_bytes(out, bytes, size);
}

void wr_fact_write(const struct wr_event *event, struct wr_bytes *out)
{
	switch (event->kind) {
	case WR_EVENT_POINTEE:
		wr_add32(out, POINTEE);
		add_fds(out, event->pointee.fds, event->pointee.fd_count);
		add_block(out, event->pointee.address, event->pointee.address_size);
		break;
	case WR_EVENT_DESCRIPTOR:
		wr_add32(out, DESCRIPTOR);
		wr_add32(out, (uint32_t)event->descriptor->fd);
		wr_add8(out, event->descriptor->closes_on_exec);
		wr_add_text(out, event->descriptor->kind);
		wr_add_text(out, event->descriptor->name);
		wr_add_text(out, event->descriptor->peer);
		add_fds(out, event->descriptor->watched.data, event->descriptor->watched.count);
		break;
	case WR_EVENT_ARGUMENTS:
		wr_add32(out, ARGUMENTS);
		add_block(out, event->arguments.bytes,
			  wr_min(event->arguments.size, WR_LONGEST_ARGUMENTS));
		break;
	case WR_EVENT_HOLE:
		wr_add32(out, HOLE);
		wr_add64(out, event->hole.end);
		wr_add8(out, event->hole.suspected);
		wr_add8(out, event->hole.paused);
		break;
	default:
		wr_add32(out, TIME);
	}
}

static int32_t take_fd(struct wr_cursor *payload)
{
	const uint32_t fd = wr_take32(payload);

	payload->failed |= fd > INT32_MAX;
	return (int32_t)(fd & INT32_MAX);
}

static void take_fds(struct wr_cursor *payload, struct wr_snapshot_descriptor *into)
{
	into->watched.count = 0;
	for (uint32_t count = wr_take32(payload); count && !payload->failed; count--)
		wr_vec_push(&into->watched, take_fd(payload));
}

bool wr_fact_read(struct wr_cursor payload, struct wr_fact_store *store, struct wr_event *event)
{
	struct wr_snapshot_descriptor *descriptor = &store->descriptor;

	switch (wr_take32(&payload)) {
	case POINTEE:
		event->kind = WR_EVENT_POINTEE;
		take_fds(&payload, descriptor);
		event->pointee =
			(struct wr_pointee){ descriptor->watched.data, descriptor->watched.count,
					     .address_size = wr_take32(&payload) };
		event->pointee.address = wr_take(&payload, event->pointee.address_size);
		break;
	case DESCRIPTOR:
		event->kind = WR_EVENT_DESCRIPTOR;
		event->descriptor = descriptor;
		descriptor->fd = take_fd(&payload);
		descriptor->closes_on_exec = wr_take8(&payload);
		descriptor->kind = wr_take_text(&payload);
		descriptor->name = wr_take_text(&payload);
		descriptor->peer = wr_take_text(&payload);
		take_fds(&payload, descriptor);
		break;
	case ARGUMENTS:
		event->kind = WR_EVENT_ARGUMENTS;
		event->arguments.size = wr_take32(&payload);
		event->arguments.bytes = (const char *)wr_take(&payload, event->arguments.size);
		break;
	case HOLE:
		event->kind = WR_EVENT_HOLE;
		event->hole.end = wr_max(wr_take64(&payload), event->time);
		event->hole.suspected = wr_take8(&payload);
		event->hole.paused = wr_take8(&payload);
		break;
	default:
		event->kind = WR_EVENT_TIME;
	}
	return !payload.failed;
}
