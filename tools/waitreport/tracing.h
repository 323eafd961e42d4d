/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `--format trace` for a whole recording: each slice is written while the file is being read. */
#pragma once

#include "app.h"

struct wr_error *run_trace(struct app *app);
