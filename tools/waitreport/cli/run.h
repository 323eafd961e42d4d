/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the chosen view and writes its result in the chosen format. */
#pragma once

#include "cli/app.h"

struct wr_error *run_command(struct app *app);
