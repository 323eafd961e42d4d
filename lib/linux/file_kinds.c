/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/file_kinds.h"

#include "base/name_list.h"

/** The functions are those by which a read or a write enters each kind's code. */
static const struct {
	const char *name, *functions;
} kinds[] = {
	// clang-format off
	[WR_FILE_UNKNOWN] = { "unknown", "" },
	[WR_FILE_REGULAR] = { "file",
		"ext2_file_* ext4_file_* ext4_buffered_write_iter ext4_dio_* xfs_file_* btrfs_file_* "
		"btrfs_do_write_iter f2fs_file_* nfs_file_* fuse_file_* cifs_* ceph_* v9fs_file_* "
		"ovl_* zpl_* shmem_file_* generic_file_* generic_perform_write filemap_read iomap_* "
		"blkdev_* seq_read* proc_reg_* kernfs_fop_* vfs_fsync*" },
	[WR_FILE_PIPE] = { "pipe", "pipe_read pipe_write anon_pipe_read anon_pipe_write fifo_pipe_*" },
	[WR_FILE_SOCKET] = { "socket",
		"sock_read_iter sock_write_iter sock_recvmsg* sock_sendmsg* sys_recv* sys_send* "
		"inet_recvmsg inet6_recvmsg inet_sendmsg inet6_sendmsg unix_stream_* unix_dgram_*" },
	[WR_FILE_TERMINAL] = { "terminal", "tty_read tty_write file_tty_write n_tty_read n_tty_write" },
	[WR_FILE_EVENTFD] = { "eventfd", "eventfd_read eventfd_write" },
	[WR_FILE_TIMERFD] = { "timerfd", "timerfd_read*" },
	[WR_FILE_SIGNALFD] = { "signalfd", "signalfd_read*" },
	[WR_FILE_INOTIFY] = { "inotify", "inotify_read" },
	[WR_FILE_PIDFD] = { "pidfd", "" },
	[WR_FILE_IO_URING] = { "io_uring", "" },
	[WR_FILE_EPOLL] = { "epoll", "" },
	[WR_FILE_SET] = { "set", "" },
	[WR_FILE_OTHER] = { "other", "" },
	// clang-format on
};

const char *wr_file_kind_name(enum wr_file_kind kind)
{
	return kinds[kind].name;
}

static const char *protocol_of(const char *function)
{
	return wr_name_in(function, "tcp_*")           ? "tcp"
	       : wr_name_in(function, "udp_* udpv6_*") ? "udp"
	       : wr_name_in(function, "unix_*")        ? "unix"
	       : wr_name_in(function, "netlink_*")     ? "netlink"
						       : NULL;
}

struct wr_file_clue wr_file_clue_of(struct wr_frames kernel_frames)
{
	struct wr_file_clue clue = { 0 };

	for (size_t i = 0; i < kernel_frames.count && !clue.protocol; i++) {
		const char *name = kernel_frames.frames[i]->function;
		const char *function = name + strspn(name, "_");

		// What a page fault, reclaim or an interrupt goes on to do is about other files.
		if (wr_name_in(function, "asm_* handle_mm_fault do_page_fault exc_page_fault "
					 "alloc_pages* alloc_frozen_pages* try_to_free_* irq_exit* "
					 "do_softirq handle_softirqs task_work_run"))
			break;
		for (enum wr_file_kind kind = 0; !clue.kind && kind < WR_COUNT(kinds); kind++)
			if (wr_name_in(function, kinds[kind].functions))
				clue.kind = kind;
		if (clue.kind == WR_FILE_SOCKET)
			clue.protocol = protocol_of(function);
	}
	return clue;
}
