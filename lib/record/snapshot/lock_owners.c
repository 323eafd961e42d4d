/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/snapshot/lock_owners.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "linux/file_locking.h"
#include "linux/futexes.h"
#include "linux/syscall_names.h"
#include "record/host/processes.h"
#include "record/snapshot/lock_words.h"

#define SHORTEST_PAUSE (200 * WR_MS)

enum {
	/** After a look, it rests for at least this many times the CPU time that it took. */
	REST_FACTOR = 100,
	WANTED_CLASSES = WR_SYSCALL_FUTEX | WR_SYSCALL_MAY_LOCK_FILE,
	WAS_LOOKED_UP = WR_SYSCALL_SLEEPS,
};

/** One look at one process. */
struct look {
	struct wr_owner_watcher *watcher;
	const struct wr_system *system;
	int32_t pid;
	wr_id_list tids;
	/** From the ids that its threads know each other by, to ours. Filled when first needed. */
	struct wr_map our_ids;
};

/** No number that waits in one of an architecture's two tables means one of these in the other. */
static wr_syscall_classes classes_of(struct wr_owner_watcher *watcher, int64_t number)
{
	wr_syscall_classes classes = wr_map_get(&watcher->classes, (uint64_t)number);

	if (classes)
		return classes;
	for (int is_32bit = 0; is_32bit < 2; is_32bit++) {
		WR_AUTO_FREE char *name = wr_syscall_name(watcher->arch, is_32bit, number);

		classes |= name ? wr_syscall_classes_of(name) & WANTED_CLASSES : 0;
	}
	wr_map_set(&watcher->classes, (uint64_t)number, classes | WAS_LOOKED_UP);
	return classes;
}

/** The last of the ids on the line "NSpid:", which kernels before 4.1 do not have. */
static int32_t innermost_id(const struct look *look, int32_t tid)
{
	WR_AUTO_FREE char *status = wr_system_text(
		look->system, "/proc/%" PRId32 "/task/%" PRId32 "/status", look->pid, tid);
	const char *ids = wr_value_after(status, "NSpid:");

	for (char *end; ids && *ids != '\n'; ids = end) {
		const long id = strtol(ids, &end, 10);

		if (end == ids)
			break;
		tid = (int32_t)id;
	}
	return tid;
}

/** Our id for a thread that a lock names; 0 if there is no such thread. */
static int32_t find_thread(struct look *look, int32_t id, bool is_private)
{
	const bool is_nested = !look->our_ids.count && innermost_id(look, look->pid) != look->pid;

	if (!look->our_ids.count)
		wr_vec_each(tid, &look->tids)
			wr_map_set(&look->our_ids,
				   (uint64_t)(is_nested ? innermost_id(look, *tid) : *tid),
				   (uint32_t)*tid);

	const int32_t tid = (int32_t)wr_map_get(&look->our_ids, (uint64_t)id);

	// A lock in shared memory may belong to another process.
	return tid || is_private || innermost_id(look, look->pid) != look->pid ||
			       !wr_proc_stat_of(look->system, id, id).state
		       ? tid
		       : id;
}

static int32_t futex_owner(struct look *look, const struct wr_snapshot_thread *waiter)
{
	const uint64_t operation = waiter->args[WR_FUTEX_ARG_OPERATION];
	uint32_t words[WR_WORDS_AROUND_FUTEX] = { 0 };

	// Nearly all idle threads wait on the value 0, and no lock with an owner has that.
	if (!(uint32_t)waiter->args[WR_FUTEX_ARG_VALUE] &&
	    wr_futex_effect_of(operation) != WR_FUTEX_WAITS_FOR_MUTEX)
		return 0;

	WR_AUTO_FREE char *path = wr_system_path(
		look->system, "/proc/%" PRId32 "/task/%" PRId32 "/mem", look->pid, waiter->tid);
	const uint64_t address = waiter->args[WR_FUTEX_ARG_ADDRESS];
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;

	// The lock may be the first thing in its mapping, so what comes before it is read apart.
	const size_t before = WR_WORDS_BEFORE_FUTEX * sizeof(*words);
	const bool was_read = pread(fd, words + WR_WORDS_BEFORE_FUTEX, sizeof(words) - before,
				    (off_t)address) > 0;

	if (pread(fd, words, before, (off_t)(address - before)) < 0)
		words[0] = 0;
	close(fd);

	const int32_t id = was_read ? wr_owner_in_words(waiter->args, words) : 0;

	return id > 0 ? find_thread(look, id, operation & WR_FUTEX_PRIVATE) : 0;
}

/**
 * /proc/locks has a line for each lock, such as "1: FLOCK ADVISORY WRITE 4711 08:01:52 0 EOF", and
 * after it one with "->" for each waiter. It names processes, so both must have just one thread.
 */
static int32_t file_lock_owner(const struct look *look)
{
	WR_AUTO_FREE char *text =
		look->tids.count == 1 ? wr_system_text(look->system, "/proc/locks") : NULL;
	int32_t holder = 0;

	for (char *rest = text; rest;) {
		char *line = strsep(&rest, "\n"), *arrow = strstr(line, "->");
		char *at = arrow ? arrow : line;

		// The pid follows the line's number or its arrow, and three words.
		for (int word = 0; word < 4; word++) {
			at += strcspn(at, " ");
			at += strspn(at, " ");
		}

		const int32_t pid = (int32_t)strtol(at, NULL, 10);

		if (!arrow)
			holder = pid;
		else if (pid == look->pid)
			return holder > 0 && wr_proc_stat_of(look->system, holder, holder)
							       .threads == 1
				       ? holder
				       : 0;
	}
	return 0;
}

static void look_at_thread(struct look *look, int32_t tid)
{
	struct wr_owner_watcher *watcher = look->watcher;
	struct wr_snapshot *snapshot = watcher->taker->snapshot;
	struct wr_snapshot_thread waiter = { look->pid, tid, wr_system_now(look->system) };

	wr_snapshot_read_syscall(watcher->taker, &waiter);

	const wr_syscall_classes classes =
		waiter.in_syscall ? classes_of(watcher, waiter.syscall) : 0;
	const int32_t owner = classes & WR_SYSCALL_FUTEX ? futex_owner(look, &waiter)
			      : wr_syscall_locks_file(classes, waiter.args) ? file_lock_owner(look)
									    : 0;

	if (!owner)
		return;
	if (!wr_map_get(&watcher->places, (uint64_t)tid))
		wr_map_set(&watcher->places, (uint64_t)tid, (uint32_t)snapshot->owners.count + 1);
	*wr_vec_at(&snapshot->owners, wr_map_get(&watcher->places, (uint64_t)tid) - 1) =
		(struct wr_snapshot_owner){ tid, owner, waiter.time };
}

static void add_children(const struct look *look, int32_t tid, wr_id_list *pids)
{
	WR_AUTO_FREE char *text = wr_system_text(
		look->system, "/proc/%" PRId32 "/task/%" PRId32 "/children", look->pid, tid);

	for (char *at = text, *end; at; at = end) {
		const long child = strtol(at, &end, 10);

		if (end == at)
			break;
		wr_vec_push(pids, (int32_t)child);
	}
}

/** The processes that were asked for and their descendants, or else all. */
static void look_at_processes(struct wr_owner_watcher *watcher, bool at_all)
{
	const struct wr_system *system = watcher->taker->system;
	const int32_t command = watcher->taker->snapshot->command_pid;
	struct wr_map seen = { 0 };
	wr_id_list pids = { 0 };

	if (at_all)
		wr_system_ids(system, &pids, "/proc");
	wr_vec_each(pid, &watcher->request->pids)
		wr_vec_push(&pids, *pid);
	if (command)
		wr_vec_push(&pids, command);
	for (size_t i = 0; i < pids.count; i++) {
		struct look look = { watcher, system, pids.data[i] };

		if (wr_map_get(&seen, (uint64_t)look.pid))
			continue;
		wr_map_set(&seen, (uint64_t)look.pid, 1);
		wr_system_ids(system, &look.tids, "/proc/%" PRId32 "/task", look.pid);
		wr_vec_each(tid, &look.tids) {
			look_at_thread(&look, *tid);
			if (!at_all)
				add_children(&look, *tid, &pids);
		}
		wr_vec_free(&look.tids);
		wr_map_free(&look.our_ids);
	}
	wr_vec_free(&pids);
	wr_map_free(&seen);
}

void wr_owner_watcher_start(struct wr_owner_watcher *watcher, struct wr_snapshot_taker *taker,
			    const struct wr_recorder_request *request, const char *arch)
{
	*watcher = (struct wr_owner_watcher){ taker, request, arch };
}

uint64_t wr_owner_watcher_poll(struct wr_owner_watcher *watcher)
{
	if (!watcher->taker)
		return UINT64_MAX;

	const uint64_t start = wr_system_now(watcher->taker->system);

	if (start < watcher->next_look)
		return watcher->next_look - start;

	const uint64_t used = wr_cpu_time_used();

	look_at_processes(watcher, false);

	const uint64_t pause = wr_max(SHORTEST_PAUSE, (wr_cpu_time_used() - used) * REST_FACTOR);

	watcher->next_look = wr_system_now(watcher->taker->system) + pause;
	return pause;
}

void wr_owner_watcher_finish(struct wr_owner_watcher *watcher)
{
	if (watcher->taker)
		look_at_processes(watcher, watcher->request->wish.system_wide);
}

void wr_owner_watcher_free(struct wr_owner_watcher *watcher)
{
	wr_map_free(&watcher->classes);
	wr_map_free(&watcher->places);
}
