/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line, parsed. */
#pragma once

#include "analysis/diff/diff.h"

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
	const struct view *view;
	bool view_named;
	WR_VEC(const char *) files;
	const char *output;
	enum format format;
	bool format_given;
	enum colour_choice colour;
	bool help, version, strict, quiet;
	bool exact_times;
	struct wr_filter filter;
	/** Its options as they were given, each after a space; or NULL. */
	char *filters_given;
	struct wr_stacks_options symbols;

	enum wr_grouping grouping;
	bool grouping_given;
	bool callers, wakers, wall;
	bool histogram, asleep;
	double percent_limit;
	/** 0 for all. */
	uint64_t slowest;
	bool each, subsystems;
	struct wr_gate gate;

	/** Copies of the items of lists. */
	struct wr_pool texts;
};

/** One row of the table that both parsing and --help go by. */
struct option_spec {
	const char *name;
	char letter;
	/** What --help calls its value; NULL if it takes none. */
	const char *value;
	/** The views that take it, between spaces; NULL for all. */
	const char *views;
	const char *help;
	/** Gives what the value should be if it is not. If NULL, the option sets the bool at
	 * `flag`. */
	const char *(*parse)(struct options *options, const char *value);
	size_t flag;
	/** A heading that --help puts before it. */
	const char *section;
};

extern const struct option_spec option_specs[];
extern const size_t option_spec_count;

bool option_applies(const struct option_spec *spec, const struct view *view);
const char *format_name(enum format format);
/** Such as "text, csv or json", for some FORMAT_BITs; to be freed. */
char *format_list(unsigned int formats);

/** An error here is wrong usage. Free the options either way. */
struct wr_error *options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);
