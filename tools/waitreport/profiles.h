/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The PROFILE_FORMATS, for the views that have them. Each of these reads the recordings with the
 * view's pass, whose `arg` is the analysis, and writes that. The view frees it.
 */
#pragma once

#include "app.h"

static inline bool wants_profile(const struct app *app)
{
	return PROFILE_FORMATS & FORMAT_BIT(app->options.format);
}

/** For a `struct wr_report`. */
struct wr_error *run_report_profile(struct app *app, struct pass pass);
/** For a `struct wr_why`. */
struct wr_error *run_why_profile(struct app *app, struct pass pass);
