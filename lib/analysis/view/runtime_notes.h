/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a reader must know about the runtimes of the programs in a recording. */
#pragma once

#include "analysis/view/reading.h"

/** Bits of `enum wr_runtime`, for the processes that are shown. */
unsigned int wr_runtimes_shown(struct wr_scope *scope);
/** Say how to get the names of Python functions, if they are missing. */
void wr_note_interpreters(struct wr_reading *reading);
/** The same; and that coroutines wait where the kernel does not see them. */
void wr_note_runtimes(struct wr_reading *reading);
