/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The views. A new one is an analysis, a file in this folder, and a line in the list. */
#pragma once

#include "app.h"

struct view {
	const char *name;
	/** Completes "Shows ...". */
	const char *summary;
	/** For a view that takes a fixed number of files: what --help calls them, and how many. */
	const char *operands;
	size_t file_count;
	/** Indented lines for --help. */
	const char *examples;
	/** FORMAT_BITs. */
	unsigned int formats;
	struct wr_error *(*run)(struct app *app);
	/** Whether a recording has what it needs, and the `enum need`s that make it say the most.
	 */
	bool (*can_answer)(const struct wr_scope *scope);
	unsigned int needs;
};

extern const struct view report_view;
extern const struct view why_view;
extern const struct view waits_view;
extern const struct view threads_view;
extern const struct view syscalls_view;
extern const struct view files_view;
extern const struct view locks_view;
extern const struct view diff_view;
extern const struct view cpu_view;
extern const struct view info_view;

/** The default is the first. */
extern const struct view *const views[];
extern const size_t view_count;

/** NULL if there is none. */
const struct view *view_named(const char *name);
/** A `can_answer` for views that need only waits. */
bool has_waits(const struct wr_scope *scope);
/** A note on what the current recording lacks, with the line that adds those `enum need`s. */
void note_lack(struct app *app, unsigned int needs, const char *lack);
