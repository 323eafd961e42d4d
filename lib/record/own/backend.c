/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/backend.h"

#include <inttypes.h>

#include "linux/task_state.h"
#include "record/own/drain.h"
#include "record/own/kernel/counters.h"

/** The first kernel with switch records. */
#define FITS_SINCE WR_KERNEL(4, 3, 0)
/** In a storm of switches, a ring of this size holds some 50 ms. */
#define LARGEST_RING (64 * WR_MIB)

enum {
	/** What a sample has beside its stack, at the most; or a mapping with its path. */
	LARGEST_WITHOUT_STACK = 4608
};

struct own_backend {
	struct wr_backend base;
	const struct wr_recorder_listener *listener;
	struct wr_backend_job job;

	/** All that follows is of the latest attempt. */
	struct wr_diag diag;
	struct wr_kernel_events events;
	struct wr_rings rings;
	struct wr_counters counters;
	struct wr_intake intake;
	struct wr_drain drain;
	/** The errno with which the kernel refused it. */
	int refusal;
};

static struct own_backend *own_of(struct wr_backend *backend)
{
	return (struct own_backend *)backend;
}

bool wr_own_backend_fits(const struct wr_host *host)
{
	return wr_system_is_real(host->system) && host->offer.kernel >= FITS_SINCE;
}

static void abandon(struct wr_backend *backend)
{
	struct own_backend *own = own_of(backend);

	wr_counters_close(&own->counters);
	wr_error_free(wr_drain_stop(&own->drain));
	wr_intake_free(&own->intake);
	wr_rings_close(&own->rings);
	wr_kernel_events_free(&own->events);
	wr_diag_free(&own->diag);
	backend->alarm = 0;
}

static struct wr_error *cannot_write(const struct own_backend *own, int problem)
{
	const struct wr_spool *spool = &own->intake.output.spool;
	const char *name = own->job.setup->request->output;

	if (problem == EFBIG && spool->met == WR_MAX_SIZE)
		return wr_error_create(
			"--max-size leaves no room for events in %s, after the processes and the names; give a larger one",
			name);
	return wr_error_create("cannot write %s: %s; give -o a place with more room", name,
			       strerror(problem));
}

static void write_prologue(struct own_backend *own)
{
	const struct wr_prologue_reader reader = { wr_intake_take_prologue, &own->intake };
	const struct wr_system *system = own->job.setup->host->system;
	wr_id_list *pids = &own->counters.pids;

	if (own->events.meta.options.system_wide)
		wr_system_ids(system, pids, "/proc");
	wr_prologue_of_kernel(system, reader);
	wr_vec_each(pid, pids)
		wr_prologue_of_process(system, *pid, own->events.list.data->attr.mmap_data, reader);
}

/** A refusal is not yet an error. */
static struct wr_error *start(struct wr_backend *backend, const struct wr_backend_job *job)
{
	struct own_backend *own = own_of(backend);
	const struct wr_setup *setup = job->setup;
	struct wr_error *error;

	own->job = *job;
	if ((error = wr_kernel_events_choose(&own->events, job, &own->diag)))
		return error;

	// First, so that the kernel's names load meanwhile.
	const int problem = wr_intake_open(&own->intake, &own->events.meta, job);

	if (problem)
		return cannot_write(own, problem);
	if ((own->refusal = wr_rings_open(&own->rings, setup->buffer_size,
					  setup->request->stack_size + LARGEST_WITHOUT_STACK)) ||
	    (own->refusal = wr_counters_open(&own->counters, &own->events, &own->rings, job)))
		return NULL;
	own->intake.may_repeat = own->counters.may_repeat;
	// What changes while /proc is being read is then told by the kernel.
	wr_counters_enable_bookkeeping(&own->counters);
	write_prologue(own);
	wr_stacks_await_kernel(own->intake.packer.stacks);
	own->drain = (struct wr_drain){ &own->rings, &own->intake, setup->host->system };
	if (!(error = wr_drain_start(&own->drain)))
		backend->alarm = own->drain.alarm;
	return error;
}

static bool enable(struct wr_backend *backend, int *cancelled_by)
{
	struct own_backend *own = own_of(backend);

	*cancelled_by = wr_await(own->job.interrupter, -1, 0).signal;
	if (!own->refusal && !*cancelled_by)
		wr_counters_enable_observing(&own->counters);
	// The descriptors may have run out, and the recorder needs some to see what went wrong.
	if (own->refusal) {
		const char *refused = own->counters.refused;

		wr_counters_close(&own->counters);
		own->counters.refused = refused;
	}
	return !own->refusal;
}

static struct wr_error *save_descriptors(const struct own_backend *own, struct wr_setup *setup)
{
	static const char cause[] =
		"it takes a descriptor for each event, thread and CPU, and they ran out";
	static const char remedy[] =
		"record with -a, or first run: sudo prlimit --pid $$ --nofile=1048576";
	const unsigned int costly = WR_NEED_SYSCALLS | WR_NEED_FILES;

	if (!(setup->wish.needs & costly))
		return wr_error_create("%s; %s", cause, remedy);
	setup->wish.needs &= ~costly;
	setup->offer.path_probe = NULL;
	wr_tell(own->listener, WR_MESSAGE_WARNING, "%s, so this goes on as with --no-syscalls; %s",
		cause, remedy);
	return wr_setup_lower_reach(setup, setup->offer.reach);
}

static struct wr_error *step_down(struct wr_backend *backend, struct wr_setup *setup)
{
	struct own_backend *own = own_of(backend);
	WR_AUTO_FREE char *event =
		wr_strdup(own->counters.refused ? own->counters.refused : "any event");
	const bool took_none = !own->counters.refused;

	abandon(backend);
	switch (own->refusal) {
	case ENOBUFS:
		if (wr_setup_shrink_buffers(setup))
			return NULL;
		return wr_error_create(
			"no memory may be locked for the events' buffers; end other recordings, or run: sudo sysctl kernel.perf_event_mlock_kb=%zu",
			LARGEST_RING / 1024 + 4);
	case EMFILE:
	case ENFILE:
		return save_descriptors(own, setup);
	case EACCES:
	case EPERM:
		return wr_setup_lower_reach(setup,
					    took_none ? WR_REACH_NOTHING
						      : (enum wr_reach)(setup->offer.reach + 1));
	case ENOSYS:
		return wr_error_create(
			"this kernel has no perf events, or a sandbox hides them; record outside that, or on a kernel with CONFIG_PERF_EVENTS");
	default:
		return wr_error_create(
			"the kernel refused to record %s: %s; PERF=perf has perf try instead",
			event, strerror(own->refusal));
	}
}

static struct wr_error *begin(struct wr_backend *backend, struct wr_snapshot *snapshot)
{
	wr_drain_hand_over(&own_of(backend)->drain, snapshot);
	return NULL;
}

static void measure(struct wr_backend *backend, struct wr_recorder_progress *progress)
{
	struct wr_drain *drain = &own_of(backend)->drain;

	progress->bytes = atomic_load(&drain->size);
	progress->lost = atomic_load(&drain->lost);
	progress->knows_lost = true;
}

static bool is_running(struct wr_backend *backend)
{
	return !atomic_load(&own_of(backend)->drain.is_done);
}

static bool disable(struct wr_backend *backend)
{
	wr_counters_disable(&own_of(backend)->counters);
	return true;
}

static struct wr_error *finish(struct wr_backend *backend)
{
	struct own_backend *own = own_of(backend);
	struct wr_intake *intake = &own->intake;

	wr_counters_begin_closing(&own->counters);

	struct wr_error *error = wr_drain_stop(&own->drain);

	backend->alarm = 0;
	// A probe cannot be removed while it is in use.
	if (own->job.setup->offer.path_probe)
		wr_counters_close(&own->counters);
	if (error)
		return error;

	const int problem = intake->problem ? intake->problem
					    : wr_output_flush_last(&intake->output, intake->time);

	return problem ? cannot_write(own, problem) : NULL;
}

static void explain_stop(const struct own_backend *own)
{
	static const char *const causes[] = {
		[WR_MAX_SIZE] = "at --max-size; --last keeps the end instead of the start",
		[WR_FILE_SIZE_LIMIT] = "at the limit on the size of a file; see `ulimit -f`",
		[WR_FULL_DISK] = "because the disk is nearly full; give -o a place with more room",
	};
	const struct wr_intake *intake = &own->intake;
	const struct wr_stall *stall = &intake->stalls.first;
	const enum wr_obstacle met = intake->output.spool.met;

	if (met)
		wr_tell(own->listener, met == WR_MAX_SIZE ? WR_MESSAGE_NOTE : WR_MESSAGE_WARNING,
			"the recording stopped %s", causes[met]);
	if (intake->output.flight.fell_short)
		wr_tell(own->listener, WR_MESSAGE_WARNING,
			"there was room for less than --last asks for; try --no-syscalls%s",
			own->job.setup->request->max_size ? " or a larger --max-size" : "");
	if (intake->stalls.found_at)
		wr_tell(own->listener, WR_MESSAGE_NOTE,
			"thread %" PRId32
			" waited for %s%.3f s, which ended the recording; `waitreport why --tid %" PRId32
			"` explains it",
			stall->tid, stall->end ? "" : "over ",
			(double)((stall->end ? stall->end : intake->time) - stall->start) / 1e9,
			stall->tid);
	else if (intake->stalls.least_length)
		wr_tell(own->listener, WR_MESSAGE_NOTE,
			"no wait was as long as --until-wait asks for, other than idle ones");
}

static struct wr_error *seal(struct wr_backend *backend, struct wr_snapshot *snapshot)
{
	struct own_backend *own = own_of(backend);
	struct wr_intake *intake = &own->intake;
	const uint64_t whole_until = wr_max(wr_rings_whole_until(&own->rings), snapshot->start);

	if (whole_until < snapshot->stop) {
		snapshot->stop = whole_until;
		wr_tell(own->listener, WR_MESSAGE_WARNING,
			"a buffer was full at the end, so the recording stops a little earlier; try --no-syscalls or --light");
	}
	wr_rings_close(&own->rings);
	intake->packer.ending.packing.tells_holes = !intake->lost;

	const int problem = wr_output_end(&intake->output, snapshot);

	if (problem)
		return cannot_write(own, problem);
	wr_tell_all(own->listener, wr_stacks_live_problems(intake->packer.stacks));
	explain_stop(own);
	return NULL;
}

static void destroy(struct wr_backend *backend)
{
	abandon(backend);
	free(backend);
}

void wr_own_backend_create(const struct wr_recorder_listener *listener, struct wr_backend **ret)
{
	static const struct wr_backend_ops ops = { start,   enable,     step_down, begin,
						   measure, is_running, disable,   finish,
						   seal,    abandon,    destroy };
	struct own_backend *own = wr_new(struct own_backend);

	own->base = (struct wr_backend){ &ops, .has_switch_records = true, .chooses_clock = true,
					 .name = "waitreport's own recorder", LARGEST_RING };
	own->listener = listener;
	*ret = &own->base;
}
