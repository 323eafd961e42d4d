/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "profiles.h"

#include "formats/folded.h"
#include "formats/pprof.h"
#include "page/page.h"
#include "tracing.h"

static struct wr_error *read_recordings(struct app *app, struct page *page, struct pass pass)
{
	return app->options.format == FORMAT_HTML ? page_read(page, app, pass)
						  : app_read(app, pass);
}

static void write_report(struct app *app, struct page *page, const struct wr_report *report,
			 const char *about)
{
	if (app->options.format == FORMAT_HTML)
		page_write(page, report, about);
	else if (app->options.format == FORMAT_FOLDED)
		write_folded(app->output.file, &app->names, report);
	else
		write_pprof(app->output.file, &app->names, report, app->overview.length,
			    &app->diag.warnings);
}

struct wr_error *run_report_profile(struct app *app, struct pass pass)
{
	if (app->options.format == FORMAT_TRACE)
		return run_trace(app);

	struct wr_report *report = pass.arg;
	struct page page = { 0 };
	struct wr_error *error = read_recordings(app, &page, pass);
	WR_AUTO_FREE char *about = wr_format(
		"%s time by call chain%s", report->wall ? "All" : "Wait",
		report->by_waker ? ": the waker's frames, then [woken by], then the thread's own"
				 : "");

	wr_report_sort(report);
	app_note_idle(app, report->idle_left_out);
	if (!error)
		write_report(app, &page, report, about);
	page_free(&page);
	return error;
}

struct wr_error *run_why_profile(struct app *app, struct pass pass)
{
	if (app->options.format == FORMAT_TRACE)
		return run_path_trace(app, pass);

	struct wr_why *why = pass.arg;
	struct wr_report report = { app->options.format == FORMAT_PPROF ? WR_BY_THREAD
									: WR_BY_NAME };
	struct page page = { why };
	struct wr_error *error = read_recordings(app, &page, pass);

	wr_why_sort(why);
	wr_why_report(why, &report);
	if (!error)
		write_report(app, &page, &report, "Time on the critical path, by call chain");
	page_free(&page);
	wr_report_free(&report);
	return error;
}
