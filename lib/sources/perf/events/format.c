/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/events/format.h"

#include <event-parse.h>
#include <pthread.h>

#include "sources/perf/events/format_guard.h"

/** libtraceevent's parser keeps its state in static variables. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

/** Several times what it needs for the text that wr_format_guard() makes. */
enum {
	PARSER_MEMORY = 16384,
	PARSER_MEMORY_PER_BYTE = 32,
};

static void copy_fields(struct wr_format *format, const struct tep_format_field *field)
{
	for (; field; field = field->next) {
		if (!field->name || field->offset < 0 || field->offset > UINT16_MAX ||
		    field->size <= 0 || field->size > UINT16_MAX)
			continue;

		struct wr_named_field *copy = wr_vec_add(&format->fields);

		copy->name = wr_strdup(field->name + strlen(WR_GUARD_PREFIX));
		copy->field = (struct wr_field){
			.offset = (uint32_t)field->offset,
			.size = (uint32_t)field->size,
			.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
			.dynamic = field->flags & TEP_FIELD_IS_DYNAMIC,
			.relative = field->type && wr_starts_with(field->type, "__rel_loc"),
		};
	}
}

bool wr_format_parse(const char *text, uint8_t long_size, struct wr_format *format)
{
	WR_AUTO_FREE char *safe = wr_format_guard(text);

	if (!safe)
		return false;

	// The parser crashes when an allocation fails, so make sure that none will.
	wr_require_memory(PARSER_MEMORY + PARSER_MEMORY_PER_BYTE * strlen(safe));

	struct tep_handle *parser = tep_alloc();
	struct tep_event *event = NULL;

	if (!parser)
		wr_out_of_memory();
	tep_set_long_size(parser, long_size);
	pthread_mutex_lock(&parser_lock);
	tep_set_loglevel(TEP_LOG_NONE);
	errno = 0;
	tep_parse_format(parser, &event, safe, strlen(safe), "");

	const int problem = errno;

	pthread_mutex_unlock(&parser_lock);
	wr_check_memory(problem);
	if (event && event->name) {
		format->id = (uint64_t)event->id;
		format->name = wr_strdup(event->name + strlen(WR_GUARD_PREFIX));
		copy_fields(format, event->format.common_fields);
		copy_fields(format, event->format.fields);
	}
	tep_free(parser);
	return format->name;
}

struct wr_field wr_format_field(const struct wr_format *format, const char *name)
{
	wr_vec_each(field, &format->fields)
		if (wr_equal(field->name, name))
			return field->field;
	return (struct wr_field){ 0 };
}

void wr_format_free(struct wr_format *format)
{
	wr_vec_each(field, &format->fields)
		free(field->name);
	wr_vec_free(&format->fields);
	free(format->name);
	format->name = NULL;
}
