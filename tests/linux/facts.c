/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's facts. Where this machine's headers have a number, they are the oracle. */
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "linux/constants.h"
#include "linux/descriptor_syscalls.h"
#include "linux/futexes.h"
#include "linux/sockets.h"
#include "linux/syscall_classes.h"
#include "support/suite.h"

static const struct {
	const char *syscall;
	int64_t result;
	bool timed_out;
} endings[] = {
	{ "poll", 0, true },
	{ "poll", 1, false },
	{ "ppoll_time64", 0, true },
	{ "_newselect", 0, true },
	{ "pselect6", 0, true },
	{ "epoll_wait", 0, true },
	{ "epoll_pwait2", 0, true },
	{ "epoll_ctl", 0, false },
	{ "epoll_create", 0, false },
	{ "epoll_create1", 0, false },
	{ "clock_nanosleep", 0, true },
	{ "nanosleep", -WR_ERESTART_RESTARTBLOCK, false },
	{ "futex", 0, false },
	{ "futex", -WR_ETIMEDOUT, true },
	{ "io_uring_enter", -WR_ETIME, true },
	{ "read", 0, false },
};

TEST_EACH(only_a_timed_wait_times_out, endings)
{
	ck_assert_int_eq(wr_syscall_timed_out(wr_syscall_classes_of(row->syscall), row->result),
			 row->timed_out);
}

TEST(a_syscall_has_all_of_its_classes_and_no_others)
{
	ck_assert_uint_eq(wr_syscall_classes_of("wait4"),
			  WR_SYSCALL_WAITS_FOR_CHILD | WR_SYSCALL_RETURNS_CHILD);
	ck_assert_uint_eq(wr_syscall_classes_of("waitid"), WR_SYSCALL_WAITS_FOR_CHILD);
	ck_assert_uint_eq(wr_syscall_classes_of("futex_time64"), WR_SYSCALL_FUTEX);
	ck_assert_uint_eq(wr_syscall_classes_of("futex_wake"), 0);
	ck_assert_uint_eq(wr_syscall_classes_of(""), 0);
	ck_assert(wr_syscall_is_in("mmap", WR_SYSCALL_RETURNS_ADDRESS | WR_SYSCALL_EXITS));
	ck_assert(!wr_syscall_is_in("mmap", WR_SYSCALL_EXITS));
}

TEST(an_error_is_told_from_an_address_and_from_a_signal)
{
	ck_assert(wr_result_is_error(-4095));
	ck_assert(!wr_result_is_error(-4096));
	ck_assert(!wr_result_is_error(0));
	ck_assert(wr_result_is_interruption(-512));
	ck_assert(wr_result_is_interruption(-516));
	// ENOIOCTLCMD lies among them.
	ck_assert(!wr_result_is_interruption(-515));
}

static const struct {
	uint64_t operation;
	enum wr_futex_effect effect;
	bool may_join;
} futexes[] = {
	{ FUTEX_WAIT, WR_FUTEX_WAITS_ON_VALUE, true },
	{ FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, WR_FUTEX_WAITS_ON_VALUE, true },
	{ FUTEX_WAIT_PRIVATE, WR_FUTEX_WAITS_ON_VALUE, false },
	{ FUTEX_LOCK_PI, WR_FUTEX_WAITS_FOR_MUTEX, false },
	{ FUTEX_WAIT_REQUEUE_PI, WR_FUTEX_WAITS_FOR_CONDITION, false },
	{ FUTEX_WAKE, WR_FUTEX_WAKES, false },
	{ FUTEX_UNLOCK_PI_PRIVATE, WR_FUTEX_WAKES, false },
	{ FUTEX_TRYLOCK_PI, WR_FUTEX_DOES_NEITHER, false },
	{ 100, WR_FUTEX_DOES_NEITHER, false },
};

TEST_EACH(only_a_shared_wait_on_a_value_can_be_a_join, futexes)
{
	ck_assert_int_eq(wr_futex_effect_of(row->operation), row->effect);
	ck_assert_int_eq(wr_futex_joined_tid(row->operation, 1234), row->may_join ? 1234 : 0);
	ck_assert_int_eq(wr_futex_joined_tid(row->operation, UINT32_MAX), 0);
}

// clang-format off
#define SAME(name) { WR_##name, name }
// clang-format on

static const struct {
	int64_t ours, theirs;
} numbers[] = {
	SAME(AT_FDCWD),
	SAME(AT_EMPTY_PATH),
	SAME(F_DUPFD),
	SAME(F_GETFD),
	SAME(F_SETFD),
	SAME(F_GETFL),
	SAME(F_DUPFD_CLOEXEC),
	SAME(FD_CLOEXEC),
	SAME(CLONE_FILES),
	SAME(CLONE_PIDFD),
	SAME(EPOLL_CTL_DEL),
	SAME(AF_UNIX),
	SAME(AF_INET),
	SAME(AF_INET6),
	SAME(AF_NETLINK),
	SAME(TCP_ESTABLISHED),
	SAME(TCP_SYN_SENT),
	SAME(TCP_CLOSE_WAIT),
	SAME(TCP_LISTEN),
	{ WR_TCP_SYN_RECEIVED, TCP_SYN_RECV },
	{ WR_POLLFD_SIZE, sizeof(struct pollfd) },
};

TEST_EACH(numbers_that_all_architectures_share_are_this_machines, numbers)
{
	ck_assert_int_eq(row->ours, row->theirs);
}

TEST(other_architectures_have_their_own_flags_and_requests)
{
	ck_assert_uint_eq(wr_cloexec_flag(NULL), 02000000);
	ck_assert_uint_eq(wr_cloexec_flag("parisc64"), 010000000);
	ck_assert_uint_eq(wr_cloexec_flag("sparc64"), 020000000);
	ck_assert_int_eq(wr_ioctl_of(WR_ABI_GENERIC, 0x5451), WR_IOCTL_SETS_CLOEXEC);
	ck_assert_int_eq(wr_ioctl_of(WR_ABI_POWER, 0x20006601), WR_IOCTL_SETS_CLOEXEC);
	ck_assert_int_eq(wr_ioctl_of(WR_ABI_POWER, 0x5401), WR_IOCTL_OTHER);
	ck_assert_uint_eq(wr_clone_flags(WR_ABI_S390, (const uint64_t[]){ 1, 2 }), 2);
}
