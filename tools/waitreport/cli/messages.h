/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that goes to standard error: errors, warnings, notes and the progress line. */
#pragma once

#include "base/diag.h"

/** One line. `kind` is "warning", "note" or NULL. The text may hold names from a recording. */
void say(const char *kind, const char *text);
/** The warnings, and the notes unless `quiet`. */
void say_all(const struct wr_diag *diag, bool quiet);

struct progress {
	bool enabled, shown;
	uint64_t next_update;
};

/** It appears only on a terminal, and only if the work takes a while. */
void progress_start(struct progress *progress, bool wanted);
/** `size` is 0 if it is not known. */
void progress_update(struct progress *progress, uint64_t done, uint64_t size);
void progress_clear(struct progress *progress);
