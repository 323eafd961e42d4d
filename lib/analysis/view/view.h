/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A view is one question that can be put to recordings, such as "which locks were waited for".
 * It wraps an analysis in the life that all views share, and declares the tables of its answer:
 *
 *	start, then for each recording attach and collect, then finish, then the tables' rows.
 *
 * A new view is a folder beside this one with a `struct wr_view` in its view.c, a line in
 * analysis/views.h, and a file in the command's views folder.
 */
#pragma once

#include "analysis/common/journal.h"
#include "analysis/view/reading.h"

enum {
	WR_MOST_TABLES = 8
};

struct wr_view {
	const char *name;
	/** The names of the settings that it reads besides the common ones, parted by spaces. */
	const char *takes;
	/**
	 * If the settings ask for another form of the view, with other tables, this gives it, and
	 * else NULL. Of a variant, only the members from `needs_lines` on count. May be NULL.
	 */
	const struct wr_view *(*variant)(const struct wr_settings *settings);
	/**
	 * If not 0, each input is a recording of its own, and it takes exactly this many, unless
	 * they are the settings' `runs`.
	 */
	size_t inputs;
	/** Whether a recording has what it needs. NULL if any recording will do. */
	bool (*can_answer)(const struct wr_scope *scope);
	/** The bits of `enum wr_need` with which a recording lets it say the most. */
	unsigned int needs;
	/** It needs source lines, whether or not the user wants them in call chains. */
	bool needs_lines;
	/** It knows each thread by its last name, and not by the one that it had at the time. */
	bool by_last_name;

	/** The size of its state, which starts as all zeroes. */
	size_t size;
	/** Take what it needs from the settings. May be NULL. */
	void (*start)(void *state, const struct wr_settings *settings);
	/** Add sinks to the current recording; or refuse the recording, with the remedy. */
	struct wr_error *(*attach)(void *state, struct wr_reading *reading);
	/** The recording has been read: keep the results, and note what the recording lacked. */
	struct wr_error *(*collect)(void *state, struct wr_reading *reading);
	/**
	 * Where the view is only a side table, as on the page, the notes of `collect` are dropped.
	 * This then adds the few that matter. May be NULL.
	 */
	void (*note_briefly)(const void *state, struct wr_reading *reading);
	/**
	 * Before the first recording: have it note in a journal what it sums. Its main table then
	 * has the internal column "entry". May be NULL.
	 */
	void (*keep_journal)(void *state, struct wr_journal *journal);
	/** All recordings have been collected without an error. May be NULL. */
	void (*finish)(void *state, struct wr_reading *reading);
	/** Free what the state holds, at any point of its life. */
	void (*free)(void *state);

	/** The first is the main one, which is called "rows". Unused places have no name. */
	struct wr_table tables[WR_MOST_TABLES];
};

/** The variant that the settings ask for, or else the view itself. */
const struct wr_view *wr_view_variant(const struct wr_view *view,
				      const struct wr_settings *settings);
bool wr_view_can_answer(const struct wr_view *view, const struct wr_scope *scope);
/** NULL if the view has no table of that name. Internal ones are found too. */
const struct wr_table *wr_view_table(const struct wr_view *view, const char *name);

/** Make and start a state. The caller gives it to wr_view_free(). */
void *wr_view_start(const struct wr_view *view, const struct wr_settings *settings);
/** The state may be NULL. */
void wr_view_free(const struct wr_view *view, void *state);

/** Hand the rows of a finished view's table, which must not be a streamed one, to `take`. */
void wr_table_rows(const struct wr_table *table, const void *state, struct wr_name_table *names,
		   wr_row_fn *take, void *arg);
