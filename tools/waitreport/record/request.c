/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/request.h"

#include <inttypes.h>

#include "base/parse.h"
#include "cli/help.h"
#include "sources/perf/header/meta.h"

static const char *set_all(struct request *request, const char *value)
{
	request->wish.system_wide = true;
	return NULL;
}

static const char *add_pids(struct request *request, const char *value)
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

static const char *set_duration(struct request *request, const char *value)
{
	WR_AUTO_FREE char *in_seconds = wr_format("%ss", value);

	// In that order, or "5m" would be milliseconds.
	return (wr_parse_duration(value, &request->duration) ||
		(!value[strspn(value, "0123456789.")] &&
		 wr_parse_duration(in_seconds, &request->duration))) &&
			       request->duration
		       ? NULL
		       : "a time above 0, such as 10s or 2min";
}

static const char *set_light(struct request *request, const char *value)
{
	request->wish.light = true;
	request->stack_size = 0;
	request->wish.needs &= ~(unsigned int)(NEED_SYSCALLS | NEED_FILES);
	return NULL;
}

static const char *set_cpu(struct request *request, const char *value)
{
	request->wish.needs |= NEED_CPU;
	return NULL;
}

static const char *set_wall(struct request *request, const char *value)
{
	request->wish.needs |= NEED_WALL;
	return NULL;
}

static const char *set_min_wait(struct request *request, const char *value)
{
	return wr_parse_duration(value, &request->wish.min_wait)
		       ? NULL
		       : "a time with its unit, such as 500us, 1ms or 2.5s";
}

static const char *set_output(struct request *request, const char *value)
{
	request->output = value;
	return *value && !wr_equal(value, "-") ? NULL : "the name of a file";
}

/** perf says what is wrong with it. */
static const char *note_call_graph(struct request *request, const char *value)
{
	uint64_t size;

	if (wr_starts_with(value, "dwarf,") &&
	    wr_parse_count(value + strlen("dwarf,"), UINT16_MAX, &size))
		request->stack_size = size;
	return NULL;
}

#define FLAG(member) NULL, offsetof(struct request, member)

// clang-format off
static const struct spec {
	const char *name;
	char letter;
	/** What --help calls its value; NULL if it takes none. */
	const char *value;
	/** NULL for an option of perf's that we only take note of. */
	const char *help;
	/** As in option_spec. */
	const char *(*parse)(struct request *request, const char *value);
	size_t flag;
} specs[] = {
	{ "pid", 'p', "PID,...", "record these running processes", add_pids },
	{ "all-cpus", 'a', NULL, "record the whole machine", set_all },
	{ "duration", 0, "TIME", "stop recording after this long, such as 10s", set_duration },
	{ "light", 0, NULL, "for busy machines: frame pointers, and no syscalls", set_light },
	{ "cpu", 0, NULL, "add what the cpu view needs: all CPUs, and interrupts", set_cpu },
	{ "wall", 0, NULL, "add CPU samples, for report --wall", set_wall },
	{ "min-wait", 0, "TIME", "save what the kernel can on shorter waits", set_min_wait },
	{ "no-probe", 0, NULL, "add no kernel probe for paths", FLAG(no_probe) },
	{ "output", 'o', "FILE", "write here (perf.data), and to FILE.waitreport", set_output },
	{ "dry-run", 0, NULL, "print the perf line instead of recording", FLAG(dry_run) },
	{ "quiet", 'q', NULL, "leave out notes and the summary, but not warnings", FLAG(quiet) },
	{ "help", 'h', NULL, "show this", FLAG(help) },

	{ "call-graph", 0, NULL, NULL, note_call_graph },
	{ "mmap-pages", 'm', NULL, NULL, FLAG(sets_buffers) },
	{ "realtime", 'r', NULL, NULL, FLAG(sets_priority) },
	{ "verbose", 'v', NULL, NULL, FLAG(verbose) },
	{ "overwrite", 0, NULL, NULL, FLAG(overwrites) },
};

/** Options of perf's that would take the clock, the start, the target or the file from us. */
static const struct spec reserved[] = {
	{ "clockid", 'k' }, { "control" }, { "delay", 'D' }, { "tid", 't' }, { "uid", 'u' },
	{ "switch-output" }, { "switch-output-event" }, { "timestamp-filename" },
};
// clang-format on

struct parser {
	struct request *request;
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

	return spec && spec->help ? spec->value != NULL : wr_perf_option_takes_value(letter, name);
}

static void pass_on(struct request *request, const char *option, const char *attached,
		    const char *value)
{
	add_word(&request->for_perf, "%s%s%s", option, attached && option[1] == '-' ? "=" : "",
		 attached ? attached : "");
	if (value && !attached)
		add_word(&request->for_perf, "%s", value);
}

/** `option` is "-x" or "--name", and `attached` the value in the same word, if there is one. */
static struct wr_error *apply(struct parser *parser, const char *option, const char *attached)
{
	struct request *request = parser->request;
	const char letter = (char)(option[1] == '-' ? '\0' : option[1]);
	const struct spec *spec = find(specs, WR_COUNT(specs), letter, option + 2);
	const char *value = attached;

	if (find(reserved, WR_COUNT(reserved), letter, option + 2))
		return wr_error_create("%s cannot be passed to perf; add it to the line that "
				       "--dry-run prints, and run that",
				       option);
	if (!value && takes_value(letter, option + 2)) {
		if (!*parser->next)
			return wr_error_create("%s needs a value", option);
		value = *parser->next++;
	}
	if (spec && !spec->parse)
		*(bool *)((char *)request + spec->flag) = true;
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
		// The values of these three are optional, and so can only be attached.
		const bool has_value = at[1] && (takes_value(*at, NULL) || strchr("ISz", *at));

		error = apply(parser, (const char[]){ '-', *at, '\0' }, has_value ? at + 1 : NULL);
		if (has_value)
			break;
	}
	return error;
}

static struct wr_error *check(const struct request *request)
{
	if (request->pids.count && request->wish.system_wide)
		return wr_error_create("give either -p or -a, not both");
	if (request->pids.count && request->command)
		return wr_error_create("give either -p or a command, not both; --duration says for "
				       "how long to record");
	if (!request->pids.count && !request->command && !request->wish.system_wide)
		return wr_error_create("say what to record: -- COMMAND, -p PID or -a");
	return NULL;
}

struct wr_error *request_parse(struct request *request, char *const *words)
{
	struct parser parser = { request, words };
	struct wr_error *error = NULL;

	*request = (struct request){
		.wish.needs = NEED_WAITS | NEED_WAKERS | NEED_SYSCALLS | NEED_FILES,
		.output = "perf.data",
		.stack_size = 8192,
	};
	while (!error && *parser.next && (*parser.next)[0] == '-' && (*parser.next)[1]) {
		const char *word = *parser.next++;

		if (wr_equal(word, "--"))
			break;
		error = parse_option(&parser, word);
	}
	request->command = *parser.next ? parser.next : NULL;
	while (parser.next[request->command_words])
		request->command_words++;
	return error || request->help ? error : check(request);
}

void request_free(struct request *request)
{
	wr_vec_free(&request->pids);
	free_words(&request->for_perf);
}

char *request_pid_list(const struct request *request)
{
	char *list = wr_strdup("");

	wr_vec_each(pid, &request->pids)
		wr_append(&list, "%s%" PRId32, *list ? "," : "", *pid);
	return list;
}

void request_print_help(FILE *out)
{
	fputs("Usage: waitreport record [OPTIONS] -- COMMAND...\n"
	      "       waitreport record [OPTIONS] -p PID,...\n"
	      "       waitreport record [OPTIONS] -a [-- COMMAND...]\n\n"
	      "Runs perf record with the events that the views need, as far as this kernel has them.\n"
	      "It records until the command or the processes end, or until Ctrl-C or --duration.\n\n"
	      "Options:\n",
	      out);
	for (const struct spec *spec = specs; spec->help; spec++)
		print_option(out, spec->letter, spec->name, spec->value, spec->help);
	fputs("Any other option is passed to perf record. $PERF names another perf than the PATH's.\n\n"
	      "Examples:\n"
	      "  waitreport record -- make -j8\n"
	      "  waitreport record -p 1234 --duration 10s     where does it wait, or hang?\n"
	      "  waitreport record -a --light --duration 5s -o busy.data\n"
	      "  waitreport record --cpu -m 256M -- ./server\n\n"
	      "Exit status: the command's; 1 if recording failed, 2 for wrong usage.\n",
	      out);
}
