/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/header/attr.h"

#include "sources/perf/header/limits.h"

static bool has_flag(const uint8_t *flags, enum wr_attr_flag flag, bool big_endian)
{
	return flags[flag / 8] & wr_flag_bit(flag, big_endian);
}

/** Give a field, if the event has it, the next word. */
static uint32_t place(const struct wr_attr *attr, uint64_t field, uint32_t *size)
{
	return attr->sample_type & field ? *size += 8 : 0;
}

/** A record's header is one word, so a sample's size so far is its last field's offset. */
static void find_positions(struct wr_attr *attr)
{
	struct wr_positions *at = &attr->at;
	uint32_t *size = &attr->fixed_size;
	uint32_t identifier = place(attr, WR_SAMPLE_IDENTIFIER, size);

	at->sample_ip = place(attr, WR_SAMPLE_IP, size);
	at->sample_task = place(attr, WR_SAMPLE_TID, size);
	at->sample_time = place(attr, WR_SAMPLE_TIME, size);
	at->sample_address = place(attr, WR_SAMPLE_ADDR, size);
	at->sample_id = place(attr, WR_SAMPLE_ID, size);
	place(attr, WR_SAMPLE_STREAM_ID, size);
	at->sample_cpu = place(attr, WR_SAMPLE_CPU, size);
	at->sample_period = place(attr, WR_SAMPLE_PERIOD, size);
	if (identifier)
		at->sample_id = identifier;
	if (!attr->sample_id_all)
		return;

	size = &attr->trailer_size;
	identifier = place(attr, WR_SAMPLE_IDENTIFIER, size);
	at->trailer_cpu = place(attr, WR_SAMPLE_CPU, size);
	place(attr, WR_SAMPLE_STREAM_ID, size);
	at->trailer_id = place(attr, WR_SAMPLE_ID, size);
	at->trailer_time = place(attr, WR_SAMPLE_TIME, size);
	place(attr, WR_SAMPLE_TID, size);
	if (identifier)
		at->trailer_id = identifier;
}

/** Fields that a short attr lacks read as zero, which is what they mean. */
static void parse(struct wr_attr *attr, struct wr_cursor bytes)
{
	const bool big_endian = WR_HOST_BIG_ENDIAN != bytes.swap;

	attr->type = wr_take32(&bytes);

	const uint32_t size = wr_take32(&bytes);

	bytes.left = wr_min(bytes.left, wr_max(size, 64) - 8);
	attr->config = wr_take64(&bytes);
	attr->period = wr_take64(&bytes);
	attr->sample_type = wr_take64(&bytes);
	attr->read_format = wr_take64(&bytes);

	const uint8_t *flags = wr_take(&bytes, 8);

	attr->inherit = has_flag(flags, WR_FLAG_INHERIT, big_endian);
	attr->by_frequency = has_flag(flags, WR_FLAG_FREQ, big_endian);
	attr->enable_on_exec = has_flag(flags, WR_FLAG_ENABLE_ON_EXEC, big_endian);
	attr->sample_id_all = has_flag(flags, WR_FLAG_SAMPLE_ID_ALL, big_endian);
	attr->context_switch = has_flag(flags, WR_FLAG_CONTEXT_SWITCH, big_endian);
	attr->write_backward = has_flag(flags, WR_FLAG_WRITE_BACKWARD, big_endian);
	attr->exclude_kernel = has_flag(flags, WR_FLAG_EXCLUDE_KERNEL, big_endian);
	attr->exclude_user = has_flag(flags, WR_FLAG_EXCLUDE_USER, big_endian);
	attr->no_kernel_frames = has_flag(flags, WR_FLAG_NO_KERNEL_FRAMES, big_endian);
	attr->no_user_frames = has_flag(flags, WR_FLAG_NO_USER_FRAMES, big_endian);
	wr_take(&bytes, 24); // wake-up threshold, breakpoint type, config1, config2
	attr->branch_sample_type = wr_take64(&bytes);
	attr->regs_mask = wr_take64(&bytes);
	attr->stack_size = wr_take32(&bytes);
	find_positions(attr);
}

void wr_attrs_add_id(struct wr_attrs *attrs, struct wr_attr *attr, uint64_t id)
{
	if (wr_attrs_by_id(attrs, id) || attrs->counters.count >= WR_MOST_IDS)
		return;
	if (!attrs->counters.count)
		attrs->first_id = id;
	wr_vec_push(&attrs->counters, (struct wr_counter){ attr, -1, -1, id });
	wr_map_set(&attrs->by_id, id, (uint32_t)attrs->counters.count);
}

struct wr_error *wr_attrs_add(struct wr_attrs *attrs, struct wr_cursor bytes, struct wr_cursor ids)
{
	if (bytes.left < 64)
		return wr_error_create("an event's description is too short; the file is damaged");
	if (attrs->list.count >= WR_MOST_ATTRS)
		return wr_error_create("it has more events than the limit of %d; record fewer",
				       WR_MOST_ATTRS);
	if (attrs->counters.count + ids.left / 8 > WR_MOST_IDS)
		return wr_error_create("it has more sample ids than the limit of %d; record fewer "
				       "events or threads",
				       WR_MOST_IDS);
	wr_vec_reserve(&attrs->list, attrs->list.count + 1);

	struct wr_attr *attr = wr_new(struct wr_attr);

	attr->index = attr->group = (uint32_t)attrs->list.count;
	wr_vec_push(&attrs->list, attr);
	attrs->swap = bytes.swap;
	parse(attr, bytes);
	while (ids.left >= 8)
		wr_attrs_add_id(attrs, attr, wr_take64(&ids));

	const struct wr_positions *first = &attrs->list.data[0]->at;

	attrs->times_differ |= attr->at.sample_time != first->sample_time ||
			       attr->at.trailer_time != first->trailer_time;
	if (attr->at.sample_id != first->sample_id)
		return wr_error_create("its events keep their ids at different places, so their "
				       "samples cannot be told apart; record again with "
				       "--sample-identifier");
	return NULL;
}

void wr_attr_rename(struct wr_attr *attr, const char *name, size_t most)
{
	char *copy = wr_strndup(name, most);

	free(attr->name);
	attr->name = copy;
}

void wr_attrs_free(struct wr_attrs *attrs)
{
	wr_vec_each(attr, &attrs->list) {
		free((*attr)->name);
		free(*attr);
	}
	wr_vec_free(&attrs->list);
	wr_vec_free(&attrs->counters);
	wr_map_free(&attrs->by_id);
}
