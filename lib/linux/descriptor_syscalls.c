/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/descriptor_syscalls.h"

#include "base/name_list.h"
#include "linux/architectures.h"
#include "linux/constants.h"
#include "linux/signatures.h"

#define NEVER WR_CLOEXEC_NEVER
#define ALWAYS WR_CLOEXEC_ALWAYS
#define MOVES(way) .direction = (way), .returns_bytes = true

static const struct {
	const char *syscalls;
	struct wr_descriptor_syscall operation;
} operations[] = {
	// clang-format off
	{ "read readv pread64 preadv preadv2", { WR_ACTION_USE, MOVES(WR_INWARD) } },
	{ "write writev pwrite64 pwritev pwritev2", { WR_ACTION_USE, MOVES(WR_OUTWARD) } },
	{ "recv recvfrom", { WR_ACTION_USE, WR_FILE_SOCKET, MOVES(WR_INWARD), .message_flags = 3 } },
	{ "recvmsg", { WR_ACTION_USE, WR_FILE_SOCKET, MOVES(WR_INWARD), .message_flags = 2 } },
	{ "send sendto sendmsg", { WR_ACTION_USE, WR_FILE_SOCKET, MOVES(WR_OUTWARD) } },
	{ "vmsplice", { WR_ACTION_USE, WR_FILE_PIPE, MOVES(WR_EITHER_WAY) } },
	{ "recvmmsg* sendmmsg getsockname getpeername getsockopt setsockopt",
	  { WR_ACTION_USE, WR_FILE_SOCKET } },
	{ "fsync fdatasync getdents getdents64 ftruncate* fallocate sync_file_range fchdir",
	  { WR_ACTION_USE, WR_FILE_REGULAR } },
	{ "timerfd_settime* timerfd_gettime*", { WR_ACTION_USE, WR_FILE_TIMERFD } },
	{ "inotify_add_watch inotify_rm_watch", { WR_ACTION_USE, WR_FILE_INOTIFY } },
	{ "sendfile* tee", { WR_ACTION_COPY, .argument = 1, MOVES(WR_EITHER_WAY) } },
	{ "splice copy_file_range", { WR_ACTION_COPY, .argument = 2, MOVES(WR_EITHER_WAY) } },

	{ "newfstatat fstatat64", { WR_ACTION_PATH, .path_flags = 3 } },
	{ "statx", { WR_ACTION_PATH, .path_flags = 2 } },
	{ "open", { WR_ACTION_OPEN, WR_FILE_REGULAR, 1 } },
	{ "openat open_by_handle_at", { WR_ACTION_OPEN, WR_FILE_REGULAR, 2 } },
	// The flags of openat2 are in memory.
	{ "creat openat2", { WR_ACTION_OPEN, WR_FILE_REGULAR, NEVER } },
	{ "memfd_create", { WR_ACTION_CREATE, WR_FILE_REGULAR, 1, 1 } },
	{ "socket", { WR_ACTION_CREATE, WR_FILE_SOCKET, 1 } },
	{ "eventfd", { WR_ACTION_CREATE, WR_FILE_EVENTFD, NEVER } },
	{ "eventfd2", { WR_ACTION_CREATE, WR_FILE_EVENTFD, 1 } },
	{ "timerfd_create", { WR_ACTION_CREATE, WR_FILE_TIMERFD, 1 } },
	{ "signalfd", { WR_ACTION_CREATE, WR_FILE_SIGNALFD, NEVER } },
	{ "signalfd4", { WR_ACTION_CREATE, WR_FILE_SIGNALFD, 3 } },
	{ "inotify_init", { WR_ACTION_CREATE, WR_FILE_INOTIFY, NEVER } },
	{ "inotify_init1", { WR_ACTION_CREATE, WR_FILE_INOTIFY, 0 } },
	{ "epoll_create", { WR_ACTION_CREATE, WR_FILE_EPOLL, NEVER } },
	{ "epoll_create1", { WR_ACTION_CREATE, WR_FILE_EPOLL, 0 } },
	{ "pidfd_open", { WR_ACTION_CREATE, WR_FILE_PIDFD, ALWAYS } },
	{ "pidfd_getfd", { WR_ACTION_CREATE, WR_FILE_UNKNOWN, ALWAYS } },
	{ "io_uring_setup", { WR_ACTION_CREATE, WR_FILE_IO_URING, ALWAYS } },
	{ "userfaultfd memfd_secret", { WR_ACTION_CREATE, WR_FILE_OTHER, 0 } },
	{ "fanotify_init", { WR_ACTION_CREATE, WR_FILE_OTHER, 0, 1 } },
	{ "fsopen fsmount", { WR_ACTION_CREATE, WR_FILE_OTHER, 1, 1 } },
	{ "open_tree", { WR_ACTION_CREATE, WR_FILE_OTHER, 2 } },
	{ "perf_event_open", { WR_ACTION_CREATE, WR_FILE_OTHER, 4, 8 } },
	{ "mq_open", { WR_ACTION_CREATE, WR_FILE_OTHER, ALWAYS } },
	{ "pipe", { WR_ACTION_CREATE_PAIR, WR_FILE_PIPE, NEVER } },
	{ "pipe2", { WR_ACTION_CREATE_PAIR, WR_FILE_PIPE, 1 } },
	{ "socketpair", { WR_ACTION_CREATE_PAIR, WR_FILE_SOCKET, 1, .argument = 3 } },

	{ "close", { WR_ACTION_CLOSE } },
	{ "close_range", { WR_ACTION_CLOSE_RANGE } },
	{ "dup", { WR_ACTION_DUP, .cloexec = NEVER } },
	{ "dup2", { WR_ACTION_DUP_TO, .cloexec = NEVER } },
	{ "dup3", { WR_ACTION_DUP_TO, .cloexec = 2 } },
	{ "fcntl fcntl64", { WR_ACTION_FCNTL } },
	{ "ioctl", { WR_ACTION_IOCTL } },

	{ "bind", { WR_ACTION_BIND, WR_FILE_SOCKET } },
	{ "listen", { WR_ACTION_LISTEN, WR_FILE_SOCKET } },
	{ "connect", { WR_ACTION_CONNECT, WR_FILE_SOCKET } },
	{ "shutdown", { WR_ACTION_SHUTDOWN, WR_FILE_SOCKET } },
	{ "accept", { WR_ACTION_ACCEPT, WR_FILE_SOCKET, NEVER } },
	{ "accept4", { WR_ACTION_ACCEPT, WR_FILE_SOCKET, 3 } },
	{ "socketcall", { WR_ACTION_SOCKETCALL, WR_FILE_SOCKET, NEVER } },

	{ "epoll_ctl", { WR_ACTION_EPOLL_CTL, WR_FILE_EPOLL } },
	{ "epoll_wait epoll_pwait*", { WR_ACTION_EPOLL_WAIT, WR_FILE_EPOLL } },
	{ "poll ppoll*", { WR_ACTION_POLL } },
	{ "select _newselect pselect6*", { WR_ACTION_SELECT } },

	{ "clone", { WR_ACTION_CLONE } },
	{ "unshare", { WR_ACTION_UNSHARE } },
	{ "execve execveat", { WR_ACTION_EXEC } },
	// clang-format on
};

/** These can make descriptors whose numbers they put in memory, or return only at times. */
static const char hiding_syscalls[] = "recvmsg recvmmsg* socketcall io_uring_enter clone3 bpf "
				      "seccomp fspick open_tree_attr landlock_create_ruleset";

struct wr_descriptor_syscall wr_descriptor_syscall_of(const char *syscall_name)
{
	const char first = *wr_signature_of(syscall_name);
	struct wr_descriptor_syscall operation = { first == 'f' ? WR_ACTION_USE
						   : first == 'a' || first == 's'
							   ? WR_ACTION_PATH
							   : WR_ACTION_NONE };

	for (size_t i = 0; i < WR_COUNT(operations); i++)
		if (wr_name_in(syscall_name, operations[i].syscalls))
			operation = operations[i].operation;
	operation.hides_descriptors = wr_name_in(syscall_name, hiding_syscalls);
	operation.has_folder = first == 'a';
	return operation;
}

uint32_t wr_cloexec_flag(const char *arch)
{
	const uint32_t own = wr_architecture_of(arch)->own_cloexec;

	return own ? own : WR_O_CLOEXEC;
}

enum wr_ioctl wr_ioctl_of(enum wr_abi abi, uint64_t request)
{
	enum {
		REQUEST_TCGETS = 0x5401,
		REQUEST_FIONCLEX = 0x5450,
		REQUEST_FIOCLEX = 0x5451,
		/** Architectures that number requests as BSD does agree only on the low halves. */
		BSD_FIOCLEX = 0x6601,
		BSD_FIONCLEX = 0x6602,
	};

	if (abi == WR_ABI_POWER || abi == WR_ABI_OTHER)
		return (uint16_t)request == BSD_FIOCLEX    ? WR_IOCTL_SETS_CLOEXEC
		       : (uint16_t)request == BSD_FIONCLEX ? WR_IOCTL_CLEARS_CLOEXEC
							   : WR_IOCTL_OTHER;
	switch ((uint32_t)request) {
	case REQUEST_FIOCLEX:
		return WR_IOCTL_SETS_CLOEXEC;
	case REQUEST_FIONCLEX:
		return WR_IOCTL_CLEARS_CLOEXEC;
	case REQUEST_TCGETS:
		return WR_IOCTL_NEEDS_TERMINAL;
	default:
		return WR_IOCTL_OTHER;
	}
}
