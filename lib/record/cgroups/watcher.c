/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/cgroups/watcher.h"

#include "record/host/processes.h"

/** A process is looked at again after a quarter of its age, within these limits. */
#define SHORTEST_PAUSE (5 * WR_MS)
#define LONGEST_PAUSE (200 * WR_MS)
/** The same for one that is recorded only because the whole machine is. */
#define LONGEST_BYSTANDER_PAUSE (10 * WR_SECOND)

enum {
	READINGS_PER_PERIOD = 4,
	/** A job rests for at least this many times the CPU time that it took. */
	REST_FACTOR = 100,
};

struct wr_watched_process {
	int32_t pid, parent;
	/** It was asked for, or descends from one that was. */
	bool is_chosen;
	/** The snapshot's text; NULL until it is known. */
	const char *cgroup;
	/** When it was found or last moved, and when it was last looked at. */
	uint64_t since, last_look;
};

static uint64_t now_of(const struct wr_cgroup_watcher *watcher)
{
	return wr_system_now(watcher->hierarchy.system);
}

static const struct wr_watched_process *find(const wr_watched_processes *processes, int32_t pid)
{
	const size_t i = wr_vec_first(process, processes, process->pid >= pid);

	return i < processes->count && processes->data[i].pid == pid ? &processes->data[i] : NULL;
}

static bool was_asked_for(const struct wr_cgroup_watcher *watcher, int32_t pid)
{
	wr_vec_each(wanted, &watcher->request->pids)
		if (*wanted == pid)
			return true;
	return pid == watcher->snapshot->command_pid;
}

static struct wr_watched_process newcomer(const struct wr_cgroup_watcher *watcher, int32_t pid,
					  uint64_t now)
{
	struct wr_watched_process process = { pid, .is_chosen = was_asked_for(watcher, pid),
					      .since = now, .last_look = watcher->last_survey };

	// Only a running process can have descendants that are older than the recording.
	if (watcher->request->pids.count || (watcher->request->command && watcher->last_survey))
		process.parent = wr_proc_stat_of(watcher->hierarchy.system, pid, pid).parent;
	return process;
}

/** Ids wrap around, so a child may come before its parent. */
static void choose_descendants(wr_watched_processes *processes, uint64_t now)
{
	for (bool found_more = true; found_more;) {
		found_more = false;
		wr_vec_each(process, processes) {
			const struct wr_watched_process *parent =
				process->since == now && !process->is_chosen
					? find(processes, process->parent)
					: NULL;

			if (parent && parent->is_chosen)
				found_more = process->is_chosen = true;
		}
	}
}

static void list_processes(struct wr_cgroup_watcher *watcher, uint64_t now)
{
	wr_watched_processes found = { 0 };
	wr_id_list pids = { 0 };

	wr_system_ids(watcher->hierarchy.system, &pids, "/proc");
	wr_vec_each(pid, &pids) {
		const struct wr_watched_process *known = find(&watcher->processes, *pid);

		wr_vec_push(&found, known ? *known : newcomer(watcher, *pid, now));
	}
	wr_vec_free(&pids);
	wr_vec_free(&watcher->processes);
	watcher->processes = found;
	choose_descendants(&watcher->processes, now);
}

static uint64_t pause_at_age(uint64_t age, uint64_t longest)
{
	return wr_min(wr_max(age / 4, SHORTEST_PAUSE), longest);
}

static bool is_due(const struct wr_cgroup_watcher *watcher,
		   const struct wr_watched_process *process, uint64_t now)
{
	if (!process->is_chosen && !watcher->request->wish.system_wide)
		return false;
	return process->since == now ||
	       now - process->last_look >=
		       pause_at_age(wr_minus(process->last_look, process->since),
				    process->is_chosen ? LONGEST_PAUSE : LONGEST_BYSTANDER_PAUSE);
}

/** /proc gives a dying main thread a false cgroup: the root, or its own with "(deleted)". */
static bool has_main_thread(const struct wr_cgroup_watcher *watcher, int32_t pid)
{
	const struct wr_proc_stat status = wr_proc_stat_of(watcher->hierarchy.system, pid, pid);

	return status.state && !strchr("ZX", status.state) && !status.is_exiting;
}

static void look_at(struct wr_cgroup_watcher *watcher, struct wr_watched_process *process,
		    uint64_t now)
{
	struct wr_snapshot *snapshot = watcher->snapshot;
	WR_AUTO_FREE char *cgroup = wr_cgroup_of(&watcher->hierarchy, process->pid);

	if (cgroup && !(process->cgroup && wr_equal(cgroup, process->cgroup)) &&
	    has_main_thread(watcher, process->pid)) {
		process->cgroup = wr_snapshot_text(snapshot, cgroup);
		process->since = now;
		wr_vec_push(&snapshot->members,
			    (struct wr_snapshot_member){ process->pid, process->last_look,
							 now_of(watcher), process->cgroup });
	}
	if (process->cgroup)
		wr_quota_meters_look(&watcher->meters, process->cgroup, now, process->last_look);
	process->last_look = now;
}

static void survey(struct wr_cgroup_watcher *watcher)
{
	const uint64_t now = now_of(watcher);

	list_processes(watcher, now);
	wr_vec_each(process, &watcher->processes)
		if (is_due(watcher, process, now))
			look_at(watcher, process, now);
	watcher->last_survey = now;
}

void wr_cgroup_watcher_start(struct wr_cgroup_watcher *watcher, const struct wr_system *system,
			     const struct wr_recorder_request *request,
			     struct wr_snapshot *snapshot)
{
	*watcher = (struct wr_cgroup_watcher){ request, snapshot,
					       .meters = { &watcher->hierarchy, snapshot } };
	wr_cgroup_hierarchy_init(&watcher->hierarchy, system);
	if (!watcher->hierarchy.mounts.count)
		return;
	survey(watcher);
	watcher->start = now_of(watcher);
	watcher->next_survey = watcher->start + SHORTEST_PAUSE;
}

void wr_cgroup_watcher_read(struct wr_cgroup_watcher *watcher)
{
	wr_quota_meters_read(&watcher->meters);
}

/**
 * Do a job, and give the time at which it is next due. A costly one rests for longer, but not while
 * the recording is young: that is when a command moves into its cgroup.
 */
static uint64_t run_job(struct wr_cgroup_watcher *watcher,
			void (*job)(struct wr_cgroup_watcher *watcher), uint64_t pause)
{
	const uint64_t used = wr_cpu_time_used();

	job(watcher);

	const uint64_t now = now_of(watcher), rest = (wr_cpu_time_used() - used) * REST_FACTOR;

	return now + wr_max(pause, wr_min(rest, (now - watcher->start) / 2));
}

uint64_t wr_cgroup_watcher_poll(struct wr_cgroup_watcher *watcher)
{
	if (!watcher->start)
		return UINT64_MAX;

	const uint64_t now = now_of(watcher);

	if (now >= watcher->next_survey)
		watcher->next_survey =
			run_job(watcher, survey, pause_at_age(now - watcher->start, LONGEST_PAUSE));

	const uint64_t period = wr_quota_meters_period(&watcher->meters);

	if (period && now >= watcher->next_reading)
		watcher->next_reading =
			run_job(watcher, wr_cgroup_watcher_read,
				wr_max(period / READINGS_PER_PERIOD, SHORTEST_PAUSE));
	return wr_minus(wr_min(watcher->next_survey, period ? watcher->next_reading : UINT64_MAX),
			now_of(watcher));
}

void wr_cgroup_watcher_finish(struct wr_cgroup_watcher *watcher)
{
	wr_cgroup_watcher_read(watcher);
	if (watcher->snapshot && !watcher->snapshot->quotas.count)
		wr_vec_free(&watcher->snapshot->members);
}

void wr_cgroup_watcher_free(struct wr_cgroup_watcher *watcher)
{
	wr_vec_free(&watcher->processes);
	wr_quota_meters_free(&watcher->meters);
	wr_cgroup_hierarchy_free(&watcher->hierarchy);
}
