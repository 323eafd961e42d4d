/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every option: its name, its help, and what it sets. */
#include "options.h"
#include "values.h"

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

/** The place of a word among some, or `count`. */
static size_t choose(const char *word, const char *const *words, size_t count)
{
	size_t i = 0;

	while (i < count && !wr_equal(word, words[i]))
		i++;
	return i;
}

/** The next item of a list, or NULL. Commas within brackets, or after a backslash, part nothing. */
static const char *next_item(struct options *options, const char **list)
{
	const char *at = *list;
	size_t size = 0, depth = 0;

	if (!at)
		return NULL;

	WR_AUTO_FREE char *item = wr_strdup(at);

	for (; *at && (*at != ',' || depth); at++) {
		depth += *at == '<' || *at == '(';
		depth -= depth && (*at == '>' || *at == ')');
		at += at[0] == '\\' && at[1] == ',';
		item[size++] = *at;
	}
	*list = *at ? at + 1 : NULL;
	return wr_pool_text(&options->texts, wr_intern(&options->texts, item, size));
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
	options->format = (enum format)choose(value, format_names, FORMAT_COUNT);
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

	options->colour = (enum colour_choice)choose(value, words, WR_COUNT(words));
	return options->colour < WR_COUNT(words) ? NULL : "auto, always or never";
}

static const char *add_ids(struct options *options, const char *list,
			   __typeof__(options->filter.pids) *ids)
{
	uint64_t id;

	for (const char *item; (item = next_item(options, &list));) {
		if (!parse_count(item, INT32_MAX, &id))
			return "numbers with commas between, such as 1234,1240";
		wr_vec_push(ids, (int32_t)id);
	}
	return NULL;
}

static const char *add_pids(struct options *options, const char *value)
{
	return add_ids(options, value, &options->filter.pids);
}

static const char *add_tids(struct options *options, const char *value)
{
	return add_ids(options, value, &options->filter.tids);
}

/** A name may hold commas itself, so the whole list counts as a name too. */
static const char *add_names(struct options *options, const char *list, wr_strings *names)
{
	wr_vec_push(names, list);
	for (const char *rest = list, *item; (item = next_item(options, &rest));)
		if (*item && !wr_equal(item, list))
			wr_vec_push(names, item);
	return *list ? NULL : "a name";
}

static const char *add_comms(struct options *options, const char *value)
{
	return add_names(options, value, &options->filter.comms);
}

static const char *add_focus(struct options *options, const char *value)
{
	return add_names(options, value, &options->filter.focus);
}

static const char *add_ignore(struct options *options, const char *value)
{
	return add_names(options, value, &options->filter.ignore);
}

static const char *add_states(struct options *options, const char *list)
{
	for (const char *item; (item = next_item(options, &list));) {
		unsigned int state = 0;

		while (state < WR_STATE_COUNT && !wr_equal(item, wr_state_name(state)))
			state++;
		if (state == WR_STATE_COUNT)
			return "some of running, sleep, blocked, iowait, stopped, idle, waiting, "
			       "runqueue, preempted and unknown";
		options->filter.states |= 1U << state;
	}
	return NULL;
}

static const char *set_time(struct options *options, const char *list)
{
	struct wr_moment *from = &options->filter.from, *to = &options->filter.to;
	const char *start = next_item(options, &list), *stop = next_item(options, &list);

	if (list || !parse_moment(start, from) || !parse_moment(stop ? stop : "", to))
		return "START,STOP in seconds of the recording's clock (52.5,53), or since its "
		       "start (+0.5,+750ms); either may be empty";
	if (from->given && to->given && from->relative == to->relative && to->ns < from->ns)
		return "a start that is before the stop";
	return NULL;
}

static const char a_duration[] = "a time with its unit, such as 500us, 1ms or 2.5s";

static const char *set_min_wait(struct options *options, const char *value)
{
	return parse_duration(value, &options->filter.min_wait) ? NULL : a_duration;
}

static const char *set_max_wait(struct options *options, const char *value)
{
	options->filter.has_max_wait = true;
	return parse_duration(value, &options->filter.max_wait) ? NULL : a_duration;
}

static const char *set_symfs(struct options *options, const char *value)
{
	options->symbols.symfs = value;
	return NULL;
}

static const char *set_kallsyms(struct options *options, const char *value)
{
	options->symbols.kallsyms = value;
	return NULL;
}

static const char *set_vmlinux(struct options *options, const char *value)
{
	options->symbols.vmlinux = value;
	return NULL;
}

static const char *set_buildid_dir(struct options *options, const char *value)
{
	options->symbols.buildid_dir = value;
	return NULL;
}

static const char *set_grouping(struct options *options, const char *value)
{
	static const char *const words[] = { "thread", "process", "name" };

	options->grouping = (enum wr_grouping)choose(value, words, WR_COUNT(words));
	options->grouping_given = true;
	return options->grouping < WR_COUNT(words) ? NULL : "thread, process or name";
}

static const char *set_percent_limit(struct options *options, const char *value)
{
	return parse_percent(value, &options->percent_limit) && options->percent_limit <= 100
		       ? NULL
		       : "a percentage from 0 to 100";
}

static const char *set_slowest(struct options *options, const char *value)
{
	return parse_count(value, INT32_MAX, &options->slowest) && options->slowest
		       ? NULL
		       : "a number from 1 up";
}

static const char *set_fail_over(struct options *options, const char *value)
{
	struct wr_gate *gate = &options->gate;
	const bool is_percent = wr_ends_with(value, "%");

	gate->has_percent |= is_percent;
	gate->has_time |= !is_percent;
	if (is_percent ? parse_percent(value, &gate->percent) : parse_duration(value, &gate->time))
		return NULL;
	return "a percentage such as 10%, or a time such as 50ms";
}

#define FLAG(member) NULL, offsetof(struct options, member)

// clang-format off
const struct option_spec option_specs[] = {
	{ "by", 0, "WHAT", " report threads syscalls files cpu ", "sum by thread, process or name", set_grouping,
	  .section = "Options of this view" },
	{ "callers", 0, NULL, " report ", "start the graph at the outermost frame", FLAG(callers) },
	{ "wakers", 0, NULL, " report ", "continue each chain with its waker's", FLAG(wakers) },
	{ "wall", 0, NULL, " report ", "add running time, by the chains of CPU samples", FLAG(wall) },
	{ "histogram", 0, NULL, " cpu ", "only the histograms", FLAG(histogram) },
	{ "asleep", 0, NULL, " cpu ", "also list who had the CPU while the threads slept",
	  FLAG(asleep) },
	{ "percent-limit", 0, "PCT", " report why files locks cpu diff ", "in text, fold away what is below this (0.5)",
	  set_percent_limit },
	{ "slowest", 0, "N", " waits syscalls ", "only the N longest, longest first", set_slowest },
	{ "each", 0, NULL, " syscalls ", "list single calls, as they return", FLAG(each) },
	{ "subsystems", 0, NULL, " syscalls ", "sum waits by part of the kernel", FLAG(subsystems) },
	{ "fail-over", 0, "LIMIT", " diff ", "exit with 3 if a chain grew by more: 10% or 50ms",
	  set_fail_over },

	{ "input", 'i', "FILE", NULL, "a recording; - is standard input (perf.data)", set_input,
	  .section = "Input and output" },
	{ "output", 'o', "FILE", NULL, "write here; the extension picks the format", set_output },
	{ "format", 0, "FORMAT", NULL, "one of the formats below", set_format },
	{ "csv", 0, NULL, NULL, "short for --format csv", set_csv },
	{ "ns", 0, NULL, NULL, "in text, give times in nanoseconds", FLAG(exact_times) },
	{ "color", 0, "WHEN", NULL, "auto, always or never", set_colour },
	{ "strict", 0, NULL, NULL, "exit with 1 if there is a warning", FLAG(strict) },
	{ "quiet", 'q', NULL, NULL, "leave out notes and progress, but not warnings", FLAG(quiet) },
	{ "help", 'h', NULL, NULL, "show this; after a view's name, that view's help", FLAG(help) },
	{ "version", 'V', NULL, NULL, "show the version", FLAG(version) },

	{ "all", 'a', NULL, NULL, "every thread of a system-wide recording, idle ones too",
	  FLAG(filter.all), .section = "Filters" },
	{ "pid", 0, "PID,...", NULL, "only these processes", add_pids },
	{ "tid", 0, "TID,...", NULL, "only these threads", add_tids },
	{ "comm", 0, "NAME,...", NULL, "only threads with these names", add_comms },
	{ "state", 0, "STATE,...", NULL, "only these states, such as sleep,iowait", add_states },
	{ "time", 0, "START,STOP", NULL, "only this window: 52.5,53 or, from the start, +1,+1.5",
	  set_time },
	{ "min-wait", 0, "TIME", NULL, "only waits at least this long, such as 1ms", set_min_wait },
	{ "max-wait", 0, "TIME", NULL, "only waits at most this long", set_max_wait },
	{ "focus", 0, "FUNCTION", NULL, "only waits under this function; * and ? match", add_focus },
	{ "ignore", 0, "FUNCTION", NULL, "no waits under this function", add_ignore },

	{ "symfs", 0, "FOLDER", NULL, "find the recorded machine's files under here", set_symfs,
	  .section = "Symbols" },
	{ "kallsyms", 0, "FILE", NULL, "a copy of its /proc/kallsyms", set_kallsyms },
	{ "vmlinux", 'k', "FILE", NULL, "its kernel image", set_vmlinux },
	{ "buildid-dir", 0, "FOLDER", NULL, "perf's build-id cache (~/.debug)", set_buildid_dir },
	{ "inline", 0, NULL, NULL, "show inlined calls as frames", FLAG(symbols.inlines) },
	{ "lines", 0, NULL, NULL, "show each frame's source file and line", FLAG(symbols.lines) },
	{ "no-demangle", 0, NULL, NULL, "leave C++ and Rust names mangled", FLAG(symbols.mangled) },
};
// clang-format on

const size_t option_spec_count = WR_COUNT(option_specs);
