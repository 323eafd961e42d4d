/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const struct wr_error wr_error_no_memory = {
	"out of memory; raise the limit (ulimit -v), or record less"
};

struct wr_error *wr_error_create(const char *format, ...)
{
	struct wr_error *error = malloc(sizeof(*error));
	char *message;
	va_list args;

	va_start(args, format);
	const int length = error ? vasprintf(&message, format, args) : -1;
	va_end(args);
	if (length < 0) {
		free(error);
		return (struct wr_error *)&wr_error_no_memory;
	}
	error->message = message;
	return error;
}

struct wr_error *wr_error_about(const char *subject, struct wr_error *error)
{
	if (error == &wr_error_no_memory)
		return error;

	struct wr_error *named = wr_error_create("%s: %s", subject, error->message);

	wr_error_free(error);
	return named;
}

const char *wr_error_message(const struct wr_error *error)
{
	return error->message;
}

void wr_error_free(struct wr_error *error)
{
	if (!error || error == &wr_error_no_memory)
		return;
	free((char *)error->message);
	free(error);
}
