/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Recognising recordings without reading their records: whether a file is one, so that it is not
 * written over, and whether two are the same, so that they are not summed.
 */
#pragma once

#include "base/util.h"

/** Whether it is "data" or "data.N", as the files in a `perf record --threads` folder are. */
bool wr_is_folder_member_name(const char *name);
/** Whether a file starts as a perf.data does, as it is or once unpacked. It may be damaged. */
bool wr_is_perf_file(const char *path);
/**
 * A hash of a recording's unpacked bytes: of all if `whole`, else of their number and their start.
 * `fd` is what the path "-" stands for. It is 0 for what cannot be read, or can be read only once.
 */
uint64_t wr_perf_fingerprint(const char *path, int fd, bool whole);
