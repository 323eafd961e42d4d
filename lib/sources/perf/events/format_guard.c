/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/events/format_guard.h"

#include "base/alloc.h"

#define DIGITS "0123456789"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

enum {
	LONGEST_TEXT = 64 * 1024,
	MOST_LINES = 256,
	/** No number with this many digits overflows the parser's `int`. */
	MOST_DIGITS = 9,
};

/** Whether all of a text fits a shape, in which # is a number, @ a name and a space any blanks. */
static bool has_shape(const char *text, const char *shape)
{
	for (size_t length; *shape; shape++, text += length) {
		length = *shape == '#'   ? strspn(text, DIGITS)
			 : *shape == '@' ? strspn(text, NAME_LETTERS)
			 : *shape == ' ' ? strspn(text, " \t")
					 : *text == *shape;
		if ((!length && *shape != ' ') || (*shape == '#' && length > MOST_DIGITS))
			return false;
	}
	return !*text;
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

/** Add a field's line, with the simplest type that is read in the same way. False if damaged. */
static bool add_field(char **safe, char *line)
{
	char *place = line + strspn(line, " \t"), *declaration = strsep(&place, ";");

	if (!place || !wr_starts_with(declaration, "field:") ||
	    !(has_shape(place, " offset:#; size:#; signed:#; ") ||
	      has_shape(place, " offset:#; size:#; ")))
		return false;
	declaration += strlen("field:");

	const char *type = wr_starts_with(declaration, "__data_loc ")  ? "__data_loc char[]"
			   : wr_starts_with(declaration, "__rel_loc ") ? "__rel_loc char[]"
								       : "int";
	const char *name = declared_name(declaration);

	wr_append(safe, "\tfield:%s " WR_GUARD_PREFIX "%s;%s\n", type, name, place);
	return *name;
}

char *wr_format_guard(const char *text)
{
	const char *print_format = strstr(text, "print fmt:");
	const size_t size = print_format ? (size_t)(print_format - text) : strlen(text);

	if (size > LONGEST_TEXT)
		return NULL;

	WR_AUTO_FREE char *head = wr_strndup(text, size);
	char *rest = strstr(head, "\nformat:\n"), *line;

	if (!rest)
		return NULL;
	*rest = '\0';
	rest += strlen("\nformat:\n");
	if (!has_shape(head, "name: @\nID: #"))
		return NULL;

	const char *name = head + strlen("name:");
	char *safe =
		wr_format("name: " WR_GUARD_PREFIX "%s\nformat:\n", name + strspn(name, " \t"));

	for (size_t count = 0; count < MOST_LINES && (line = strsep(&rest, "\n")); count++) {
		if (*line && !add_field(&safe, line)) {
			free(safe);
			return NULL;
		}
	}
	wr_append(&safe, "\n\nprint fmt: \"\"\n");
	return safe;
}
