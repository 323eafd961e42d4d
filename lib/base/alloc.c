/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/alloc.h"

#include <setjmp.h>
#include <stdio.h>

#include "base/vec.h"

static _Thread_local jmp_buf *innermost_guard;

struct wr_error *wr_guard(struct wr_error *(*fn)(void *arg), void *arg)
{
	jmp_buf *const outer = innermost_guard;
	jmp_buf here;

	if (setjmp(here)) {
		innermost_guard = outer;
		return (struct wr_error *)&wr_error_no_memory;
	}
	innermost_guard = &here;
	struct wr_error *error = fn(arg);
	innermost_guard = outer;
	return error;
}

_Noreturn void wr_out_of_memory(void)
{
	if (!innermost_guard)
		abort(); // A bug: some entry point lacks its guard.
	longjmp(*innermost_guard, 1);
}

void wr_error_dismiss(struct wr_error *error)
{
	if (error == &wr_error_no_memory)
		wr_out_of_memory();
	wr_error_free(error);
}

static void *checked(void *pointer)
{
	if (!pointer)
		wr_out_of_memory();
	return pointer;
}

void wr_require_memory(size_t size)
{
	// Without volatile, the compiler would leave out both calls.
	void *volatile room = checked(malloc(size));

	free(room);
}

void *wr_alloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *wr_realloc(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

char *wr_strdup(const char *text)
{
	return checked(strdup(text));
}

char *wr_strndup(const char *text, size_t most)
{
	return checked(strndup(text, most));
}

char *wr_vformat(const char *format, va_list args)
{
	char *text;

	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *wr_format(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = wr_vformat(format, args);
	va_end(args);
	return text;
}

void wr_append(char **text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *tail = wr_vformat(format, args);
	va_end(args);

	const size_t length = *text ? strlen(*text) : 0, more = strlen(tail) + 1;

	*text = wr_realloc(*text, length + more, 1);
	memcpy(*text + length, tail, more);
	free(tail);
}

void *wr_vec_enlarge(void *data, size_t *capacity, size_t wanted, size_t item_size)
{
	const size_t larger = wr_max(wanted, *capacity + *capacity / 2 + 4);

	data = wr_realloc(data, larger, item_size);
	*capacity = larger;
	return data;
}
