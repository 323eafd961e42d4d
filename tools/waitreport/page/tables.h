/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's tables: the rows of other views, which read the recordings alongside the page's own.
 */
#pragma once

#include "analysis/lanes/paths.h"
#include "page/data.h"

/** All zeroes is an empty set. */
struct page_tables {
	WR_VEC(struct side_view) views;
	/** The command line that would record what they need. */
	char *remedy;
	/** Some recording shows every read and write. */
	bool has_requests;
};

void page_tables_attach(struct page_tables *tables, struct wr_reading *reading,
			struct wr_roster *roster);
void page_tables_collect(struct page_tables *tables, struct wr_reading *reading);
void page_tables_finish(struct page_tables *tables, struct wr_reading *reading);
/** That of one of their views. It is empty if no recording could answer the view. */
const struct wr_journal *page_tables_journal(const struct page_tables *tables,
					     const struct wr_view *view);
/** The members "paths" and "tables" of the page's data. */
void page_tables_write(const struct page_tables *tables, struct page_data *data,
		       const struct wr_paths *paths);
void page_tables_free(struct page_tables *tables);
