/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recording's files. The back end writes under a temporary name. Only a whole recording from a
 * run that succeeded takes the place of the one before, which becomes NAME.old as it does with
 * perf. What a failed run leaves gets a name that is free. So the only thing that is ever lost is
 * the recording before last, and only to a good one.
 */
#pragma once

#include "base/diag.h"
#include "model/snapshot.h"

struct wr_store {
	/** Where the recording is to be, and where the back end writes it. */
	char *path, *unfinished;
	/** Where the file that was at `path` has gone, if the user would not expect it; or NULL. */
	char *displaced;
	/** It is whole, but could not be given its name. */
	bool is_left_unfinished;
};

/** Make sure that the files can be written, and that no other kind of file would be lost. */
struct wr_error *wr_store_open(struct wr_store *store, const char *path);
/** An error if putting the recording in its place would move or replace this input. `fd` is for
 * "-". */
struct wr_error *wr_store_spare(const struct wr_store *store, const char *input, int fd);
/** For an errno of writing the recording. */
struct wr_error *wr_store_cannot_write(const struct wr_store *store, int problem);
/** Write the sidecar of a recording that is under way, in case the recorder is killed. */
void wr_store_keep_early(const struct wr_store *store, struct wr_snapshot *snapshot);
/** Remove what the back end has written. */
void wr_store_discard(const struct wr_store *store);
/**
 * Put what the back end has written in its place, with any snapshot as its sidecar. `failure` is
 * the back end's error or NULL, and is taken over. After that or any other failure, the error that
 * is returned also says where the readable part has been kept.
 */
struct wr_error *wr_store_keep(struct wr_store *store, struct wr_snapshot *snapshot,
			       struct wr_error *failure);
/** Warn if a file has been moved that the user would not expect to be. */
void wr_store_explain(const struct wr_store *store, struct wr_diag *diag);
void wr_store_free(struct wr_store *store);
