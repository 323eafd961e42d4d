/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fuzz.h"

#include <limits.h>
#include <stdio.h>

struct input {
	const uint8_t *bytes;
	size_t size;
};

const char *input_file(const uint8_t *bytes, size_t size)
{
	static char path[PATH_MAX];
	FILE *file = fopen("input", "we");

	require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
	require(realpath("input", path));
	return path;
}

static struct wr_error *guarded(void *arg)
{
	const struct input *input = arg;

	fuzz(input->bytes, input->size);
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	// No input that is this small has a reason to use up memory.
	require(!wr_guard(guarded, &(struct input){ bytes, size }));
	return 0;
}
