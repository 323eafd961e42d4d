/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A command is the command line's half of a view: its help, and how it looks as text. The other
 * half, in lib/analysis, has the rows, from which CSV and JSON are written for all views alike.
 * Each name in WR_EACH_VIEW has a NAME_command in a file of this folder.
 */
#pragma once

#include "analysis/views.h"
#include "cli/app.h"
#include "formats/listing.h"
#include "formats/sheet.h"

struct command {
	const struct wr_view *view;
	/** Completes "Shows ...". */
	const char *summary;
	/** What --help calls the files of a view that takes a fixed number of them. */
	const char *operands;
	/** Indented lines for --help. */
	const char *examples;
	/** The options about its looks that it takes, parted by spaces. The view names the others.
	 */
	const char *takes;

	/** Print the finished view's tables as text. */
	void (*print_tables)(const struct answer *answer);
	/** For a graph or prose, which no table holds: print the view's state instead. */
	void (*print)(const struct app *app, const void *result);
	/** How to print a streamed table instead. */
	const struct listing_layout *listing;
	/** If set, JSON is not the array of rows, but an object of these tables, up to a NULL. */
	const char *const *json_tables;
	/** The FORMAT_BITs that it has besides text, CSV and JSON, and what runs the query for
	 * them. */
	unsigned int other_formats;
	struct wr_error *(*write_other)(struct app *app);

	/** These are called before the query is run, and after a result is written. May be NULL. */
	void (*prepare)(struct app *app);
	void (*conclude)(struct app *app, const void *result);
};

#define DECLARE_COMMAND(name) extern const struct command name##_command;
WR_EACH_VIEW(DECLARE_COMMAND)

/** The default is the first. */
extern const struct command *const commands[];
extern const size_t command_count;

/** NULL if there is none. */
const struct command *command_named(const char *name);

/** All of its FORMAT_BITs. */
static inline unsigned int command_formats(const struct command *command)
{
	return TABLE_FORMATS | command->other_formats;
}
