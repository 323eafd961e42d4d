/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a tracepoint's list of fields to its samples' bytes and its format text. */
#include "support/builder-internal.h"
#include "support/suite.h"
#include "support/tracepoints.h"

#define FIRST_FORMAT_ID 300

static const struct field common_fields[] = {
	{ "unsigned short", "common_type" },
	{ "unsigned char", "common_flags" },
	{ "unsigned char", "common_preempt_count" },
	{ "int", "common_pid" },
	{ NULL },
};

static size_t long_size(const struct builder *b)
{
	return b->setup.kernel_32bit ? 4 : 8;
}

/* Of one item, if the field is an array. */
static size_t type_size(const struct builder *b, const char *type)
{
	if (wr_equal(type, DYNAMIC_TEXT))
		return 4;
	if (wr_ends_with(type, "long") || wr_ends_with(type, "*") || wr_equal(type, "size_t"))
		return long_size(b);
	if (wr_ends_with(type, "64"))
		return 8;
	if (wr_ends_with(type, "short") || wr_ends_with(type, "16"))
		return 2;
	return wr_ends_with(type, "char") || wr_ends_with(type, "8") ? 1 : 4;
}

/* The large recordings ask many million times, so the answers are kept by the literal's address. */
static size_t item_size(const struct builder *b, const struct field *field)
{
	static struct known_type {
		const char *type;
		size_t long_size, size;
	} known[251];
	struct known_type *slot = &known[(uintptr_t)field->type % WR_COUNT(known)];

	if (slot->type != field->type || slot->long_size != long_size(b))
		*slot = (struct known_type){ field->type, long_size(b), type_size(b, field->type) };
	return slot->size;
}

static size_t field_size(const struct builder *b, const struct field *field)
{
	return item_size(b, field) * (field->length ?: 1);
}

size_t enable(struct builder *b, const struct tracepoint *tracepoint)
{
	return find_event(b, (struct event){ .name = tracepoint->name,
					     .type = PERF_TYPE_TRACEPOINT,
					     .config = FIRST_FORMAT_ID + b->events.count,
					     .tracepoint = tracepoint });
}

/* Returns where the fields end. */
static size_t set_fields(const struct builder *b, struct bytes *raw, size_t offset,
			 const struct field *field, const struct value *value)
{
	for (; field->type; offset += field_size(b, field), field++, value++) {
		const size_t size = item_size(b, field);

		offset += padding(offset, size);
		if (wr_equal(field->type, DYNAMIC_TEXT)) {
			set_number(raw, offset, (strlen(value->text) + 1) << 16 | raw->count, size);
			put_text(raw, value->text, 1);
		} else if (value->text) {
			memcpy(raw->data + offset, value->text,
			       strnlen(value->text, field->length));
		} else if (value->array) {
			for (size_t i = 0; i < field->length; i++)
				set_number(raw, offset + i * size, value->array[i], size);
		} else {
			set_number(raw, offset, (uint64_t)value->number, size);
		}
	}
	return offset;
}

static size_t end_of_fields(const struct builder *b, size_t offset, const struct field *field)
{
	for (; field->type; field++)
		offset += padding(offset, item_size(b, field)) + field_size(b, field);
	return offset;
}

void trace(struct builder *b, struct at at, const struct tracepoint *tracepoint,
	   struct sample sample, const struct value *values)
{
	const size_t event = enable(b, tracepoint);
	const int64_t id = (int64_t)b->events.data[event].config;
	struct bytes raw = new_bytes(b);

	put_zeroes(&raw, end_of_fields(b, end_of_fields(b, 0, common_fields), tracepoint->fields));
	const size_t offset = set_fields(b, &raw, 0, common_fields,
					 VALUES({ id }, { at.flags }, { 0 }, { at.tid }));
	set_fields(b, &raw, offset, tracepoint->fields, values);
	sample.raw = raw.data;
	sample.raw_size = raw.count;
	add_sample(b, event, at, sample);
	wr_vec_free(&raw);
}

/* Returns where the fields end. */
static size_t describe_fields(const struct builder *b, char **format, size_t offset,
			      const struct field *field)
{
	for (; field->type; offset += field_size(b, field), field++) {
		const bool is_signed = !strchr("u_", field->type[0]) && !strchr(field->type, '*');

		offset += padding(offset, item_size(b, field));
		wr_append(format, "\tfield:%s %s", field->type, field->name);
		if (field->length)
			wr_append(format, "[%zu]", field->length);
		wr_append(format, ";\toffset:%zu;\tsize:%zu;\tsigned:%d;\n", offset,
			  field_size(b, field), is_signed);
	}
	wr_append(format, "\n");
	return offset;
}

/* Real kernels spell out the state bits here, and all since 4.14 spell them alike. */
static const char *state_print_format(enum state_encoding states)
{
	const bool raw = states >= STATES_RAW_1024 && states <= STATES_RAW_4096;
	const int preempted = raw ? 1024 << (states - STATES_RAW_1024) : 256;
	const char *rest = raw ? "{ 16, \"Z\" }, { 32, \"X\" }, { 64, \"x\" }, { 128, \"K\" }"
			       : "{ 16, \"X\" }, { 32, \"Z\" }, { 64, \"P\" }, { 128, \"I\" }";

	return text("\"prev_state=%%s%%s\", REC->prev_state & (%d-1) ? "
		    "__print_flags(REC->prev_state & (%d-1), \"|\", { 1, \"S\" }, { 2, \"D\" }, "
		    "{ 4, \"T\" }, { 8, \"t\" }, %s) : \"R\", REC->prev_state & %d ? \"+\" : \"\"",
		    preempted, preempted, rest, preempted);
}

static void put_sized_text(struct bytes *out, const char *content)
{
	put64(out, strlen(content));
	put_bytes(out, content, strlen(content));
}

/* Each format gets a system entry of its own. */
static void put_format(const struct builder *b, struct bytes *out, const struct event *event)
{
	char *name = text("%s", event->name);
	const char *system = strsep(&name, ":");
	WR_AUTO_FREE char *format =
		wr_format("name: %s\nID: %" PRIu64 "\nformat:\n", name, event->config);

	describe_fields(b, &format, describe_fields(b, &format, 0, common_fields),
			event->tracepoint->fields);
	wr_append(&format, "print fmt: %s\n",
		  wr_equal(name, "sched_switch") ? state_print_format(b->setup.states) : "\"\"");
	put_text(out, system, 1);
	put32(out, 1);
	put_sized_text(out, format);
}

void put_tracing_data(const struct builder *b, struct bytes *out)
{
	uint32_t count = 0;

	wr_vec_each(event, &b->events)
		count += event->tracepoint != NULL;
	if (!count)
		return;
	put_text(out, "\027\010\104tracing0.6", 1);
	put_number(out, b->setup.big_endian, 1);
	put_number(out, long_size(b), 1);
	put32(out, 4096);
	put_text(out, "header_page", 1);
	put_sized_text(out, text("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
				 "\tfield: local_t commit;\toffset:8;\tsize:%zu;\tsigned:1;\n"
				 "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
				 "\tfield: char data;\toffset:%zu;\tsize:4080;\tsigned:1;\n",
				 long_size(b), 8 + long_size(b)));
	put_text(out, "header_event", 1);
	put_sized_text(out, "# not used\n");
	put32(out, 0); /* ftrace's own formats. */
	put32(out, count);
	wr_vec_each(event, &b->events)
		if (event->tracepoint)
			put_format(b, out, event);
	put32(out, 0); /* kallsyms. */
	put32(out, 0); /* printk formats. */
	put64(out, 0); /* Saved command names. */
}
