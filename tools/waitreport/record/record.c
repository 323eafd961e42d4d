/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/view/figures.h"
#include "cli/app.h"
#include "record/signals.h"
#include "record/summary.h"

/** One run of `waitreport record`. */
struct record_run {
	char *const *words;
	struct record_options options;
	bool wrong_usage;
	struct wr_recorder_listener listener;
	struct signals signals;
	struct wr_recorder *recorder;
	struct wr_recorder_outcome outcome;
};

static void on_message(void *arg, enum wr_message_kind kind, const char *text)
{
	const struct record_options *options = arg;

	if (kind == WR_MESSAGE_LOG)
		fputs(text, stderr);
	else if (kind == WR_MESSAGE_WARNING)
		say("warning", text);
	else if (kind == WR_MESSAGE_REPLY || !options->quiet)
		say("note", text);
}

/** Without a command, nothing else would show that the recording has begun. */
static void on_started(void *arg)
{
	const struct record_options *options = arg;

	if (!options->request.command && !options->quiet)
		say(NULL, options->request.duration ? "recording; Ctrl-C stops early"
						    : "recording until Ctrl-C");
}

/** The cursor is left at the line's start, so that what the command prints goes over it. */
static void on_progress(void *arg, const struct wr_recorder_progress *progress)
{
	const pid_t foreground = tcgetpgrp(STDERR_FILENO);

	// A job in the background must leave the terminal alone.
	if (foreground > 0 && foreground != getpgrp())
		return;
	if (progress)
		fprintf(stderr, "Recording: %.1f s, %s", (double)progress->time / 1e9,
			wr_file_size_text(progress->bytes).text);
	if (progress && progress->knows_lost)
		fprintf(stderr, ", %" PRIu64 " event%s lost", progress->lost,
			wr_plural(progress->lost));
	fputs("\033[K\r", stderr);
	fflush(stderr);
}

static struct wr_error *print_dry_run(const struct wr_recorder *recorder)
{
	WR_AUTO_FREE char *line = wr_recorder_dry_run(recorder);

	return puts(line) < 0 || fflush(stdout) ? wr_error_create("cannot write standard output")
						: NULL;
}

static struct wr_error *record(void *arg)
{
	struct record_run *run = arg;
	struct record_options *options = &run->options;
	struct wr_error *error = record_options_parse(options, run->words);

	run->wrong_usage = error != NULL;
	if (error)
		return error;
	if (options->help) {
		record_options_print_help(stdout);
		return NULL;
	}
	if (!options->quiet && isatty(STDERR_FILENO))
		run->listener.progress = on_progress;
	if ((error = wr_recorder_create(&options->request, &run->listener, &run->recorder)))
		return error;
	if (options->request.perf.is_dry_run)
		return print_dry_run(run->recorder);
	if ((error = wr_recorder_prepare(run->recorder)) || (error = signals_take(&run->signals)))
		return error;
	error = wr_recorder_run(run->recorder, &run->signals.interrupter, &run->outcome);
	signals_release(&run->signals);
	return error || run->outcome.cancelled_by ? error : summarize(options, &run->outcome);
}

/**
 * Fill the places of standard streams that are closed, so that no pipe of the recorder's takes
 * their numbers. The command still finds them closed.
 */
static void hold_standard_streams(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		;
	if (fd >= 0)
		close(fd);
}

int record_main(char *const *words)
{
	struct record_run run = { words, .listener = { &run.options, on_message, on_started } };

	hold_standard_streams();

	struct wr_error *error = wr_guard(record, &run);
	const int status = run.outcome.command_status;
	const int fatal = WIFSIGNALED(status) ? WTERMSIG(status) : run.outcome.cancelled_by;
	const bool failed = error != NULL;

	if (error)
		say(NULL, error->message);
	if (run.wrong_usage)
		fputs("Try 'waitreport record --help'.\n", stderr);
	wr_error_free(error);
	wr_recorder_destroy(run.recorder);
	wr_recorder_request_free(&run.options.request);
	if (fatal) {
		die_by_signal(fatal);
		return 128 + fatal;
	}
	if (run.wrong_usage)
		return EXIT_WRONG_USAGE;
	return WEXITSTATUS(status) || !failed ? WEXITSTATUS(status) : EXIT_NO_RESULT;
}
