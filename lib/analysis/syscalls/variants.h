/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two other forms of the syscalls view, which settings select. */
#pragma once

#include "analysis/view/view.h"

/** Single syscalls, streamed as they return; or only the slowest. */
extern const struct wr_view wr_each_syscall_view;

/** Waits by the part of the kernel that they were in. */
extern const struct wr_view wr_by_subsystem_view;
