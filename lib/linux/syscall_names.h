/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Syscall and error names for the architecture that was recorded, whichever this machine has. */
#pragma once

#include "linux/architectures.h"

/**
 * The name of a number in the table for uname's `arch`, or in that of its 32-bit tasks. The caller
 * frees it. NULL if it is not known; `arch` may be NULL.
 */
char *wr_syscall_name(const char *arch, bool task_is_32bit, int64_t number);

/** Whether a number is from the x32 table, which a bit in it marks. Such a syscall has 64-bit
 * registers. */
bool wr_syscall_is_x32(const char *arch, int64_t number);

/** Such as "ENOENT" for 2. The caller frees it. NULL if it is not known. */
char *wr_errno_name(enum wr_abi abi, int64_t number);
