/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/writer/encoder.h"

#include <sys/mman.h>

#include "sources/perf/packed/facts.h"

enum {
	LARGEST_RECORD = UINT16_MAX & ~7,
	/** A sample's fields, apart from the items of its chain, payload and registers. */
	MOST_FIXED_SIZE = 96,
	/** Longer paths and names are damaged ones. */
	LONGEST_TEXT = 8192,
};

void wr_encoder_init(const struct wr_meta *meta, uint64_t kept_registers, struct wr_encoder *ret)
{
	const uint64_t optional = WR_SAMPLE_ADDR | WR_SAMPLE_CALLCHAIN | WR_SAMPLE_PERIOD |
				  WR_SAMPLE_RAW | WR_SAMPLE_REGS_USER;

	ret->meta = meta;
	ret->payload.swap = meta->attrs.swap;
	ret->facts = (uint32_t)meta->attrs.list.count;
	ret->common = WR_SAMPLE_IDENTIFIER | WR_SAMPLE_IP | WR_SAMPLE_TID | WR_SAMPLE_CPU;
	wr_vec_each(attr, &meta->attrs.list)
		ret->common |= (*attr)->sample_type & WR_SAMPLE_TIME;
	wr_vec_each(each, &meta->attrs.list) {
		const struct wr_attr *attr = *each;
		const bool has_dumps = attr->sample_type & WR_SAMPLE_STACK_USER;
		// A waker's registers have done their work once its stack is unwound.
		const bool drops_registers =
			has_dumps && attr->name && wr_starts_with(attr->name, "sched:sched_wak");
		const uint64_t kept =
			optional & ~(drops_registers ? (uint64_t)WR_SAMPLE_REGS_USER : 0);

		wr_vec_push(&ret->events,
			    (struct wr_layout_of_event){
				    attr,
				    ret->common | (attr->sample_type & kept) |
					    (has_dumps ? WR_SAMPLE_CALLCHAIN : 0),
				    drops_registers ? 0 : attr->regs_mask & kept_registers });
		if (attr->name && wr_equal(attr->name, WR_FACTS_EVENT) &&
		    attr->sample_type & WR_SAMPLE_RAW)
			ret->facts = attr->index;
	}
	if (ret->facts == ret->events.count)
		wr_vec_push(&ret->events,
			    (struct wr_layout_of_event){ NULL, ret->common | WR_SAMPLE_RAW });
}

void wr_encoder_free(struct wr_encoder *encoder)
{
	wr_vec_free(&encoder->events);
	wr_vec_free(&encoder->payload);
}

static void add_flags(const struct wr_encoder *encoder, const struct wr_attr *attr, bool is_first,
		      struct wr_bytes *out)
{
	const bool has_dumps = attr->sample_type & WR_SAMPLE_STACK_USER;
	const bool had_chains = attr->sample_type & WR_SAMPLE_CALLCHAIN;
	const bool flags[] = {
		[WR_FLAG_INHERIT] = attr->inherit,
		[WR_FLAG_EXCLUDE_USER] = attr->exclude_user,
		[WR_FLAG_EXCLUDE_KERNEL] = attr->exclude_kernel,
		[WR_FLAG_MMAP] = is_first,
		[WR_FLAG_COMM] = is_first,
		[WR_FLAG_FREQ] = attr->by_frequency,
		[WR_FLAG_ENABLE_ON_EXEC] = attr->enable_on_exec,
		[WR_FLAG_TASK] = is_first,
		[WR_FLAG_SAMPLE_ID_ALL] = true,
		[WR_FLAG_NO_KERNEL_FRAMES] = attr->no_kernel_frames || (has_dumps && !had_chains),
		[WR_FLAG_NO_USER_FRAMES] = attr->no_user_frames && !has_dumps,
		[WR_FLAG_MMAP2] = is_first,
		[WR_FLAG_CONTEXT_SWITCH] = attr->context_switch,
	};
	uint8_t bytes[8] = { 0 };

	for (enum wr_attr_flag flag = 0; flag < WR_COUNT(flags); flag++)
		if (flags[flag])
			bytes[flag / 8] |= wr_flag_bit(flag, encoder->meta->machine.big_endian);
	wr_add_bytes(out, bytes, sizeof(bytes));
}

void wr_encode_attr(const struct wr_encoder *encoder, size_t place, struct wr_bytes *out)
{
	static const struct wr_attr facts = { .type = WR_TYPE_SOFTWARE,
					      .config = WR_SOFTWARE_DUMMY,
					      .period = 1 };
	const struct wr_layout_of_event *layout = &encoder->events.data[place];
	const struct wr_attr *attr = layout->attr ? layout->attr : &facts;
	const size_t start = out->count;

	wr_add32(out, attr->type);
	wr_add32(out, WR_ATTR_SIZE);
	wr_add64(out, attr->config);
	wr_add64(out, attr->period);
	wr_add64(out, layout->sample_type);
	wr_add64(out, WR_READ_ID);
	add_flags(encoder, attr, !place, out);
	wr_add_zeroes(out, 32); // wake-up threshold, breakpoint type, config1, config2, branches
	wr_add64(out, layout->regs_mask);
	wr_add32(out, wr_attr_is_unwound(&encoder->meta->attrs, attr) ? attr->stack_size : 0);
	wr_pad(out, start, WR_ATTR_SIZE);
}

static WR_ALWAYS_INLINE uint8_t *store_words(uint8_t *at, struct wr_words words, bool swap)
{
	if (!swap)
		return words.count ? mempcpy(at, words.bytes, words.count * sizeof(uint64_t)) : at;
	for (size_t i = 0; i < words.count; i++)
		at = wr_store64(at, wr_word(words, i), true);
	return at;
}

static uint8_t *store_registers(uint8_t *at, uint64_t mask, const struct wr_sample *sample,
				bool keeps_values, bool swap)
{
	at = wr_store64(at, sample->regs_abi, swap);
	for (; mask && sample->regs_abi; mask &= mask - 1) {
		uint64_t value = 0;

		if (keeps_values)
			wr_sample_register(sample, (unsigned int)__builtin_ctzll(mask), &value);
		at = wr_store64(at, value, swap);
	}
	return at;
}

/** This runs for nearly every record, so it makes room once. */
static WR_ALWAYS_INLINE void add_sample(const struct wr_encoder *encoder, uint32_t place,
					const struct wr_record *record,
					const struct wr_sample *sample, bool keeps_registers,
					struct wr_bytes *out, bool swap)
{
	const struct wr_layout_of_event *layout = &encoder->events.data[place];
	const uint64_t type = layout->sample_type;
	const size_t others = MOST_FIXED_SIZE + sample->regs.count * sizeof(uint64_t);
	const size_t raw_size = wr_min(record->raw_size, LARGEST_RECORD - others);
	const struct wr_words chain = {
		sample->chain.bytes,
		wr_min(sample->chain.count, (LARGEST_RECORD - others - raw_size) / sizeof(uint64_t))
	};

	wr_vec_reserve(out, out->count + others + raw_size + chain.count * sizeof(uint64_t));

	uint8_t *const start = out->data + out->count, *at = start + WR_RECORD_HEADER_SIZE;

	at = wr_store64(at, place + 1, swap);
	at = wr_store64(at, sample->ip, swap);
	at = wr_store32(at, (uint32_t)record->pid, swap);
	at = wr_store32(at, (uint32_t)record->tid, swap);
	if (type & WR_SAMPLE_TIME)
		at = wr_store64(at, record->time, swap);
	if (type & WR_SAMPLE_ADDR)
		at = wr_store64(at, record->address, swap);
	at = wr_store32(wr_store32(at, (uint32_t)record->cpu, swap), 0, swap);
	if (type & WR_SAMPLE_PERIOD)
		at = wr_store64(at, record->period, swap);
	if (type & WR_SAMPLE_CALLCHAIN)
		at = store_words(wr_store64(at, chain.count, swap), chain, swap);
	if (type & WR_SAMPLE_RAW) {
		// With its size, it fills whole words.
		const size_t padded = (raw_size + 4 + 7) / 8 * 8 - 4;

		at = wr_store32(at, (uint32_t)padded, swap);
		if (raw_size)
			memcpy(at, record->raw, raw_size);
		if (wr_unlikely(padded != raw_size))
			memset(at + raw_size, 0, padded - raw_size);
		at += padded;
	}
	if (type & WR_SAMPLE_REGS_USER)
		at = store_registers(at, layout->regs_mask, sample, keeps_registers, swap);
	wr_store32(start, WR_PERF_SAMPLE, swap);
	wr_store16(
		start + 4,
		(uint16_t)(record->mode | (unsigned int)sample->unwound << WR_MISC_UNWOUND_SHIFT),
		swap);
	wr_store16(start + 6, (uint16_t)(at - start), swap);
	out->count += (size_t)(at - start);
}

static void add_any_sample(const struct wr_encoder *encoder, uint32_t place,
			   const struct wr_record *record, const struct wr_sample *sample,
			   bool keeps_registers, struct wr_bytes *out)
{
	// One copy for each byte order, so that neither asks at every field.
	if (wr_unlikely(out->swap))
		add_sample(encoder, place, record, sample, keeps_registers, out, true);
	else
		add_sample(encoder, place, record, sample, keeps_registers, out, false);
}

void wr_encode_fact(struct wr_encoder *encoder, const struct wr_event *event, struct wr_bytes *out)
{
	encoder->payload.count = 0;
	wr_fact_write(event, &encoder->payload);

	const struct wr_record record = { WR_RECORD_SAMPLE,
					  WR_MODE_USER,
					  event->time,
					  event->pid,
					  event->tid,
					  event->cpu,
					  .raw = encoder->payload.data,
					  .raw_size = encoder->payload.count };

	add_any_sample(encoder, encoder->facts, &record, &wr_no_sample, false, out);
}

/** What a record other than a sample is, once its body has been added. */
struct kind {
	uint32_t type;
	unsigned int misc;
};

static void add_ids(struct wr_bytes *out, int32_t first, int32_t second)
{
	wr_add32(out, (uint32_t)first);
	wr_add32(out, (uint32_t)second);
}

static void add_name(struct wr_bytes *out, const char *name)
{
	const size_t length = strnlen(name, LONGEST_TEXT);

	wr_add_bytes(out, name, length);
	wr_add_zeroes(out, 8 - length % 8);
}

static struct kind add_mapping(const struct wr_record *record, struct wr_bytes *out)
{
	const struct wr_mapping *map = &record->mmap;

	add_ids(out, record->pid, record->tid);
	wr_add64(out, map->start);
	wr_add64(out, map->size);
	wr_add64(out, map->offset);
	if (map->build_id.size) {
		wr_add8(out, map->build_id.size);
		wr_add_zeroes(out, 3);
		wr_add_bytes(out, map->build_id.bytes, sizeof(map->build_id.bytes));
	} else {
		wr_add32(out, (uint32_t)(map->device >> 32));
		wr_add32(out, (uint32_t)map->device);
		wr_add64(out, map->inode);
		wr_add64(out, map->generation);
	}
	wr_add32(out, PROT_READ | (map->executable ? PROT_EXEC : 0));
	wr_add32(out, map->shared ? MAP_SHARED : MAP_PRIVATE);
	add_name(out, map->path);
	return (struct kind){ WR_PERF_MMAP2,
			      (map->executable ? 0 : WR_MISC_MMAP_DATA) |
				      (map->build_id.size ? WR_MISC_MMAP_BUILD_ID : 0U) };
}

static struct kind add_switch(const struct wr_switch_notice *notice, struct wr_bytes *out)
{
	if (notice->has_peer)
		add_ids(out, notice->peer_pid, notice->peer_tid);
	return (struct kind){ notice->has_peer ? WR_PERF_SWITCH_CPU_WIDE : WR_PERF_SWITCH,
			      (notice->out ? WR_MISC_SWITCH_OUT : 0) |
				      (notice->preempted ? WR_MISC_SWITCH_PREEMPTED : 0U) };
}

static struct kind add_body(const struct wr_record *record, struct wr_bytes *out)
{
	switch (record->type) {
	case WR_RECORD_MMAP:
		return add_mapping(record, out);
	case WR_RECORD_COMM:
		add_ids(out, record->pid, record->tid);
		add_name(out, record->comm.name);
		return (struct kind){ WR_PERF_COMM, record->comm.exec ? WR_MISC_COMM_EXEC : 0 };
	case WR_RECORD_FORK:
	case WR_RECORD_EXIT:
		add_ids(out, record->pid, record->task.parent_pid);
		add_ids(out, record->tid, record->task.parent_tid);
		wr_add64(out, record->time);
		return (struct kind){ record->type == WR_RECORD_FORK ? WR_PERF_FORK : WR_PERF_EXIT,
				      record->task.synthesized ? WR_MISC_FORK_SYNTHESIZED : 0 };
	case WR_RECORD_THROTTLE:
	case WR_RECORD_UNTHROTTLE:
		wr_add64(out, record->time);
		wr_add64(out, record->attr->index + 1);
		wr_add64(out, record->attr->index + 1);
		return (struct kind){ record->type == WR_RECORD_THROTTLE ? WR_PERF_THROTTLE
									 : WR_PERF_UNTHROTTLE };
	case WR_RECORD_KSYMBOL:
		wr_add64(out, record->ksymbol.address);
		wr_add32(out, record->ksymbol.size);
		wr_add16(out, 1); // a BPF program
		wr_add16(out, record->ksymbol.removed);
		add_name(out, record->ksymbol.name);
		return (struct kind){ WR_PERF_KSYMBOL };
	case WR_RECORD_DEFERRED_CHAIN: {
		const struct wr_words chain = { record->deferred.chain.bytes,
						wr_min(record->deferred.chain.count,
						       (LARGEST_RECORD - MOST_FIXED_SIZE) / 8) };

		wr_add64(out, record->deferred.cookie);
		wr_add64(out, chain.count);
		store_words(wr_extend(out, chain.count * sizeof(uint64_t)), chain, out->swap);
		return (struct kind){ WR_PERF_CALLCHAIN_DEFERRED };
	}
	default:
		return add_switch(&record->context_switch, out);
	}
}

/** Add the trailer of the record at `start`, and fill in its header. */
static void close_record(const struct wr_encoder *encoder, const struct wr_record *record,
			 struct kind kind, size_t start, struct wr_bytes *out)
{
	add_ids(out, record->pid, record->tid);
	if (encoder->common & WR_SAMPLE_TIME)
		wr_add64(out, record->time);
	add_ids(out, record->cpu, 0);
	wr_add64(out, record->attr ? record->attr->index + 1 : 1);
	wr_store32(out->data + start, kind.type, out->swap);
	wr_store16(out->data + start + 4, (uint16_t)(kind.misc | record->mode), out->swap);
	wr_store16(out->data + start + 6, (uint16_t)(out->count - start), out->swap);
}

void wr_encode_record(struct wr_encoder *encoder, const struct wr_record *record,
		      const struct wr_sample *sample, bool keeps_registers, struct wr_bytes *out)
{
	const size_t start = out->count;

	if (wr_likely(record->type == WR_RECORD_SAMPLE)) {
		add_any_sample(encoder, record->attr->index, record, sample, keeps_registers, out);
	} else if (wr_unlikely(record->type == WR_RECORD_HOLE || record->type == WR_RECORD_OTHER)) {
		struct wr_event fact = { WR_EVENT_TIME, .time = record->time, record->pid,
					 record->tid, .cpu = record->cpu };

		if (record->type == WR_RECORD_HOLE) {
			fact.kind = WR_EVENT_HOLE;
			fact.hole = record->hole;
		}
		wr_encode_fact(encoder, &fact, out);
	} else {
		wr_extend(out, WR_RECORD_HEADER_SIZE);
		close_record(encoder, record, add_body(record, out), start, out);
	}
}

void wr_encode_made_up(struct wr_encoder *encoder, const struct wr_event *event,
		       struct wr_bytes *out)
{
	struct wr_record record = {
		.mode = event->mode, event->time, event->pid, event->tid, event->cpu
	};

	if (event->kind == WR_EVENT_FORK) {
		record.type = WR_RECORD_FORK;
		record.task = event->task;
	} else if (event->kind == WR_EVENT_COMM) {
		record.type = WR_RECORD_COMM;
		record.comm = event->comm;
	} else if (event->kind == WR_EVENT_MMAP) {
		record.type = WR_RECORD_MMAP;
		record.mmap = event->mmap;
	} else {
		wr_encode_fact(encoder, event, out);
		return;
	}
	wr_encode_record(encoder, &record, &wr_no_sample, false, out);
}

void wr_encode_loss(const struct wr_encoder *encoder, int32_t cpu, uint64_t time, uint64_t count,
		    struct wr_bytes *out)
{
	const size_t start = out->count;

	wr_extend(out, WR_RECORD_HEADER_SIZE);
	wr_add64(out, 1);
	wr_add64(out, count);
	close_record(encoder, &(struct wr_record){ .time = time, .pid = -1, .tid = -1, .cpu = cpu },
		     (struct kind){ WR_PERF_LOST }, start, out);
}
