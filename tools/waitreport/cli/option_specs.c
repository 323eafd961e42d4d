/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every option: its name, its help, and what it sets. */
#include "base/parse.h"
#include "cli/options.h"

static const char *const format_names[FORMAT_COUNT] = { "text",  "csv",   "json", "folded",
							"pprof", "trace", "html" };

const char *format_name(enum format format)
{
	return format_names[format];
}

char *format_list(unsigned int formats)
{
	char *list = wr_strdup("");

	for (enum format format = 0; format < FORMAT_COUNT; format++)
		if (formats & FORMAT_BIT(format))
			wr_append(&list, "%s%s",
				  !*list                  ? ""
				  : formats >> format > 1 ? ", "
							  : " or ",
				  format_names[format]);
	return list;
}

static const char *set_input(struct options *options, const char *value)
{
	wr_vec_push(&options->files, value);
	return NULL;
}

static const char *set_output(struct options *options, const char *value)
{
	options->output = wr_equal(value, "-") ? NULL : value;
	return *value ? NULL : "a file name";
}

static const char *set_format(struct options *options, const char *value)
{
	options->format = (enum format)wr_parse_choice(value, format_names, FORMAT_COUNT);
	options->format_given = true;
	return options->format < FORMAT_COUNT ? NULL
					      : "text, csv, json, folded, pprof, trace or html";
}

static const char *set_csv(struct options *options, const char *value)
{
	return set_format(options, "csv");
}

static const char *set_colour(struct options *options, const char *value)
{
	static const char *const words[] = { "auto", "always", "never" };

	options->colour = (enum colour_choice)wr_parse_choice(value, words, WR_COUNT(words));
	return options->colour < WR_COUNT(words) ? NULL : "auto, always or never";
}

static const char *set_percent_limit(struct options *options, const char *value)
{
	return wr_parse_percent(value, &options->percent_limit) && options->percent_limit <= 100
		       ? NULL
		       : "a percentage from 0 to 100";
}

#define FLAG(member) NULL, offsetof(struct options, member)

// clang-format off
const struct option_spec option_specs[] = {
	{ "by", 0, "WHAT", "sum by thread, process or name",
	  .section = VIEW_SECTION },
	{ "callers", 0, NULL, "start the graph at the outermost frame", FLAG(callers) },
	{ "wakers", 0, NULL, "continue each chain with its waker's" },
	{ "wall", 0, NULL, "add running time, by the chains of CPU samples" },
	{ "histogram", 0, NULL, "only the histograms" },
	{ "asleep", 0, NULL, "also list who had the CPU while the threads slept" },
	{ "percent-limit", 0, "PCT", "in text, fold away what is below this (0.5)",
	  set_percent_limit },
	{ "slowest", 0, "N", "only the N longest, longest first" },
	{ "each", 0, NULL, "list single calls, as they return" },
	{ "subsystems", 0, NULL, "sum waits by part of the kernel" },
	{ "fail-over", 0, "LIMIT", "exit with 3 if a chain grew by more: 10% or 50ms" },
	{ "fail-over-count", 0, "N", "the same for its number of waits: 10% or 20" },
	{ "before", 0, "FILE...", "repeated runs, in place of BEFORE", .takes_several = true },
	{ "after", 0, "FILE...", "repeated runs, in place of AFTER", .takes_several = true },

	{ "input", 'i', "FILE", "a recording; - is standard input (perf.data)", set_input,
	  .section = "Input and output" },
	{ "output", 'o', "FILE", "write here; the extension picks the format", set_output },
	{ "format", 0, "FORMAT", "one of the formats below", set_format },
	{ "csv", 0, NULL, "short for --format csv", set_csv },
	{ "ns", 0, NULL, "in text, give times in nanoseconds" },
	{ "color", 0, "WHEN", "auto, always or never", set_colour },
	{ "strict", 0, NULL, "exit with 1 if there is a warning", FLAG(strict) },
	{ "quiet", 'q', NULL, "leave out notes and progress, but not warnings", FLAG(quiet) },
	{ "help", 'h', NULL, "show this; after a view's name, that view's help", FLAG(help) },
	{ "version", 'V', NULL, "show the version", FLAG(version) },

	{ "all", 'a', NULL, "every thread of a system-wide recording, idle ones too", .section = FILTER_SECTION },
	{ "pid", 0, "PID,...", "only these processes" },
	{ "tid", 0, "TID,...", "only these threads" },
	{ "comm", 0, "NAME,...", "only threads with these names" },
	{ "state", 0, "STATE,...", "only these states, such as sleep,iowait" },
	{ "time", 0, "START,STOP", "only this window: 52.5,53 or, from the start, +1,+1.5" },
	{ "min-wait", 0, "TIME", "only waits at least this long, such as 1ms" },
	{ "max-wait", 0, "TIME", "only waits at most this long" },
	{ "focus", 0, "FUNCTION", "only waits under this function; * and ? match" },
	{ "ignore", 0, "FUNCTION", "no waits under this function" },

	{ "symfs", 0, "FOLDER", "find the recorded machine's files under here",
	  .section = "Symbols" },
	{ "kallsyms", 0, "FILE", "a copy of its /proc/kallsyms" },
	{ "vmlinux", 'k', "FILE", "its kernel image" },
	{ "buildid-dir", 0, "FOLDER", "perf's build-id cache (~/.debug)" },
	{ "inline", 0, NULL, "show inlined calls as frames" },
	{ "lines", 0, NULL, "show each frame's source file and line" },
	{ "no-demangle", 0, NULL, "leave C++ and Rust names mangled" },
};
// clang-format on

const size_t option_spec_count = WR_COUNT(option_specs);

const char *option_section(const struct option_spec *spec)
{
	while (!spec->section)
		spec--;
	return spec->section;
}
