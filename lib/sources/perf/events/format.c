/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/events/format.h"

#include <event-parse.h>
#include <pthread.h>
#include <stdio.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
/** Put before each name, since libtraceevent takes some words for macros. */
#define GUARD "x"

enum {
	LONGEST_FIELD_LIST = 64 * 1024,
	MOST_FIELDS = 256
};

/** libtraceevent's parser keeps its state in static variables. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

bool wr_format_id(const char *text, uint64_t *ret)
{
	const char *line = strstr(text, "\nID:");
	char *end;

	if (!line)
		return false;
	*ret = strtoull(line + 4, &end, 10);
	return end != line + 4;
}

static void copy_fields(struct wr_format *format, const struct tep_format_field *field)
{
	for (; field && format->fields.count < MOST_FIELDS; field = field->next) {
		if (!field->name || field->offset < 0 || field->offset > UINT16_MAX ||
		    field->size <= 0 || field->size > UINT16_MAX)
			continue;

		struct wr_named_field *copy = wr_vec_add(&format->fields);

		copy->name = wr_strdup(field->name + strlen(GUARD));
		copy->field = (struct wr_field){
			.offset = (uint32_t)field->offset,
			.size = (uint32_t)field->size,
			.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
			.dynamic = field->flags & TEP_FIELD_IS_DYNAMIC,
			.relative = field->type && wr_starts_with(field->type, "__rel_loc"),
		};
	}
}

/** The name in a declaration such as "const char * name[16]", which is cut off after it. */
static const char *declared_name(char *declaration)
{
	char *end = declaration + strlen(declaration), *bracket = strrchr(declaration, '[');

	if (bracket && end[-1] == ']')
		*(end = bracket) = '\0';
	while (end > declaration && strchr(NAME_LETTERS, end[-1]))
		end--;
	return end;
}

/** Add a field's line with the simplest type that is read in the same way. False if it is none. */
static bool add_plain_field(char **plain, const char *line)
{
	char declaration[256], offset[6], size[6], sign[2] = "0";

	if (sscanf(line, " field:%255[^;]; offset:%5[0-9]; size:%5[0-9]; signed:%1[01]",
		   declaration, offset, size, sign) < 3)
		return false;

	const char *type = wr_starts_with(declaration, "__data_loc ")  ? "__data_loc char[]"
			   : wr_starts_with(declaration, "__rel_loc ") ? "__rel_loc char[]"
								       : "int";
	const char *name = declared_name(declaration);

	wr_append(plain, "\tfield:%s " GUARD "%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n", type, name,
		  offset, size, sign);
	return *name;
}

/**
 * libtraceevent crashes or leaks on many a damaged line, and on some sound print formats. So it
 * gets only the name and the fields, in one spelling. False if the text is damaged.
 */
static bool make_plain(const char *text, char **plain)
{
	const char *fields = strstr(text, "\nformat:\n");
	char name[256];

	if (!fields || sscanf(text, "name: %255[" NAME_LETTERS "]", name) != 1)
		return false;
	fields += strlen("\nformat:\n");

	const char *end = strstr(fields, "print fmt:");
	const size_t size = end ? (size_t)(end - fields) : strlen(fields);

	if (size > LONGEST_FIELD_LIST)
		return false;

	WR_AUTO_FREE char *lines = wr_strndup(fields, size);
	size_t count = 0;

	wr_append(plain, "name: " GUARD "%s\nID: 1\nformat:\n", name);
	for (char *rest = lines, *line; count < MOST_FIELDS && (line = strsep(&rest, "\n"));
	     count++)
		if (*line && !add_plain_field(plain, line))
			return false;
	wr_append(plain, "\n\nprint fmt: \"\"\n");
	return true;
}

bool wr_format_parse(const char *text, uint8_t long_size, struct wr_format *format)
{
	WR_AUTO_FREE char *plain = NULL;

	if (!make_plain(text, &plain))
		return false;

	struct tep_handle *parser = tep_alloc();
	struct tep_event *event = NULL;

	if (!parser)
		wr_out_of_memory();
	tep_set_long_size(parser, long_size);
	pthread_mutex_lock(&parser_lock);
	tep_set_loglevel(TEP_LOG_NONE);
	tep_parse_format(parser, &event, plain, strlen(plain), "");
	pthread_mutex_unlock(&parser_lock);
	if (event && event->name) {
		format->name = wr_strdup(event->name + strlen(GUARD));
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
