/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The snapshot's descriptors. They are never followed: a stat of one could hang with its server. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "record/snapshot.h"

/** From a link such as "/etc/passwd", "pipe:[7]", "socket:[8]" or "anon_inode:[eventpoll]". */
static void describe(struct snapshot *snapshot, int32_t pid, const char *link,
		     struct wr_snapshot_descriptor *descriptor)
{
	struct wr_snapshot *sidecar = snapshot->sidecar;
	const size_t prefix = strcspn(link, ":");
	const char *detail = link + prefix + strspn(link + prefix, ":[");
	const size_t length = strcspn(detail, "]");

	descriptor->name = descriptor->peer = "";
	if (*link == '/' || !link[prefix]) {
		descriptor->kind = "file";
		descriptor->name = wr_snapshot_text(sidecar, link);
	} else if (wr_starts_with(link, "socket:")) {
		sockets_describe(snapshot, pid, strtoull(detail, NULL, 10), descriptor);
	} else if (wr_equal(link, "anon_inode:[eventpoll]")) {
		descriptor->kind = "epoll";
	} else if (wr_starts_with(link, "anon_inode:")) {
		descriptor->kind = wr_snapshot_keep(sidecar, detail, length);
	} else {
		descriptor->kind = wr_snapshot_keep(sidecar, link, prefix);
		descriptor->name = wr_snapshot_keep(sidecar, detail, length);
	}
}

static void list_descriptor(struct snapshot *snapshot, struct wr_snapshot_process *process,
			    int32_t fd, bool before_exec)
{
	const int32_t pid = process->pid;
	WR_AUTO_FREE char *link = system_link("/proc/%" PRId32 "/fd/%" PRId32, pid, fd);
	WR_AUTO_FREE char *info = system_text("/proc/%" PRId32 "/fdinfo/%" PRId32, pid, fd);
	const char *flags = value_after(info, "flags:");
	const bool closes_on_exec = flags && strtoull(flags, NULL, 8) & O_CLOEXEC;

	if (!link || (before_exec && closes_on_exec))
		return;

	struct wr_snapshot_descriptor *descriptor = wr_vec_add(&process->descriptors);

	descriptor->fd = fd;
	descriptor->closes_on_exec = closes_on_exec;
	describe(snapshot, pid, link, descriptor);
	for (const char *at = info; (at = value_after(at, "tfd:"));)
		wr_vec_push(&descriptor->watched, (int32_t)(strtoul(at, NULL, 10) & INT32_MAX));
}

void snapshot_descriptors(struct snapshot *snapshot, int32_t pid, bool before_exec)
{
	id_list fds = { 0 };

	if (!system_ids(&fds, "/proc/%" PRId32 "/fd", pid))
		snapshot->was_refused |= errno == EACCES;
	if (!fds.count)
		return;

	struct wr_snapshot_process *process = wr_vec_add(&snapshot->sidecar->processes);

	process->pid = pid;
	wr_vec_each(fd, &fds)
		list_descriptor(snapshot, process, *fd, before_exec);
	process->time = recording_clock();
	wr_vec_free(&fds);
}
