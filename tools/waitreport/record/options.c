/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/options.h"

#include "base/parse.h"
#include "cli/help.h"

/** Less would not hold a file's header and names. */
#define SMALLEST_LIMIT (64 << 10)
/** Node's event loop alone has a frame of 15 kB. */
#define JIT_STACK_SIZE 32768
/** The kernel copies no more of a stack. */
#define LARGEST_STACK_SIZE 65528

static const char *set_all(struct wr_recorder_request *request, const char *value)
{
	request->wish.system_wide = true;
	return NULL;
}

static const char *add_pids(struct wr_recorder_request *request, const char *value)
{
	WR_AUTO_FREE char *list = wr_strdup(value);
	uint64_t pid;

	for (char *rest = list; rest;) {
		if (!wr_parse_count(strsep(&rest, ","), INT32_MAX, &pid) || !pid)
			return "numbers with commas between, such as 1234,1240";
		wr_vec_push(&request->pids, (int32_t)pid);
	}
	return NULL;
}

/** As a parser of an option does. A bare number is in seconds. */
static const char *parse_length(const char *value, uint64_t *ret)
{
	WR_AUTO_FREE char *in_seconds = wr_format("%ss", value);

	// In that order, or "5m" would be milliseconds.
	return (wr_parse_duration(value, ret) ||
		(!value[strspn(value, "0123456789.")] && wr_parse_duration(in_seconds, ret))) &&
			       *ret
		       ? NULL
		       : "a time above 0, such as 10s or 2min";
}

static const char *set_duration(struct wr_recorder_request *request, const char *value)
{
	return parse_length(value, &request->duration);
}

static const char *set_last(struct wr_recorder_request *request, const char *value)
{
	return parse_length(value, &request->last);
}

static const char *set_until_wait(struct wr_recorder_request *request, const char *value)
{
	return wr_parse_duration(value, &request->until_wait) && request->until_wait
		       ? NULL
		       : "a time above 0 with its unit, such as 200ms or 2s";
}

static const char *set_max_size(struct wr_recorder_request *request, const char *value)
{
	return wr_parse_size(value, &request->max_size) &&
			       (!request->max_size || request->max_size >= SMALLEST_LIMIT)
		       ? NULL
		       : "a size of 64K or more, such as 20M or 1G";
}

static const char *set_stack_size(struct wr_recorder_request *request, const char *value)
{
	uint64_t size;

	if (!wr_parse_size(value, &size) || !size || size > LARGEST_STACK_SIZE + 8)
		return "a size of up to 64K, such as 16K";
	request->stack_size = wr_min((size + 7) / 8 * 8, LARGEST_STACK_SIZE);
	request->sets_stack_size = true;
	return NULL;
}

static const char *set_no_syscalls(struct wr_recorder_request *request, const char *value)
{
	request->wish.needs &= ~(unsigned int)(WR_NEED_SYSCALLS | WR_NEED_FILES);
	return NULL;
}

static const char *set_light(struct wr_recorder_request *request, const char *value)
{
	request->wish.light = true;
	request->stack_size = 0;
	return set_no_syscalls(request, value);
}

static const char *set_cpu(struct wr_recorder_request *request, const char *value)
{
	request->wish.needs |= WR_NEED_CPU;
	return NULL;
}

static const char *set_wall(struct wr_recorder_request *request, const char *value)
{
	request->wish.needs |= WR_NEED_WALL;
	return NULL;
}

static const char *set_min_wait(struct wr_recorder_request *request, const char *value)
{
	return wr_parse_duration(value, &request->wish.min_wait)
		       ? NULL
		       : "a time with its unit, such as 500us, 1ms or 2.5s";
}

static const char *set_output(struct wr_recorder_request *request, const char *value)
{
	request->output = value;
	return *value && !wr_equal(value, "-") ? NULL : "the name of a file";
}

/** The snapshot copies as much of a stack as perf does. A wrong value is left for perf to refuse.
 */
static const char *note_call_graph(struct wr_recorder_request *request, const char *value)
{
	uint64_t size;

	if (wr_starts_with(value, "dwarf,") &&
	    wr_parse_count(value + strlen("dwarf,"), UINT16_MAX, &size))
		request->stack_size = size;
	return NULL;
}

#define FLAG(member) NULL, offsetof(struct record_options, member)

// clang-format off
static const struct spec {
	const char *name;
	char letter;
	/** What --help calls its value; NULL if it takes none. */
	const char *value;
	/** NULL for an option of perf's that we only take note of. */
	const char *help;
	/** Gives NULL, or what the value should have been. Without it, the bool at `flag` is set. */
	const char *(*parse)(struct wr_recorder_request *request, const char *value);
	size_t flag;
} specs[] = {
	{ "pid", 'p', "PID,...", "record these running processes", add_pids },
	{ "all-cpus", 'a', NULL, "record the whole machine", set_all },
	{ "duration", 0, "TIME", "stop recording after this long, such as 10s", set_duration },
	{ "max-size", 0, "SIZE", "stop before the file is larger, such as 100M", set_max_size },
	{ "last", 0, "TIME", "keep only the latest stretch, such as 5s", set_last },
	{ "until-wait", 0, "TIME", "stop after a wait this long that is not idle", set_until_wait },
	{ "no-syscalls", 0, NULL, "cheaper: only the syscalls that wait", set_no_syscalls },
	{ "light", 0, NULL, "cheapest: frame pointers, and no syscalls", set_light },
	{ "stack-size", 0, "SIZE", "unwind this much of each stack (8K)", set_stack_size },
	{ "jit", 0, NULL, "have Node and Python name their functions", FLAG(request.names_jit_code) },
	{ "cpu", 0, NULL, "add what the cpu view needs: all CPUs, and interrupts", set_cpu },
	{ "wall", 0, NULL, "add CPU samples, for report --wall", set_wall },
	{ "min-wait", 0, "TIME", "save what the kernel can on shorter waits", set_min_wait },
	{ "no-probe", 0, NULL, "add no kernel probe for paths", FLAG(request.no_probe) },
	{ "output", 'o', "FILE", "write here (perf.data), and to FILE.waitreport", set_output },
	{ "dry-run", 0, NULL, "print the perf line instead of recording", FLAG(request.perf.is_dry_run) },
	{ "quiet", 'q', NULL, "leave out notes and the summary, but not warnings", FLAG(quiet) },
	{ "help", 'h', NULL, "show this", FLAG(help) },

	{ "call-graph", 0, NULL, NULL, note_call_graph },
	{ "mmap-pages", 'm', NULL, NULL, FLAG(request.perf.sets_buffers) },
	{ "realtime", 'r', NULL, NULL, FLAG(request.perf.sets_priority) },
	{ "verbose", 'v', NULL, NULL, FLAG(request.perf.verbose) },
	{ "overwrite", 0, NULL, NULL, FLAG(request.perf.overwrites) },
};

/** Options of perf's that would take the clock, the start, the target or the file from us. */
static const struct spec reserved[] = {
	{ "clockid", 'k' }, { "control" }, { "delay", 'D' }, { "tid", 't' }, { "uid", 'u' },
	{ "switch-output" }, { "switch-output-event" }, { "timestamp-filename" },
};
// clang-format on

struct parser {
	struct record_options *options;
	char *const *next;
};

/** By its letter, or if that is 0 by its name. */
static const struct spec *find(const struct spec *table, size_t count, char letter,
			       const char *name)
{
	for (const struct spec *spec = table; spec < table + count; spec++)
		if (letter ? spec->letter == letter : wr_equal(spec->name, name))
			return spec;
	return NULL;
}

static bool takes_value(char letter, const char *name)
{
	const struct spec *spec = find(specs, WR_COUNT(specs), letter, name);

	return spec && spec->help ? spec->value != NULL
				  : wr_recorder_option_takes_value(letter, name);
}

/** perf takes the start of a long name for the whole. Its --cpu is another option than ours. */
static const char *in_full(const char *name)
{
	const char *full = wr_recorder_option_in_full(name);

	return find(specs, WR_COUNT(specs), 0, name) || wr_equal(full, "cpu") ? name : full;
}

static void pass_on(struct wr_recorder_request *request, const char *option, const char *attached,
		    const char *value)
{
	wr_words_add(&request->perf.options, "%s%s%s", option,
		     attached && option[1] == '-' ? "=" : "", attached ? attached : "");
	if (value && !attached)
		wr_words_add(&request->perf.options, "%s", value);
}

/** `option` is "-x" or "--name", and `attached` the value in the same word, if there is one. */
static struct wr_error *apply(struct parser *parser, const char *option, const char *attached)
{
	struct wr_recorder_request *request = &parser->options->request;
	const char letter = (char)(option[1] == '-' ? '\0' : option[1]);
	const char *name = letter ? NULL : in_full(option + 2);
	const struct spec *spec = find(specs, WR_COUNT(specs), letter, name);
	const char *value = attached;

	if (find(reserved, WR_COUNT(reserved), letter, name))
		return wr_error_create("%s cannot be passed to perf; add it to the line that "
				       "--dry-run prints, and run that",
				       option);
	if (!value && takes_value(letter, name)) {
		if (!*parser->next)
			return wr_error_create("%s needs a value", option);
		value = *parser->next++;
	}
	if (spec && !spec->parse)
		*(bool *)((char *)parser->options + spec->flag) = true;
	if (!spec || !spec->help)
		pass_on(request, option, attached, value);
	if (!spec)
		return NULL;
	if (value && spec->help && !spec->value)
		return wr_error_create("--%s takes no value", spec->name);

	const char *wanted = spec->parse ? spec->parse(request, value) : NULL;

	return wanted ? wr_error_create("--%s takes %s, not '%s'", spec->name, wanted, value)
		      : NULL;
}

static struct wr_error *parse_option(struct parser *parser, const char *word)
{
	struct wr_error *error = NULL;

	if (word[1] == '-') {
		const size_t length = strcspn(word, "=");
		WR_AUTO_FREE char *option = wr_strndup(word, length);

		return apply(parser, option, word[length] ? word + length + 1 : NULL);
	}
	for (const char *at = word + 1; *at && !error; at++) {
		const bool has_value =
			at[1] && (takes_value(*at, "") || wr_recorder_option_allows_value(*at));

		error = apply(parser, (const char[]){ '-', *at, '\0' }, has_value ? at + 1 : NULL);
		if (has_value)
			break;
	}
	return error;
}

static struct wr_error *check(const struct wr_recorder_request *request)
{
	if (request->pids.count && request->wish.system_wide)
		return wr_error_create("give either -p or -a, not both");
	if (request->pids.count && request->command)
		return wr_error_create("give either -p or a command, not both; --duration says for "
				       "how long to record");
	if (request->wish.light && request->sets_stack_size)
		return wr_error_create("give either --light or --stack-size, not both");
	if (!request->pids.count && !request->command && !request->wish.system_wide)
		return wr_error_create("say what to record: -- COMMAND, -p PID or -a");
	return NULL;
}

struct wr_error *record_options_parse(struct record_options *options, char *const *words)
{
	struct wr_recorder_request *request = &options->request;
	const char *perf = getenv("PERF");
	struct parser parser = { options, words };
	struct wr_error *error = NULL;

	*request = (struct wr_recorder_request){
		.wish.needs = WR_NEED_WAITS | WR_NEED_WAKERS | WR_NEED_SYSCALLS | WR_NEED_FILES,
		.output = "perf.data",
		.stack_size = WR_DEFAULT_STACK_SIZE,
		.perf.program = perf && *perf ? perf : NULL,
		.system_root = secure_getenv("WAITREPORT_ROOT"),
	};
	while (!error && *parser.next && (*parser.next)[0] == '-' && (*parser.next)[1]) {
		const char *word = *parser.next++;

		if (wr_equal(word, "--"))
			break;
		error = parse_option(&parser, word);
	}
	if (request->names_jit_code && request->stack_size == WR_DEFAULT_STACK_SIZE &&
	    !request->sets_stack_size) {
		request->stack_size = JIT_STACK_SIZE;
		request->sets_stack_size = !request->perf.options.count;
	}
	request->command = *parser.next ? parser.next : NULL;
	return error || options->help ? error : check(request);
}

void record_options_print_help(FILE *out)
{
	fputs("Usage: waitreport record [OPTIONS] -- COMMAND...\n"
	      "       waitreport record [OPTIONS] -p PID,...\n"
	      "       waitreport record [OPTIONS] -a [-- COMMAND...]\n\n"
	      "Records the events that the views need, as far as this kernel has them, into one file.\n"
	      "It records until the command or the processes end, or until Ctrl-C or --duration.\n\n"
	      "Options:\n",
	      out);
	for (const struct spec *spec = specs; spec->help; spec++)
		print_option(out, spec->letter, spec->name, spec->value, spec->help);
	fputs("With any other option, or if $PERF names a perf, perf record is run and is given it.\n\n"
	      "Examples:\n"
	      "  waitreport record -- make -j8\n"
	      "  waitreport record -p 1234 --duration 10s     where does it wait, or hang?\n"
	      "  waitreport record -a --light --duration 5s -o busy.data\n"
	      "  waitreport record -p 1234 --last 2s --until-wait 200ms     catch a rare stall\n\n"
	      "Exit status: the command's; 1 if recording failed, 2 for wrong usage.\n",
	      out);
}
