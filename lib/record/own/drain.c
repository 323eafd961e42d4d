/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/drain.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "record/own/priority.h"

enum {
	/**
	 * In ms: how often it looks at rings that fill slowly. Questions are asked only then. Where
	 * all CPUs are recorded, each look makes events of its own.
	 */
	PERIOD = 5,
	SYSTEM_WIDE_PERIOD = 20,
};

static void adapt_priority(struct wr_drain *drain)
{
	// The count is the most that have been alive at once.
	const int niceness = wr_niceness_for(drain->rings, drain->intake->packer.tasks.all.count,
					     &drain->hurry_until);

	if (wr_likely(niceness == drain->niceness))
		return;
	drain->niceness = niceness;
	// On Linux this is for the calling thread alone. Without the privilege it stays as it is.
	setpriority(PRIO_PROCESS, 0,
		    niceness < drain->own_niceness ? niceness : drain->own_niceness);
}

static void pass(struct wr_drain *drain)
{
	struct wr_rings *rings = drain->rings;
	struct wr_intake *intake = drain->intake;

	// Each answer that it finds was read before the time up to which the pass goes.
	wr_intake_begin_pass(intake);
	wr_rings_begin(rings, wr_system_now(drain->system));
	for (const struct perf_event_header *record; (record = wr_rings_next(rings));) {
		adapt_priority(drain);
		intake->packer.sheds = rings->backlog > rings->size / 2;
		if (wr_likely(!intake->output.spool.met))
			wr_intake_take(intake, (const uint8_t *)record, rings->current->cpu,
				       rings->current->last_time);
	}
	wr_intake_end_pass(intake, rings->until);
	atomic_store(&drain->size, wr_output_size(&intake->output));
	atomic_store(&drain->lost, intake->lost);
}

static void raise_alarm(struct wr_drain *drain)
{
	if (!atomic_exchange(&drain->is_done, true))
		eventfd_write(drain->alarm, 1);
}

static struct wr_error *keep_draining(void *arg)
{
	struct wr_drain *drain = arg;
	const size_t count = drain->rings->all.count + 1;
	WR_AUTO_FREE struct pollfd *fds = wr_alloc(count, sizeof(*fds));
	const int period =
		drain->intake->description.target.system_wide ? SYSTEM_WIDE_PERIOD : PERIOD;
	eventfd_t rung;

	fds[0] = (struct pollfd){ drain->bell, POLLIN };
	for (size_t i = 1; i < count; i++)
		fds[i] = (struct pollfd){ drain->rings->all.data[i - 1].fd, POLLIN };
	for (bool is_last = false; !is_last;) {
		if (poll(fds, count, period) > 0 && fds[0].revents)
			eventfd_read(drain->bell, &rung);
		is_last = atomic_load(&drain->must_stop);

		struct wr_snapshot *snapshot = atomic_exchange(&drain->snapshot, NULL);

		pass(drain);
		if (snapshot) {
			wr_intake_take_snapshot(drain->intake, snapshot);
			sem_post(&drain->took_snapshot);
		}
		if (wr_intake_is_done(drain->intake))
			raise_alarm(drain);
	}
	return NULL;
}

static void *run(void *arg)
{
	struct wr_drain *drain = arg;

	drain->own_niceness = getpriority(PRIO_PROCESS, 0);
	adapt_priority(drain);
	drain->error = wr_guard(keep_draining, drain);
	sem_post(&drain->took_snapshot);
	raise_alarm(drain);
	return NULL;
}

static void close_events(struct wr_drain *drain)
{
	close(drain->bell);
	close(drain->alarm);
	sem_destroy(&drain->took_snapshot);
}

struct wr_error *wr_drain_start(struct wr_drain *drain)
{
	sem_init(&drain->took_snapshot, 0, 0);
	drain->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	drain->alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	drain->is_started = drain->bell >= 0 && drain->alarm >= 0 &&
			    wr_thread_start(&drain->thread, run, drain);
	if (drain->is_started)
		return NULL;
	close_events(drain);
	return wr_error_create(
		"cannot start the thread that records; see `ulimit -u` and `ulimit -n`");
}

void wr_drain_hand_over(struct wr_drain *drain, struct wr_snapshot *snapshot)
{
	atomic_store(&drain->snapshot, snapshot);
	eventfd_write(drain->bell, 1);
	while (sem_wait(&drain->took_snapshot) < 0)
		;
}

struct wr_error *wr_drain_stop(struct wr_drain *drain)
{
	if (!drain->is_started)
		return NULL;
	atomic_store(&drain->must_stop, true);
	eventfd_write(drain->bell, 1);
	pthread_join(drain->thread, NULL);
	close_events(drain);
	drain->is_started = false;
	return drain->error;
}
