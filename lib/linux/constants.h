/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The numbers in syscall arguments that we act on. They belong to the recorded machine, which may
 * be of another architecture than this one, so the system's headers cannot supply them. Each is the
 * same on all architectures unless a comment says otherwise. Those that are only ever printed are
 * in arguments.c.
 */
#pragma once

enum {
	/** In place of a folder's descriptor: the path is relative to the current folder. */
	WR_AT_FDCWD = -100,
	/** The path is empty, and the syscall is about the descriptor itself. */
	WR_AT_EMPTY_PATH = 0x1000,
	WR_PATH_MAX = 4096,

	/** Architectures of WR_ABI_OTHER number these differently. See wr_cloexec_flag(). */
	WR_O_CREAT = 0100,
	WR_O_CLOEXEC = 02000000,
	WR_O_TMPFILE = 020000000,

	WR_F_DUPFD = 0,
	WR_F_GETFD = 1,
	WR_F_SETFD = 2,
	WR_F_GETFL = 3,
	WR_F_DUPFD_CLOEXEC = 1030,
	WR_FD_CLOEXEC = 1,

	WR_CLOSE_RANGE_UNSHARE = 2,
	WR_CLOSE_RANGE_CLOEXEC = 4,

	WR_CLONE_FILES = 0x400,
	WR_CLONE_PIDFD = 0x1000,

	WR_EPOLL_CTL_ADD = 1,
	WR_EPOLL_CTL_DEL = 2,

	/** The size of a struct pollfd, which starts with its descriptor. */
	WR_POLLFD_SIZE = 8,
};
