/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/host/processes.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "model/event_details.h"

enum {
	/** The places of some fields in a stat file, counted from the state. */
	PARENT_FIELD = 1,
	FLAGS_FIELD = 6,
	USER_TIME_FIELD = 11,
	THREADS_FIELD = 17,
};

/** The kernel's PF_EXITING. */
#define EXITING_FLAG 0x4

struct wr_proc_stat wr_proc_stat_of(const struct wr_system *system, int32_t pid, int32_t tid)
{
	WR_AUTO_FREE char *text =
		wr_system_text(system, "/proc/%" PRId32 "/task/%" PRId32 "/stat", pid, tid);
	// The fields follow the thread's name in brackets, which may itself hold brackets.
	char *rest = text ? strrchr(text, ')') : NULL;
	struct wr_proc_stat status = { 0 };

	if (!rest || rest[1] != ' ')
		return status;
	rest += 2;
	status.state = *rest;
	for (int field = 0; rest && field <= THREADS_FIELD; field++) {
		const uint64_t value = strtoull(strsep(&rest, " "), NULL, 10);

		if (field == PARENT_FIELD)
			status.parent = (int32_t)value;
		if (field == FLAGS_FIELD)
			status.is_exiting = value & EXITING_FLAG;
		if (field == USER_TIME_FIELD || field == USER_TIME_FIELD + 1)
			status.cpu_ticks += value;
		status.threads = value;
	}
	return status;
}

bool wr_process_is_alive(const struct wr_system *system, int32_t pid)
{
	const struct wr_proc_stat status = wr_proc_stat_of(system, pid, pid);

	// A main thread that has exited is a zombie for as long as other threads live.
	return status.state && (!strchr("ZX", status.state) || status.threads > 1);
}

bool wr_process_is_busy(const struct wr_system *system, int32_t pid)
{
	const char state = wr_proc_stat_of(system, pid, pid).state;

	return state && state != 'S';
}

struct wr_error *wr_process_check(const struct wr_system *system, int32_t pid, bool privileged)
{
	WR_AUTO_FREE char *folder = wr_system_path(system, "/proc/%" PRId32, pid);
	WR_AUTO_FREE char *text = wr_system_text(system, "/proc/%" PRId32 "/status", pid);
	const char *group = wr_value_after(text, "Tgid:");
	struct stat status;

	if (stat(folder, &status) < 0 || !wr_process_is_alive(system, pid))
		return wr_error_create(
			"there is no process %" PRId32 "; `pgrep NAME` finds one by its name", pid);
	if (group && strtol(group, NULL, 10) != pid)
		return wr_error_create("%" PRId32 " is a thread; record its process: -p %ld", pid,
				       strtol(group, NULL, 10));
	if (status.st_uid != geteuid() && !privileged)
		return wr_error_create("process %" PRId32 " is another user's; run: sudo "
				       "waitreport record -p %" PRId32,
				       pid, pid);
	return NULL;
}

/**
 * A server that writes a title over its arguments fills the rest with NULs, which would read as
 * empty words. One empty word at the end is taken for a real one.
 */
static size_t size_without_padding(const char *words, size_t size)
{
	size_t end = size;

	while (end && !words[end - 1])
		end--;
	return size - end > 2 ? end + 1 : size;
}

char *wr_process_arguments(const struct wr_system *system, int32_t pid, int32_t tid, size_t *size)
{
	WR_AUTO_FREE char *path =
		wr_system_path(system, "/proc/%" PRId32 "/task/%" PRId32 "/cmdline", pid, tid);
	char words[WR_LONGEST_ARGUMENTS];
	const int fd = wr_open_regular(path);
	const ssize_t got = fd < 0 ? 0 : read(fd, words, sizeof(words));

	if (fd >= 0)
		close(fd);
	*size = got > 0 ? size_without_padding(words, (size_t)got) : 0;
	return *size ? memcpy(wr_alloc(*size, 1), words, *size) : NULL;
}

void wr_add_descendants(const struct wr_system *system, wr_id_list *pids)
{
	wr_id_list all = { 0 }, parents = { 0 };
	struct wr_map listed = { 0 };

	wr_system_ids(system, &all, "/proc");
	wr_vec_each(pid, &all)
		wr_vec_push(&parents, wr_proc_stat_of(system, *pid, *pid).parent);
	wr_vec_each(pid, pids)
		wr_map_set(&listed, (uint32_t)*pid, 1);
	// A child's id is nearly always above its parent's, so this takes few rounds.
	for (size_t known = 0; known < pids->count;) {
		known = pids->count;
		for (size_t i = 0; i < all.count; i++) {
			const int32_t pid = all.data[i];

			if (pid == getpid() || wr_map_get(&listed, (uint32_t)pid) ||
			    !wr_map_get(&listed, (uint32_t)parents.data[i]))
				continue;
			wr_map_set(&listed, (uint32_t)pid, 1);
			wr_vec_push(pids, pid);
		}
	}
	wr_vec_free(&all);
	wr_vec_free(&parents);
	wr_map_free(&listed);
}
