/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/syscall_names.h"

#include <seccomp.h>

#include "base/alloc.h"

/** The word at a place in a list with spaces between its words. NULL past the end, and for "-". */
static char *word_at(const char *list, int64_t place)
{
	for (; place > 0 && list; place--)
		if ((list = strchr(list, ' ')))
			list++;
	return list && !place && *list != '-' ? wr_strndup(list, strcspn(list, " ")) : NULL;
}

/** Since Linux 5.1, a new syscall has the same number everywhere, but for an ABI's own offset. */
static char *common_name(const struct wr_architecture *architecture, int64_t number)
{
	enum {
		FIRST_COMMON = 424
	};
	static const char names[] =
		"pidfd_send_signal io_uring_setup io_uring_enter io_uring_register open_tree "
		"move_mount fsopen fsconfig fsmount fspick pidfd_open clone3 close_range openat2 "
		"pidfd_getfd faccessat2 process_madvise epoll_pwait2 mount_setattr quotactl_fd "
		"landlock_create_ruleset landlock_add_rule landlock_restrict_self memfd_secret "
		"process_mrelease futex_waitv set_mempolicy_home_node cachestat fchmodat2 "
		"map_shadow_stack futex_wake futex_wait futex_requeue statmount listmount "
		"lsm_get_self_attr lsm_set_self_attr lsm_list_modules mseal setxattrat getxattrat "
		"listxattrat removexattrat open_tree_attr file_getattr file_setattr listns";

	if (number < 0)
		return NULL;
	if (architecture->numbers_per_abi)
		number %= architecture->numbers_per_abi;
	return word_at(names, number - architecture->syscall_offset - FIRST_COMMON);
}

static char *name_in_table(const char *table_name, int64_t number)
{
	const uint32_t table = table_name ? seccomp_arch_resolve_name(table_name) : 0;

	return table && number >= 0 && number <= INT32_MAX
		       ? WR_WATCH_MEMORY(seccomp_syscall_resolve_num_arch(table, (int)number))
		       : NULL;
}

enum {
	X32_BIT = 0x40000000
};

bool wr_syscall_is_x32(const char *arch, int64_t number)
{
	return number >= X32_BIT && number <= INT32_MAX && wr_architecture_of(arch)->mixes_tables;
}

char *wr_syscall_name(const char *arch, bool task_is_32bit, int64_t number)
{
	const struct wr_architecture *architecture = wr_architecture_of(arch);
	const bool is_x32 = wr_syscall_is_x32(arch, number);
	char *name = name_in_table(is_x32          ? "x32"
				   : task_is_32bit ? architecture->table_32bit
						   : architecture->table,
				   number);

	return name ? name : common_name(architecture, is_x32 ? number - X32_BIT : number);
}

char *wr_errno_name(enum wr_abi abi, int64_t number)
{
	enum {
		LAST_UNIVERSAL = 34,
		FIRST_INTERNAL = 512
	};
	static const char names[] =
		"- EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM "
		"EACCES EFAULT ENOTBLK EBUSY EEXIST EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE "
		"EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM ERANGE "
		"EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP - ENOMSG EIDRM ECHRNG "
		"EL2NSYNC EL3HLT EL3RST ELNRNG EUNATCH ENOCSI EL2HLT EBADE EBADR EXFULL ENOANO "
		"EBADRQC EBADSLT - EBFONT ENOSTR ENODATA ETIME ENOSR ENONET ENOPKG EREMOTE "
		"ENOLINK EADV ESRMNT ECOMM EPROTO EMULTIHOP EDOTDOT EBADMSG EOVERFLOW ENOTUNIQ "
		"EBADFD EREMCHG ELIBACC ELIBBAD ELIBSCN ELIBMAX ELIBEXEC EILSEQ ERESTART "
		"ESTRPIPE EUSERS ENOTSOCK EDESTADDRREQ EMSGSIZE EPROTOTYPE ENOPROTOOPT "
		"EPROTONOSUPPORT ESOCKTNOSUPPORT EOPNOTSUPP EPFNOSUPPORT EAFNOSUPPORT "
		"EADDRINUSE EADDRNOTAVAIL ENETDOWN ENETUNREACH ENETRESET ECONNABORTED "
		"ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN ETOOMANYREFS ETIMEDOUT "
		"ECONNREFUSED EHOSTDOWN EHOSTUNREACH EALREADY EINPROGRESS ESTALE EUCLEAN "
		"ENOTNAM ENAVAIL EISNAM EREMOTEIO EDQUOT ENOMEDIUM EMEDIUMTYPE ECANCELED ENOKEY"
		" EKEYEXPIRED EKEYREVOKED EKEYREJECTED EOWNERDEAD ENOTRECOVERABLE ERFKILL "
		"EHWPOISON";
	static const char internal[] =
		"ERESTARTSYS ERESTARTNOINTR ERESTARTNOHAND ENOIOCTLCMD ERESTART_RESTARTBLOCK";

	if (number >= FIRST_INTERNAL)
		return word_at(internal, number - FIRST_INTERNAL);
	return abi == WR_ABI_OTHER && number > LAST_UNIVERSAL ? NULL : word_at(names, number);
}
