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
