/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The texts of the syscalls view's two variants. */
#pragma once

#include "views/command.h"

extern const struct listing_layout each_syscall_layout;
/** What follows the heading. */
void print_subsystems(const struct answer *answer);
