/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What each syscall does with descriptors: which it uses, makes, copies or closes. That is all it
 * takes to replay a process's descriptor table from its syscalls.
 */
#pragma once

#include "linux/file_kinds.h"
#include "linux/syscall_names.h"

enum wr_descriptor_action {
	WR_ACTION_NONE,
	/** It is about the descriptor in its first argument, and changes no table. */
	WR_ACTION_USE,
	/** It is about a path, which a folder's descriptor may come before. */
	WR_ACTION_PATH,
	WR_ACTION_OPEN,
	/** It returns a descriptor for a new thing without a path. */
	WR_ACTION_CREATE,
	/** It stores two descriptors at the address in `argument`. */
	WR_ACTION_CREATE_PAIR,
	WR_ACTION_CLOSE,
	WR_ACTION_CLOSE_RANGE,
	WR_ACTION_DUP,
	WR_ACTION_DUP_TO,
	WR_ACTION_FCNTL,
	WR_ACTION_IOCTL,
	WR_ACTION_BIND,
	WR_ACTION_LISTEN,
	WR_ACTION_CONNECT,
	WR_ACTION_SHUTDOWN,
	WR_ACTION_ACCEPT,
	/** Several socket syscalls in one, with their arguments in memory. */
	WR_ACTION_SOCKETCALL,
	WR_ACTION_EPOLL_CTL,
	WR_ACTION_EPOLL_WAIT,
	WR_ACTION_POLL,
	WR_ACTION_SELECT,
	/** It moves bytes between its first argument and `argument`. */
	WR_ACTION_COPY,
	WR_ACTION_CLONE,
	WR_ACTION_UNSHARE,
	WR_ACTION_EXEC,
};

/** Which way a syscall moves bytes, seen from the process. */
enum wr_direction {
	WR_EITHER_WAY,
	WR_INWARD,
	WR_OUTWARD,
};

/** Values of `cloexec` besides an argument's place. */
enum {
	WR_CLOEXEC_NEVER = -1,
	WR_CLOEXEC_ALWAYS = -2,
};

/** What one syscall does. An argument is given by its place, from 0. */
struct wr_descriptor_syscall {
	enum wr_descriptor_action action;
	/** What it makes; or what its descriptor must be, if it succeeds. */
	enum wr_file_kind kind;
	/**
	 * For a syscall that makes descriptors: which argument may ask for close-on-exec. It does
	 * so with O_CLOEXEC, unless `own_flag` has another bit.
	 */
	int cloexec;
	uint32_t own_flag;
	/** The place of another argument that the action needs. */
	size_t argument;
	enum wr_direction direction;
	bool returns_bytes;
	/** It can make descriptors whose numbers it does not return. */
	bool hides_descriptors;
	/** Its path is relative to the descriptor in its first argument. */
	bool has_folder;
	/** Which argument may have AT_EMPTY_PATH, to make it a syscall on that descriptor; or 0. */
	size_t path_flags;
	/** Which argument may have MSG_PEEK; or 0. */
	size_t message_flags;
};

struct wr_descriptor_syscall wr_descriptor_syscall_of(const char *syscall_name);

/** The bit that asks for O_CLOEXEC on uname's `arch`, which may be NULL. */
uint32_t wr_cloexec_flag(const char *arch);

/** The flags among clone()'s arguments, whose order s390 changes. */
static inline uint64_t wr_clone_flags(enum wr_abi abi, const uint64_t args[2])
{
	return args[abi == WR_ABI_S390];
}

/** The requests to ioctl() that tell something about a descriptor. */
enum wr_ioctl {
	WR_IOCTL_OTHER,
	WR_IOCTL_SETS_CLOEXEC,
	WR_IOCTL_CLEARS_CLOEXEC,
	/** TCGETS, which is how isatty() asks: it succeeds only on a terminal. */
	WR_IOCTL_NEEDS_TERMINAL,
};

enum wr_ioctl wr_ioctl_of(enum wr_abi abi, uint64_t request);
