/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Telling the pieces of a `perf record --switch-output` run from files that are merely given
 * together. */
#pragma once

#include "base/util.h"

/** As wr_source_group(). */
size_t wr_group_pieces(const char **paths, size_t count, size_t *sizes);
