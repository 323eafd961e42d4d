/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opening and reading paths that may name anything, as those in a recording do. */
#pragma once

#include <time.h>

#include "base/util.h"

/** One of a file's times, in nanoseconds since 1970; 0 if it is earlier. */
static inline uint64_t wr_date_of(struct timespec time)
{
	return time.tv_sec < 0 ? 0 : (uint64_t)time.tv_sec * WR_SECOND + (uint64_t)time.tv_nsec;
}

/** Open a regular file to read. A FIFO, device or folder is never opened: -1, with EINVAL. */
int wr_open_regular(const char *path);

/**
 * A regular file's content with a NUL after it, for the caller to free. Works in /proc and /sys.
 * NULL, with errno, if it cannot be read or is longer than `most` (EFBIG). `size` may be NULL.
 */
char *wr_read_file(const char *path, size_t most, size_t *size);

/** The content of a pipe, which can be read only once. All zeroes is one that is yet to be read. */
struct wr_pipe_copy {
	bool tried;
	/** As wr_read_file() gives it. If it is NULL, `problem` is an errno. */
	char *text;
	size_t size;
	int problem;
};

/**
 * If `path` is a pipe, read it into `copy` unless that has been done, and return true. A named pipe
 * that nobody opens for writing within two seconds counts as empty.
 */
bool wr_copy_pipe(const char *path, size_t most, struct wr_pipe_copy *copy);
