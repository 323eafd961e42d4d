/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Syscall and error names for the architecture that was recorded, whichever this machine has. */
#pragma once

#include "base/util.h"

/**
 * The name of a number in the table for uname's `arch`, or in that of its 32-bit tasks. The caller
 * frees it. NULL if it is not known; `arch` may be NULL.
 */
char *wr_syscall_name(const char *arch, bool task_is_32bit, int64_t number);

/** Families of architectures that number flags and errors alike. */
enum wr_abi {
	WR_ABI_GENERIC,
	WR_ABI_ARM,
	WR_ABI_POWER,
	/** Generic numbers, but clone() takes its arguments in another order. */
	WR_ABI_S390,
	/** It took its numbers from another Unix. */
	WR_ABI_OTHER,
};

/** `arch` may be NULL. */
enum wr_abi wr_abi_of(const char *arch);
/** Such as "ENOENT" for 2. The caller frees it. NULL if it is not known. */
char *wr_errno_name(enum wr_abi abi, int64_t number);
