/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What perf maps and jitdump files share: where they are, and whether they may be believed. */
#pragma once

#include "stacks/symbols/provider.h"

/**
 * The path at which to read a file of the query's process, for the caller to free; NULL if this is
 * another machine. `fd`, unless it is 0, is that file as it was opened through the process.
 */
char *wr_jit_file(const struct wr_symbol_query *query, const char *path, int fd);
/**
 * The symbols from `first` on were read from that file, in its order. Drop them all if another
 * process wrote it, and else those whose place later code has taken.
 */
enum wr_problem wr_settle_jit_symbols(const struct wr_symbol_query *query, const char *path,
				      struct wr_symbols *table, size_t first);
