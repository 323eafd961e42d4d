/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The header section of our own. It makes a perf.data a *packed* file: one that needs neither the
 * binaries nor a sidecar. docs/packed-files.md has its format.
 */
#pragma once

#include "base/bytes.h"
#include "sources/perf/header/meta.h"

/** Take it in. False if it is damaged; one of a later version is a warning. */
bool wr_section_read(struct wr_meta *meta, struct wr_cursor bytes);
/** Add one to `out`, for a file that is otherwise described by `meta`. */
void wr_section_write(const struct wr_meta *meta, const struct wr_packing *packing,
		      const struct wr_kept_names *names, struct wr_bytes *out);
