/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sidecar: a snapshot, as a text file beside its recording. docs/recording.md has its format.
 */
#pragma once

#include <stdio.h>

#include "base/diag.h"
#include "model/snapshot.h"

/** The name of a recording's sidecar, to be freed. */
char *wr_sidecar_path(const char *recording);
/** The same for one that exists, also through a link or a .zst or .gz ending; else NULL. */
char *wr_sidecar_find(const char *recording);
/** Whether a file starts as a sidecar of any version does. */
bool wr_is_sidecar(const char *path);

/** Fill an empty sidecar from a file's text, which is overwritten. An error names the line. */
struct wr_error *wr_sidecar_parse(struct wr_snapshot *sidecar, char *text, size_t size);
/** The same from a recording's file. False if there is none; with a warning, if it is no use. */
bool wr_sidecar_load(struct wr_snapshot *sidecar, const char *recording, uint64_t key,
		     struct wr_diag *diag);
/** The same from the copy of its text in a packed file. */
bool wr_sidecar_take(struct wr_snapshot *sidecar, const char *text, struct wr_diag *diag);
/** Its text, for the caller to free. */
char *wr_sidecar_text(const struct wr_snapshot *sidecar);
void wr_sidecar_write(const struct wr_snapshot *sidecar, FILE *out);
