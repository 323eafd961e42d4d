/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/filter.h"

#include <fnmatch.h>

enum {
	/** How many bytes of a thread's name the kernel keeps. */
	COMM_SIZE = 15
};

static bool continues_character(char byte)
{
	return ((uint8_t)byte & 0xc0) == 0x80;
}

/** Where the UTF-8 character starts that the byte at `index` belongs to. */
static size_t start_of_character(const char *text, size_t index)
{
	while (index && continues_character(text[index]))
		index--;
	return index;
}

/** Whether `shown` is how we print a name that was cut inside its last character. */
static bool is_printed_form(const char *shown, const char *comm)
{
	static const char replacement[] = "\xef\xbf\xbd";
	const size_t whole = start_of_character(comm, COMM_SIZE - 1);

	if ((uint8_t)comm[whole] < 0x80 || strncmp(shown, comm, whole) != 0 || !shown[whole])
		return false;
	for (shown += whole; wr_starts_with(shown, replacement);)
		shown += strlen(replacement);
	return !*shown;
}

static bool is_comm(const char *wanted, const char *comm)
{
	const size_t length = strlen(comm);

	if (strncmp(wanted, comm, length) != 0)
		return length == COMM_SIZE && is_printed_form(wanted, comm);
	// Some runtimes cut a name themselves, before the character that does not fit.
	return !wanted[length] || length == COMM_SIZE ||
	       (strlen(wanted) > COMM_SIZE && length == start_of_character(wanted, COMM_SIZE));
}

static bool is_function(const char *pattern, const char *function)
{
	// Names such as "operator[]" and "[libc.so.6]" are no patterns for themselves.
	return wr_equal(pattern, function) ||
	       (strpbrk(pattern, "*?") && fnmatch(pattern, function, 0) == 0);
}

static bool wants(const struct wr_wanted_name *wanted, const char *name,
		  bool (*is)(const char *wanted, const char *name))
{
	return is(wanted->text, name) ||
	       (wanted->spaced != wanted->text && is(wanted->spaced, name)) ||
	       (wanted->list != wanted->spaced && strchr(name, ',') && is(wanted->list, name));
}

bool wr_wants_comm(const struct wr_wanted_name *wanted, const char *comm)
{
	return wants(wanted, comm, is_comm);
}

bool wr_wants_function(const struct wr_wanted_name *wanted, const char *function)
{
	return wants(wanted, function, is_function);
}
