/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "views/profiles.h"

#include "analysis/views.h"
#include "formats/folded.h"
#include "formats/pprof.h"
#include "page/page.h"
#include "views/tracing.h"

/** Gives the view's finished state in *ret, or NULL if there is no result. */
static struct wr_error *read_recordings(struct app *app, const struct wr_view *view,
					struct page *page, const void **ret)
{
	const bool is_page = app->options.format == FORMAT_HTML;
	struct wr_error *error = is_page ? page_read(page, app, view)
					 : wr_query_run(app->query, view->name, NULL, NULL);

	*ret = is_page ? page_result(page) : wr_query_result(app->query);
	return error;
}

static void write_report(struct app *app, struct page *page, const struct wr_report *report,
			 const char *about)
{
	struct wr_reading *reading = app->reading;

	if (app->options.format == FORMAT_HTML)
		page_write(page, report, about);
	else if (app->options.format == FORMAT_FOLDED)
		write_folded(app->output.file, &reading->names, report);
	else
		write_pprof(app->output.file, &reading->names, report, reading->overview.length,
			    &app->diag.warnings);
}

struct wr_error *write_report_profile(struct app *app)
{
	if (app->options.format == FORMAT_TRACE)
		return write_trace(app);

	const struct wr_settings *settings = app->reading->settings;
	struct page page = { 0 };
	const void *report;
	struct wr_error *error = read_recordings(app, &wr_report_view, &page, &report);
	WR_AUTO_FREE char *about = wr_format(
		"%s time by call chain%s", settings->wall ? "All" : "Wait",
		settings->wakers ? ": the waker's frames, then [woken by], then the thread's own"
				 : "");

	if (report)
		write_report(app, &page, report, about);
	page_free(&page);
	return error;
}

struct wr_error *write_why_profile(struct app *app)
{
	if (app->options.format == FORMAT_TRACE)
		return write_path_trace(app);

	struct wr_report report = { app->options.format == FORMAT_PPROF ? WR_BY_THREAD
									: WR_BY_NAME };
	struct page page = { 0 };
	const void *why;
	struct wr_error *error = read_recordings(app, &wr_why_view, &page, &why);

	if (why) {
		wr_parts_report(&((const struct wr_why_result *)why)->why.parts, &report);
		write_report(app, &page, &report, "Time on the critical path, by call chain");
	}
	page_free(&page);
	wr_report_free(&report);
	return error;
}
