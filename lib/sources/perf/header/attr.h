/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events of a recording, and how to tell which of them wrote a record, and when. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "sources/perf/header/abi.h"
#include "sources/perf/records/record.h"

struct wr_attr {
	/** Its place in the recording's list. */
	uint32_t index;
	/** The place of its group's leader, which is its own if it is in no group. */
	uint32_t group;
	/** Such as "sched:sched_switch"; NULL if the recording does not say. */
	char *name;
	uint32_t type;
	uint64_t config;
	/** Events per sample; or, with `by_frequency`, samples per second. 0 if it only counts. */
	uint64_t period;
	uint64_t sample_type, read_format, branch_sample_type, regs_mask;
	/** The size of its stack dumps. In a packed file, that of those it had; else 0. */
	uint32_t stack_size;
	bool by_frequency, inherit, enable_on_exec, sample_id_all, context_switch, write_backward;
	/** It does not fire in the kernel, or in user code; its chains leave out those frames. */
	bool exclude_kernel, exclude_user, no_kernel_frames, no_user_frames;

	/** Offsets in a sample from its start, and in any other record from its end; 0 for none. */
	struct wr_positions {
		uint32_t sample_id, sample_ip, sample_task, sample_time, sample_cpu, sample_period;
		uint32_t sample_address;
		uint32_t trailer_id, trailer_time, trailer_cpu;
	} at;
	/** Of the fields that open a sample, and of those that close any other record. */
	uint32_t fixed_size, trailer_size;

	/** How many of its samples have been read: in a cache line that no other thread reads. */
	uint8_t space_before[64];
	uint64_t samples;
	uint8_t space_after[64];
};

/** One opened counter. Those of a CPU share a ring buffer, and so lose records together. */
struct wr_counter {
	struct wr_attr *attr;
	/** Each is -1 if not known. */
	int32_t ring, cpu;
	uint64_t id;
};

struct wr_attrs {
	WR_VEC(struct wr_attr *) list;
	WR_VEC(struct wr_counter) counters;
	/** From a sample id to its place in `counters`, plus one. */
	struct wr_map by_id;
	uint64_t first_id;
	/** The events keep their times at different offsets. */
	bool times_differ;
	/** They are those of a packed file. */
	bool are_packed;
	bool swap;
};

/** The time of a record that has no field for one: it happened with the record before it. */
#define WR_UNTIMED UINT64_MAX

/** A flag's bit in its byte. They are a C bit field, which a big-endian compiler fills from the
 * top. */
static inline uint8_t wr_flag_bit(enum wr_attr_flag flag, bool big_endian)
{
	return (uint8_t)(1 << (big_endian ? 7 - flag % 8 : flag % 8));
}

/** Whether its user chains come from stack dumps, or came from them before it was packed. */
static inline bool wr_attr_is_unwound(const struct wr_attrs *attrs, const struct wr_attr *attr)
{
	return attr->sample_type & WR_SAMPLE_STACK_USER || (attrs->are_packed && attr->stack_size);
}

/** Add an event from its perf_event_attr, of any size, and its array of ids. */
struct wr_error *wr_attrs_add(struct wr_attrs *attrs, struct wr_cursor bytes, struct wr_cursor ids);
/** Say that an id belongs to an event. Ids past the limit are ignored. */
void wr_attrs_add_id(struct wr_attrs *attrs, struct wr_attr *attr, uint64_t id);
void wr_attrs_free(struct wr_attrs *attrs);

/** Give an event a name, replacing any. */
void wr_attr_rename(struct wr_attr *attr, const char *name, size_t most);

static inline struct wr_counter *wr_attrs_by_id(const struct wr_attrs *attrs, uint64_t id)
{
	// The kernel numbers counters as they are opened, and perf lists them in that order.
	const uint64_t guess = id - attrs->first_id;

	if (wr_likely(guess < attrs->counters.count && attrs->counters.data[guess].id == id))
		return &attrs->counters.data[guess];

	const uint32_t place = wr_map_get(&attrs->by_id, id);

	return place ? &attrs->counters.data[place - 1] : NULL;
}

/** The word at one of wr_positions' offsets, or 0. */
static inline uint64_t wr_word_at(const uint8_t *record, size_t size, bool is_sample,
				  uint32_t offset, bool swap)
{
	if (!offset || offset + WR_RECORD_HEADER_SIZE > size)
		return 0;
	return wr_load64(is_sample ? record + offset : record + size - offset, swap);
}

/** A kernel record's sample id, or 0. There must be an event. */
static inline uint64_t wr_attrs_id_of(const struct wr_attrs *attrs, const uint8_t *record,
				      size_t size, bool is_sample)
{
	const struct wr_positions *at = &attrs->list.data[0]->at;

	return wr_word_at(record, size, is_sample, is_sample ? at->sample_id : at->trailer_id,
			  attrs->swap);
}

/** The event that wrote a kernel record; NULL for a sample whose id is no event's. */
static inline struct wr_attr *wr_attrs_find(const struct wr_attrs *attrs, const uint8_t *record,
					    size_t size, bool is_sample)
{
	if (attrs->list.count == 1)
		return attrs->list.data[0];

	const uint64_t id = wr_attrs_id_of(attrs, record, size, is_sample);
	const struct wr_counter *counter = wr_attrs_by_id(attrs, id);

	if (wr_likely(counter))
		return counter->attr;
	return is_sample && id ? NULL : attrs->list.data[0];
}

/** A kernel record's time: 0 if it describes the state before the recording, or WR_UNTIMED. */
static inline uint64_t wr_attrs_time_of(const struct wr_attrs *attrs, const uint8_t *record,
					size_t size, bool is_sample)
{
	const struct wr_attr *attr = wr_unlikely(attrs->times_differ)
					     ? wr_attrs_find(attrs, record, size, is_sample)
					     : attrs->list.data[0];
	const uint32_t offset = !attr       ? 0
				: is_sample ? attr->at.sample_time
					    : attr->at.trailer_time;

	if (wr_unlikely(!offset))
		return WR_UNTIMED;

	const uint64_t time = wr_word_at(record, size, is_sample, offset, attrs->swap);

	return time == UINT64_MAX ? 0 : time;
}

/** Where nearly all recordings keep their times, by value, so that a loop can hold it in registers.
 */
struct wr_time_place {
	/** Both are 0 if there is no one place, or the byte order is not ours. */
	size_t in_sample, from_end;
	size_t smallest_record;
};

static inline struct wr_time_place wr_attrs_time_place(const struct wr_attrs *attrs)
{
	const struct wr_positions *at = attrs->list.count ? &attrs->list.data[0]->at : NULL;

	if (!at || attrs->times_differ || attrs->swap || !at->sample_time || !at->trailer_time)
		return (struct wr_time_place){ .smallest_record = SIZE_MAX };
	return (struct wr_time_place){ at->sample_time, at->trailer_time,
				       wr_max(at->sample_time, at->trailer_time) +
					       WR_RECORD_HEADER_SIZE };
}

/** wr_attrs_time_of(), for the loops that ask it of every record. */
static inline uint64_t wr_time_at(struct wr_time_place place, const struct wr_attrs *attrs,
				  const uint8_t *record, size_t size, bool is_sample)
{
	if (wr_unlikely(size < place.smallest_record))
		return wr_attrs_time_of(attrs, record, size, is_sample);

	const uint64_t time =
		wr_load64(record + (is_sample ? place.in_sample : size - place.from_end), false);

	return time == UINT64_MAX ? 0 : time;
}
