/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recording's files. The back end writes under a temporary name. Only a whole recording from a
 * run that succeeded takes the place of the one before, which becomes NAME.old as it does with
 * perf. What a failed run leaves gets a name that is free. So the only thing that is ever lost is
 * the recording before last, and only to a good one.
 */
#pragma once

#include "model/snapshot.h"

struct wr_store {
	/** Where the recording is to be, and where the back end writes it. */
	char *path, *unfinished;
	/** Where the file that was at `path` has gone, if the user would not expect it; or NULL. */
	char *displaced;
};

/** Make sure that the files can be written, and that no other kind of file would be lost. */
struct wr_error *wr_store_open(struct wr_store *store, const char *path);
/** Remove what the back end has written. */
void wr_store_discard(const struct wr_store *store);
/**
 * Put what the back end has written in its place, with the snapshot as its sidecar. `failure` is
 * the back end's error or NULL, and is taken over. After that or any other failure, the error that
 * is returned also says where the readable part has been kept.
 */
struct wr_error *wr_store_keep(struct wr_store *store, struct wr_snapshot *snapshot,
			       struct wr_error *failure);
void wr_store_free(struct wr_store *store);
