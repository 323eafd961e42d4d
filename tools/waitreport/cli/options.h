/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The command line, parsed. Options about what to read and to sum are passed on to the query as
 * they are. Only those about the output are kept here.
 */
#pragma once

#include "base/vec.h"

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_FOLDED,
	FORMAT_PPROF,
	FORMAT_TRACE,
	FORMAT_HTML,
	FORMAT_COUNT,
};

#define FORMAT_BIT(format) (1U << (format))
#define TABLE_FORMATS (FORMAT_BIT(FORMAT_TEXT) | FORMAT_BIT(FORMAT_CSV) | FORMAT_BIT(FORMAT_JSON))
/** Those that the views of call chains have as well. */
#define PROFILE_FORMATS                                                                            \
	(FORMAT_BIT(FORMAT_FOLDED) | FORMAT_BIT(FORMAT_PPROF) | FORMAT_BIT(FORMAT_TRACE) |         \
	 FORMAT_BIT(FORMAT_HTML))

enum colour_choice {
	COLOUR_AUTO,
	COLOUR_ALWAYS,
	COLOUR_NEVER,
};

struct options {
	const struct command *command;
	bool view_named;
	WR_VEC(const char *) files;
	const char *output;
	enum format format;
	bool format_given;
	enum colour_choice colour;
	bool help, version, strict, quiet;
	/** The options in the order in which they were given. The values are the arguments
	 * themselves. */
	WR_VEC(struct given_option {
		const struct option_spec *spec;
		const char *value;
	}) given;
	bool callers;
	double percent_limit;
};

/** One row of the table that both parsing and --help go by. */
struct option_spec {
	const char *name;
	char letter;
	/** What --help calls its value; NULL if it takes none. */
	const char *value;
	const char *help;
	/** Gives NULL, or what the value should have been. */
	const char *(*parse)(struct options *options, const char *value);
	/** Without a parser, the option sets the bool at this offset; or if that is 0, the query's
	 * setting of the same name. */
	size_t flag;
	/** A heading that --help puts before it. */
	const char *section;
	/** It is a setting of the query, and the words up to the next option are further values. */
	bool takes_several;
};

extern const struct option_spec option_specs[];
extern const size_t option_spec_count;

/** The heading that --help lists it under, and two of those. */
const char *option_section(const struct option_spec *spec);
#define VIEW_SECTION "Options of this view"
#define FILTER_SECTION "Filters"

/** An option of VIEW_SECTION applies to the commands that name it; any other, to all. */
bool option_applies(const struct option_spec *spec, const struct command *command);
const char *format_name(enum format format);
/** Such as "text, csv or json", for some FORMAT_BITs; to be freed. */
char *format_list(unsigned int formats);

/** It gives the query its settings and inputs. An error here is wrong usage. Free the options
 * either way. */
struct wr_error *options_parse(struct options *options, struct wr_query *query, int argc,
			       char **argv);
void options_free(struct options *options);
