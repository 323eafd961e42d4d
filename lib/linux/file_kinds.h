/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What sort of thing a descriptor stands for, and how a kernel call chain gives that away. */
#pragma once

#include "model/frame.h"

enum wr_file_kind {
	WR_FILE_UNKNOWN,
	/** Whatever has a path, until it turns out to be a FIFO or a terminal. */
	WR_FILE_REGULAR,
	WR_FILE_PIPE,
	WR_FILE_SOCKET,
	WR_FILE_TERMINAL,
	WR_FILE_EVENTFD,
	WR_FILE_TIMERFD,
	WR_FILE_SIGNALFD,
	WR_FILE_INOTIFY,
	WR_FILE_PIDFD,
	WR_FILE_IO_URING,
	WR_FILE_EPOLL,
	/** The descriptors of a poll, a select, or a copy from one to another. */
	WR_FILE_SET,
	WR_FILE_OTHER,
};

/** Such as "file" or "eventfd". */
const char *wr_file_kind_name(enum wr_file_kind kind);

struct wr_file_clue {
	enum wr_file_kind kind;
	/** For a socket, a static word such as "tcp"; or NULL. */
	const char *protocol;
};

/** What the kernel frames of a thread that is reading or writing say about its descriptor. */
struct wr_file_clue wr_file_clue_of(struct wr_frames kernel_frames);
