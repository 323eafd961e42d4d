/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A perf.data file keeps its tracepoint formats after its records, so it cannot be read as a
 * stream. One that arrives through a pipe or inside gzip or zstd goes to a temporary file first.
 */
#pragma once

#include "base/diag.h"
#include "sources/perf/header/input.h"

/** If the input is a gzip or zstd file, replace it with its content. */
struct wr_error *wr_spool_unpack(struct wr_input *input, struct wr_diag *diag);
/** Replace the input with a seekable copy. */
struct wr_error *wr_spool_copy(struct wr_input *input);
