/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A recording as a row of decoded records in time order, whatever its container: a file, a pipe,
 * a folder, pieces, compressed or not, in either byte order.
 */
#pragma once

#include "sources/perf/header/meta.h"
#include "sources/source.h"

struct wr_reader;

/**
 * Open one recording, whose description is complete when this returns. Several paths are its
 * pieces, in order. *ret is set at once: close it even on failure. `diag` must outlive it.
 */
struct wr_error *wr_reader_open(const struct wr_location *location, struct wr_diag *diag,
				struct wr_reader **ret);
void wr_reader_close(struct wr_reader *reader);

const struct wr_meta *wr_reader_meta(const struct wr_reader *reader);
/** So far; final once the records have run out. */
struct wr_totals wr_reader_totals(const struct wr_reader *reader);

/** The next record, valid until the next call. NULL at the end, or with *error set. */
const struct wr_record *wr_reader_next(struct wr_reader *reader, struct wr_error **error);
