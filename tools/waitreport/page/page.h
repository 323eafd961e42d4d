/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * `--format html`: one file with a view's report as a flame graph, and beside it the timeline, the
 * critical path and other views' tables, all from the same reading.
 */
#pragma once

#include "analysis/lanes/lanes.h"
#include "analysis/report/report.h"
#include "cli/app.h"
#include "page/tables.h"

/** All zeroes is an empty page. */
struct page {
	struct app *app;
	/** The view that the page was asked of. */
	const struct wr_view *view;
	void *state;
	bool is_finished;
	/** The view's state if it finds the critical path itself; else `own_path`. */
	struct wr_why_result *path;
	struct wr_why_result own_path;
	struct wr_paths paths;
	/** The requests are those of `path`. */
	struct wr_journal requests;
	struct wr_lanes lanes;
	struct page_tables tables;
};

/** Run the query for a view and for all else that the page shows. */
struct wr_error *page_read(struct page *page, struct app *app, const struct wr_view *view);
/** The view's finished state, or NULL if there is no result. */
const void *page_result(const struct page *page);
/** The page has the notes and warnings so far. `about` says what the report's times are. */
void page_write(struct page *page, const struct wr_report *report, const char *about);
void page_free(struct page *page);
