/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The page's tables are the first rows of other views, which are read along with the page's own.
 * A view that the recordings cannot answer gives the reason instead.
 */
#pragma once

#include "analysis/view/view.h"
#include "analysis/why/view.h"
#include "page/data.h"

/** All zeroes is empty. */
struct page_tables {
	/** In the order of the list in tables.c. */
	WR_VEC(struct side_view) views;
	/** The `perf record` line that would give them all. */
	char *remedy;
};

/** These follow the life of a view. */
void page_tables_attach(struct page_tables *tables, struct wr_reading *reading);
void page_tables_collect(struct page_tables *tables, struct wr_reading *reading);
void page_tables_finish(struct page_tables *tables, struct wr_reading *reading);
/** The path comes first. It is sorted already, and has no length if there is none. */
void page_tables_write(const struct page_tables *tables, struct page_data *data,
		       const struct wr_why_result *path);
void page_tables_free(struct page_tables *tables);
