/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The recorder as a library: driven by a plain request and a descriptor, with no signal. */
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "record/machine.h"
#include "record/recorder.h"

struct caller {
	/** It is made readable to stop the recording. */
	int fd;
	bool wants_stop;
	const char *warnings;
	struct wr_recorder_outcome outcome;
};

static void on_message(void *arg, enum wr_message_kind kind, const char *message)
{
	struct caller *caller = arg;

	if (kind == WR_MESSAGE_WARNING)
		caller->warnings = text("%s%s\n", caller->warnings, message);
}

static void stop_at_once(void *arg)
{
	struct caller *caller = arg;

	caller->wants_stop = true;
	eventfd_write(caller->fd, 1);
}

/** The descriptor then stays readable, which also covers the end of perf. */
static struct wr_interruption take(void *arg)
{
	struct caller *caller = arg;
	const struct wr_interruption interruption = { caller->wants_stop ? SIGTERM : 0 };

	caller->wants_stop = false;
	return interruption;
}

static struct wr_error *record(void *arg)
{
	struct caller *caller = arg;
	const struct wr_recorder_listener listener = { caller, on_message, stop_at_once };
	const struct wr_interrupter interrupter = { caller, caller->fd, take };
	struct wr_recorder_request request = {
		.wish.needs = WR_NEED_WAITS,
		.output = "mine.data",
		.perf.program = text("%s", getenv("PERF")),
		.system_root = "root",
	};
	struct wr_recorder *recorder;
	struct wr_error *error;

	// The request alone must say where these are.
	unsetenv("PERF");
	unsetenv("WAITREPORT_ROOT");
	wr_vec_push(&request.pids, APP);
	if (!(error = wr_recorder_create(&request, &listener, &recorder)) &&
	    !(error = wr_recorder_prepare(recorder)))
		error = wr_recorder_run(recorder, &interrupter, &caller->outcome);
	wr_recorder_destroy(recorder);
	wr_recorder_request_free(&request);
	return error;
}

TEST(it_stops_when_told_and_leaves_signals_and_streams_alone)
{
	struct caller caller = { eventfd(0, EFD_CLOEXEC), .warnings = "" };
	sigset_t blocked;

	new_machine();
	add_process();
	become_user(2);
	sigemptyset(&blocked);
	sigprocmask(SIG_SETMASK, &blocked, NULL);

	const int own_stderr = dup(STDERR_FILENO);

	ck_assert(freopen("said", "w", stderr));

	struct wr_error *error = wr_guard(record, &caller);

	fflush(stderr);
	dup2(own_stderr, STDERR_FILENO);
	ck_assert_msg(!error, "%s", error ? error->message : "");
	ck_assert_str_eq(read_file("said", NULL), "");
	assert_contains(caller.warnings, "kernel.perf_event_paranoid is 2");
	ck_assert_int_eq(caller.outcome.cancelled_by, 0);
	ck_assert(exists("stopped") && exists("mine.data"));
	assert_contains(read_file("mine.data.waitreport", NULL), "\nthread 100 100 ");
	sigprocmask(SIG_SETMASK, NULL, &blocked);
	ck_assert(sigisemptyset(&blocked));
}

TEST(a_failure_is_returned)
{
	struct caller caller = { -1, .warnings = "" };

	new_machine();

	struct wr_error *error = wr_guard(record, &caller);

	ck_assert(error);
	assert_contains(error->message, "there is no process 100");
	ck_assert(!exists("attempts"));
	wr_error_free(error);
}
