/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The PROFILE_FORMATS, for the two views that have them. Each function is a `write_other`. */
#pragma once

#include "cli/app.h"

struct wr_error *write_report_profile(struct app *app);
struct wr_error *write_why_profile(struct app *app);
