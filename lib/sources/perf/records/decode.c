/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/records/decode.h"

#include <sys/mman.h>

#include "sources/perf/header/limits.h"

static inline struct wr_words take_words(struct wr_decoder *decoder, struct wr_cursor *body,
					 uint64_t count)
{
	const uint8_t *bytes = wr_take_array(body, count, 8);

	if (wr_unlikely(!bytes))
		return (struct wr_words){ 0 };
	if (wr_unlikely(body->swap)) {
		uint64_t *copy = decoder->swapped;

		for (size_t i = 0; i < count; i++)
			copy[i] = wr_load64(bytes + 8 * i, true);
		decoder->swapped += count;
		bytes = (const uint8_t *)copy;
	}
	return (struct wr_words){ bytes, count };
}

static size_t count_bits(uint64_t bits)
{
	return (size_t)__builtin_popcountll(bits);
}

static void take_task(struct wr_cursor *body, struct wr_record *record)
{
	record->pid = (int32_t)wr_take32(body);
	record->tid = (int32_t)wr_take32(body);
}

static int32_t checked_cpu(uint32_t cpu)
{
	return cpu < WR_MOST_CPUS ? (int32_t)cpu : -1;
}

/** Cursors go by value here, so that the hot path can keep its own in registers. */
static struct wr_cursor after_counts(struct wr_cursor body, uint64_t format)
{
	const uint64_t members = format & WR_READ_GROUP ? wr_take64(&body) : 1;

	wr_take_array(&body, count_bits(format & (WR_READ_ENABLED | WR_READ_RUNNING)), 8);
	wr_take_array(&body, members, 8 + 8 * count_bits(format & (WR_READ_ID | WR_READ_LOST)));
	return body;
}

/** If one event of a group logs counters with its branches, all of the group's samples do. */
static struct wr_cursor after_branches(const struct wr_attrs *attrs, const struct wr_attr *attr,
				       struct wr_cursor body)
{
	const uint64_t count = wr_take64(&body);
	bool counters = false;

	if (attr->branch_sample_type & WR_BRANCH_HW_INDEX)
		wr_take64(&body);
	wr_take_array(&body, count, 24);
	for (size_t i = attr->group;
	     i < attrs->list.count && !counters && attrs->list.data[i]->group == attr->group; i++)
		counters = attrs->list.data[i]->branch_sample_type & WR_BRANCH_COUNTERS;
	if (counters)
		wr_take_array(&body, count, 8);
	return body;
}

static WR_ALWAYS_INLINE bool decode_user_state(struct wr_decoder *decoder,
					       const struct wr_attr *attr, struct wr_cursor body,
					       struct wr_sample *sample)
{
	const uint64_t abi = attr->sample_type & WR_SAMPLE_REGS_USER ? wr_take64(&body) : 0;

	if (abi) {
		sample->regs_abi = abi & WR_REGS_32 ? WR_REGS_32 : WR_REGS_64;
		sample->regs_mask = attr->regs_mask;
		sample->regs = take_words(decoder, &body, count_bits(attr->regs_mask));
	}

	const uint64_t size = attr->sample_type & WR_SAMPLE_STACK_USER ? wr_take64(&body) : 0;

	if (size) {
		sample->stack = wr_take(&body, size);
		sample->stack_asked = size;
		sample->stack_size = wr_min(wr_take64(&body), size);
	}
	return !body.failed;
}

/** What follows the user stack in a sample says nothing about waiting, and is not read. */
static WR_ALWAYS_INLINE bool decode_sample(struct wr_decoder *decoder, const struct wr_attr *attr,
					   const uint8_t *bytes, size_t size, bool swap,
					   struct wr_record *record)
{
	const uint64_t type = attr->sample_type;
	const struct wr_positions *at = &attr->at;
	struct wr_sample *sample = &record->sample;
	struct wr_cursor body = wr_cursor_over(bytes, size, swap);

	if (!wr_take(&body, WR_RECORD_HEADER_SIZE + attr->fixed_size))
		return false;
	record->type = WR_RECORD_SAMPLE;
	if (at->sample_task) {
		record->pid = (int32_t)wr_load32(bytes + at->sample_task, swap);
		record->tid = (int32_t)wr_load32(bytes + at->sample_task + 4, swap);
	}
	if (at->sample_cpu)
		record->cpu = checked_cpu(wr_load32(bytes + at->sample_cpu, swap));
	sample->ip = at->sample_ip ? wr_load64(bytes + at->sample_ip, swap) : 0;
	record->address = at->sample_address ? wr_load64(bytes + at->sample_address, swap) : 0;
	record->period =
		at->sample_period ? wr_load64(bytes + at->sample_period, swap) : attr->period;
	sample->chain.count = sample->regs.count = 0;
	record->raw_size = sample->stack_size = sample->stack_asked = 0;
	record->raw = sample->stack = NULL;
	sample->regs_abi = WR_REGS_NONE;
	sample->unwound = 0;
	sample->chain_hash = 0;
	if (decoder->attrs->are_packed) {
		sample->unwound =
			wr_load16(bytes + 4, swap) >> WR_MISC_UNWOUND_SHIFT & WR_MISC_UNWOUND_MASK;
		sample->stack_asked = attr->stack_size;
	}
	if (wr_unlikely(type & WR_SAMPLE_READ))
		body = after_counts(body, attr->read_format);
	if (type & WR_SAMPLE_CALLCHAIN)
		sample->chain = take_words(decoder, &body, wr_take64(&body));
	if (type & WR_SAMPLE_RAW) {
		record->raw_size = wr_take32(&body);
		record->raw = wr_take(&body, record->raw_size);
	}
	if (wr_unlikely(type & WR_SAMPLE_BRANCH_STACK))
		body = after_branches(decoder->attrs, attr, body);
	if (type & (WR_SAMPLE_REGS_USER | WR_SAMPLE_STACK_USER))
		return decode_user_state(decoder, attr, body, sample);
	return !body.failed;
}

static void decode_mmap(uint32_t type, uint16_t misc, struct wr_cursor *body,
			struct wr_record *record)
{
	struct wr_mapping *map = &record->mmap;

	take_task(body, record);
	*map = (struct wr_mapping){ .executable = !(misc & WR_MISC_MMAP_DATA) };
	map->start = wr_take64(body);
	map->size = wr_take64(body);
	map->offset = wr_take64(body);
	if (type == WR_PERF_MMAP2) {
		struct wr_cursor identity = wr_take_cursor(body, 24);

		if (misc & WR_MISC_MMAP_BUILD_ID && !identity.failed) {
			map->build_id.size = (uint8_t)wr_min(identity.at[0], 20);
			memcpy(map->build_id.bytes, identity.at + 4, map->build_id.size);
		} else {
			const uint32_t major = wr_take32(&identity);

			map->device = wr_pair(major, wr_take32(&identity));
			map->inode = wr_take64(&identity);
			map->generation = (uint32_t)wr_take64(&identity);
		}
		wr_take32(body); // protection
		map->shared = wr_take32(body) & MAP_SHARED;
	}
	map->path = wr_take_text(body);
}

static void decode_task(uint16_t misc, struct wr_cursor *body, struct wr_record *record)
{
	record->pid = (int32_t)wr_take32(body);
	record->task.parent_pid = (int32_t)wr_take32(body);
	record->tid = (int32_t)wr_take32(body);
	record->task.parent_tid = (int32_t)wr_take32(body);
	record->task.synthesized = misc & WR_MISC_FORK_SYNTHESIZED || !record->time;
}

static WR_ALWAYS_INLINE void decode_switch(uint32_t type, uint16_t misc, struct wr_cursor *body,
					   struct wr_record *record)
{
	record->context_switch.out = misc & WR_MISC_SWITCH_OUT;
	record->context_switch.preempted = misc & WR_MISC_SWITCH_PREEMPTED;
	record->context_switch.has_peer = type == WR_PERF_SWITCH_CPU_WIDE;
	if (type == WR_PERF_SWITCH_CPU_WIDE) {
		record->context_switch.peer_pid = (int32_t)wr_take32(body);
		record->context_switch.peer_tid = (int32_t)wr_take32(body);
	}
}

static enum wr_record_type decode_body(struct wr_decoder *decoder, uint32_t type, uint16_t misc,
				       struct wr_cursor *body, struct wr_record *record)
{
	switch (type) {
	case WR_PERF_MMAP:
	case WR_PERF_MMAP2:
		decode_mmap(type, misc, body, record);
		return WR_RECORD_MMAP;
	case WR_PERF_COMM:
		take_task(body, record);
		record->comm.name = wr_take_text(body);
		record->comm.exec = misc & WR_MISC_COMM_EXEC;
		return WR_RECORD_COMM;
	case WR_PERF_FORK:
	case WR_PERF_EXIT:
		decode_task(misc, body, record);
		return type == WR_PERF_FORK ? WR_RECORD_FORK : WR_RECORD_EXIT;
	case WR_PERF_THROTTLE:
	case WR_PERF_UNTHROTTLE: {
		wr_take64(body); // time

		const struct wr_counter *counter = wr_attrs_by_id(decoder->attrs, wr_take64(body));

		if (counter)
			record->attr = counter->attr;
		return type == WR_PERF_THROTTLE ? WR_RECORD_THROTTLE : WR_RECORD_UNTHROTTLE;
	}
	case WR_PERF_KSYMBOL:
		record->ksymbol.address = wr_take64(body);
		record->ksymbol.size = wr_take32(body);
		wr_take16(body); // kind
		record->ksymbol.removed = wr_take16(body) & 1;
		record->ksymbol.name = wr_take_text(body);
		return WR_RECORD_KSYMBOL;
	case WR_PERF_CALLCHAIN_DEFERRED:
		record->deferred.cookie = wr_take64(body);
		record->deferred.chain = take_words(decoder, body, wr_take64(body));
		return WR_RECORD_DEFERRED_CHAIN;
	default:
		return WR_RECORD_OTHER;
	}
}

static bool decode_rare(struct wr_decoder *decoder, uint32_t type, uint16_t misc,
			struct wr_cursor body, struct wr_record *record)
{
	record->type = decode_body(decoder, type, misc, &body, record);
	return !body.failed;
}

/** Tools that make up records sometimes leave the trailer off, so the body may run into it. */
static WR_ALWAYS_INLINE void read_trailer(const struct wr_attr *attr, const struct wr_cursor *body,
					  struct wr_record *record)
{
	if (!attr->trailer_size || body->left < attr->trailer_size || !record->time)
		return;

	const uint8_t *end = body->at + body->left;

	if (attr->sample_type & WR_SAMPLE_TID) {
		record->pid = (int32_t)wr_load32(end - attr->trailer_size, body->swap);
		record->tid = (int32_t)wr_load32(end - attr->trailer_size + 4, body->swap);
	}
	if (attr->at.trailer_cpu)
		record->cpu = checked_cpu(wr_load32(end - attr->at.trailer_cpu, body->swap));
}

static WR_ALWAYS_INLINE bool decode(struct wr_decoder *decoder, const uint8_t *bytes, bool swap,
				    struct wr_record *ret)
{
	const uint32_t type = wr_load32(bytes, swap);
	const uint16_t misc = wr_load16(bytes + 4, swap), size = wr_load16(bytes + 6, swap);
	struct wr_attr *attr = wr_attrs_find(decoder->attrs, bytes, size, type == WR_PERF_SAMPLE);

	if (wr_unlikely(!attr))
		return false;
	ret->attr = attr;
	ret->mode = misc & WR_MISC_MODE;
	ret->pid = ret->tid = ret->cpu = -1;
	if (type == WR_PERF_SAMPLE) {
		attr->samples++;
		return decode_sample(decoder, attr, bytes, size, swap, ret);
	}

	struct wr_cursor body =
		wr_cursor_over(bytes + WR_RECORD_HEADER_SIZE, size - WR_RECORD_HEADER_SIZE, swap);

	read_trailer(attr, &body, ret);
	if (wr_likely(type == WR_PERF_SWITCH || type == WR_PERF_SWITCH_CPU_WIDE)) {
		ret->type = WR_RECORD_SWITCH;
		decode_switch(type, misc, &body, ret);
		return !body.failed;
	}
	return decode_rare(decoder, type, misc, body, ret);
}

bool wr_decode(struct wr_decoder *decoder, const uint8_t *bytes, struct wr_record *ret)
{
	// One copy for each byte order, so that neither asks at every field.
	return wr_unlikely(decoder->attrs->swap) ? decode(decoder, bytes, true, ret)
						 : decode(decoder, bytes, false, ret);
}
