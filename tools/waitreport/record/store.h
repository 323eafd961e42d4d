/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recording's files. perf writes under another name, and only a recording that can be read
 * takes the place of the one before, which becomes NAME.old as it does with perf.
 */
#pragma once

#include "sources/sidecar/sidecar.h"

struct store {
	/** Where the recording is to be, and where perf writes it. */
	char *path, *unfinished;
};

/** Make sure that the files can be written, and that no other kind of file would be lost. */
struct wr_error *store_open(struct store *store, const char *path);
/** Remove what perf has written. */
void store_discard(const struct store *store);
/** Tie the sidecar to what perf has written, and put both in their places. */
struct wr_error *store_keep(const struct store *store, struct wr_snapshot *sidecar);
void store_free(struct store *store);
