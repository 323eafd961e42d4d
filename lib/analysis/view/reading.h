/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A reading is what a view is given to work with while recordings are read: the current recording,
 * what is summed over all of them, and a place for notes. The session fills it in.
 */
#pragma once

#include "analysis/common/summary.h"
#include "analysis/view/rows.h"
#include "analysis/view/settings.h"

/** What was read, summed over the recordings. */
struct wr_overview {
	size_t recordings;
	/** These describe the first: its name, what was recorded, and on which machine. */
	char *name, *subject, *machine;
	uint64_t length;
	uint64_t repeats_removed, lost;
	bool has_waits;
};

struct wr_reading {
	const struct wr_settings *settings;
	/** Every view there is, up to a NULL. */
	const struct wr_view *const *views;
	struct wr_name_table names;
	struct wr_diag diag;
	/** Both include the current recording by the time that it is collected. */
	struct wr_overview overview;
	struct wr_summary summary;
	/** Takes the rows of a streamed table. */
	struct wr_row stream;

	/** The current recording, and its name for messages. */
	struct wr_scope scope;
	const char *name;
	/**
	 * Gives the command line that would record the same program on the same kernel, and tell
	 * these bits of `enum wr_need`. The caller frees it.
	 */
	char *(*advise)(const struct wr_scope *scope, unsigned int needs);
};

/** Take in the current recording, which has been read. */
void wr_overview_add(struct wr_reading *reading);
/** It is empty afterwards. */
void wr_overview_free(struct wr_overview *overview);
