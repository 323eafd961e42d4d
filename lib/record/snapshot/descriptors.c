/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The snapshot's descriptors. They are never followed: a stat of one could hang with its server. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "record/snapshot/taker.h"

/** From a link such as "/etc/passwd", "pipe:[7]", "socket:[8]" or "anon_inode:[eventpoll]". */
static void describe(struct wr_snapshot_taker *taker, int32_t pid, const char *link,
		     struct wr_snapshot_descriptor *descriptor)
{
	struct wr_snapshot *snapshot = taker->snapshot;
	const size_t prefix = strcspn(link, ":");
	const char *detail = link + prefix + strspn(link + prefix, ":[");
	const size_t length = strcspn(detail, "]");

	descriptor->name = descriptor->peer = "";
	if (*link == '/' || !link[prefix]) {
		descriptor->kind = "file";
		descriptor->name = wr_snapshot_text(snapshot, link);
	} else if (wr_starts_with(link, "socket:")) {
		wr_socket_index_describe(&taker->sockets, pid, strtoull(detail, NULL, 10),
					 descriptor);
	} else if (wr_equal(link, "anon_inode:[eventpoll]")) {
		descriptor->kind = "epoll";
	} else if (wr_starts_with(link, "anon_inode:")) {
		descriptor->kind = wr_snapshot_keep(snapshot, detail, length);
	} else {
		descriptor->kind = wr_snapshot_keep(snapshot, link, prefix);
		descriptor->name = wr_snapshot_keep(snapshot, detail, length);
	}
}

bool wr_describe_descriptor(struct wr_snapshot_taker *taker, int32_t pid, int32_t fd,
			    struct wr_snapshot_descriptor *ret)
{
	WR_AUTO_FREE char *link =
		wr_system_link(taker->system, "/proc/%" PRId32 "/fd/%" PRId32, pid, fd);
	WR_AUTO_FREE char *info =
		wr_system_text(taker->system, "/proc/%" PRId32 "/fdinfo/%" PRId32, pid, fd);
	const char *flags = wr_value_after(info, "flags:");

	*ret = (struct wr_snapshot_descriptor){ fd, flags && strtoull(flags, NULL, 8) & O_CLOEXEC };
	if (!link)
		return false;
	describe(taker, pid, link, ret);
	for (const char *at = info; (at = wr_value_after(at, "tfd:"));)
		wr_vec_push(&ret->watched, (int32_t)(strtoul(at, NULL, 10) & INT32_MAX));
	return true;
}

static void take_descriptor(struct wr_snapshot_taker *taker, struct wr_snapshot_process *process,
			    int32_t fd, bool before_exec)
{
	struct wr_snapshot_descriptor *descriptor = wr_vec_add(&process->descriptors);

	if (wr_describe_descriptor(taker, process->pid, fd, descriptor) &&
	    !(before_exec && descriptor->closes_on_exec))
		return;
	wr_vec_free(&descriptor->watched);
	process->descriptors.count--;
}

void wr_snapshot_take_descriptors(struct wr_snapshot_taker *taker, int32_t pid, bool before_exec)
{
	wr_id_list fds = { 0 };

	if (!wr_system_ids(taker->system, &fds, "/proc/%" PRId32 "/fd", pid))
		taker->was_refused |= errno == EACCES;
	if (!fds.count)
		return;

	struct wr_snapshot_process *process = wr_vec_add(&taker->snapshot->processes);

	process->pid = pid;
	wr_vec_each(fd, &fds)
		take_descriptor(taker, process, *fd, before_exec);
	process->time = wr_system_now(taker->system);
	wr_vec_free(&fds);
}
