/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A log hands the messages that gather in a `struct wr_diag` to a caller's function, each once. */
#pragma once

#include "base/diag.h"

/** All zeroes hands nothing on. */
struct wr_log {
	wr_log_fn *fn;
	void *arg;
	uint32_t warnings_sent, notes_sent;
};

/** Hand on what was added since the last time: first the warnings, then the notes. */
void wr_log_flush(struct wr_log *log, const struct wr_diag *diag);
