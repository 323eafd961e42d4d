/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/pack.h"

#include <getopt.h>
#include <signal.h>
#include <unistd.h>

#include "analysis/view/figures.h"
#include "cli/app.h"
#include "cli/help.h"
#include "record/pack/pack.h"

struct pack_run {
	int count;
	char **words;
	const char *input, *output;
	char *default_output;
	struct wr_stacks_options symbols;
	bool help, quiet, wrong_usage;
	struct wr_diag diag;
	uint64_t size;
};

/** A signal's handler must find it. */
static struct wr_pack *pack;

#define MEMBER(name) offsetof(struct pack_run, name)

// clang-format off
static const struct spec {
	const char *name;
	char letter;
	/** What --help calls its value. Without one, `member` is a bool; else a text. */
	const char *value;
	const char *help;
	size_t member;
} specs[] = {
	{ "output", 'o', "FILE", "write here (FILE.packed)", MEMBER(output) },
	{ "inline", 0, NULL, "keep inlined calls and source lines too", MEMBER(symbols.inlines) },
	{ "lines", 0, NULL, "the same", MEMBER(symbols.lines) },
	{ "symfs", 0, "FOLDER", "find the recorded machine's files under here", MEMBER(symbols.symfs) },
	{ "kallsyms", 0, "FILE", "a copy of its /proc/kallsyms", MEMBER(symbols.kallsyms) },
	{ "vmlinux", 'k', "FILE", "its kernel image", MEMBER(symbols.vmlinux) },
	{ "buildid-dir", 0, "FOLDER", "perf's build-id cache (~/.debug)", MEMBER(symbols.buildid_dir) },
	{ "quiet", 'q', NULL, "leave out notes, but not warnings", MEMBER(quiet) },
	{ "help", 'h', NULL, "show this", MEMBER(help) },
};
// clang-format on

static void print_pack_help(void)
{
	fputs("Usage: waitreport pack [OPTIONS] [FILE]\n\n"
	      "Makes one small file of any recording, which reads the same on any machine. It has call\n"
	      "chains in place of stack dumps, and carries the names and the sidecar.\n\n"
	      "Options:\n",
	      stdout);
	for (const struct spec *spec = specs; spec < specs + WR_COUNT(specs); spec++)
		print_option(stdout, spec->letter, spec->name, spec->value, spec->help);
	fputs("\nExamples:\n"
	      "  waitreport pack -o to-send.data perf.data\n"
	      "  waitreport pack --inline --lines -o with-lines.data perf.data\n\n"
	      "Exit status: 0 with a file, 1 without one, 2 for wrong usage.\n",
	      stdout);
}

static struct wr_error *parse(struct pack_run *run)
{
	// A long option without a letter is known by its place, counted from here.
	enum {
		FIRST_LONG = 256
	};
	struct option options[WR_COUNT(specs) + 1] = { 0 };
	int key;

	for (size_t i = 0; i < WR_COUNT(specs); i++)
		options[i] =
			(struct option){ specs[i].name, specs[i].value != NULL, NULL,
					 specs[i].letter ? specs[i].letter : FIRST_LONG + (int)i };
	while ((key = getopt_long(run->count, run->words, ":o:k:qh", options, NULL)) != -1) {
		size_t i = 0;

		while (i < WR_COUNT(specs) && options[i].val != key)
			i++;
		if (i == WR_COUNT(specs))
			return wr_error_create(key == ':' ? "%s needs a value"
							  : "pack has no option %s",
					       run->words[optind - 1]);
		if (specs[i].value)
			*(const char **)((char *)run + specs[i].member) = optarg;
		else
			*(bool *)((char *)run + specs[i].member) = true;
	}
	if (run->count - optind > 1)
		return wr_error_create("pack takes one recording");
	run->input = optind < run->count ? run->words[optind] : "perf.data";
	if (run->output ? !*run->output || wr_equal(run->output, "-") : wr_equal(run->input, "-"))
		return wr_error_create("pack writes to a file; give its name with -o");
	return NULL;
}

static struct wr_error *run_pack(void *arg)
{
	struct pack_run *run = arg;
	struct wr_error *error = parse(run);

	run->wrong_usage = error != NULL;
	if (!error && run->help)
		print_pack_help();
	if (error || run->help)
		return error;
	if (!run->output) {
		const size_t length = strlen(run->input) - wr_ends_with(run->input, "/");

		run->output = run->default_output =
			wr_format("%.*s.packed", (int)length, run->input);
	}
	if ((error = wr_pack(&(struct wr_location){ &run->input, 1, STDIN_FILENO }, run->output,
			     &run->symbols, &run->diag, &pack, &run->size)) ||
	    run->quiet)
		return error;

	WR_AUTO_FREE char *line =
		wr_format("wrote %s (%s)", run->output, wr_file_size_text(run->size).text);

	say(NULL, line);
	return NULL;
}

static void on_fatal_signal(int number)
{
	const char *unfinished = wr_pack_unfinished(pack);

	if (unfinished)
		unlink(unfinished);
	signal(number, SIG_DFL);
	raise(number);
}

int pack_main(int count, char **words)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGBUS };
	struct pack_run run = { count, words };

	for (size_t i = 0; i < WR_COUNT(fatal); i++)
		if (signal(fatal[i], on_fatal_signal) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	struct wr_error *error = wr_guard(run_pack, &run);
	struct wr_pack *done = pack;
	const int status = run.wrong_usage ? EXIT_WRONG_USAGE
			   : error         ? EXIT_NO_RESULT
					   : EXIT_RESULT;

	pack = NULL;
	wr_pack_destroy(done);
	say_all(&run.diag, run.quiet || error);
	if (error)
		say(NULL, error->message);
	if (run.wrong_usage)
		fputs("Try 'waitreport pack --help'.\n", stderr);
	wr_error_free(error);
	wr_diag_free(&run.diag);
	free(run.default_output);
	return status;
}
