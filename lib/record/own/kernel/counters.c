/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/kernel/counters.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	/** Threads that start one another without a pause would never let the list settle. */
	MOST_ROUNDS = 8,
	/** The default of the sysctl fs.nr_open, above which not even root may go. */
	MOST_DESCRIPTORS = 1 << 20,
};

struct opening {
	struct wr_counters *counters;
	struct wr_kernel_events *events;
	const struct wr_rings *rings;
};

/** Each gives 0 or an errno. */
static int open_counter(const struct opening *opening, size_t place, int32_t tid,
			const struct wr_cpu_ring *ring)
{
	const struct wr_kernel_event *event = &opening->events->list.data[place];
	struct wr_attrs *attrs = &opening->events->meta.attrs;
	struct wr_counters *counters = opening->counters;
	const __auto_type list = place ? &counters->observing : &counters->bookkeeping;
	uint64_t id;

	wr_vec_reserve(list, list->count + 1);
	counters->refused = attrs->list.data[place]->name;

	const int fd = wr_open_event(&event->attr, tid, ring->cpu);

	if (fd < 0)
		return errno;
	wr_vec_push(list, fd);
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 ||
	    ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0 ||
	    (event->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, event->filter) < 0))
		return errno;
	wr_attrs_add_id(attrs, attrs->list.data[place], id);
	return 0;
}

static int open_for_thread(const struct opening *opening, int32_t tid)
{
	int problem = 0;

	for (size_t place = 0; place < opening->events->list.count; place++)
		wr_vec_each(ring, &opening->rings->all)
			if ((problem = open_counter(opening, place, tid, ring)))
				return problem;
	return 0;
}

static bool was_asked_for(const struct wr_backend_job *job, int32_t pid)
{
	wr_vec_each(asked, &job->setup->request->pids)
		if (*asked == pid)
			return true;
	return pid == job->command_pid;
}

/** One round: the threads that are there now, apart from those in `known`, which grows. */
static int open_for_new_threads(const struct opening *opening, const struct wr_backend_job *job,
				struct wr_map *known)
{
	WR_VEC(struct thread {
		int32_t pid;
		int32_t tid;
	}) threads = { 0 };
	wr_id_list *pids = &opening->counters->pids, tids = { 0 };
	int problem = 0;

	pids->count = 0;
	wr_backend_list_subject(job, pids);
	// All are listed before any is opened, so that in the first round none has inherited
	// anything.
	wr_vec_each(pid, pids) {
		tids.count = 0;
		wr_system_ids(job->setup->host->system, &tids, "/proc/%" PRId32 "/task", *pid);
		wr_vec_each(tid, &tids)
			wr_vec_push(&threads, (struct thread){ *pid, *tid });
	}
	for (const struct thread *thread = threads.data;
	     thread < threads.data + threads.count && !problem; thread++) {
		if (wr_map_get(known, (uint32_t)thread->tid))
			continue;
		wr_map_set(known, (uint32_t)thread->tid, 1);
		problem = open_for_thread(opening, thread->tid);
		// It has ended meanwhile; or it is a descendant that has become another user's.
		if (problem == ESRCH || (problem == EACCES && !was_asked_for(job, thread->pid)))
			problem = 0;
	}
	wr_vec_free(&tids);
	wr_vec_free(&threads);
	return problem;
}

/** A command has been forked by now, and so keeps the limit that it had. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0 ||
	    (limit.rlim_max < MOST_DESCRIPTORS &&
	     setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MOST_DESCRIPTORS, MOST_DESCRIPTORS }) == 0))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int wr_counters_open(struct wr_counters *counters, struct wr_kernel_events *events,
		     const struct wr_rings *rings, const struct wr_backend_job *job)
{
	const struct opening opening = { counters, events, rings };
	struct wr_map known = { 0 };
	int problem = 0;

	allow_many_descriptors();
	if (events->meta.options.system_wide)
		return open_for_thread(&opening, -1);
	for (int round = 0; round < MOST_ROUNDS && !problem; round++) {
		const size_t before = known.count;

		problem = open_for_new_threads(&opening, job, &known);
		if (known.count == before)
			break;
		counters->may_repeat = round > 0;
	}
	wr_map_free(&known);
	return problem;
}

void wr_counters_enable_bookkeeping(const struct wr_counters *counters)
{
	wr_vec_each(fd, &counters->bookkeeping)
		ioctl(*fd, PERF_EVENT_IOC_ENABLE, 0);
}

void wr_counters_enable_observing(const struct wr_counters *counters)
{
	wr_vec_each(fd, &counters->observing)
		ioctl(*fd, PERF_EVENT_IOC_ENABLE, 0);
}

void wr_counters_disable(const struct wr_counters *counters)
{
	wr_vec_each(fd, &counters->observing)
		ioctl(*fd, PERF_EVENT_IOC_DISABLE, 0);
	wr_vec_each(fd, &counters->bookkeeping)
		ioctl(*fd, PERF_EVENT_IOC_DISABLE, 0);
}

static void *close_all(void *arg)
{
	const struct wr_counters *counters = arg;

	wr_vec_each(fd, &counters->observing)
		close(*fd);
	wr_vec_each(fd, &counters->bookkeeping)
		close(*fd);
	return NULL;
}

void wr_counters_begin_closing(struct wr_counters *counters)
{
	counters->is_closing = wr_thread_start(&counters->closer, close_all, counters);
}

void wr_counters_close(struct wr_counters *counters)
{
	if (counters->is_closing)
		pthread_join(counters->closer, NULL);
	else
		close_all(counters);
	wr_vec_free(&counters->bookkeeping);
	wr_vec_free(&counters->observing);
	wr_vec_free(&counters->pids);
	*counters = (struct wr_counters){ 0 };
}
