/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <signal.h>
#include <unistd.h>

#include "cli/help.h"
#include "cli/run.h"
#include "record/pack.h"
#include "record/record.h"

struct invocation {
	int argc;
	char **argv;
	struct app app;
	bool wrong_usage;
};

static void on_fatal_signal(int number)
{
	static const char shrunk[] = "waitreport: a file shrank, or its disk failed, while it was "
				     "being read; try again once nothing is writing it\n";

	output_abandon();
	if (number == SIGBUS) {
		(void)!write(STDERR_FILENO, shrunk, sizeof(shrunk) - 1);
		_exit(EXIT_NO_RESULT);
	}
	signal(number, SIG_DFL);
	raise(number);
}

static void handle_signals(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGBUS };

	for (size_t i = 0; i < WR_COUNT(fatal); i++)
		if (signal(fatal[i], on_fatal_signal) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	// These then become errors of write().
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

static struct wr_error *run(void *arg)
{
	struct invocation *invocation = arg;
	struct app *app = &invocation->app;
	struct options *options = &app->options;
	struct wr_error *error = app_init(app);

	if (error)
		return error;
	error = options_parse(options, app->query, invocation->argc, invocation->argv);
	invocation->wrong_usage = error && error != &wr_error_no_memory;
	if (options->help || options->version)
		options->output = NULL;
	if (error || (error = app_open(app)))
		return error;
	if (options->help)
		print_help(app->text.file, options);
	else if (options->version)
		fputs("waitreport " WR_VERSION "\n", app->text.file);
	else
		return run_command(app);
	return NULL;
}

int main(int argc, char **argv)
{
	struct invocation invocation = { argc, argv };
	struct app *app = &invocation.app;

	setvbuf(stderr, NULL, _IOLBF, 0);
	if (argc > 1 && wr_equal(argv[1], "record"))
		return record_main(argv + 2);
	if (argc > 1 && wr_equal(argv[1], "pack"))
		return pack_main(argc - 1, argv + 1);
	handle_signals();

	struct wr_error *error = wr_guard(run, &invocation);
	const bool too_strict = app->options.strict && wr_pool_count(&app->diag.warnings);
	struct wr_error *write_error = output_close(&app->output, !error && !too_strict);
	enum exit_status status = error || write_error || too_strict ? EXIT_NO_RESULT : app->status;

	// Notes are about a result, so without one they would only hide the reason.
	say_all(&app->diag, app->options.quiet || error || write_error || app->output.reader_left);
	if (error || write_error)
		say(NULL, wr_error_message(error ? error : write_error));
	else if (too_strict)
		say(NULL, "there were warnings, and --strict was given");
	if (invocation.wrong_usage) {
		fputs("Try 'waitreport --help'.\n", stderr);
		status = EXIT_WRONG_USAGE;
	}
	wr_error_free(error);
	wr_error_free(write_error);
	app_free(app);
	return (int)status;
}
