/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lock that a span waits for, as far as its syscall tells. */
#pragma once

#include "analysis/locks/lock.h"
#include "model/span.h"

/** The arguments of a syscall that waits on a futex. */
struct wr_futex_wait {
	/** 0 if there are several. */
	uint64_t address;
	/** What the word was expected to hold. */
	uint32_t value;
	bool is_private;
	/** It is known to have no time limit. */
	bool is_endless;
	/** What the operation and the expected value suggest by themselves. */
	enum wr_lock_kind kind;
};

/** Read the syscall that a span is in, which must not be NULL. False if that is no futex wait. */
bool wr_futex_wait_of(const struct wr_span *span, struct wr_futex_wait *ret);
