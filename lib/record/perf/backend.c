/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/perf/backend.h"

#include <signal.h>
#include <sys/stat.h>

#include "record/host/processes.h"
#include "record/perf/line.h"
#include "record/perf/process.h"

/** A perf without control pipes counts as ready once it has been idle for this long. */
#define SETTLING_TIME (100 * WR_MS)
/** It also does once its file is this large, as one that is busy writing samples never idles. */
#define BUSY_SIZE ((off_t)(64 * WR_MIB))
/** perf takes orders only when it has nothing to write. One that is writing gets this long. */
#define ANSWER_TIME (20 * WR_MS)
/** One sender may signal both us and our group. Only a signal after this long is impatience. */
#define ECHO_TIME (200 * WR_MS)

struct perf_backend {
	struct wr_backend base;
	const struct wr_system *system;
	const struct wr_recorder_listener *listener;
	struct wr_perf_program program;
	/** The latest attempt. */
	struct wr_backend_job job;
	struct wr_perf_process process;
	/** The text behind the setup's `backend_fault`. */
	char *fault;
};

static struct perf_backend *perf_of(struct wr_backend *backend)
{
	return (struct perf_backend *)backend;
}

static struct wr_error *start(struct wr_backend *backend, const struct wr_backend_job *job)
{
	struct perf_backend *perf = perf_of(backend);
	wr_words words = wr_perf_line_for_job(&perf->program, job);
	struct wr_error *error =
		wr_perf_spawn(&perf->process, &words, wr_perf_has(&perf->program, "--control"));

	wr_words_free(&words);
	perf->job = *job;
	backend->helper = perf->process.pid;
	return error;
}

static bool is_running(struct wr_backend *backend)
{
	return wr_perf_is_running(&perf_of(backend)->process);
}

static off_t bytes_written(const struct perf_backend *perf)
{
	struct stat status;

	return stat(perf->job.path, &status) == 0 ? status.st_size : 0;
}

static void measure(struct wr_backend *backend, struct wr_recorder_progress *progress)
{
	progress->bytes = (uint64_t)bytes_written(perf_of(backend));
}

/** Wait once, for no longer than `most`, and say whether perf has answered its last order. */
static bool await_answer(struct perf_backend *perf, uint64_t most, int *interrupted_by)
{
	const int answers = perf->process.answers;

	*interrupted_by = wr_await(perf->job.interrupter, answers ? answers : -1, most).signal;
	return wr_perf_take_answer(&perf->process);
}

/** Wait until a perf that cannot be asked sleeps and no longer adds to its file; or for a signal.
 */
static int await_rest(struct perf_backend *perf)
{
	off_t before = 0;

	while (wr_perf_is_running(&perf->process)) {
		const int interrupted_by =
			wr_await(perf->job.interrupter, -1, SETTLING_TIME).signal;
		const off_t size = bytes_written(perf);

		if (interrupted_by || size > BUSY_SIZE ||
		    (before && size == before &&
		     !wr_process_is_busy(perf->system, perf->process.pid)))
			return interrupted_by;
		before = size;
	}
	return 0;
}

static bool enable(struct wr_backend *backend, int *cancelled_by)
{
	struct perf_backend *perf = perf_of(backend);

	*cancelled_by = 0;
	if (perf->process.orders) {
		wr_perf_order(&perf->process, "enable\n");
		while (!*cancelled_by && is_running(backend) &&
		       !await_answer(perf, WR_FOREVER, cancelled_by))
			;
	} else {
		*cancelled_by = await_rest(perf);
	}
	// It is not polled again: a perf that ends after its answer has failed while it recorded.
	return perf->process.pid;
}

static bool has_any(const char *message, const char *const *phrases)
{
	while (*phrases && !strcasestr(message, *phrases))
		phrases++;
	return *phrases;
}

#define SAYS(message, ...) has_any(message, (const char *const[]){ __VA_ARGS__, NULL })

/** perf's exit status is the same for every refusal, so its message has to tell the cause. */
static struct wr_error *step_down(struct wr_backend *backend, struct wr_setup *setup)
{
	struct perf_backend *perf = perf_of(backend);
	WR_AUTO_FREE char *message = wr_perf_complaint(&perf->process);

	if (SAYS(message, "realtime priority") && setup->real_time) {
		setup->real_time = false;
		return NULL;
	}
	if (SAYS(message, "mapping pages", "failed to mmap")) {
		if (wr_setup_shrink_buffers(setup))
			return NULL;
		return wr_error_create(
			"perf may not lock the memory for its buffers; give a smaller -m, end "
			"other runs of perf, or run: sudo sysctl kernel.perf_event_mlock_kb=%zu",
			WR_LARGEST_BUFFER / 1024 + 4);
	}
	if (SAYS(message, "too many open files", "too many events"))
		return wr_error_create(
			"perf needs a descriptor for each event, thread and CPU, and "
			"ran out; record with -a, or first run: sudo prlimit --pid $$ "
			"--nofile=1048576");
	if (SAYS(message, "libtraceevent") && setup->offer.reach < WR_REACH_SWITCH_COUNTER) {
		perf->fault = wr_format("%s was built without libtraceevent", perf->program.path);
		setup->backend_fault = perf->fault;
		setup->backend_remedy = "install your distribution's perf, and name it in $PERF";
		return wr_setup_lower_reach(setup, WR_REACH_SWITCH_COUNTER);
	}
	if (SAYS(message, "perf_event_paranoid", "no permission", "operation not permitted"))
		return wr_setup_lower_reach(setup, (enum wr_reach)(setup->offer.reach + 1));
	return wr_error_create("perf could not start recording: %s", message);
}

/** A perf that has stopped by itself takes a while to end, so only its answer is proof. */
static bool disable(struct wr_backend *backend)
{
	struct perf_backend *perf = perf_of(backend);
	const uint64_t asked = wr_system_now(perf->system);
	const off_t size = bytes_written(perf);
	int unheeded;

	if (!perf->process.orders)
		return is_running(backend);
	wr_perf_order(&perf->process, "disable\n");
	while (is_running(backend) &&
	       (wr_system_now(perf->system) - asked < ANSWER_TIME || bytes_written(perf) == size))
		if (await_answer(perf, ANSWER_TIME, &unheeded))
			return true;
	return false;
}

/** Have perf finish its file, and wait for that whatever signals come. */
static void stop(struct wr_backend *backend)
{
	struct perf_backend *perf = perf_of(backend);
	const uint64_t asked = wr_system_now(perf->system);

	if (is_running(backend))
		kill(perf->process.pid, SIGINT);
	while (is_running(backend))
		if (wr_await(perf->job.interrupter, -1, WR_FOREVER).signal &&
		    wr_system_now(perf->system) > asked + ECHO_TIME)
			wr_tell(perf->listener, WR_MESSAGE_REPLY,
				"perf is finishing its file; to give that up: kill -KILL %d",
				(int)perf->process.pid);
}

static struct wr_error *finish(struct wr_backend *backend)
{
	struct perf_backend *perf = perf_of(backend);

	stop(backend);
	if (perf->job.setup->request->perf.verbose) {
		WR_AUTO_FREE char *output = wr_perf_output(&perf->process);

		wr_tell(perf->listener, WR_MESSAGE_LOG, "%s", output);
	}
	if (wr_perf_succeeded(&perf->process))
		return NULL;

	WR_AUTO_FREE char *complaint = wr_perf_complaint(&perf->process);

	return wr_error_create("perf failed while it recorded: %s", complaint);
}

static void destroy(struct wr_backend *backend)
{
	struct perf_backend *perf = perf_of(backend);

	wr_perf_close(&perf->process);
	wr_perf_program_free(&perf->program);
	free(perf->fault);
	free(perf);
}

struct wr_error *wr_perf_backend_create(const struct wr_recorder_request *request,
					const struct wr_system *system,
					const struct wr_recorder_listener *listener,
					struct wr_backend **ret)
{
	static const struct wr_backend_ops ops = {
		.start = start,
		.enable = enable,
		.step_down = step_down,
		.measure = measure,
		.is_running = is_running,
		.disable = disable,
		.finish = finish,
		.abandon = stop,
		.destroy = destroy,
	};
	struct perf_backend *perf = wr_new(struct perf_backend);

	*perf = (struct perf_backend){ { &ops, .name = "perf", WR_LARGEST_BUFFER },
				       system,
				       listener };
	*ret = &perf->base;

	struct wr_error *error = wr_perf_find(&perf->program, system, request->perf.program);

	if (error)
		return error;
	perf->base.has_own_privileges = perf->program.has_capabilities;
	perf->base.has_switch_records = wr_perf_has(&perf->program, "--switch-events");
	perf->base.chooses_clock = wr_perf_has(&perf->program, "--clockid");
	return NULL;
}

char *wr_perf_backend_line(const struct wr_backend *backend, const struct wr_setup *setup)
{
	return wr_perf_line_by_hand(&((const struct perf_backend *)backend)->program, setup);
}
