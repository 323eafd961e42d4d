/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "profiles.h"

#include "formats/folded.h"
#include "formats/pprof.h"

bool write_profile(struct app *app, const struct wr_report *report)
{
	switch (app->options.format) {
	case FORMAT_FOLDED:
		write_folded(app->output.file, &app->catalog, report);
		return true;
	case FORMAT_PPROF:
		write_pprof(app->output.file, &app->catalog, report, app->overview.length,
			    &app->diag.warnings);
		return true;
	default:
		return false;
	}
}
