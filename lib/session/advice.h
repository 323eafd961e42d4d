/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Advice is the `perf record` line that would answer what a recording cannot. */
#pragma once

#include "analysis/common/scope.h"

/** For the kernel and the command of a recording, and bits of `enum wr_need`. The caller frees it.
 */
char *wr_advise(const struct wr_scope *scope, unsigned int needs);
