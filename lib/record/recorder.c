/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/recorder.h"

#include "linux/task_state.h"
#include "record/cgroups/watcher.h"
#include "record/command.h"
#include "record/host/permissions.h"
#include "record/host/probe.h"
#include "record/host/processes.h"
#include "record/jit.h"
#include "record/own/backend.h"
#include "record/perf/backend.h"
#include "record/perf/program.h"
#include "record/snapshot/lock_owners.h"
#include "record/store/store.h"

/** How often to see whether the recorded processes are still there, and to tell the progress. */
#define WATCH_PERIOD (250 * WR_MS)
/** The first kernel that lets events be timed by a clock that programs can read. */
#define CLOCK_CHOICE_SINCE WR_KERNEL(4, 1, 0)

struct wr_recorder {
	const struct wr_recorder_request *request;
	const struct wr_recorder_listener *listener;
	const struct wr_interrupter *interrupter;

	struct wr_system system;
	struct wr_host host;
	struct wr_setup setup;
	struct wr_backend *backend;
	bool by_perf;
	struct wr_backend_job job;

	struct wr_store store;
	struct wr_probe probe;
	struct wr_child_command command;
	/** What is added to its environment. */
	wr_words settings;
	struct wr_snapshot snapshot;
	struct wr_snapshot_taker taker;
	struct wr_cgroup_watcher cgroups;
	struct wr_owner_watcher owners;
	/** The signal that came before anything was recorded, or 0. */
	int cancelled_by;
	/** The back end has stopped, and its file is the store's to deal with. */
	bool has_finished;
};

/** Why it takes perf to meet the request; NULL if it does not. */
static const char *need_for_perf(const struct wr_recorder *recorder)
{
	const struct wr_perf_request *perf = &recorder->request->perf;
	const struct wr_host *host = &recorder->host;

	if (perf->is_dry_run)
		return "--dry-run";
	if (perf->program)
		return "$PERF";
	if (perf->options.count)
		return perf->options.data[0];
	if (!wr_own_backend_fits(host))
		return "this kernel";
	return wr_permitted_reach(host) != WR_REACH_TRACEPOINTS && !host->is_admin &&
			       wr_perf_is_privileged()
		       ? "a user whom only perf's capabilities allow to record"
		       : NULL;
}

static struct wr_error *create_backend(struct wr_recorder *recorder)
{
	const struct wr_recorder_request *request = recorder->request;
	const char *need = need_for_perf(recorder);
	struct wr_host *host = &recorder->host;

	if (!need) {
		wr_host_mount_tracefs(host);
		wr_own_backend_create(recorder->listener, &recorder->backend);
		return NULL;
	}
	if (request->last || request->until_wait)
		return wr_error_create(
			"%s needs waitreport's own recorder, and %s needs perf; go without one of them",
			request->last ? "--last" : "--until-wait", need);
	recorder->by_perf = true;

	struct wr_error *error = wr_perf_backend_create(request, &recorder->system,
							recorder->listener, &recorder->backend);

	if (error && request->perf.options.count && !request->perf.program) {
		WR_AUTO_FREE char *subject =
			wr_format("%s is no option of ours, and so goes to perf", need);

		return wr_error_about(subject, error);
	}
	if (error || !recorder->backend->has_own_privileges)
		return error;
	wr_host_free(host);
	return wr_host_inspect(host, &recorder->system, true);
}

struct wr_error *wr_recorder_create(const struct wr_recorder_request *request,
				    const struct wr_recorder_listener *listener,
				    struct wr_recorder **ret)
{
	struct wr_recorder *recorder = *ret = wr_new(struct wr_recorder);
	struct wr_system *system = &recorder->system;
	struct wr_host *host = &recorder->host;
	struct wr_error *error;

	recorder->request = request;
	recorder->listener = listener;
	wr_system_init(system, request->system_root);
	wr_snapshot_taker_init(&recorder->taker, system, &recorder->snapshot);
	if ((error = wr_host_inspect(host, system, false)) || (error = create_backend(recorder)))
		return error;
	if (request->names_jit_code)
		wr_jit_environment(&recorder->settings, !recorder->by_perf &&
								!request->wish.light &&
								wr_equal(host->arch, "x86_64"));
	host->offer.old_perf = !recorder->backend->has_switch_records;
	return wr_setup_choose(&recorder->setup, request, host, recorder->backend->largest_buffer);
}

char *wr_recorder_dry_run(const struct wr_recorder *recorder)
{
	wr_setup_explain(&recorder->setup, recorder->listener);
	if (wr_setup_wants_probe(&recorder->setup))
		wr_tell(recorder->listener, WR_MESSAGE_NOTE,
			"this line records no paths: on this kernel they take a probe, which "
			"`waitreport record` adds and removes");

	WR_AUTO_FREE char *line = wr_perf_backend_line(recorder->backend, &recorder->setup);
	WR_AUTO_FREE char *settings =
		recorder->settings.count
			? wr_shell_words((const char *const *)recorder->settings.data,
					 recorder->settings.count)
			: NULL;

	return settings ? wr_format("env %s %s", settings, line) : wr_strdup(line);
}

static struct wr_error *check_processes(const struct wr_recorder *recorder)
{
	wr_vec_each(pid, &recorder->request->pids) {
		struct wr_error *error =
			wr_process_check(&recorder->system, *pid, recorder->host.privileged);

		if (error)
			return error;
	}
	return NULL;
}

struct wr_error *wr_recorder_prepare(struct wr_recorder *recorder)
{
	struct wr_error *error = check_processes(recorder);

	return error ? error : wr_store_open(&recorder->store, recorder->request->output);
}

/** For an error that does not end the run. It may be NULL, and is freed. */
static void warn_of(const struct wr_recorder *recorder, struct wr_error *error)
{
	const struct wr_recorder_listener *listener = recorder->listener;

	if (error)
		listener->message(listener->arg, WR_MESSAGE_WARNING, error->message);
	wr_error_free(error);
}

/** Whether the events' times can be compared with ours. */
static bool shares_clock(const struct wr_recorder *recorder)
{
	return recorder->backend->chooses_clock &&
	       recorder->host.offer.kernel >= CLOCK_CHOICE_SINCE;
}

/** Ask for less after each refusal. Without an error the events are on, unless it is cancelled. */
static struct wr_error *start_backend(struct wr_recorder *recorder)
{
	struct wr_backend *backend = recorder->backend;
	struct wr_error *error;

	recorder->job = (struct wr_backend_job){
		.setup = &recorder->setup,
		.path = recorder->store.unfinished,
		.command_pid = recorder->command.pid,
		.on_our_clock = shares_clock(recorder),
		.interrupter = recorder->interrupter,
	};
	while (!(error = backend->ops->start(backend, &recorder->job)) &&
	       !backend->ops->enable(backend, &recorder->cancelled_by) && !recorder->cancelled_by) {
		wr_store_discard(&recorder->store);
		// A process that has ended meanwhile explains the refusal better than any message.
		if ((error = check_processes(recorder)) ||
		    (error = backend->ops->step_down(backend, &recorder->setup)))
			break;
	}
	return error;
}

/** The snapshot of everything that was running before the recording. */
static void snapshot_others(struct wr_recorder *recorder)
{
	const struct wr_recorder_request *request = recorder->request;
	struct wr_snapshot_taker *taker = &recorder->taker;
	// Stacks come to 16 kB of text each, which is too much for a whole machine.
	const size_t stack_size = request->pids.count ? request->stack_size : 0;
	wr_id_list pids = { 0 };

	if (request->wish.system_wide)
		wr_system_ids(&recorder->system, &pids, "/proc");
	else
		wr_backend_list_subject(&recorder->job, &pids);
	wr_vec_each(pid, &pids)
		if (*pid != recorder->command.pid)
			wr_snapshot_take_threads(taker, *pid, stack_size);
	wr_vec_each(pid, &pids)
		if (*pid != recorder->command.pid && *pid != recorder->backend->helper)
			wr_snapshot_take_descriptors(taker, *pid, false);
	wr_vec_free(&pids);
	if (taker->was_refused)
		wr_tell(recorder->listener, WR_MESSAGE_NOTE,
			"/proc does not show us all the syscalls and descriptors from before the "
			"recording; use sudo to have them");
}

/** Note the command, the time of the start, and what is there already. */
static void note_start(struct wr_recorder *recorder)
{
	const struct wr_recorder_request *request = recorder->request;
	struct wr_snapshot *snapshot = &recorder->snapshot;

	snapshot->command_pid = recorder->command.pid;
	for (char *const *word = request->command; word && *word; word++)
		wr_vec_push(&snapshot->command, wr_snapshot_text(snapshot, *word));
	// What /proc shows is of use only if all that follows is recorded, on the same clock.
	if (request->perf.overwrites || !shares_clock(recorder))
		return;
	// While the command is held, its descriptors cannot change.
	if (recorder->command.pid)
		wr_snapshot_take_descriptors(&recorder->taker, recorder->command.pid, true);
	snapshot->start = wr_system_now(&recorder->system);
	snapshot_others(recorder);
	wr_cgroup_watcher_start(&recorder->cgroups, &recorder->system, request, snapshot);
	wr_owner_watcher_start(&recorder->owners, &recorder->taker, request, recorder->host.arch);
}

/** Whether there is still something to record. The whole machine always is. */
static bool has_subject(struct wr_recorder *recorder)
{
	const struct wr_recorder_request *request = recorder->request;

	if (request->command)
		return wr_command_is_running(&recorder->command);
	wr_vec_each(pid, &request->pids)
		if (wr_process_is_alive(&recorder->system, *pid))
			return true;
	return !request->pids.count;
}

static void tell_progress(struct wr_recorder *recorder, uint64_t time)
{
	struct wr_recorder_progress progress = { time };

	recorder->backend->ops->measure(recorder->backend, &progress);
	recorder->listener->progress(recorder->listener->arg, &progress);
}

/** Return when it is time to stop recording. */
static void watch(struct wr_recorder *recorder, uint64_t start)
{
	const struct wr_recorder_request *request = recorder->request;
	const struct wr_system *system = &recorder->system;
	struct wr_backend *backend = recorder->backend;
	const uint64_t deadline = request->duration ? start + request->duration : WR_FOREVER;
	const bool shows_progress = recorder->listener->progress;
	uint64_t told_at = start;

	while (has_subject(recorder) && backend->ops->is_running(backend) &&
	       wr_system_now(system) < deadline) {
		const uint64_t next_poll = wr_min(wr_cgroup_watcher_poll(&recorder->cgroups),
						  wr_owner_watcher_poll(&recorder->owners));
		const uint64_t left = wr_min(
			next_poll,
			request->duration ? wr_minus(deadline, wr_system_now(system)) : WR_FOREVER);
		const struct wr_interruption interruption = wr_await(
			recorder->interrupter, backend->alarm ? backend->alarm : -1,
			request->pids.count || shows_progress ? wr_min(left, WATCH_PERIOD) : left);

		if (shows_progress && wr_system_now(system) >= told_at + WATCH_PERIOD) {
			told_at = wr_system_now(system);
			tell_progress(recorder, told_at - start);
		}
		if (interruption.signal && !request->command)
			return;
		// A signal is the command's to deal with, and the recording goes on while it does.
		wr_command_interrupt(&recorder->command, interruption);
	}
}

/** Stop recording, and put the files in their places. */
static struct wr_error *finish(struct wr_recorder *recorder)
{
	struct wr_snapshot *snapshot = &recorder->snapshot;
	struct wr_backend *backend = recorder->backend;

	if (recorder->listener->progress)
		recorder->listener->progress(recorder->listener->arg, NULL);
	// A container's cgroup is removed soon after its last process has ended.
	wr_cgroup_watcher_read(&recorder->cgroups);
	wr_owner_watcher_finish(&recorder->owners);
	wr_snapshot_take_runners(&recorder->taker);

	const uint64_t stop = wr_system_now(&recorder->system);
	const bool was_recording = backend->ops->disable(backend);
	struct wr_error *failure = backend->ops->finish(backend);

	// Without proof that it recorded up to here, the recording ends with its last record.
	if (snapshot->start && was_recording && !failure)
		snapshot->stop = stop;

	// Throttling is counted only once it is over, which for that at the stop is about now.
	wr_cgroup_watcher_finish(&recorder->cgroups);
	if (!failure && backend->ops->seal)
		failure = backend->ops->seal(backend, snapshot);
	recorder->has_finished = true;

	struct wr_error *error = wr_store_keep(&recorder->store, snapshot, failure);
	struct wr_diag diag = { 0 };

	wr_store_explain(&recorder->store, &diag);
	wr_tell_all(recorder->listener, &diag);
	wr_diag_free(&diag);
	return error;
}

static struct wr_error *record(void *arg)
{
	struct wr_recorder *recorder = arg;
	const struct wr_recorder_request *request = recorder->request;
	struct wr_error *error = NULL;

	if (wr_setup_wants_probe(&recorder->setup)) {
		warn_of(recorder, wr_probe_add(&recorder->probe, &recorder->host));
		recorder->setup.offer.path_probe = recorder->probe.event;
	}
	if (request->command)
		error = wr_command_hold(&recorder->command, request->command, &recorder->settings,
					recorder->interrupter);
	if (error || (error = start_backend(recorder)) || recorder->cancelled_by)
		return error;

	const uint64_t start = wr_system_now(&recorder->system);

	wr_setup_explain(&recorder->setup, recorder->listener);
	if (request->names_jit_code && !request->command)
		wr_tell(recorder->listener, WR_MESSAGE_NOTE,
			"--jit cannot change a program that is running. A JVM needs nothing; start Node with --perf-basic-prof --interpreted-frames-native-stack, and Python with -X perf");
	note_start(recorder);
	if (recorder->backend->ops->begin) {
		if ((error = recorder->backend->ops->begin(recorder->backend, &recorder->snapshot)))
			return error;
		wr_store_keep_early(&recorder->store, &recorder->snapshot);
	}
	if (request->command &&
	    (error = wr_command_release(&recorder->command, request->command[0])))
		return error;
	recorder->listener->started(recorder->listener->arg);
	watch(recorder, start);
	return finish(recorder);
}

/** However far record() came: leave nothing of ours behind, and see the command to its end. */
static void wind_up(struct wr_recorder *recorder)
{
	struct wr_child_command *command = &recorder->command;
	struct wr_backend *backend = recorder->backend;

	wr_command_cancel(command);
	if (!recorder->has_finished) {
		backend->ops->abandon(backend);
		wr_store_discard(&recorder->store);
	}
	warn_of(recorder, wr_probe_remove(&recorder->probe));
	// Memory may have run out, so this message is not formatted.
	if (wr_command_is_running(command))
		recorder->listener->message(recorder->listener->arg, WR_MESSAGE_NOTE,
					    "the recording is over, and the command goes on");
	while (wr_command_is_running(command))
		wr_command_interrupt(command, wr_await(recorder->interrupter, -1, WR_FOREVER));
}

struct wr_error *wr_recorder_run(struct wr_recorder *recorder,
				 const struct wr_interrupter *interrupter,
				 struct wr_recorder_outcome *ret)
{
	const struct wr_setup *setup = &recorder->setup;

	recorder->interrupter = interrupter;

	struct wr_error *error = wr_guard(record, recorder);

	wind_up(recorder);
	*ret = (struct wr_recorder_outcome){
		.command_status = recorder->command.status,
		.cancelled_by = recorder->cancelled_by,
		.path = recorder->store.path,
		.backend = recorder->backend->name,
		.by_perf = recorder->by_perf,
		.system_wide = wr_plan_is_system_wide(&setup->offer, &setup->wish),
		.buffers_limited = setup->buffers_limited,
	};
	return error;
}

void wr_recorder_destroy(struct wr_recorder *recorder)
{
	if (!recorder)
		return;
	if (recorder->backend)
		recorder->backend->ops->destroy(recorder->backend);
	wr_owner_watcher_free(&recorder->owners);
	wr_snapshot_taker_free(&recorder->taker);
	wr_cgroup_watcher_free(&recorder->cgroups);
	wr_snapshot_free(&recorder->snapshot);
	wr_store_free(&recorder->store);
	wr_words_free(&recorder->settings);
	wr_host_free(&recorder->host);
	free(recorder);
}
