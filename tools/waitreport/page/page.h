/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * `--format html`: one file with a view's report as a flame graph, and beside it the timeline, the
 * critical path and other views' tables, all from the same reading.
 */
#pragma once

#include "page/tables.h"

/** All zeroes is an empty page. */
struct page {
	/** Set this if the view finds the critical path itself. */
	struct wr_why *path;

	struct app *app;
	struct pass view;
	struct wr_why own_path;
	/** By route of the path. */
	WR_VEC(uint32_t) route_texts;
	struct wr_lanes lanes;
	struct page_tables tables;
};

/** app_read(), with all else that the page shows. */
struct wr_error *page_read(struct page *page, struct app *app, struct pass view);
/** The page has the notes and warnings so far. `about` says what the report's times are. */
void page_write(struct page *page, const struct wr_report *report, const char *about);
void page_free(struct page *page);
