/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opening paths that come from a recording, which may name anything. */
#pragma once

#include "base/util.h"

/** Open a regular file to read. A FIFO, device or folder is never opened: -1, with EINVAL. */
int wr_open_regular(const char *path);

/**
 * A regular file's content with a NUL after it, for the caller to free. Works in /proc and /sys.
 * NULL, with errno, if it cannot be read or is longer than `most` (EFBIG). `size` may be NULL.
 */
char *wr_read_file(const char *path, size_t most, size_t *size);
