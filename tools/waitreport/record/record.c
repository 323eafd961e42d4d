/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/words.h"
#include "cli/app.h"
#include "linux/task_state.h"
#include "record/command.h"
#include "record/perf.h"
#include "record/probe.h"
#include "record/snapshot.h"
#include "record/store.h"
#include "record/summary.h"

/** How often to see whether the processes of -p are still there. */
#define WATCH_PERIOD (250 * WR_MS)

struct session {
	char *const *words;
	struct request request;
	bool wrong_usage;
	struct host host;
	struct setup setup;
	struct signals signals;
	struct store store;
	struct probe probe;
	struct command command;
	struct perf perf;
	struct wr_snapshot sidecar;
	struct snapshot snapshot;
	/** The signal that came before anything was recorded, or 0. */
	int cancelled_by;
};

static void warn_of(struct wr_error *error)
{
	if (error)
		say("warning", error->message);
	wr_error_free(error);
}

static struct wr_error *check_processes(const struct session *session)
{
	wr_vec_each(pid, &session->request.pids) {
		WR_AUTO_FREE char *folder = system_path("/proc/%" PRId32, *pid);
		WR_AUTO_FREE char *text = system_text("/proc/%" PRId32 "/status", *pid);
		const char *group = value_after(text, "Tgid:");
		struct stat status;

		if (stat(folder, &status) < 0 || !process_is_alive(*pid))
			return wr_error_create("there is no process %" PRId32
					       "; `pgrep NAME` finds one by its name",
					       *pid);
		if (group && strtol(group, NULL, 10) != *pid)
			return wr_error_create("%" PRId32
					       " is a thread; record its process: -p %ld",
					       *pid, strtol(group, NULL, 10));
		if (status.st_uid != geteuid() && !session->host.privileged)
			return wr_error_create("process %" PRId32 " is another user's; run: sudo "
					       "waitreport record -p %" PRId32,
					       *pid, *pid);
	}
	return NULL;
}

/** With `command_pid`, the command is recorded as a running process. */
static word_list perf_line(const struct session *session, const char *program, const char *output,
			   pid_t command_pid)
{
	const struct setup *setup = &session->setup;
	WR_AUTO_FREE char *pids = command_pid ? wr_format("%d", (int)command_pid)
					      : request_pid_list(&session->request);
	word_list words = { 0 };

	add_word(&words, "%s", program);
	add_word(&words, "record");
	if (plan_is_system_wide(&setup->offer, &setup->wish)) {
		add_word(&words, "-a");
	} else if (*pids) {
		add_word(&words, "-p");
		add_word(&words, "%s", pids);
	}
	setup_add_options(setup, &words);
	if (!wr_equal(output, "perf.data")) {
		add_word(&words, "-o");
		add_word(&words, "%s", output);
	}
	return words;
}

/** The line that records the same by hand, where perf starts the command and keeps the time. */
static struct wr_error *print_line(const struct session *session)
{
	const struct request *request = &session->request;
	const char *named = getenv("PERF");
	word_list words = perf_line(session, named && *named ? named : "perf", request->output, 0);

	if (request->command || request->duration)
		add_word(&words, "--");
	for (size_t i = 0; i < request->command_words; i++)
		add_word(&words, "%s", request->command[i]);
	if (!request->command && request->duration) {
		add_word(&words, "sleep");
		add_word(&words, "%.9g", (double)request->duration / 1e9);
	}

	WR_AUTO_FREE char *line = wr_shell_words((const char *const *)words.data, words.count);

	free_words(&words);
	setup_explain(&session->setup);
	if (setup_wants_probe(&session->setup) && !request->quiet)
		say("note", "this line records no paths: on this kernel they take a probe, which "
			    "`waitreport record` adds and removes");
	return puts(line) < 0 || fflush(stdout) ? wr_error_create("cannot write standard output")
						: NULL;
}

/** Whether the events' times can be compared with ours. */
static bool shares_clock(const struct host *host)
{
	return host_perf_has(host, "--clockid") && host->offer.kernel >= WR_KERNEL(4, 1, 0);
}

/** Without an error, perf is recording, unless a signal has cancelled it all. */
static struct wr_error *start_perf(struct session *session)
{
	const struct host *host = &session->host;
	struct perf *perf = &session->perf;
	struct wr_error *error = NULL;

	while (!error) {
		word_list words = perf_line(session, host->perf, session->store.unfinished,
					    session->command.pid);

		if (shares_clock(host))
			add_word(&words, "--clockid=monotonic");
		error = perf_start(perf, &words, host_perf_has(host, "--control"));
		free_words(&words);
		if (error)
			break;
		session->cancelled_by =
			perf_enable(perf, &session->signals, session->store.unfinished);
		if (session->cancelled_by || perf->pid)
			break;

		WR_AUTO_FREE char *complaint = perf_complaint(perf);

		perf_close(perf);
		store_discard(&session->store);
		if (!(error = check_processes(session)))
			error = setup_step_down(&session->setup, complaint);
	}
	return error;
}

static void take_snapshot(struct session *session)
{
	const struct request *request = &session->request;
	struct snapshot *snapshot = &session->snapshot;
	id_list pids = { 0 };

	if (request->wish.system_wide)
		system_ids(&pids, "/proc");
	wr_vec_each(pid, &request->pids)
		wr_vec_push(&pids, *pid);
	// Stacks come to 16 kB of text each, which is too much for a whole machine.
	wr_vec_each(pid, &pids)
		if (*pid != session->command.pid)
			snapshot_threads(snapshot, *pid,
					 request->pids.count ? request->stack_size : 0);
	wr_vec_each(pid, &pids)
		if (*pid != session->command.pid && *pid != session->perf.pid)
			snapshot_descriptors(snapshot, *pid, false);
	wr_vec_free(&pids);
	if (snapshot->was_refused && !request->quiet)
		say("note",
		    "/proc does not show us all the syscalls and descriptors from before the "
		    "recording; use sudo to have them");
}

static void note_start(struct session *session)
{
	const struct request *request = &session->request;
	struct wr_snapshot *sidecar = &session->sidecar;

	sidecar->command_pid = session->command.pid;
	for (size_t i = 0; i < request->command_words; i++)
		wr_vec_push(&sidecar->command, wr_snapshot_text(sidecar, request->command[i]));
	// With --overwrite, what happens after the snapshot may not be in the recording either.
	if (request->overwrites || !shares_clock(&session->host))
		return;
	// While the command is held, its descriptors cannot change.
	if (session->command.pid)
		snapshot_descriptors(&session->snapshot, session->command.pid, true);
	sidecar->start = recording_clock();
	take_snapshot(session);
}

static bool has_subject(struct session *session)
{
	const struct request *request = &session->request;

	if (request->command)
		return command_is_running(&session->command);
	wr_vec_each(pid, &request->pids)
		if (process_is_alive(*pid))
			return true;
	return !request->pids.count;
}

/** A signal is the command's to deal with, and the recording goes on while it does. */
static void pass_on(struct session *session, struct interruption interruption)
{
	if (interruption.number && !interruption.from_terminal &&
	    command_is_running(&session->command))
		kill(session->command.pid, interruption.number);
}

static void watch(struct session *session, uint64_t start)
{
	const struct request *request = &session->request;
	const uint64_t deadline = request->duration ? start + request->duration : UINT64_MAX;

	while (has_subject(session) && perf_is_running(&session->perf) &&
	       recording_clock() < deadline) {
		const uint64_t left =
			request->duration ? wr_minus(deadline, recording_clock()) : UINT64_MAX;
		const struct interruption interruption =
			signals_wait(&session->signals, -1,
				     request->pids.count ? wr_min(left, WATCH_PERIOD) : left);

		if (interruption.number && !request->command)
			return;
		pass_on(session, interruption);
	}
}

static struct wr_error *finish_files(struct session *session)
{
	struct wr_snapshot *sidecar = &session->sidecar;
	struct perf *perf = &session->perf;

	snapshot_runners(&session->snapshot);

	// Without proof that perf recorded up to here, the recording ends with its last record.
	const uint64_t stop = recording_clock();
	const bool was_recording = perf_disable(perf, &session->signals, session->store.unfinished);

	perf_stop(perf, &session->signals);
	if (sidecar->start && was_recording && perf_succeeded(perf))
		sidecar->stop = stop;
	if (session->request.verbose) {
		WR_AUTO_FREE char *output = perf_output(perf);

		fputs(output, stderr);
	}

	struct wr_error *error = store_keep(&session->store, sidecar);

	if (perf_succeeded(perf))
		return error;

	WR_AUTO_FREE char *complaint = perf_complaint(perf);
	const bool kept = !error;

	wr_error_free(error);
	return wr_error_create("perf failed while it recorded: %s%s%s", complaint,
			       kept ? "; what it wrote until then is in " : "",
			       kept ? session->store.path : "");
}

static struct wr_error *record(void *arg)
{
	struct session *session = arg;
	const struct request *request = &session->request;
	struct wr_error *error = NULL;

	if (setup_wants_probe(&session->setup)) {
		warn_of(probe_add(&session->probe, &session->host));
		session->setup.offer.path_probe = session->probe.event;
	}
	if (request->command)
		error = command_prepare(&session->command, request->command, &session->signals);
	if (error || (error = start_perf(session)) || session->cancelled_by)
		return error;

	const uint64_t start = recording_clock();

	setup_explain(&session->setup);
	note_start(session);
	if (request->command && (error = command_release(&session->command, request->command[0])))
		return error;
	if (!request->command && !request->quiet)
		say(NULL,
		    request->duration ? "recording; Ctrl-C stops early" : "recording until Ctrl-C");
	watch(session, start);
	return finish_files(session);
}

/** Leave nothing of ours behind, and see the command to its end. */
static void wind_up(struct session *session)
{
	command_cancel(&session->command);
	if (perf_is_running(&session->perf) || session->cancelled_by) {
		perf_stop(&session->perf, &session->signals);
		store_discard(&session->store);
	}
	warn_of(probe_remove(&session->probe));
	if (command_is_running(&session->command) && !session->request.quiet)
		say("note", "the recording is over, and the command goes on");
	while (command_is_running(&session->command))
		pass_on(session, signals_wait(&session->signals, -1, UINT64_MAX));
}

static struct wr_error *run(void *arg)
{
	struct session *session = arg;
	struct request *request = &session->request;
	struct wr_error *error = request_parse(request, session->words);

	session->wrong_usage = error != NULL;
	if (error || request->help) {
		if (!error)
			request_print_help(stdout);
		return error;
	}
	if ((error = host_inspect(&session->host)) ||
	    (error = setup_choose(&session->setup, request, &session->host)))
		return error;
	if (request->dry_run)
		return print_line(session);
	if ((error = check_processes(session)) ||
	    (error = store_open(&session->store, request->output)) ||
	    (error = signals_take(&session->signals)))
		return error;
	error = wr_guard(record, session);
	wind_up(session);
	signals_release(&session->signals);
	return error || session->cancelled_by ? error
					      : summarize(&session->setup, session->store.path);
}

/** Else our pipes would take the numbers of streams that are closed. They stay so for the command.
 */
static void hold_standard_streams(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		;
	if (fd >= 0)
		close(fd);
}

static void session_free(struct session *session)
{
	perf_close(&session->perf);
	snapshot_free(&session->snapshot);
	wr_snapshot_free(&session->sidecar);
	store_free(&session->store);
	host_free(&session->host);
	request_free(&session->request);
}

int record_main(char *const *words)
{
	struct session session = { words, .snapshot.sidecar = &session.sidecar };

	hold_standard_streams();

	struct wr_error *error = wr_guard(run, &session);
	const int status = session.command.status;
	const int fatal = WIFSIGNALED(status) ? WTERMSIG(status) : session.cancelled_by;
	const bool failed = error != NULL;

	if (error)
		say(NULL, error->message);
	if (session.wrong_usage)
		fputs("Try 'waitreport record --help'.\n", stderr);
	wr_error_free(error);
	session_free(&session);
	if (fatal) {
		die_by_signal(fatal);
		return 128 + fatal;
	}
	if (session.wrong_usage)
		return EXIT_WRONG_USAGE;
	return WEXITSTATUS(status) || !failed ? WEXITSTATUS(status) : EXIT_NO_RESULT;
}
