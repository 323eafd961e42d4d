/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's tables: the first rows of other views, for those that the recordings can answer. */
#pragma once

#include "analysis/files/files.h"
#include "analysis/locks/locks.h"
#include "analysis/syscalls/syscalls.h"
#include "analysis/why/why.h"
#include "app.h"
#include "page/data.h"

/** All zeroes is empty. */
struct page_tables {
	struct wr_syscalls syscalls;
	struct wr_files files;
	struct wr_locks locks;
	/** Whether the current recording has what they need, and whether any had. */
	bool reads_calls, reads_locks, has_calls, has_locks;
	/** The `perf record` line that would give them. */
	char *remedy;
};

void page_tables_attach(struct page_tables *tables, struct app *app);
void page_tables_collect(struct page_tables *tables, struct app *app);
/** The path is sorted already, and has no parts if there is none. */
void page_tables_write(struct page_tables *tables, struct page_data *data,
		       const struct wr_why *path);
void page_tables_free(struct page_tables *tables);
