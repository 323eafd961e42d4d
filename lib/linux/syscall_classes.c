/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/syscall_classes.h"

#include "base/name_list.h"

/** A `*` takes in the variants for 32-bit and 64-bit times, such as ppoll_time64. */
static const struct {
	enum wr_syscall_class class;
	const char *syscalls;
} members[] = {
	{ WR_SYSCALL_SLEEPS, "nanosleep* clock_nanosleep*" },
	{ WR_SYSCALL_POLLS, "poll ppoll* select _newselect pselect6* epoll_wait epoll_pwait*" },
	{ WR_SYSCALL_WAITS_FOR_CHILD, "wait4 waitid waitpid" },
	{ WR_SYSCALL_RETURNS_CHILD, "wait4 waitpid" },
	{ WR_SYSCALL_EXITS, "exit exit_group" },
	{ WR_SYSCALL_EXITS_ALL, "exit_group" },
	{ WR_SYSCALL_WAITS_FOR_WORK,
	  "accept accept4 pause sigsuspend rt_sigsuspend rt_sigtimedwait*" },
	{ WR_SYSCALL_WAITS_FOR_ROOM,
	  "write writev pwrite* send sendto sendmsg sendmmsg sendfile* connect msgsnd mq_timedsend*" },
	{ WR_SYSCALL_COLLECTS_EVENTS, "io_getevents* io_pgetevents*" },
	{ WR_SYSCALL_MOVES_DATA,
	  "read readv preadv2 write writev pwritev2 recv* send* splice tee vmsplice" },
	{ WR_SYSCALL_GIVES_UP,
	  "accept accept4 connect socketcall rt_sigtimedwait* semtimedop* ipc" },
	{ WR_SYSCALL_EXECS, "execve execveat" },
	{ WR_SYSCALL_RESTARTS, "restart_syscall" },
	{ WR_SYSCALL_RETURNS_FROM_SIGNAL, "sigreturn rt_sigreturn" },
	{ WR_SYSCALL_RETURNS_ADDRESS, "mmap mmap2 mremap brk shmat" },
	{ WR_SYSCALL_FUTEX, "futex futex_time*" },
	{ WR_SYSCALL_FUTEX_WAIT, "futex_wait" },
	{ WR_SYSCALL_FUTEX_WAITV, "futex_waitv" },
	{ WR_SYSCALL_FLOCK, "flock" },
	{ WR_SYSCALL_FCNTL, "fcntl fcntl64" },
	{ WR_SYSCALL_SEMOP, "semop semtimedop*" },
	{ WR_SYSCALL_SENDS_SIGNAL, "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo" },
	{ WR_SYSCALL_WRITE, "write" },
};

wr_syscall_classes wr_syscall_classes_of(const char *syscall_name)
{
	wr_syscall_classes classes = 0;

	for (size_t i = 0; i < WR_COUNT(members); i++)
		if (wr_name_in(syscall_name, members[i].syscalls))
			classes |= members[i].class;
	return classes;
}

bool wr_syscall_is_in(const char *syscall_name, wr_syscall_classes classes)
{
	for (size_t i = 0; i < WR_COUNT(members); i++)
		if (members[i].class & classes && wr_name_in(syscall_name, members[i].syscalls))
			return true;
	return false;
}
