/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `--format trace` runs the query with views of its own, which write each slice as it is known. */
#pragma once

#include "cli/app.h"

/** Every thread's spans and syscalls. */
struct wr_error *write_trace(struct app *app);
/** The parts of the critical path, each on the thread that it belongs to. */
struct wr_error *write_path_trace(struct app *app);
