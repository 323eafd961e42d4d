/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A recording as a row of decoded records in time order, whatever its container: a file, a pipe,
 * a folder, pieces, compressed or not, in either byte order.
 */
#pragma once

#include "sources/perf/header/meta.h"

struct wr_reader;

struct wr_reader_totals {
	/** Sample records read, sound or not. */
	uint64_t samples;
	uint64_t records;
	/** Events that the kernel had no room for. */
	uint64_t lost;
	uint64_t malformed;
	/** Records that came too late to be put in order. */
	uint64_t out_of_order;
	/** Of the input; `size` is 0 for a pipe. */
	uint64_t bytes_read, size;
};

/**
 * Open one recording, whose description is complete when this returns. Several paths are its
 * pieces, in order. *ret is set at once: close it even on failure. `diag` must outlive it.
 */
struct wr_error *wr_reader_open(const char *const *paths, size_t count, struct wr_diag *diag,
				struct wr_reader **ret);
void wr_reader_close(struct wr_reader *reader);

const struct wr_meta *wr_reader_meta(const struct wr_reader *reader);
/** Say that perf was attached to a command that was started for it, which then counts as its own.
 */
void wr_reader_add_command(struct wr_reader *reader, const char *const *words, size_t count);
/** So far; final once the records have run out. */
struct wr_reader_totals wr_reader_totals(const struct wr_reader *reader);

/** The next record, valid until the next call. NULL at the end, or with *error set. */
const struct wr_record *wr_reader_next(struct wr_reader *reader, struct wr_error **error);

/**
 * Reorder paths so that the pieces of a `perf record --switch-output` run stand together and in
 * order. sizes[i] becomes the number of paths in the i'th recording; returns how many there are.
 */
size_t wr_group_pieces(const char **paths, size_t count, size_t *sizes);
