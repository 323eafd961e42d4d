/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files view: time in syscalls by descriptor and target. Its state is a `struct wr_files`. */
#pragma once

#include "analysis/files/files.h"
#include "analysis/view/reading.h"

/** Note which events would have named more of the collected recording's files and sockets. */
void wr_note_unnamed_files(struct wr_reading *reading, const struct wr_files *files);
