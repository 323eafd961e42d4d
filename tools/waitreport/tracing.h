/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `--format trace`: each slice is written as soon as it is known. */
#pragma once

#include "app.h"

/** Every thread's spans and syscalls. */
struct wr_error *run_trace(struct app *app);
/** The parts of the critical path, on their threads. The pass's `arg` is a `struct wr_why`. */
struct wr_error *run_path_trace(struct app *app, struct pass view);
