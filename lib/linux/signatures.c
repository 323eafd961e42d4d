/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/signatures.h"

#include "base/name_list.h"
#include "linux/syscall_classes.h"

static const struct {
	const char *signature, *syscalls;
} signatures[] = {
	// clang-format off
	{ "", "fork vfork pause sync getpid getppid gettid getpgrp setsid getuid* geteuid* getgid* "
	      "getegid* sched_yield munlockall inotify_init vhangup rt_sigreturn sigreturn "
	      "restart_syscall" },

	// On a descriptor
	{ "f", "close dup fsync fdatasync syncfs fchdir" },
	{ "ff", "dup2" },
	{ "ffD", "dup3" },
	{ "fpu", "read write getdents getdents64 flistxattr connect bind" },
	{ "fpi", "readv writev" },
	{ "fpuq", "pread64 pwrite64" },
	{ "fpiq", "preadv pwritev" },
	{ "fpiq?x", "preadv2 pwritev2" },
	{ "fp", "fstat fstat64 fstatfs fremovexattr timerfd_gettime*" },
	{ "flW", "lseek" },
	{ "fuupW", "_llseek" },
	{ "fxp", "ioctl" },
	{ "fF?", "fcntl fcntl64" },
	{ "fL", "flock" },
	{ "fo", "fchmod" },
	{ "fii", "fchown fchown32" },
	{ "fq", "ftruncate*" },
	{ "fxqq", "fallocate" },
	{ "fqqi", "fadvise64*" },
	{ "fqqx", "sync_file_range" },
	{ "fqu", "readahead" },
	{ "fppu", "fgetxattr" },
	{ "fppux", "fsetxattr" },
	{ "ffpu", "sendfile*" },
	{ "fpfpux", "splice copy_file_range" },
	{ "ffux", "tee" },
	{ "fpux", "vmsplice" },
	{ "fi", "listen shutdown inotify_rm_watch" },
	{ "fpp", "accept getsockname getpeername mq_getsetattr" },
	{ "fppD", "accept4" },
	{ "fpuGpi", "sendto" },
	{ "fpuGpp", "recvfrom" },
	{ "fpuG", "send recv sendmmsg" },
	{ "fpG", "sendmsg recvmsg" },
	{ "fpuGp", "recvmmsg*" },
	{ "fiipi", "setsockopt" },
	{ "fiipp", "getsockopt" },
	{ "fEfp", "epoll_ctl" },
	{ "fpii", "epoll_wait" },
	{ "fpiipu", "epoll_pwait" },
	{ "fpippu", "epoll_pwait2" },
	{ "fxpp", "timerfd_settime*" },
	{ "fsx", "inotify_add_watch" },
	{ "fiixpu", "io_uring_enter" },
	{ "fipi", "io_uring_register" },
	{ "fSpx", "pidfd_send_signal" },
	{ "fix", "pidfd_getfd" },
	{ "fx", "setns" },
	{ "fpuip", "mq_timedsend*" },
	{ "fpupp", "mq_timedreceive*" },
	{ "fpx", "finit_module" },

	// Making one
	{ "sOo", "open" },
	{ "asOo", "openat" },
	{ "aspu", "openat2 readlinkat" },
	{ "apO", "open_by_handle_at" },
	{ "ATi", "socket" },
	{ "ATip", "socketpair" },
	{ "pD", "pipe2" },
	{ "iD", "eventfd2" },
	{ "D", "epoll_create1 inotify_init1 userfaultfd" },
	{ "CD", "timerfd_create" },
	{ "ipuD", "signalfd4" },
	{ "iix", "close_range" },
	{ "piiix", "perf_event_open" },

	// On a path
	{ "s", "chdir chroot rmdir unlink acct swapoff" },
	{ "so", "creat mkdir chmod" },
	{ "sp", "stat stat64 lstat lstat64 statfs utime utimes removexattr lremovexattr rename link "
		"symlink pivot_root" },
	{ "sx", "access umount2 swapon memfd_create" },
	{ "sq", "truncate*" },
	{ "sii", "chown* lchown*" },
	{ "sox", "mknod" },
	{ "spu", "readlink listxattr llistxattr" },
	{ "spp", "execve" },
	{ "sppu", "getxattr lgetxattr" },
	{ "sppux", "setxattr lsetxattr" },
	{ "sap", "symlinkat" },
	{ "aso", "mkdirat fchmodat" },
	{ "asox", "mknodat fchmodat2" },
	{ "asx", "unlinkat faccessat open_tree" },
	{ "asxx", "faccessat2" },
	{ "aspx", "newfstatat fstatat64 utimensat*" },
	{ "asiix", "fchownat" },
	{ "asxxp", "statx" },
	{ "asap", "renameat" },
	{ "asapx", "renameat2 linkat" },
	{ "asppx", "execveat name_to_handle_at" },
	{ "pppxp", "mount" },

	// Waiting
	{ "pii", "poll" },
	{ "pippu", "ppoll*" },
	{ "ipppp", "select _newselect" },
	{ "ippppp", "pselect6*" },
	{ "pUippx", "futex futex_time64" },
	{ "pixpC", "futex_waitv" },
	{ "Cxpp", "clock_nanosleep*" },
	{ "ipxp", "wait4" },
	{ "iipxp", "waitid" },
	{ "pppu", "rt_sigtimedwait*" },
	{ "pllpp", "io_getevents" },
	{ "plp", "io_submit" },
	{ "ipup", "semtimedop*" },
	{ "ipux", "msgsnd" },
	{ "ipulx", "msgrcv" },

	// Memory
	{ "puPMiq", "mmap" },
	{ "puPMiu", "mmap2" },
	{ "puP", "mprotect" },
	{ "puuxp", "mremap" },
	{ "pu", "munmap mlock munlock getcwd set_robust_list rt_sigsuspend rt_sigpending clone3 "
		"sethostname" },
	{ "pui", "madvise" },
	{ "pux", "msync mlock2 getrandom mseal" },
	{ "pup", "mincore" },
	{ "puxx", "rseq" },

	// Signals, processes and the rest
	{ "Sppu", "rt_sigaction" },
	{ "ippu", "rt_sigprocmask" },
	{ "iS", "kill tkill" },
	{ "iiS", "tgkill" },
	{ "Cp", "clock_gettime* clock_getres* clock_settime* clock_adjtime*" },
	{ "Cpp", "timer_create" },
	{ "ixpp", "timer_settime*" },
	{ "?????", "clone" },
	{ "i????", "prctl" },
	{ "iipp", "prlimit64 ptrace" },
	{ "iup", "sched_getaffinity sched_setaffinity" },
	{ "iip", "sched_setscheduler shmctl msgctl" },
	{ "ipu", "semop bpf signalfd" },
	{ "ipx", "waitpid shmat" },
	{ "ipp", "setitimer get_robust_list" },
	{ "ip", "getrlimit ugetrlimit setrlimit getrusage getitimer getgroups* setgroups* "
		"sched_getparam sched_setparam io_uring_setup io_setup socketcall timer_gettime*" },
	{ "xp", "arch_prctl" },
	{ "ix", "pidfd_open" },
	{ "o", "umask" },
	{ "x", "unshare personality mlockall" },
	{ "p", "brk pipe uname sysinfo times time set_tid_address shmdt io_destroy adjtimex "
	       "set_thread_area set_tls" },
	{ "pp", "nanosleep gettimeofday settimeofday sigaltstack capget capset" },
	{ "ppp", "getresuid* getresgid* getcpu" },
	{ "i", "exit exit_group alarm eventfd epoll_create getpgid getsid setuid* setgid* setfsuid* "
	       "setfsgid* sched_getscheduler sched_get_priority_* timer_delete timer_getoverrun" },
	{ "ii", "setpgid getpriority setreuid* setregid* ioprio_get" },
	{ "iii", "setpriority setresuid* setresgid* ioprio_set membarrier" },
	// clang-format on
};

const char *wr_signature_of(const char *syscall_name)
{
	for (size_t i = 0; i < WR_COUNT(signatures); i++)
		if (wr_name_in(syscall_name, signatures[i].syscalls))
			return signatures[i].signature;
	return "??????";
}

bool wr_returns_address(const char *syscall_name)
{
	return wr_syscall_is_in(syscall_name, WR_SYSCALL_RETURNS_ADDRESS);
}
