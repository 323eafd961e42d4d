/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/finder/kinds.h"

#include "linux/futexes.h"
#include "linux/syscall_classes.h"

bool wr_futex_wait_of(const struct wr_span *span, struct wr_futex_wait *ret)
{
	const struct wr_syscall *syscall = span->syscall;
	const wr_syscall_classes classes = syscall->classes;
	const uint64_t *args = syscall->args;

	if (!(classes & WR_SYSCALL_MAY_WAIT_ON_FUTEX))
		return false;
	*ret = (struct wr_futex_wait){ .kind = WR_LOCK_FUTEX };
	if (!syscall->has_args || classes & WR_SYSCALL_FUTEX_WAITV)
		return true;
	ret->address = args[WR_FUTEX_ARG_ADDRESS];
	if (classes & WR_SYSCALL_FUTEX_WAIT) {
		ret->is_private = args[WR_FUTEX_WAIT_ARG_FLAGS] & WR_FUTEX_PRIVATE;
		return true;
	}
	ret->value = (uint32_t)args[WR_FUTEX_ARG_VALUE];
	ret->is_private = args[WR_FUTEX_ARG_OPERATION] & WR_FUTEX_PRIVATE;
	ret->is_endless = !args[WR_FUTEX_ARG_TIME_LIMIT];
	ret->kind = wr_lock_kind_of_futex(args, span->joined != NULL);
	return ret->kind != WR_LOCK_NONE;
}
