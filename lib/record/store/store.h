/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recording's files. The back end writes under a temporary name, and only a recording that can
 * be read takes the place of the one before, which becomes NAME.old as it does with perf. So a run
 * that fails never costs an earlier recording.
 */
#pragma once

#include "model/snapshot.h"

struct wr_store {
	/** Where the recording is to be, and where the back end writes it. */
	char *path, *unfinished;
};

/** Make sure that the files can be written, and that no other kind of file would be lost. */
struct wr_error *wr_store_open(struct wr_store *store, const char *path);
/** Remove what the back end has written. */
void wr_store_discard(const struct wr_store *store);
/** Put what the back end has written in its place, with the snapshot as its sidecar. */
struct wr_error *wr_store_keep(const struct wr_store *store, struct wr_snapshot *snapshot);
void wr_store_free(struct wr_store *store);
