/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * perf.data as a source. It is read in three steps, a folder each:
 *
 *     header/    what the file says about itself
 *     records/   its records, decompressed, merged into time order and decoded
 *     events/    what each record means
 */
#pragma once

#include "sources/source.h"

/** As wr_source_open(). */
struct wr_error *wr_perf_open(const struct wr_location *location, struct wr_diag *diag,
			      struct wr_source **ret);

/* For whoever writes the recording anew. `source` must be one that wr_perf_open() gave. */

struct wr_meta;
struct wr_record;

const struct wr_meta *wr_perf_meta(struct wr_source *source);
/** The record that the last event was made from. */
const struct wr_record *wr_perf_last_record(struct wr_source *source);
/** The description's snapshot, for changing; or NULL. */
struct wr_snapshot *wr_perf_snapshot(struct wr_source *source);
