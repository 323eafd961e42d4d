/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formats that any `struct wr_report` can be given in, whichever view made it. */
#pragma once

#include "analysis/report.h"
#include "app.h"

/** False, with nothing written, if the chosen format is not one of them. */
bool write_profile(struct app *app, const struct wr_report *report);
