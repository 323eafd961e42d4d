/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the layers have to tell the user, kept as data for the caller to show. */
#pragma once

#include "base/intern.h"

struct wr_diag {
	/** The result is damaged or incomplete. `--strict` fails on these. */
	struct wr_pool warnings;
	/** Worth knowing, but nothing is wrong. */
	struct wr_pool notes;
	/** While this is set, notes are dropped. Warnings never are. */
	bool muted;
};

/** A sentence with the cause and the remedy. The same one is kept once, and only the first 100. */
void wr_warn(struct wr_diag *diag, const char *format, ...) WR_PRINTF(2, 3);
void wr_note(struct wr_diag *diag, const char *format, ...) WR_PRINTF(2, 3);
void wr_diag_free(struct wr_diag *diag);
