/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which files belong to a recording, so that a program can keep from writing over them. Besides
 * the path that names it, a recording may have further files in a folder, and a sidecar.
 */
#pragma once

#include <sys/stat.h>

#include "base/util.h"

/** Whether the file at `path`, whose status is given, holds events of the recording `input`. */
bool wr_is_part_of_input(const char *input, const char *path, const struct stat *status);
/** Whether a file is any recording at all, or one of those in a recording's folder. */
bool wr_belongs_to_recording(const char *path);
/** Whether it is the sidecar of `input`, or has the content of any sidecar. */
bool wr_is_sidecar_for(const char *input, const char *path, const struct stat *status);

static inline bool wr_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
